# yaml-language-server: $schema=app.schema.json
resources:
  requests: {cpu: 100m, memory: 128Mi}
  limits: {memory: 256Mi}
