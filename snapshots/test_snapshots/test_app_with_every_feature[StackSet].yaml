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
apiVersion: zalando.org/v1
kind: StackSet
metadata:
  name: web
  labels:
    team: shop
    app.kubernetes.io/name: web
spec:
  stackLifecycle:
    limit: 5
    scaledownTTLSeconds: 300
  ingress:
    hosts:
      - shop.example.com
    path: /
    backendPort: 80
  stackTemplate:
    spec:
      version: v95b5f2323
      replicas: 1
      autoscaler:
        minReplicas: 2
        maxReplicas: 4
        metrics:
          - type: CPU
            averageUtilization: 80
      service:
        ports:
          - name: http
            port: 80
            targetPort: http
          - name: dns
            port: 53
            targetPort: dns
            protocol: UDP
      podTemplate:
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
              matchLabelKeys:
                - stack-version
