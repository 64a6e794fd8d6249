# The placement macros and the built-in charts. ../README.md explains the step keys.
- id: default-is-soft-anti-affinity-over-own-pods
  files: &base
    base.yaml: |
      image: {repository: nginx, tag: "1.27"}
      replicas: 3
  steps:
    - run: render web builtin:app -f base.yaml --format json
      object: Deployment/web
      equals:
        spec.replicas: 3
        spec.selector.matchLabels: &own {app.kubernetes.io/name: web}
        spec.template.spec.containers.0.image: nginx:1.27
        spec.template.spec.affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - weight: 100
                podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *own}}
- id: a-layer-changes-one-field-of-one-rule
  files:
    <<: *base
    prod.yaml: "placement: {podAntiAffinity: {hosts: {mode: required}}}"
  steps:
    - run: render web builtin:app -f base.yaml -f prod.yaml --format json
      object: Deployment/web
      equals:
        spec.template.spec.affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: *own}}
    - run: render web builtin:app -f base.yaml -f prod.yaml --set placement.podAntiAffinity.hosts.perRevision=true --format json
      object: Deployment/web
      equals:
        spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.matchLabelKeys: [pod-template-hash]
- id: null-removes-a-rule
  files: *base
  steps:
    - run: render web builtin:app -f base.yaml --set placement.podAntiAffinity.hosts=null --format json
      object: Deployment/web
      equals: {spec.template.spec.affinity: null}
      never: [affinity]
- id: layers-add-rules-without-replacing-each-other
  files:
    <<: *base
    region.yaml: |
      placement:
        nodeAffinity:
          pool: {mode: required, key: pool, in: [general]}
        podAffinity:
          cache: {topology: zone, labels: {app: memcached}, namespaces: [shop], weight: 30}
    team.yaml: |
      placement:
        nodeAffinity:
          arch: {mode: required, key: kubernetes.io/arch, notIn: [arm64]}
          big: {key: cores, gt: 8, weight: 5}
        spread:
          zones: {mode: required, topology: zone}
        tolerations:
          spot: {key: spot, operator: Exists, effect: NoSchedule}
  steps:
    - run: render web builtin:app -f base.yaml -f region.yaml -f team.yaml --format json
      object: Deployment/web
      equals:
        spec.template.spec.affinity.nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/arch, operator: NotIn, values: [arm64]}
                  - {key: pool, operator: In, values: [general]}
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 5, preference: {matchExpressions: [{key: cores, operator: Gt, values: ["8"]}]}}
        spec.template.spec.affinity.podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 30
              podAffinityTerm:
                topologyKey: topology.kubernetes.io/zone
                labelSelector: {matchLabels: {app: memcached}}
                namespaces: [shop]
        spec.template.spec.topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: topology.kubernetes.io/zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: *own}
            matchLabelKeys: [pod-template-hash]
        spec.template.spec.tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
- id: statefulset-has-no-template-hash
  files: *base
  steps:
    - run: render web builtin:app -f base.yaml --set kind=StatefulSet,placement.spread.zones.topology=zone --format json
      object: StatefulSet/web
      equals:
        spec.template.spec.topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: *own}}
- id: helm-style-blocks-are-added
  files:
    <<: *base
    raw.yaml: |
      nodeSelector: {disk: ssd}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 7, podAffinityTerm: {topologyKey: rack, labelSelector: {matchLabels: {app: db}}}}
  steps:
    - run: render web builtin:app -f base.yaml -f raw.yaml --format json
      object: Deployment/web
      equals:
        spec.template.spec.nodeSelector: {disk: ssd}
        spec.template.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.weight: 100
        spec.template.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.1.weight: 7
- id: toolkit-chart-renders-all-three-kinds
  files:
    keystone.yaml: |
      images: {tags: {keystone_api: "keystone:1", worker: "worker:1"}}
      labels: {api: {node_selector_key: control-plane, node_selector_value: enabled}}
      pod:
        replicas: {api: 4, worker: 1}
        affinity: {anti: {type: {api: requiredDuringSchedulingIgnoredDuringExecution}}}
      placement:
        api:
          podAffinity: {near: {topology: zone, labels: {component: worker}}}
          nodeAffinity: {arch: {mode: required, key: kubernetes.io/arch, in: [amd64]}}
  steps:
    - run: render keystone builtin:toolkit -f keystone.yaml --format json
      object: Deployment/keystone-api
      equals:
        spec.replicas: 4
        spec.template.spec.containers.0.image: keystone:1
        spec.template.spec.nodeSelector: {control-plane: enabled}
        spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector.matchExpressions:
          - {key: release_group, operator: In, values: [keystone]}
          - {key: application, operator: In, values: [keystone]}
          - {key: component, operator: In, values: [api]}
        spec.template.spec.affinity.podAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.weight: 100
        spec.template.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.0.matchExpressions.0.values: [amd64]
    - run: render keystone builtin:toolkit -f keystone.yaml --format json
      object: Deployment/keystone-worker
      equals:
        spec.template.spec.affinity.podAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.0.weight: 10
- id: one-release-of-a-fleet
  files:
    <<: *base
    fleet.yaml: |
      layers: [base.yaml, "stage/{stage}.yaml"]
      environments:
        dev: {vars: {stage: dev}}
        prod-eu: {vars: {stage: prod}}
      releases:
        web:
          chart: builtin:app
          namespace: shop-{stage}
          set: {image.tag: "{environment}-1"}
          environments: {dev: {name: trial}, prod-eu: {}}
    stage/prod.yaml: "replicas: 6"
  steps:
    - run: render -e prod-eu -r web --format json
      object: Deployment/web
      equals: {spec.replicas: 6, metadata.namespace: shop-prod, spec.template.spec.containers.0.image: "nginx:prod-eu-1"}
    - {run: render -e stage=dev --format json, object: Deployment/trial, equals: {spec.replicas: 3}}
- id: unknown-mode
  files: *base
  steps:
    - run: render web builtin:app -f base.yaml --set placement.podAntiAffinity.hosts.mode=hard
      exit: fails
      says: [hard, required, preferred]
- id: unknown-rule-field
  files: *base
  steps:
    - run: render web builtin:app -f base.yaml --set placement.spread.zones.topologyy=zone
      exit: fails
      says: [topologyy]
- id: salt-chart-renders-a-pillar
  files:
    pillar.yaml: |
      kubernetes:
        control:
          service:
            memcached:
              service: memcached
              role: server
              replicas: 3
              container:
                memcached: {image: memcached, tag: "1.6"}
              affinity:
                anti_affinity:
                  name: podAntiAffinity
                  expression:
                    label_selector:
                      name: labelSelector
                      selectors: [{key: app, value: opencontrail-control}]
                  topology_key: kubernetes.io/hostname
  steps:
    - run: render cache builtin:salt -f pillar.yaml --format json
      object: Deployment/memcached-server
      equals:
        spec.replicas: 3
        spec.template.spec.containers.0.image: memcached:1.6
        spec.template.spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: opencontrail-control}}}
- id: yaml-output-is-safe-for-every-reader
  files:
    chart/Chart.yaml: "{apiVersion: v2, name: c, version: 1.0.0}"
    chart/values.yaml: |
      data: {a: "y", b: "0o17", c: "1234e56", d: "on", e: "one\ntwo\n", "n": "1_000"}
    chart/templates/a.yaml.j2: |
      {% for name in ["one", "two"] %}
      ---
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: {{ name }}}
      data: {{ values.data }}
      {% endfor %}
  steps:
    - run: render chart
      says: ["e: |"]
      never: ["a: y", "b: 0o17", "c: 1234e56", "d: on", " n:", ": 1_000", "&", "*"]
