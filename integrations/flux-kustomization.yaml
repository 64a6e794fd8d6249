# Flux reads the folder recursively, so one Kustomization covers an environment.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: prod
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./rendered/prod
  prune: true
  deletionPolicy: Orphan # deleting this Kustomization must not delete the environment
