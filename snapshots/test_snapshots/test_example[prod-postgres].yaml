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
  LOG_LEVEL: warning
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
            storage: 200Gi
  selector:
    matchLabels:
      app.kubernetes.io/name: postgres
  template:
    metadata:
      labels:
        app.kubernetes.io/part-of: shop
        app.kubernetes.io/name: postgres
      annotations:
        checksum/config: 8d6943c67b232c40c18be8efd502c4344d147e71365a3f50adbcb2817d5d01a0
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
              cpu: 2
              memory: 4Gi
            limits:
              memory: 4Gi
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
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/name: postgres
              topologyKey: kubernetes.io/hostname
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: karpenter.sh/capacity-type
                    operator: In
                    values:
                      - on-demand
