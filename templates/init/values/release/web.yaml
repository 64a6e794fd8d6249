# yaml-language-server: $schema=../app.schema.json
image:
  repository: nginx
  tag: 1.27
ports:
  http: 80
probes:
  readiness:
    httpGet: {path: /, port: http}
ingress:
  host: !fill "{release}.{domain}"
