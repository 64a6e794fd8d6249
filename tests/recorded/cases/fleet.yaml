# `build` and `diff`. ../README.md explains the step keys.
- id: build-check-and-rebuild
  files: &fleet
    fleet.yaml: |
      output: rendered
      layers: [values/base.yaml, "values/env/{environment}.yaml", "values/release/{release}.yaml"]
      environments: {dev: {}, prod: {}}
      releases:
        web: {chart: chart, namespace: shop}
        api: {chart: chart, namespace: shop, environments: [prod]}
    values/base.yaml: "config: {level: info}"
    values/env/prod.yaml: "config: {level: warn}"
    chart/Chart.yaml: "{apiVersion: v2, name: c, version: 1.0.0}"
    chart/values.yaml: "{config: {}, extra: []}"
    chart/templates/a.yaml.j2: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: {{ release.name }}}
      data: {{ values.config }}
      {% for object in values.extra %}
      ---
      {{ object }}
      {% endfor %}
  steps:
    - {run: build --check, exit: 1, missing: [rendered]}
    - run: build
      exists: [rendered/dev/web/configmap-web.yaml, rendered/prod/web/configmap-web.yaml, rendered/prod/api/configmap-api.yaml]
      missing: [rendered/dev/api]
    - {run: build --check, unchanged: rendered}
    - {run: build, unchanged: rendered}
    - {run: diff}
    - {run: render -e prod -r web --format json, object: ConfigMap/web, equals: {data: {level: warn}}}
    - {run: values -e prod -r web --explain, says: ["prod.yaml:1", "base.yaml:1"]}
    - write: {values/env/prod.yaml: "config: {level: error}"}
      run: build --check
      exit: 1
      says: [configmap-api.yaml]
      unchanged: rendered
    - {run: diff, exit: 1, says: [ConfigMap/api, level, warn, error], never: [info], unchanged: rendered}
- id: namespace-of-the-release-reaches-the-file
  files: *fleet
  steps:
    - {run: build}
    - {run: mutate rendered/dev/web --policy none.yaml --format json, write: {none.yaml: "{apiVersion: apps.k8s.appscode.com/v1, kind: PlacementPolicy, metadata: {name: x}, spec: {}}"}, object: ConfigMap/web, equals: {metadata.namespace: shop}}
- id: stale-files-go-and-foreign-files-stay
  files: *fleet
  steps:
    - write: {values/release/web.yaml: "extra: [{apiVersion: v1, kind: ServiceAccount, metadata: {name: old}}]"}
      run: build
      exists: [rendered/dev/web/serviceaccount-old.yaml]
    - write: {rendered/dev/web/mine.yaml: "kind: Mine\n", rendered/README.md: notes}
      remove: [values/release/web.yaml]
      run: build --check
      exit: 1
    - run: build
      missing: [rendered/dev/web/serviceaccount-old.yaml]
      exists: [rendered/dev/web/mine.yaml, rendered/README.md]
- id: a-copy-of-a-generated-file-is-the-users
  files: *fleet
  steps:
    - {run: build}
    - {copy: {rendered/dev/web/configmap-web.yaml: rendered/dev/web/backup.yaml}, run: build, exists: [rendered/dev/web/backup.yaml]}
- id: misnamed-template-does-not-prune-its-objects
  files: *fleet
  steps:
    - {run: build}
    - {copy: {chart/templates/a.yaml.j2: chart/templates/a.yml.j2}, remove: [chart/templates/a.yaml.j2], run: build, exit: 2, says: [a.yml.j2], unchanged: rendered}
- id: removed-release-is-pruned
  files: *fleet
  steps:
    - {run: build}
    - write:
        fleet.yaml: |
          output: rendered
          layers: [values/base.yaml, "values/env/{environment}.yaml"]
          environments: {dev: {}, prod: {}}
          releases: {web: {chart: chart, namespace: shop}}
      run: build -e dev
      unchanged: rendered/prod
    - {run: build, missing: [rendered/prod/api]}
- id: foreign-file-in-the-way
  files: *fleet
  steps:
    - write: {rendered/dev/web/configmap-web.yaml: "kind: HandWritten\n"}
      run: build
      exit: fails
      says: [configmap-web.yaml]
      unchanged: rendered
- id: one-failure-writes-nothing
  files: *fleet
  steps:
    - {run: build}
    - write: {values/base.yaml: "config: {level: debug}", values/release/api.yaml: "config: {port: 80}"}
      run: build
      exit: 1
      says: ["api.yaml:1"]
      unchanged: rendered
- id: orphan-values-file
  files: *fleet
  steps:
    - {write: {values/env/prdo.yaml: "config: {}"}, run: build, exit: fails, says: [prdo.yaml], missing: [rendered]}
    - {remove: [values/env/prdo.yaml], write: {values/env/dev.yml: "config: {}"}, run: build, exit: fails, says: [dev.yml]}
- id: missing-fixed-layer
  files: *fleet
  steps:
    - {remove: [values/base.yaml], run: build, exit: 2, says: [base.yaml]}
- id: unknown-selection
  files: *fleet
  steps:
    - {run: build -e prdo, exit: 2, says: [prdo, prod]}
- id: typo-in-fleet-file
  files: *fleet
  steps:
    - write: {fleet.yaml: "output: rendered\nenvironments: {dev: {}}\nreleases:\n  web: {chart: chart, namspace: shop}\n"}
      run: build
      exit: 2
      says: ["fleet.yaml:4", namspace]
- id: secrets
  files: *fleet
  steps:
    - write: {values/release/web.yaml: "extra: [{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: first-hunter}}]"}
      run: build
      exit: fails
      says: [Secret/db]
      never: [hunter]
      missing: [rendered]
    - write:
        fleet.yaml: |
          output: rendered
          layers: ["values/release/{release}.yaml"]
          environments: {dev: {}}
          releases: {web: {chart: chart, secrets: allow}}
      run: build
    - write: {values/release/web.yaml: "extra: [{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: second-hunter}}]"}
      run: diff
      exit: 1
      says: [Secret/db, password]
      never: [hunter]
- id: secrets-can-be-left-out
  files: *fleet
  steps:
    - write:
        values/release/web.yaml: "extra: [{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter}}]"
        fleet.yaml: |
          layers: ["values/release/{release}.yaml"]
          environments: {dev: {}}
          releases: {web: {chart: chart, secrets: omit}}
      run: build
      says: [Secret/db]
      exists: [rendered/dev/web/configmap-web.yaml]
      missing: [rendered/dev/web/secret-db.yaml]
- id: diff-of-any-two-streams
  files:
    old.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: a}}}}"
    same.yaml: "{kind: Deployment, apiVersion: apps/v1, spec: {selector: {matchLabels: {app: 'a'}}, replicas: 2}, metadata: {name: web}}"
    new.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2, selector: {matchLabels: {app: b}}}}"
  steps:
    - {run: diff old.yaml same.yaml}
    - {run: diff old.yaml new.yaml, exit: 1, says: [Deployment/web, selector, immutable]}
- id: names-cannot-escape-or-collide
  files: *fleet
  steps:
    - write:
        values/release/web.yaml: |
          extra:
            - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:Reader"}}
            - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "system:reader"}}
            - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: other}}
      run: build -e dev
    - write: {none.yaml: "{apiVersion: apps.k8s.appscode.com/v1, kind: PlacementPolicy, metadata: {name: x}, spec: {}}"}
      run: mutate rendered/dev/web --policy none.yaml
      says: ["system:Reader", "system:reader", "namespace: other", "namespace: shop"]
    - write: {values/release/web.yaml: "extra: [{apiVersion: example.com/v1, kind: W, metadata: {name: x/../../../../out}}]"}
      run: build -e dev
      exit: fails
      missing: [out.yaml]
- id: init-gives-a-working-repository
  steps:
    - {run: init}
    - {run: build, exists: [rendered]}
    - {run: build --check}
    - {run: init, exit: fails, unchanged: .}
