---
apiVersion: v1
kind: ConfigMap
metadata:
  name: worker
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
data:
  LOG_LEVEL: info
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: worker
      annotations:
        checksum/config: 7e0ad8358feae584f75eeaf981a4922d9ab590fa5f3e25f63cf2082aa63a4cc1
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: app
          image: registry.example.com/shop/worker:2.10
          args:
            - --queue
            - orders
          env:
            - name: VERSION
              value: "2.10"
          envFrom:
            - configMapRef:
                name: worker
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: worker
                topologyKey: kubernetes.io/hostname
            - weight: 20
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: web
                topologyKey: kubernetes.io/hostname
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: worker-sweep
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
spec:
  schedule: 0 3 * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            app.kubernetes.io/part-of: shop
            templater/job-of: worker
            templater/job: sweep
          annotations:
            checksum/config: 7e0ad8358feae584f75eeaf981a4922d9ab590fa5f3e25f63cf2082aa63a4cc1
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: registry.example.com/shop/worker:2.10
              args:
                - sweep
              env:
                - name: VERSION
                  value: "2.10"
              envFrom:
                - configMapRef:
                    name: worker
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
                limits:
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
