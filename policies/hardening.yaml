# No container may gain privileges unless it asks to. Autogen takes this rule for Pods to their controllers.
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata:
  name: hardening
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  mutations:
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: >-
          Object{spec: Object.spec{containers: object.spec.containers.map(container, Object.spec.containers{
            name: container.name,
            securityContext: Object.spec.containers.securityContext{
              allowPrivilegeEscalation: container.?securityContext.?allowPrivilegeEscalation.orValue(false)
            }
          })}}
