# One Application for each release folder of prod.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: prod
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  syncPolicy:
    preserveResourcesOnDeletion: true # a renamed or removed folder must not take its claims or CRDs with it
  generators:
    - git:
        repoURL: https://git.example.com/shop/fleet.git
        revision: main
        directories:
          - path: rendered/prod/*
  template:
    metadata:
      name: prod-{{ .path.basenameNormalized }}
    spec:
      project: default
      source:
        repoURL: https://git.example.com/shop/fleet.git
        targetRevision: main
        path: "{{ .path.path }}"
      destination:
        server: https://kubernetes.default.svc
        namespace: default # for objects that name none
      syncPolicy:
        automated: {prune: true}
        syncOptions:
          - ServerSideApply=true # a large CRD does not fit a client-side apply
          - SkipDryRunOnMissingResource=true # its CRD may come from another Application
        retry: # Applications sync side by side, and a failed sync is otherwise not tried again
          limit: 20
          backoff: {duration: 10s, factor: 2, maxDuration: 3m}
