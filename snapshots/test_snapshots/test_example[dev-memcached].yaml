---
apiVersion: v1
kind: Service
metadata:
  name: memcached-server
  namespace: shop
  labels:
    app: memcached-server
spec:
  selector:
    app: memcached-server
  ports:
    - name: memcache
      port: 11211
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: memcached-server
  namespace: shop
  labels:
    app: memcached-server
spec:
  replicas: 1
  selector:
    matchLabels:
      app: memcached-server
  template:
    metadata:
      labels:
        app: memcached-server
    spec:
      containers:
        - name: memcached
          image: memcached:1.6
          imagePullPolicy: IfNotPresent
          ports:
            - name: memcache
              containerPort: 11211
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app: memcached-server
                topologyKey: topology.kubernetes.io/zone
