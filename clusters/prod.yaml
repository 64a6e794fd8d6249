pools:
  - name: general
    count: 6
    zones: [eu-1a, eu-1b, eu-1c]
    cpu: 4
    memory: 16Gi
    labels: {karpenter.sh/capacity-type: on-demand, kubernetes.io/arch: amd64, openstack-control-plane: enabled}
  - name: spot
    count: 3
    zones: [eu-1a, eu-1b, eu-1c]
    cpu: 8
    memory: 32Gi
    labels: {karpenter.sh/capacity-type: spot, kubernetes.io/arch: amd64}
    taints: [spot=true:NoSchedule]
