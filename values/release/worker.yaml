image:
  repository: registry.example.com/shop/worker
  tag: 2.10
env:
  VERSION: !ref image.tag
jobs:
  sweep: {args: [sweep], schedule: "0 3 * * *"}
args: [--queue, orders]
placement:
  podAntiAffinity:
    web: {weight: 20, labels: {app.kubernetes.io/name: web}}
