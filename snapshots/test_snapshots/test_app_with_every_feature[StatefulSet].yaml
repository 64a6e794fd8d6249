---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: web
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
data:
  DEBUG: "false"
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: extra
---
apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: web
  ports:
    - name: http
      port: 80
      targetPort: http
    - name: dns
      port: 53
      targetPort: dns
      protocol: UDP
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: StatefulSet
    name: web
  minReplicas: 2
  maxReplicas: 4
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  serviceName: web
  selector:
    matchLabels:
      app.kubernetes.io/name: web
  template:
    metadata:
      labels:
        team: shop
        app.kubernetes.io/name: web
      annotations:
        prometheus.io/scrape: "true"
        checksum/config: c99c600f7221f865487a3b175d7d19096eaa35848fe67e8ed32834f89b0a3ced
    spec:
      serviceAccountName: web
      initContainers:
        - name: migrate
          image: app:v1
      containers:
        - name: app
          image: app:v1
          ports:
            - name: http
              containerPort: 8080
            - name: dns
              containerPort: 53
              protocol: UDP
          env:
            - name: THREADS
              value: "4"
          envFrom:
            - configMapRef:
                name: web
          volumeMounts:
            - name: cache
              mountPath: /cache
        - name: proxy
          image: proxy:2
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
      topologySpreadConstraints:
        - maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: web
          topologyKey: topology.kubernetes.io/zone
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  number: 80
