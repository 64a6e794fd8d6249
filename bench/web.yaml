image:
  repository: registry.example.com/shop/web
  tag: 2.10
ports:
  http: 8080
config:
  CACHE_ADDRESS: memcached-server:11211
env:
  DATABASE_PASSWORD:
    valueFrom:
      secretKeyRef: {name: postgres, key: password}
probes:
  readiness:
    httpGet: {path: /healthz, port: http}
placement:
  podAffinity:
    cache: {topology: zone, weight: 50, labels: {app: memcached-server}}
