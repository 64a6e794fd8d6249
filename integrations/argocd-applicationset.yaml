# One Application for each release folder of prod.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: prod
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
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
      syncPolicy:
        automated: {prune: true}
