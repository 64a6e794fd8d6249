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
  LOG_LEVEL: debug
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
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: worker
      annotations:
        checksum/config: 860c4c2c51b4e1b728c72598799eb48316a633018ebaa8e93eb6f697263c70c6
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
            limits:
              memory: 512Mi
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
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
            checksum/config: 860c4c2c51b4e1b728c72598799eb48316a633018ebaa8e93eb6f697263c70c6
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
                limits:
                  memory: 512Mi
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
