# yaml-language-server: $schema=../app.schema.json
replicas: 3
disruptionBudget: {maxUnavailable: 1}
placement:
  podAntiAffinity:
    hosts: {mode: required}
  spread:
    zones: {mode: required, topology: zone}
strategy:
  rollingUpdate: {maxUnavailable: 1}
