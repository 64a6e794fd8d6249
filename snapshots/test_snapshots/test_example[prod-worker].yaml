---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: worker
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
  LOG_LEVEL: warning
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-spot
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: worker
      templater/placement-group: spot
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: worker
        templater/placement-group: spot
      annotations:
        checksum/config: f5a5cf4da829a4c1f8e4ddcac495eed4a7f7e3ca5bc931614c48305296c8ad6b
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
              cpu: 500m
              memory: 512Mi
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
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: karpenter.sh/capacity-type
                    operator: In
                    values:
                      - spot
      tolerations:
        - key: spot
          operator: Exists
          effect: NoSchedule
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: worker
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker-on-demand
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: worker
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: worker
      templater/placement-group: on-demand
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: worker
        templater/placement-group: on-demand
      annotations:
        checksum/config: f5a5cf4da829a4c1f8e4ddcac495eed4a7f7e3ca5bc931614c48305296c8ad6b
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
              cpu: 500m
              memory: 512Mi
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
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: karpenter.sh/capacity-type
                    operator: In
                    values:
                      - on-demand
      tolerations:
        - key: spot
          operator: Exists
          effect: NoSchedule
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: worker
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
            checksum/config: f5a5cf4da829a4c1f8e4ddcac495eed4a7f7e3ca5bc931614c48305296c8ad6b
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
                  cpu: 500m
                  memory: 512Mi
                limits:
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          tolerations:
            - key: spot
              operator: Exists
              effect: NoSchedule
