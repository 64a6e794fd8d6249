# What a values author is told. ../README.md explains the step keys.
- id: typo-is-an-error-with-a-suggestion
  files: &chart
    chart/Chart.yaml: "{apiVersion: v2, name: c, version: 1.0.0}"
    chart/values.yaml: |
      replicaCount: 1
      image:
        repository: nginx
        tag: "1.27"
      podLabels: {}
      ingress:
        enabled: false
        host: example.com
    chart/templates/a.yaml.j2: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: {{ values.replicaCount }}
        selector: {matchLabels: {app: web}}
        template:
          metadata:
            labels:
              <<: {{ values.podLabels }}
              app: web
          spec:
            priorityClassName: {{ values.get("priority") }}
            containers:
              - {name: web, image: "{{ values.image.repository }}:{{ values.image.tag }}"}
  steps:
    - write: {prod.yaml: "image:\n  tag: v2\nreplicacount: 5\n"}
      run: render chart -f prod.yaml
      exit: fails
      says: ["prod.yaml:3", values/typo, replicaCount]
      never: ["kind: Deployment"]
- id: typo-in-a-flag
  files: *chart
  steps:
    - {run: render chart --set image.tags=v2, exit: fails, says: [--set, image.tags, image.tag]}
- id: key-at-the-wrong-depth
  files: *chart
  steps:
    - write: {prod.yaml: "image:\n  repository: app\ntag: v2\n"}
      run: render chart -f prod.yaml
      exit: fails
      says: ["prod.yaml:3", image.tag]
- id: unrelated-key-is-a-warning
  files: *chart
  steps:
    - write: {prod.yaml: "owner: payments\n"}
      run: render chart -f prod.yaml
      says: ["prod.yaml:1", values/unused]
    - {run: render chart -f prod.yaml --strict, exit: 1}
- id: free-maps-optional-keys-and-switched-off-features-are-quiet
  files: *chart
  steps:
    - write: {prod.yaml: "podLabels: {team: a, ap: b}\npriority: high\ningress: {host: shop.example.com}\n"}
      run: render chart -f prod.yaml --strict
      never: [values/]
- id: a-key-that-only-holds-an-anchor-is-quiet
  files: *chart
  steps:
    - write: {prod.yaml: "x-common: &common {team: a}\npodLabels: *common\n"}
      run: render chart -f prod.yaml --strict
      never: [values/]
- id: explain-names-every-layer
  files: *chart
  steps:
    - write: {base.yaml: "replicaCount: 2\n", prod.yaml: "\n\nreplicaCount: 3\n"}
      run: values chart -f base.yaml -f prod.yaml --set replicaCount=4 --explain replicaCount
      says: ["values.yaml:1", "base.yaml:1", "prod.yaml:3", --set]
- id: values-schema
  files: *chart
  steps:
    - write:
        chart/values.schema.json: '{"type": "object", "properties": {"replicaCount": {"type": "integer", "maximum": 10}}}'
        prod.yaml: "# production\nreplicaCount: 50\n"
      run: render chart -f prod.yaml
      exit: fails
      says: ["prod.yaml:2", replicaCount]
- id: messages-do-not-show-values
  files: *chart
  steps:
    - write:
        chart/values.schema.json: '{"properties": {"priority": {"minLength": 30}}}'
        prod.yaml: "priority: first-hunter\n"
      run: render chart -f prod.yaml
      exit: fails
      says: ["prod.yaml:1"]
      never: [hunter]
    - {write: {prod.yaml: "pasword: second-hunter\n"}, run: render chart -f prod.yaml, says: [pasword], never: [hunter]}
- id: broken-yaml-names-its-line
  files: *chart
  steps:
    - write: {prod.yaml: "image:\n  tag: a\n   repository: b\n"}
      run: render chart -f prod.yaml
      exit: 2
      says: ["prod.yaml:3"]
- id: duplicate-key-names-its-line
  files: *chart
  steps:
    - write: {prod.yaml: "image: {tag: a}\nreplicaCount: 2\nimage: {repository: b}\n"}
      run: render chart -f prod.yaml
      exit: 2
      says: ["prod.yaml:3", image]
- id: values-from-stdin
  files: *chart
  steps:
    - {run: values chart --set replicaCount=7}
    - {run: values chart -f - --format json, equals: {replicaCount: 7}}
- id: alias-expansion-is-limited
  files: *chart
  steps:
    - write:
        big.yaml: |
          a: &a [x, x, x, x, x, x, x, x, x, x]
          b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
          c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
          d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
          e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
          f: &f [*e, *e, *e, *e, *e, *e, *e, *e, *e, *e]
          g: &g [*f, *f, *f, *f, *f, *f, *f, *f, *f, *f]
      run: values chart -f big.yaml
      exit: 2
      says: [big.yaml]
