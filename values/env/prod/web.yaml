autoscaling: {maxReplicas: 6}
ingress: {className: public, tlsSecret: shop-tls}
strategy:
  rollingUpdate: {maxUnavailable: 1}
placement:
  spread:
    zones: {mode: required, topology: zone}
