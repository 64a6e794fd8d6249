# A sketch of the cluster. The output of `kubectl get nodes,pods -A -o yaml` works here too.
pools:
  - {count: 6, zones: [a, b, c], cpu: 4, memory: 16Gi}
