output: tree
layers:
  - values/base.yaml
  - values/stage/{stage}.yaml
  - values/env/{environment}/{release}.yaml
environments:
  dev: {vars: {stage: dev, domain: dev.example.com}}
  prod-eu:
    vars: {stage: prod, domain: eu.example.com}
    kubeVersion: "1.34"
releases:
  shop:
    chart: charts/shop
    name: store
    namespace: shop-{stage}
    set: {host: "{release}.{domain}"}
    secrets: omit
    environments: {dev: {set: {greeting: "{{hello}}"}}, prod-eu: {}}
  web:
    chart: builtin:app
    namespace: shop-{stage}
    layers: [values/web.yaml]
    environments: [prod-eu]
