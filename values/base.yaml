# What every release of builtin:app has, in every environment.
labels:
  app.kubernetes.io/part-of: shop
config:
  LOG_LEVEL: info
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 512Mi}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
