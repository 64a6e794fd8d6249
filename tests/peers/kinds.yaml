# Valid objects of the kinds and fields that the example fleet lacks, to be mutated.
apiVersion: v1
kind: Pod
metadata: {name: placed, labels: {app: web, tier: front}, annotations: {a.example.com/b: c}}
spec:
  containers: [{name: app, image: app}]
  nodeSelector: {disk: ssd}
  tolerations:
    - {key: spot, operator: Equal, value: "true", effect: NoExecute, tolerationSeconds: 5}
    - {operator: Exists}
  topologySpreadConstraints:
    - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor,
       labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [tier]}
    - {maxSkew: 2, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, nodeAffinityPolicy: Ignore}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: cores, operator: Gt, values: ["4"]}, {key: gpu, operator: DoesNotExist}]
            matchFields: [{key: metadata.name, operator: NotIn, values: [n1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 5, preference: {matchExpressions: [{key: pool, operator: In, values: [a, b]}]}}
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - weight: 1
          podAffinityTerm:
            {topologyKey: zone, namespaces: [shop], namespaceSelector: {matchExpressions: [{key: a, operator: Exists}]},
             labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}, mismatchLabelKeys: [tier]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [tier]}
---
apiVersion: v1
kind: Pod
metadata: {name: full}
spec:
  dnsPolicy: None
  dnsConfig: {nameservers: [10.0.0.1], searches: [a.example.com], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 10.0.0.2, hostnames: [db]}]
  securityContext: {fsGroup: 1, sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}
  initContainers:
    - {name: init, image: app}
    - {name: proxy, image: app, restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}
  containers:
    - name: app
      image: app
      ports: [{name: http, containerPort: 80, hostPort: 8080}, {containerPort: 53, protocol: UDP}]
      env:
        - {name: A, value: b}
        - {name: B, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
        - {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
        - {name: D, valueFrom: {configMapKeyRef: {name: a, key: b}}}
      envFrom: [{prefix: X_, secretRef: {name: a}}]
      resources: {requests: {cpu: 1, example.com/gpu: 1}, limits: {cpu: 2, example.com/gpu: 1}}
      livenessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: b}]}, periodSeconds: 5}
      readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}
      lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {exec: {command: [a]}}}
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      volumeMounts: [{name: a, mountPath: /a, subPath: x}, {name: b, mountPath: /b, readOnly: true}]
  volumes:
    - {name: a, configMap: {name: a, defaultMode: 0644, items: [{key: a, path: b}]}}
    - {name: b, secret: {secretName: a}}
    - {name: c, emptyDir: {sizeLimit: 1Gi}}
    - {name: d, hostPath: {path: /var, type: Directory}}
    - {name: e, persistentVolumeClaim: {claimName: a}}
    - {name: f, downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}}
    - {name: g, projected: {sources: [{configMap: {name: a}}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchExpressions: [{key: app, operator: In, values: [agent]}]}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 10%}}
  template:
    metadata: {labels: {app: agent}}
    spec: {hostNetwork: true, containers: [{name: app, image: app, ports: [{containerPort: 80}]}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  completions: 2
  parallelism: 2
  completionMode: Indexed
  template:
    spec: {restartPolicy: Never, containers: [{name: app, image: app}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report}
spec:
  schedule: "*/5 1-3 * jan mon,fri"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: app, image: app}]}
---
apiVersion: v1
kind: Service
metadata: {name: edge}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [10.0.0.0/8]
  sessionAffinity: ClientIP
  ports: [{name: a, port: 53, protocol: UDP, nodePort: 30053}, {name: b, port: 53, targetPort: dns}]
---
{apiVersion: v1, kind: Service, metadata: {name: outside}, spec: {type: ExternalName, externalName: db.example.com}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls}, type: kubernetes.io/tls, data: {tls.crt: YQ==}, stringData: {tls.key: b}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: files}, data: {a.conf: b}, binaryData: {c: YQ==}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: queue}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
  maxReplicas: 5
  metrics:
    - {type: External, external: {metric: {name: depth}, target: {type: Value, value: 30}}}
    - {type: Pods, pods: {metric: {name: rate}, target: {type: AverageValue, averageValue: 500m}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress]
  ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}, {namespaceSelector: {}}], ports: [{port: 80, endPort: 90}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: "shop:reader"}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: web, namespace: shop}, {kind: Group, name: shop}]
