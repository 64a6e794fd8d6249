# What runs must be what was reviewed, so an image needs a digest, or a tag other than `latest`.
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata:
  name: pinned-images
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}
  validations:
    - message: pin each image to a tag other than latest
      expression: >-
        object.spec.containers.all(container,
          container.image.matches(":[^/]+$") && !container.image.endsWith(":latest"))
