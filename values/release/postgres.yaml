kind: StatefulSet
image:
  repository: postgres
  tag: 17.2
ports:
  sql: 5432
env:
  PGDATA: /var/lib/postgresql/data/pgdata
  POSTGRES_PASSWORD:
    valueFrom:
      secretKeyRef: {name: postgres, key: password}
args: [-c, config_file=/etc/config/postgresql.conf]
configFiles:
  files:
    postgresql.conf: !file postgresql.conf
volumeClaims:
  data: {mountPath: /var/lib/postgresql/data, size: 10Gi}
probes:
  readiness:
    exec: {command: [pg_isready]}
podSecurityContext: {runAsUser: 999, fsGroup: 999}
