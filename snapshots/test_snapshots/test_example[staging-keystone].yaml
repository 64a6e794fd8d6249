---
apiVersion: v1
kind: Service
metadata:
  name: keystone-api
  namespace: identity
  labels:
    release_group: keystone
    application: keystone
    component: api
    app.kubernetes.io/name: keystone
    app.kubernetes.io/component: api
    app.kubernetes.io/instance: keystone
spec:
  selector:
    release_group: keystone
    application: keystone
    component: api
  ports:
    - name: http
      port: 5000
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: keystone-api
  namespace: identity
  labels:
    release_group: keystone
    application: keystone
    component: api
    app.kubernetes.io/name: keystone
    app.kubernetes.io/component: api
    app.kubernetes.io/instance: keystone
spec:
  replicas: 1
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 3
  selector:
    matchLabels:
      release_group: keystone
      application: keystone
      component: api
  template:
    metadata:
      labels:
        release_group: keystone
        application: keystone
        component: api
        app.kubernetes.io/name: keystone
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: keystone
    spec:
      securityContext:
        runAsUser: 42424
      containers:
        - name: api
          image: registry.example.com/openstack/keystone:2025.1
          imagePullPolicy: IfNotPresent
          ports:
            - name: http
              containerPort: 5000
          readinessProbe:
            tcpSocket:
              port: 5000
            periodSeconds: 15
          securityContext:
            allowPrivilegeEscalation: false
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              podAffinityTerm:
                labelSelector:
                  matchExpressions:
                    - key: release_group
                      operator: In
                      values:
                        - keystone
                    - key: application
                      operator: In
                      values:
                        - keystone
                    - key: component
                      operator: In
                      values:
                        - api
                topologyKey: kubernetes.io/hostname
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: keystone-worker
  namespace: identity
  labels:
    release_group: keystone
    application: keystone
    component: worker
    app.kubernetes.io/name: keystone
    app.kubernetes.io/component: worker
    app.kubernetes.io/instance: keystone
spec:
  replicas: 1
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 3
  selector:
    matchLabels:
      release_group: keystone
      application: keystone
      component: worker
  template:
    metadata:
      labels:
        release_group: keystone
        application: keystone
        component: worker
        app.kubernetes.io/name: keystone
        app.kubernetes.io/component: worker
        app.kubernetes.io/instance: keystone
    spec:
      securityContext:
        runAsUser: 42424
      containers:
        - name: worker
          image: registry.example.com/openstack/keystone:2025.1
          imagePullPolicy: IfNotPresent
          command:
            - keystone-manage
            - trust_flush
          securityContext:
            allowPrivilegeEscalation: false
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 10
              podAffinityTerm:
                labelSelector:
                  matchExpressions:
                    - key: release_group
                      operator: In
                      values:
                        - keystone
                    - key: application
                      operator: In
                      values:
                        - keystone
                    - key: component
                      operator: In
                      values:
                        - worker
                topologyKey: kubernetes.io/hostname
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                labelSelector:
                  matchLabels:
                    application: keystone
                    component: api
                topologyKey: topology.kubernetes.io/zone
