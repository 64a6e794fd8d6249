# A workload with no affinity of its own prefers to keep its pods on different nodes.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata:
  name: anti-affinity
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}
  matchConditions:
    - {name: no-affinity, expression: "!has(object.spec.template.spec.affinity)"}
  reinvocationPolicy: Never
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/template/spec/affinity", value: {"podAntiAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{
              "weight": dyn(100),
              "podAffinityTerm": dyn({
                "topologyKey": dyn("kubernetes.io/hostname"),
                "labelSelector": dyn(object.spec.selector)
              })
            }]
          }}}]
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: anti-affinity
spec:
  policyName: anti-affinity
