replicas: 1
disruptionBudget: null
resources:
  requests: {cpu: 2, memory: 4Gi}
  limits: {memory: 4Gi}
volumeClaims:
  data: {size: 200Gi}
