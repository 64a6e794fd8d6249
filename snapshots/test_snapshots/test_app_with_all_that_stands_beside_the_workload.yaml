---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: web
  policyTypes:
    - Ingress
    - Egress
  ingress:
    - from:
        - podSelector: {}
      ports:
        - port: http
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web-jobs
  labels:
    app.kubernetes.io/name: web
spec:
  podSelector:
    matchLabels:
      templater/job-of: web
  policyTypes:
    - Ingress
    - Egress
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  selector:
    app.kubernetes.io/name: web
  ports:
    - name: http
      port: 8080
      targetPort: http
    - name: metrics
      port: 9090
      targetPort: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: web-outer-traffic
  labels:
    app.kubernetes.io/name: web
    templater/service: outer-traffic
  annotations:
    public: "true"
spec:
  type: LoadBalancer
  selector:
    app.kubernetes.io/name: web
  ports:
    - name: http
      port: 8080
      targetPort: http
    - name: otlp
      port: 4317
      targetPort: otlp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: web
  template:
    metadata:
      labels:
        app.kubernetes.io/name: web
    spec:
      containers:
        - name: app
          image: app:v1
          ports:
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9090
          env:
            - name: THREADS
              value: "4"
          volumeMounts:
            - name: cache
              mountPath: /cache
        - name: otel
          image: otel:1
          env:
            - name: "N"
              value: "1"
          ports:
            - name: otlp
              containerPort: 4317
          volumeMounts:
            - name: cache
              mountPath: /c
      volumes:
        - name: cache
          emptyDir: {}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: web
                topologyKey: kubernetes.io/hostname
---
apiVersion: batch/v1
kind: Job
metadata:
  name: web-migrate-83d0f0d9
  labels:
    app.kubernetes.io/name: web
  annotations:
    kustomize.toolkit.fluxcd.io/force: enabled
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        templater/job-of: web
        templater/job: migrate
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:v1
          args:
            - up
          env:
            - name: THREADS
              value: "4"
          volumeMounts:
            - name: cache
              mountPath: /cache
      volumes:
        - name: cache
          emptyDir: {}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: web-sweep
  labels:
    app.kubernetes.io/name: web
spec:
  schedule: 0 3 * * *
  timeZone: Etc/UTC
  jobTemplate:
    spec:
      template:
        metadata:
          labels:
            templater/job-of: web
            templater/job: sweep
        spec:
          restartPolicy: Never
          containers:
            - name: app
              image: app:v1
              env:
                - name: THREADS
                  value: "4"
              volumeMounts:
                - name: cache
                  mountPath: /cache
          volumes:
            - name: cache
              emptyDir: {}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  parentRefs:
    - name: public
  hostnames:
    - shop.example.com
  rules:
    - matches:
        - path:
            type: PathPrefix
            value: /shop
      backendRefs:
        - name: web
          port: 8080
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
    release: prometheus
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: web
    matchExpressions:
      - key: templater/service
        operator: DoesNotExist
  endpoints:
    - port: metrics
      path: /stats
      interval: 30s
