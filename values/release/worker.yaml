image:
  repository: registry.example.com/shop/worker
  tag: 2.10
args: [--queue, orders]
placement:
  podAntiAffinity:
    web: {weight: 20, labels: {app.kubernetes.io/name: web}}
