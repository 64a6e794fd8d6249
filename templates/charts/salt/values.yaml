# A pillar of salt-formula-kubernetes.
kubernetes:
  # The part of it that describes workloads.
  control:
    # false leaves every object out.
    enabled: true
    # The workloads, under names of your choice. Each has:
    #   service, role: it is named <service>-<role>, which is also its pods' `app` label
    #   kind (Deployment, StatefulSet, PetSet or DaemonSet), service_name, namespace, replicas
    #   hostname, hostNetwork, host_pid, nodeSelector or node_selector ([{key, value}]), image_pull_secretes
    #   container.<name>, and init_containers as a list with `name`: registry, image, tag, image_pull_policy,
    #     privileged, command, ports ([{name, port}]), variables ([{name, value or fieldPath}]), resources,
    #     volumes ([{name, mount, read_only, sub_path}]), and liveness_probe and readiness_probe:
    #     {type: http, path, port} or {type: exec, command}, with initial_delay and timeout
    #   volume.<name>: {type: emptyDir}, {type: hostPath, path} or {type: config_map, version, item.<x>: {key, path}}
    #   affinity: see salt.affinity
    #   ports ([{name, port}]), with type, cluster_ip and external_ip: a Service, unless `enabled` is false
    service: {}
    # Jobs, under names of your choice. Each has:
    #   job: it is named <job>-job
    #   restart_policy (Never or OnFailure), namespace, host_network, and the keys of a service's pod
    job: {}
    # ConfigMaps, each named <its key>-<version>. Each has:
    #   data: its files by name
    #   version (1 by default), namespace, enabled
    configmap: {}
    # With `kubernetes`, a configmap without `data` is an error. With `default`, the formula makes no object of it.
    config_type: default
