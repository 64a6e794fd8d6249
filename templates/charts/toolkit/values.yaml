# The first part of every name. Unset, it is the release's name.
application:
# The value of the release_group label. Unset, it is the release's name.
release_group:
# The labels that select a component's pods. A running Deployment cannot change them.
#   basic: release_group, application and component.
#   openstack-helm: all of its labels, `pod.labels` included, which adopts what OpenStack-Helm's chart deployed.
selectors: basic
# Other names of a component: {osapi: {name: nova-api-osapi, label: os-api, aliases: [nova_api]}}.
#   name: of its objects. Unset, it is <application>-<component>.
#   label: the value of its `component` label, which is also its key under pod.labels and pod.affinity.anti.
#   aliases: more keys under which the maps below may hold its entry.
# Without aliases, its entry is under <component> or <application>_<component>, with `-` or `_`. That of a sole
# component, or of `server`, may also be under <application>.
components: {}

# The containers' images.
images:
  # Each component's image. Here <application>_<component> comes before <component>.
  tags: {}
  # Always, IfNotPresent or Never.
  pull_policy: IfNotPresent
  # A registry inside the cluster, at endpoints.local_image_registry.
  local_registry:
    # Whether images come from it.
    active: false
    # The entries of `tags` that do not.
    exclude: []
# Addresses. Only local_image_registry is read: {hosts: {default: NAME}, port: {registry: {default: 5000}}}.
endpoints:
  # The local registry's hosts and port.
  local_image_registry: {}
# The nodes of a component or the application: {api: {node_selector_key: control-plane, node_selector_value: enabled}}.
labels: {}
# More placement for each component, as named rules: {api: {nodeAffinity: {…}, podAffinity: {…}, spread: {…}}}.
placement: {}

# The pods.
pod:
  # The components, and how many pods each runs: {api: 3}.
  replicas: {}
  # Rules between pods.
  affinity:
    # Keeps each component's pods apart. Each of these takes an entry for a component, and `default`.
    anti:
      # The preferred… or required… type, by its full name.
      type: {default: preferredDuringSchedulingIgnoredDuringExecution}
      # The node label whose values are the domains.
      topologyKey: {default: kubernetes.io/hostname}
      # From 1 to 100, for the preferred type.
      weight: {default: 10}
  # More labels, under a component or `default`. They are not part of a basic selector.
  labels: {}
  # Each component's command: {api: [keystone-api]}.
  command: {}
  # Each component's variables by name: {api: {LEVEL: info}}.
  env: {}
  # Each component's ports by name: {api: {http: 5000}}. A component with ports has a Service.
  ports: {}
  # Each component's volumes and mounts: {api: {volumes: […], volumeMounts: […]}}.
  # They may also lie one level down, under the container's name.
  mounts: {}
  # Probes, by component and then by container, which is named like its component or `default`:
  # {api: {api: {readiness: {enabled: true, params: {httpGet: {path: /, port: http}}}}}}.
  # Unless `params` says how, a probe opens the component's first port.
  probes: {}
  # Requests and limits, under each component's name.
  resources:
    # Whether they are used.
    enabled: false
  # Tolerations for a component or the application: {api: {enabled: true, tolerations: […]}}.
  tolerations: {}
  # The user that an application runs as: {keystone: {uid: 42424}}.
  user: {}
  # Security contexts: {<application>: {pod: {…}, container: {<component>: {…}}}}.
  # A component's name may stand for the application's.
  security_context: {}
  # How pods are replaced and evicted.
  lifecycle:
    # How pods are replaced.
    upgrades:
      # For every Deployment.
      deployments:
        # How many old ReplicaSets are kept.
        revision_history: 3
        # RollingUpdate or Recreate.
        pod_replacement_strategy: RollingUpdate
        # The bounds of a rolling update.
        rolling_update:
          # How many pods may be missing.
          max_unavailable: 1
          # How many may be extra.
          max_surge: 3
    # A budget for each component: {api: {min_available: 2}}, or max_unavailable.
    disruption_budget: {}
    # Each component's time to shut down, in seconds: {api: {timeout: 30}}.
    termination_grace_period: {}
