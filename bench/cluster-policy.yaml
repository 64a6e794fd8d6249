apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: hardening
spec:
  rules:
    - name: no-privilege-escalation
      match:
        any:
          - resources: {kinds: [Pod]}
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "?*"
                securityContext:
                  +(allowPrivilegeEscalation): false
