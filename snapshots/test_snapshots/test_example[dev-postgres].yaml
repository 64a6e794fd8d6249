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
  LOG_LEVEL: debug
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
        checksum/config: 78f3988495765daa27c6d516249f83667de2d9479e9712d2fa3a60d795ba1b80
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
            limits:
              memory: 512Mi
          volumeMounts:
            - name: config-files
              mountPath: /etc/config
              readOnly: true
            - name: data
              mountPath: /var/lib/postgresql/data
      volumes:
        - name: config-files
          configMap:
            name: postgres-files
