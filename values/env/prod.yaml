replicas: 3
config:
  LOG_LEVEL: warning
resources:
  requests: {cpu: 500m, memory: 512Mi}
disruptionBudget: {maxUnavailable: 1}
placement:
  podAntiAffinity:
    hosts: {mode: required}
  nodeAffinity:
    capacity: {mode: required, key: karpenter.sh/capacity-type, in: [on-demand]}
