# The example fleet: a shop, with an identity service and a cache. The snapshot tests lock what it renders.
layers:
  - values/base.yaml
  - values/release/{release}.yaml
  - values/env/{environment}.yaml
  - values/env/{environment}/{release}.yaml
environments:
  dev:
    vars: {domain: dev.example.com}
  staging:
    vars: {domain: staging.example.com}
    policies: [policies/]
  prod:
    vars: {domain: example.com}
    kubeVersion: "1.34"
    nodes: clusters/prod.yaml
    policies: [policies/]
defaults:
  chart: builtin:app
  namespace: shop
releases:
  namespaces: {chart: builtin:namespaces} # a Namespace for each `namespace` in this file
  web: {}
  worker: {}
  postgres: {}
  # These two take values in other dialects, so they have layers of their own.
  keystone:
    chart: builtin:toolkit
    namespace: identity
    layers: &own
      - values/release/{release}.yaml
      - values/env/{environment}/{release}.yaml
  memcached:
    chart: builtin:salt
    layers: *own
