# Deployment, StatefulSet, DaemonSet, Job, CronJob or StackSet (Zalando's).
kind: Deployment
# When a CronJob runs: "0 3 * * *". Only for that kind.
schedule:
# The name of every object. Unset, it is the release's.
name:
# The pods' labels in every selector. Empty means {app.kubernetes.io/name: <release>}.
# A selector cannot be changed later, so set this only to adopt a running workload.
selectorLabels: {}
# More labels, for every object and the pods.
labels: {}
# Annotations for the workload.
annotations: {}
# More labels for the pods alone.
podLabels: {}
# Annotations for the pods.
podAnnotations: {}
# How many pods run. Under autoscaling it is the default minimum. Not for a DaemonSet, Job or CronJob.
replicas: 1

# The main container's image.
image:
  # Required: registry.example.com/shop/web.
  repository:
  # Required, unless there is a digest. Its spelling is kept, so 1.10 needs no quotes.
  tag:
  # sha256:…, to pin the image's content.
  digest:
  # Always, IfNotPresent or Never.
  pullPolicy:
  # The names of Secrets with registry credentials.
  pullSecrets: []
# Replaces the image's entrypoint.
command: []
# Replaces the image's arguments.
args: []
# Ports by name: {http: 8080}, or {dns: {containerPort: 53, protocol: UDP}}. With any, there is a Service.
ports: {}
# Environment variables by name: {LEVEL: info}, or {TOKEN: {valueFrom: {secretKeyRef: {name: web, key: token}}}}.
env: {}
# More sources of variables, in Kubernetes' form: [{secretRef: {name: web}}].
envFrom: []
# Variables kept in a ConfigMap. A change restarts the pods.
config: {}
# Files kept in a ConfigMap and mounted in the main container. A change restarts the pods.
configFiles:
  # The folder that they appear in.
  mountPath: /etc/config
  # Each file's text, by name.
  files: {}
# Probes in Kubernetes' form, such as {httpGet: {path: /healthz, port: http}}.
probes:
  # When it fails, the pod gets no traffic.
  readiness: {}
  # When it fails, the container is restarted.
  liveness: {}
  # Holds the other two back until it passes.
  startup: {}
# The main container's requests and limits.
resources: {}
# The main container's postStart and preStop hooks.
lifecycle: {}
# The main container's security context.
securityContext: {}
# The pod's security context.
podSecurityContext: {}
# Volumes by name, in Kubernetes' form. With a mountPath (and subPath, readOnly) one is mounted in the main container:
# {cache: {mountPath: /cache, emptyDir: {}}}.
volumes: {}
# For a StatefulSet, a volume for each pod, by name: {data: {mountPath: /data, size: 10Gi, storageClassName: fast}}.
# accessModes is [ReadWriteOnce] unless set.
volumeClaims: {}
# More containers, as a list or by name, in Kubernetes' form. Their env, ports and volumeMounts can be by name too:
# {otel: {image: otel, env: {SAMPLE: 0.1}, ports: {otlp: 4317}, volumeMounts: {cache: /cache}}}.
sidecars: []
# Containers that run first, written like sidecars.
initContainers: []
# The pods' identity.
serviceAccount:
  # Whether to make a ServiceAccount.
  create: false
  # Its name, or that of an existing one. Unset, a new one is named like the other objects.
  name:
  # Annotations for a new one, such as a cloud role.
  annotations: {}
# Any other fields of the pod's spec, such as {priorityClassName: high, terminationGracePeriodSeconds: 60}.
podSpec: {}

# How pods are replaced: a Deployment's or StackSet's strategy, or a StatefulSet's or DaemonSet's updateStrategy.
strategy: {}
# Any other fields of the workload's spec, such as {minReadySeconds: 10} or {podManagementPolicy: Parallel}.
# For a CronJob, it takes the fields of its Jobs too: {concurrencyPolicy: Forbid, backoffLimit: 2}.
workloadSpec: {}
# Jobs by name, with the main pod's image, environment, volumes, account and node rules: {migrate: {args: [migrate]}}.
# Each takes command, args, env, resources, initContainers, restartPolicy, annotations, podLabels, podAnnotations, and
# a Job's fields, such as backoffLimit. With a schedule it is a CronJob, and takes its fields, such as timeZone.
jobs: {}
# The Service, which exists when there are ports or an Ingress.
service:
  # false leaves it out.
  enabled: true
  # ClusterIP, NodePort or LoadBalancer. Unset, a StatefulSet's Service is headless.
  type:
  # One port's number on the Service, if it is not the container's.
  port:
  # Which port that is, by name or number. Unset, it is the port named http, else the only one.
  targetPort:
  # Annotations for the Service.
  annotations: {}
# More Services by name, each with the names of its ports, and a type and annotations if it needs them:
# {outer: {type: LoadBalancer, ports: [http]}}.
services: {}
# The Ingress, which exists when it has a host. If there are no ports, it leads to port 80.
ingress:
  # The host name.
  host:
  # More host names.
  hosts: []
  # The container's port that it leads to, by name or number. Unset, it is the port named http, else the only one.
  port:
  # The path prefix.
  path: /
  # The IngressClass. Not for a StackSet.
  className:
  # The name of the Secret with the certificate for these hosts. Not for a StackSet.
  tlsSecret:
  # Annotations for the Ingress.
  annotations: {}
# The Gateway API's HTTPRoute, which exists when it has parentRefs. Not for a StackSet.
route:
  # The Gateways that it attaches to: [{name: public, namespace: gateways}].
  parentRefs: []
  # The host names. Empty means all of the Gateway's.
  hostnames: []
  # The path prefix. Unset, it is /.
  path:
  # The container's port that it leads to, by name or number. Unset, it is the port named http, else the only one.
  port:
  # Annotations for the route.
  annotations: {}
# The Prometheus Operator's ServiceMonitor, which exists when any of these is set. Not for a StackSet.
serviceMonitor:
  # The container's port to scrape, by name or number. Unset, it is the port named http, else the only one.
  port:
  # The path of the metrics. Unset, Prometheus asks for /metrics.
  path:
  # How often to scrape: 30s.
  interval:
  # More labels for the monitor, such as those by which Prometheus finds it.
  labels: {}
# The NetworkPolicy, which exists when either list is set. [] allows nothing, and unset leaves that direction alone.
networkPolicy:
  # What may reach the pods, in Kubernetes' form: [{from: [{podSelector: {}}], ports: [{port: http}]}].
  ingress:
  # What the pods and those of `jobs` may reach, in Kubernetes' form. Remember DNS.
  egress:
# The autoscaler, which exists when maxReplicas is set. Not for a DaemonSet, Job or CronJob.
autoscaling:
  # The fewest pods. Unset, it is `replicas`.
  minReplicas:
  # The most pods.
  maxReplicas:
  # The CPU use to aim for, in percent of the request. null turns this metric off.
  cpu: 80
  # More metrics, in the form of a HorizontalPodAutoscaler or of a StackSet.
  metrics: []
  # How fast to scale, in Kubernetes' form.
  behavior: {}
# A PodDisruptionBudget, such as {maxUnavailable: 1}. Not for a DaemonSet, Job or CronJob.
disruptionBudget: {}
# Only for a StackSet.
stack:
  # The stack's version. Unset, it is a hash of the stack, as the controller deploys only when the version changes.
  version:
  # The StackSet's stackLifecycle.
  lifecycle:
    # How many stacks are kept.
    limit: 5
    # How long a stack without traffic keeps its pods.
    scaledownTTLSeconds: 300
# Any other objects, as a list or by a name of your choice.
extraObjects: []

# Where the pods go, as named rules: podAntiAffinity, podAffinity, nodeAffinity, spread and tolerations.
# A layer can change one field of a rule, or remove the rule with null.
placement:
  # Pods to keep away from.
  podAntiAffinity:
    # This workload's own pods prefer different nodes.
    hosts: {mode: preferred, topology: node, weight: 100}
# Affinity in Kubernetes' form, added to what `placement` makes.
affinity: {}
# Spread constraints in Kubernetes' form, added to what `placement` makes.
topologySpreadConstraints: []
# Tolerations in Kubernetes' form, added to what `placement` makes.
tolerations: []
# Labels that a node must have.
nodeSelector: {}
