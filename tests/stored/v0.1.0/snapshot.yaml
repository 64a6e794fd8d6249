---
apiVersion: v1
kind: Secret
metadata:
  name: demo
stringData:
  password: example
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: demo
  labels:
    tier: front
    team: shop
    app: demo
data:
  version: "1.10"
  greeting: "NO"
  server.conf: |
    listen 81;
    server_name localhost;
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: demo:reader
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    verbs:
      - get
