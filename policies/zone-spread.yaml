# A workload with several replicas, and no spread of its own, prefers different zones.
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata:
  name: zone-spread
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: identity}
  matchConditions:
    - {name: several-replicas, expression: object.spec.?replicas.orValue(1) > 1}
    - {name: no-spread, expression: "!has(object.spec.template.spec.topologySpreadConstraints)"}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/template/spec/topologySpreadConstraints", value: [{
            "maxSkew": dyn(1),
            "topologyKey": dyn("topology.kubernetes.io/zone"),
            "whenUnsatisfiable": dyn("ScheduleAnyway"),
            "labelSelector": dyn(object.spec.selector)
          }]}]
