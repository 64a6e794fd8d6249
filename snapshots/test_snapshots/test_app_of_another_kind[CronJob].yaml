---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: web
  labels:
    app.kubernetes.io/name: web
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      backoffLimit: 1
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
