labels:
  api: {node_selector_key: openstack-control-plane, node_selector_value: enabled}
pod:
  replicas: {api: 3}
  affinity:
    anti:
      type: {api: requiredDuringSchedulingIgnoredDuringExecution}
  resources:
    enabled: true
    api:
      requests: {cpu: 500m, memory: 1Gi}
  lifecycle:
    disruption_budget:
      api: {min_available: 2}
placement:
  api:
    nodeAffinity:
      arch: {mode: required, key: kubernetes.io/arch, in: [amd64]}
