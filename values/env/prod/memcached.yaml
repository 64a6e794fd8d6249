kubernetes:
  control:
    service:
      memcached:
        replicas: 3
        affinity:
          steady_nodes:
            name: nodeAffinity
            expression:
              capacity:
                name: matchExpressions
                selectors: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]
