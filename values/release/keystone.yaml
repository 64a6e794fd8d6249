images:
  tags:
    keystone_api: registry.example.com/openstack/keystone:2025.1
    keystone_worker: registry.example.com/openstack/keystone:2025.1
pod:
  replicas: {api: 1, worker: 1}
  ports:
    api: {http: 5000}
  command:
    worker: [keystone-manage, trust_flush]
  probes:
    api:
      api:
        readiness: {enabled: true, params: {periodSeconds: 15}}
  user:
    keystone: {uid: 42424}
placement:
  worker:
    podAffinity:
      api: {topology: zone, labels: {application: keystone, component: api}}
