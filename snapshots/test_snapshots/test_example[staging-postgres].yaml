---
apiVersion: v1
kind: ConfigMap
metadata:
  name: postgres
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: postgres
data:
  LOG_LEVEL: info
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: postgres-files
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: postgres
data:
  postgresql.conf: |
    listen_addresses = '*'
    max_connections = 200
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: postgres
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: postgres
  ports:
    - name: sql
      port: 5432
      targetPort: sql
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  namespace: shop
  labels:
    app.kubernetes.io/part-of: shop
    app.kubernetes.io/name: postgres
spec:
  replicas: 1
  serviceName: postgres
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes:
          - ReadWriteOnce
        resources:
          requests:
            storage: 10Gi
  selector:
    matchLabels:
      app.kubernetes.io/name: postgres
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: postgres
      annotations:
        checksum/config: a0138408a09398c5ac09cf9b9bd59352a3a216981d28e83d364e63eef4071f70
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
        runAsUser: 999
        fsGroup: 999
      containers:
        - name: app
          image: postgres:17.2
          args:
            - -c
            - config_file=/etc/config/postgresql.conf
          ports:
            - name: sql
              containerPort: 5432
          env:
            - name: PGDATA
              value: /var/lib/postgresql/data/pgdata
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef:
                  name: postgres
                  key: password
          envFrom:
            - configMapRef:
                name: postgres
          readinessProbe:
            exec:
              command:
                - pg_isready
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
            limits:
              memory: 512Mi
          volumeMounts:
            - name: config-files
              mountPath: /etc/config
              readOnly: true
            - name: data
              mountPath: /var/lib/postgresql/data
          securityContext:
            allowPrivilegeEscalation: false
      volumes:
        - name: config-files
          configMap:
            name: postgres-files
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    app.kubernetes.io/name: postgres
                topologyKey: kubernetes.io/hostname
