---
apiVersion: batch/v1
kind: Job
metadata:
  name: web-c4c70e60
  labels:
    app.kubernetes.io/name: web
  annotations:
    kustomize.toolkit.fluxcd.io/force: enabled
    argocd.argoproj.io/sync-options: Force=true,Replace=true
spec:
  parallelism: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: web
    spec:
      restartPolicy: Never
      containers:
        - name: app
          image: app:v1
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: web
                topologyKey: kubernetes.io/hostname
      initContainers:
        - name: proxy
          image: proxy:2
          restartPolicy: Always
