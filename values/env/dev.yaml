config:
  LOG_LEVEL: debug
# One small node runs everything.
resources:
  requests: null
placement:
  podAntiAffinity:
    hosts: null
