kubernetes:
  control:
    service:
      memcached:
        service: memcached
        role: server
        replicas: 1
        ports: [{name: memcache, port: 11211}]
        container:
          memcached:
            image: memcached
            tag: 1.6
            ports: [{name: memcache, port: 11211}]
        affinity:
          apart:
            name: podAntiAffinity
            type: preferred
            topology_key: topology.kubernetes.io/zone
            expression:
              own_pods:
                name: labelSelector
                selectors: [{key: app, value: memcached-server}]
