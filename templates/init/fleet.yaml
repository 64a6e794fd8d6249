# yaml-language-server: $schema=fleet.schema.json
# `templater build` renders every release into rendered/<environment>/<release>/.
layers: # later wins; a layer with a {placeholder} may be missing
  - values/base.yaml
  - values/release/{release}.yaml
  - values/env/{environment}.yaml
  - values/env/{environment}/{release}.yaml
environments:
  dev:
    vars: {domain: dev.example.com}
  prod:
    vars: {domain: example.com}
    nodes: clusters/prod.yaml # every build checks that the pods fit and their rollouts can finish
defaults: # for every release that does not say otherwise
  chart: builtin:app
  namespace: shop
releases:
  namespaces: {chart: builtin:namespaces} # a Namespace for each `namespace` in this file
  web: {}
