# Findings that the API server would not give, and where findings point. ../README.md explains the step keys.
- id: selector-that-matches-no-pod
  files:
    web.yaml: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        selector: {matchLabels: {app.kubernetes.io/name: web}}
        template:
          metadata: {labels: {app.kubernetes.io/name: web}}
          spec:
            containers: [{name: web, image: nginx}]
            affinity:
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - weight: 1
                    podAffinityTerm:
                      topologyKey: kubernetes.io/hostname
                      labelSelector: {matchLabels: {app: web}}
  steps:
    - run: check web.yaml --format json
      finds: [{rule: placement/selector-matches-nothing, severity: warning, object: Deployment/web, file: web.yaml, line: 16}]
    - {run: check web.yaml --strict, exit: 1}
    - {run: check web.yaml --format github, says: ["::warning ", "file=web.yaml", "line=16"]}
    - write:
        other.yaml: "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web}}, spec: {containers: [{name: c, image: i}]}}"
      run: check web.yaml other.yaml --format json
      finds: []
    - write:
        other.yaml: "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: far, labels: {app: web}}, spec: {containers: [{name: c, image: i}]}}"
      run: check . --format json
      finds: [{rule: placement/selector-matches-nothing}]
- id: rollout-deadlock
  files: &base
    base.yaml: |
      image: {repository: nginx, tag: "1.27"}
      placement: {podAntiAffinity: {hosts: {mode: required}}}
  steps:
    - {run: render web builtin:app -f base.yaml --set replicas=3 --no-check}
    - {run: check - --format json, finds: [{rule: placement/rollout-deadlock, severity: warning}]}
    - {run: render web builtin:app -f base.yaml --set replicas=4 --no-check}
    - {run: check - --format json, finds: []}
- id: builtin-chart-is-clean
  steps:
    - {run: "render web builtin:app --set image.repository=nginx,image.tag=v1 --strict"}
    - {run: "render web builtin:app --set image.repository=nginx,image.tag=v1,replicas=3,placement.podAntiAffinity.hosts.mode=required,placement.podAntiAffinity.hosts.perRevision=true --strict"}
    - {run: check - --strict --format json, finds: []}
- id: contradictory-node-rules
  files: *base
  steps:
    - write:
        pools.yaml: |
          placement:
            nodeAffinity:
              a: {mode: required, key: pool, in: [spot]}
              b: {mode: required, key: pool, in: [general]}
      run: render web builtin:app -f base.yaml -f pools.yaml
      exit: 1
      says: [placement/unsatisfiable, pool]
- id: finding-points-at-the-values-line
  files:
    chart/Chart.yaml: "{apiVersion: v2, name: c, version: 1.0.0}"
    chart/values.yaml: "{port: 80, labels: {}}"
    chart/templates/a.yaml.j2: |
      apiVersion: v1
      kind: Service
      metadata:
        name: web
        labels: {{ values.labels }}
      spec:
        ports: [{port: {{ values.port }}}]
  steps:
    - write: {prod.yaml: "labels:\n  team: a\n  version: 1.10\n"}
      run: render chart -f prod.yaml
      exit: 1
      says: ["prod.yaml:3", Service/web]
    - write: {prod.yaml: "labels: {team: a}\n\n\nport: 70000\n"}
      run: render chart -f prod.yaml
      exit: 1
      says: ["prod.yaml:4"]
- id: finding-points-at-the-template-line
  files:
    chart/Chart.yaml: "{apiVersion: v2, name: c, version: 1.0.0}"
    chart/templates/a.yaml.j2: |
      apiVersion: v1
      kind: Service
      metadata: {name: web}
      spec:
        ports:
          {% for port in [80, 81, 82] %}
          - {name: p{{ port }}, port: {{ port }}}
          {% endfor %}
        sesionAffinity: None
  steps:
    - {run: render chart, exit: 1, says: ["a.yaml.j2:9", sesionAffinity, sessionAffinity]}
- id: service-and-budget
  files:
    all.yaml: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels: {app: web}
            annotations: {scheduler.alpha.kubernetes.io/affinity: "{}"}
          spec:
            containers: [{name: web, image: nginx}]
            nodeSelector: {failure-domain.beta.kubernetes.io/zone: a}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: wbe}, ports: [{port: 80}]}}
      ---
      {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}}
  steps:
    - run: check all.yaml --format json
      finds:
        - {rule: placement/selector-matches-nothing, object: Service/web}
        - {rule: placement/budget-blocks-drain, object: PodDisruptionBudget/web}
        - {rule: placement/deprecated-label}
        - {rule: placement/legacy-annotation}
- id: ignore-annotation
  files:
    service.yaml: |
      apiVersion: v1
      kind: Service
      metadata: {name: web, annotations: {templater/ignore: placement/selector-matches-nothing}}
      spec: {selector: {app: elsewhere}, ports: [{port: 80}]}
  steps:
    - {run: check service.yaml --strict --format json, finds: []}
- id: duplicates-lists-and-unknown-groups
  files:
    list.yaml: |
      # Source: chart/templates/empty.yaml
      ---
      ---
      apiVersion: v1
      kind: List
      items:
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
        - {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
  steps:
    - run: check list.yaml --format json
      exit: 1
      finds: [{severity: error, object: ConfigMap/a}, {severity: warning, object: Widget/a}]
- id: nothing-to-check-is-not-success
  steps:
    - {run: check -, exit: fails}
- id: stackset-carries-placement
  files: *base
  steps:
    - run: render web builtin:app -f base.yaml --set kind=StackSet,replicas=4 --format json
      object: StackSet/web
      equals:
        apiVersion: zalando.org/v1
        spec.stackTemplate.spec.podTemplate.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.topologyKey: kubernetes.io/hostname
- id: partial-pod-template-of-an-operator
  files:
    search.yaml: |
      apiVersion: search.example.com/v1
      kind: Cluster
      metadata: {name: logs}
      spec: {podTemplate: {spec: {containers: [{name: main, volumeMounts: [{name: supplied, mountPath: /data}]}]}}}
  steps:
    - {run: check search.yaml}
