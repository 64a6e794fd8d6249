replicas: 5
annotations:
  templater/placement-policy: mostly-spot
placement:
  podAntiAffinity:
    hosts: {mode: preferred}
  nodeAffinity:
    capacity: null # the PlacementPolicy chooses the nodes
  tolerations:
    spot: {key: spot, operator: Exists, effect: NoSchedule}
