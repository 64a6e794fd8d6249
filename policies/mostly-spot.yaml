apiVersion: apps.k8s.appscode.com/v1
kind: PlacementPolicy
metadata:
  name: mostly-spot
spec:
  zoneSpreadConstraint: {whenUnsatisfiable: ScheduleAnyway}
  affinity:
    nodeAffinity:
      - topologyKey: karpenter.sh/capacity-type
        domains:
          - {values: [spot], replicas: obj.spec.replicas / 2 + 1}
          - {values: [on-demand], replicas: ""}
