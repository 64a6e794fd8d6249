apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: zone-spread
spec:
  rules:
    # A workload with several replicas, and no spread of its own, prefers different zones.
    - name: default-zone-spread
      match:
        any:
          - resources: {kinds: [Deployment, StatefulSet], namespaces: [identity]}
      preconditions:
        all:
          - {key: "{{ request.object.spec.replicas || `1` }}", operator: GreaterThan, value: 1}
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                +(topologySpreadConstraints):
                  - maxSkew: 1
                    topologyKey: topology.kubernetes.io/zone
                    whenUnsatisfiable: ScheduleAnyway
                    labelSelector: "{{ request.object.spec.selector }}"
