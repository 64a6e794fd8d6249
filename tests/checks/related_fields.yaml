# Rules that relate several fields. Each group has a valid object, and changes to it: a change is a map that is merged
# into the object at `under`, where null removes a key. `refused` lists changes after a part of the field that is blamed.
# kube-apiserver 1.34 gives the same verdicts; tests/peers/test_related_fields.py holds that.
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
  accepted:
    - {rules: [{verbs: [get], apiGroups: [""], resources: [pods]}, {verbs: [get], nonResourceURLs: [/healthz]}]}
  refused:
    - [apiGroups, {rules: [{verbs: [get], resources: [pods]}]}]
    - [resources, {rules: [{verbs: [get], apiGroups: [""]}]}]
    - [nonResourceURLs, {rules: [{verbs: [get], resources: [pods], nonResourceURLs: [/healthz]}]}]
    - [nonResourceURLs, {kind: Role, rules: [{verbs: [get], nonResourceURLs: [/healthz]}]}]
    - [clusterRoleSelectors, {aggregationRule: {clusterRoleSelectors: []}}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: view}}
  accepted:
    - {subjects: [{kind: ServiceAccount, name: a, namespace: b}, {kind: User, name: A, apiGroup: rbac.authorization.k8s.io}]}
    - {kind: RoleBinding, roleRef: {kind: Role}, subjects: [{kind: ServiceAccount, name: a}]}
  refused:
    - [roleRef.kind, {roleRef: {kind: Role}}]
    - [namespace, {subjects: [{kind: ServiceAccount, name: a}]}]
    - [name, {subjects: [{kind: ServiceAccount, name: A, namespace: b}]}]
    - [apiGroup, {subjects: [{kind: ServiceAccount, name: a, namespace: b, apiGroup: rbac.authorization.k8s.io}]}]
    - [apiGroup, {subjects: [{kind: User, name: a, apiGroup: apps}]}]
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1000000000}
  refused:
    - [value, {value: 1000000001}]
    - [name, {metadata: {name: system-mine}}]
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      scope: Cluster
      names: {plural: widgets, kind: Widget}
      versions: [&v1 {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  accepted:
    - {metadata: {name: widgets.a.k8s.io, annotations: {api-approved.kubernetes.io: unapproved}}, spec: {group: a.k8s.io}}
    - {metadata: {name: widgets.x-k8s.io}, spec: {group: x-k8s.io}}
  refused:
    - [metadata.name, {metadata: {name: widget.example.com}}]
    - [group, {metadata: {name: widgets.example}, spec: {group: example}}]
    - [versions, {spec: {versions: [*v1, {<<: *v1, name: v2}]}}]
    - [api-approved, {metadata: {name: widgets.a.k8s.io}, spec: {group: a.k8s.io}}]
    - [singular, {spec: {names: {singular: Widget}}}]
    - [shortNames, {spec: {names: {shortNames: [W]}}}]
- object: {apiVersion: v1, kind: ConfigMap, data: {a: b}}
  refused:
    - [binaryData.a, {binaryData: {a: YQ==}}]
- object: {apiVersion: v1, kind: Secret}
  accepted:
    - {type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30=}}
    - {type: kubernetes.io/basic-auth, stringData: {password: a}}
  refused:
    - [dockerconfigjson, {type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: "[]"}}]
    - [dockercfg, {type: kubernetes.io/dockercfg, stringData: {.dockercfg: "{"}}]
    - [ssh-privatekey, {type: kubernetes.io/ssh-auth, stringData: {ssh-privatekey: ""}}]
    - [username, {type: kubernetes.io/basic-auth}]
    - [service-account.name, {type: kubernetes.io/service-account-token}]
- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
  under: [spec]
  accepted:
    - {type: ExternalName, externalName: db.example.com.}
    - {type: LoadBalancer, loadBalancerSourceRanges: [" 10.0.0.0/8", "2001:db8::/32"]}
    - {externalIPs: [192.0.2.1], externalTrafficPolicy: Local}
    - {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 86400}}}
    - {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30001}
    - {clusterIP: None, clusterIPs: [None]}
  refused:
    - [externalName, {type: ExternalName, externalName: a_b}]
    - [ipFamilies, {type: ExternalName, externalName: db, ipFamilies: [IPv4]}]
    - [clusterIP, {type: NodePort, clusterIP: None}]
    - [loadBalancerClass, {loadBalancerClass: a}]
    - [allocateLoadBalancerNodePorts, {allocateLoadBalancerNodePorts: false}]
    - [loadBalancerSourceRanges, {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/33]}]
    - [externalIPs, {externalIPs: [192.0.2]}]
    - [externalTrafficPolicy, {externalTrafficPolicy: Local}]
    - [timeoutSeconds, {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 86401}}}]
    - [healthCheckNodePort, {type: LoadBalancer, healthCheckNodePort: 30001}]
    - [ipFamilies, {ipFamilies: [IPv4, IPv4]}]
    - [clusterIPs, {clusterIPs: [None]}]
    - [clusterIPs, {clusterIP: 10.96.0.9, clusterIPs: [10.96.0.8]}]
- object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: &web {service: {name: web, port: {number: 80}}}}}
  accepted:
    - {spec: {rules: [{host: "*.example.com", http: {paths: [{path: /a//b, pathType: ImplementationSpecific, backend: *web}]}}]}}
  refused:
    - [rules, {spec: {defaultBackend: null}}]
    - [ingressClassName, {metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: b}}]
    - [path, {spec: {rules: [{http: {paths: [{path: /a//b, pathType: Prefix, backend: *web}]}}]}}]
    - [host, {spec: {rules: [{host: 192.0.2.1}]}}]
    - [port, {spec: {defaultBackend: {service: {port: {name: http}}}}}]
- object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}}}
  under: [spec]
  accepted:
    - {ingress: [{from: [{podSelector: {}, namespaceSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8}}], ports: [{port: 80, endPort: 80}]}]}
    - {egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}]}
  refused:
    - [from, {ingress: [{from: [{}]}]}]
    - [ipBlock, {egress: [{to: [{podSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}]}]}]
    - [cidr, {egress: [{to: [{ipBlock: {cidr: 10.0.0.0}}]}]}]
    - [values, {egress: [{to: [{namespaceSelector: {matchExpressions: [{key: a, operator: In}]}}]}]}]
    - [endPort, {ingress: [{ports: [{port: 81, endPort: 80}]}]}]
    - [endPort, {ingress: [{ports: [{port: http, endPort: 80}]}]}]
    - [except, {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [192.168.0.0/16]}}]}]}]
    - [except, {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.0.0.0/8]}}]}]}]
    - [except, {egress: [{to: [{ipBlock: {cidr: 0.0.0.0/0, except: ["fd00::/8"]}}]}]}]
- object: {apiVersion: v1, kind: Pod, spec: {containers: [&app {name: app, image: a}], volumes: [{name: v, emptyDir: {}}]}}
  under: [spec, containers, 0]
  accepted:
    - {lifecycle: {preStop: {sleep: {seconds: 30}}}}
    - {env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a']"}}}]}
    - {resources: {limits: {example.com/gpu: 1}, requests: {example.com/gpu: 1}}}
    - {securityContext: {privileged: true}, volumeMounts: [{name: v, mountPath: /a, mountPropagation: Bidirectional}]}
    - {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1024Ki}}}]}
    - {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1}}}]}
    - {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "0"}}}]}
  refused:
    - [seconds, {lifecycle: {preStop: {sleep: {seconds: 31}}}}]
    - [fieldPath, {env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a b']"}}}]}]
    - [fieldPath, {env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.hostname}}}]}]
    - [resource, {env: [{name: A, valueFrom: {resourceFieldRef: {resource: cpu}}}]}]
    - [terminationGracePeriodSeconds, {readinessProbe: {tcpSocket: {port: 80}, terminationGracePeriodSeconds: 1}}]
    - [successThreshold, {livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}]
    - [limits, {resources: {requests: {example.com/gpu: 1}}}]
    - [requests, {resources: {limits: {example.com/gpu: 2}, requests: {example.com/gpu: 1}}}]
    - [limits, {resources: {limits: {example.com/gpu: 500m}}}]
    - [resources, {resources: {limits: {hugepages-2Mi: 2Mi}}}]
    - [privileged, {securityContext: {privileged: true, allowPrivilegeEscalation: false}}]
    - [capabilities, {securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}, allowPrivilegeEscalation: false}}]
    - [localhostProfile, {securityContext: {seccompProfile: {type: Localhost}}}]
    - [localhostProfile, {securityContext: {appArmorProfile: {type: RuntimeDefault, localhostProfile: a}}}]
    - [subPathExpr, {volumeMounts: [{name: v, mountPath: /a, subPath: a, subPathExpr: b}]}]
    - [mountPropagation, {volumeMounts: [{name: v, mountPath: /a, mountPropagation: Bidirectional}]}]
    - [recursiveReadOnly, {volumeMounts: [{name: v, mountPath: /a, recursiveReadOnly: Enabled}]}]
    - [divisor, {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}}}]}]
    - [divisor, {env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 100Mi}}}]}]
- object: {apiVersion: v1, kind: Pod, spec: {containers: [*app]}}
  under: [spec]
  accepted:
    - {initContainers: [{name: b, image: b, restartPolicy: Always, livenessProbe: {tcpSocket: {port: 80}}}]}
    - {volumes: [{name: v, projected: {sources: [{secret: {name: a}}, {configMap: {name: a}}]}}]}
    - {hostNetwork: true, securityContext: {sysctls: [{name: kernel.shmmax, value: "1"}]}}
    - {volumes: [{name: v, downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu, containerName: app}}]}}]}
  refused:
    - [livenessProbe, {initContainers: [{name: b, image: b, livenessProbe: {tcpSocket: {port: 80}}}]}]
    - [hostPort, {hostNetwork: true, containers: [{<<: *app, ports: [{containerPort: 80, hostPort: 81}]}]}]
    - [nameservers, {dnsPolicy: None}]
    - [shareProcessNamespace, {shareProcessNamespace: true, hostPID: true}]
    - [ephemeralContainers, {ephemeralContainers: [{name: b, image: b}]}]
    - [nodeName, {nodeName: a, schedulingGates: [{name: a}]}]
    - [fieldPath, {volumes: [{name: v, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}}]}]
    - [sources, {volumes: [{name: v, projected: {sources: [{secret: {name: a}, configMap: {name: a}}]}}]}]
    - [accessModes, {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {resources: {requests: {storage: 1Gi}}}}}}]}]
    - [sysctls, {hostNetwork: true, securityContext: {sysctls: [{name: net.core.somaxconn, value: "1"}]}}]
    - [containerName, {volumes: [{name: v, downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu}}]}}]}]
    - [fieldPath, {volumes: [{name: v, projected: {sources: [{downwardAPI: {items: [{path: a, fieldRef: {fieldPath: spec.nodeName}}]}}]}}]}]
    - [path, {volumes: [{name: v, projected: {sources: [{secret: &file {name: a, items: [{key: a, path: a}]}}, {configMap: *file}]}}]}]
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOncePod], resources: {requests: {storage: 1Gi}}}}
  under: [spec]
  refused:
    - [accessModes, {accessModes: [ReadWriteOncePod, ReadWriteOnce]}]
    - [storage, {resources: null}]
    - [storage, {resources: {requests: {storage: 0}}}]
- object:
    apiVersion: v1
    kind: PersistentVolume
    spec:
      accessModes: [ReadWriteOnce]
      capacity: {storage: 1Gi}
      local: {path: /a}
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}
  under: [spec]
  refused:
    - [nodeAffinity, {nodeAffinity: null}]
    - [values, {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}]}]}}}]
    - [spec, {local: null}]
    - [storage, {capacity: {storage: 0}}]
    - [required, {nodeAffinity: {required: null}}]
    - [nfs, {nfs: {server: a, path: /a}}]
    - [capacity, {capacity: {size: 1Gi}}]
- object:
    apiVersion: apps/v1
    kind: DaemonSet
    spec: &controller {selector: {matchLabels: {a: b}}, template: &template {metadata: {labels: {a: b}}, spec: {containers: [*app]}}}
  under: [spec]
  accepted:
    - {updateStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 100%}}}
    - {updateStrategy: {type: OnDelete}}
  refused:
    - [maxUnavailable, {updateStrategy: {rollingUpdate: {maxSurge: 1}}}]
    - [maxUnavailable, {updateStrategy: {rollingUpdate: {maxUnavailable: 101%}}}]
    - [maxUnavailable, {updateStrategy: {rollingUpdate: {maxUnavailable: -1}}}]
    - [activeDeadlineSeconds, {template: {spec: {activeDeadlineSeconds: 1}}}]
- object: {apiVersion: apps/v1, kind: Deployment, spec: *controller}
  accepted:
    - {spec: {minReadySeconds: 599}}
  refused:
    - [progressDeadlineSeconds, {spec: {minReadySeconds: 600}}]
    - [rollingUpdate, {kind: StatefulSet, spec: {updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}}]
- object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
  under: [spec]
  refused:
    - [labels, {selector: {a: c}}]
    - [selector, {template: {metadata: null}}]
- object: {apiVersion: batch/v1, kind: Job, spec: &job {template: {metadata: {labels: {a: b}}, spec: {containers: [*app], restartPolicy: OnFailure}}}}
  under: [spec]
  accepted:
    - {manualSelector: true, selector: {matchLabels: {a: b}}}
    - {completionMode: Indexed}
  refused:
    - [restartPolicy, {podFailurePolicy: {rules: [{action: Ignore, onExitCodes: {operator: In, values: [1]}}]}}]
    - [backoffLimitPerIndex, {backoffLimitPerIndex: 1}]
    - [completions, {completionMode: Indexed, parallelism: 2}]
    - [selector, {selector: {matchLabels: {a: b}}}]
    - [selector, {manualSelector: true}]
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  under: [spec]
  accepted:
    - {timeZone: Europe/Paris}
  refused:
    - [timeZone, {timeZone: Europe/Atlantis}]
    - [manualSelector, {jobTemplate: {spec: {manualSelector: true}}}]
- object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}
  under: [spec]
  accepted:
    - {minReplicas: 2, metrics: [{type: Resource, resource: &cpu {name: cpu, target: {type: AverageValue, averageValue: 1}}}]}
  refused:
    - [apiVersion, {scaleTargetRef: {apiVersion: v1}}]
    - [pods, {metrics: [{type: Pods, resource: *cpu}]}]
    - [target, {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization}}}]}]
    - [target, {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 1, averageValue: 1}}}]}]
    - [averageValue, {metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 0}}}]}]
- object:
    apiVersion: batch/v1
    kind: Job
    spec:
      template: {spec: {containers: [*app], restartPolicy: Never}}
      podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: app, operator: In, values: [1, 2]}}]}
  under: [spec]
  accepted:
    - {podReplacementPolicy: Failed, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}
    - {podFailurePolicy: {rules: [{action: FailJob, onPodConditions: [], onExitCodes: {operator: NotIn, values: [0]}}]}}
  refused:
    - [podReplacementPolicy, {podReplacementPolicy: TerminatingOrFailed}]
    - [rules, {podFailurePolicy: {rules: [{action: FailJob}]}}]
    - [containerName, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {containerName: b, operator: In, values: [1]}}]}}]
    - [values, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2, 1]}}]}}]
    - [values, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [0]}}]}}]
    - [values, {podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: []}}]}}]
- object: {apiVersion: v1, kind: LimitRange}
  accepted:
    - {spec: {limits: [{type: Container, min: {cpu: 1}, default: {cpu: 1, memory: 1Gi}, max: {cpu: 2}}, {type: Pod, max: {cpu: 1}}]}}
  refused:
    - [min, {spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}}]
    - [defaultRequest, {spec: {limits: [{type: Container, default: {cpu: 1}, defaultRequest: {cpu: 2}}]}}]
    - [default, {spec: {limits: [{type: Pod, default: {cpu: 1}}]}}]
    - [type, {spec: {limits: [{type: Container}, {type: Container}]}}]
    - [type, {spec: {limits: [{type: container}]}}]
- object: {apiVersion: v1, kind: ResourceQuota}
  accepted:
    - {spec: {hard: {cpu: 1, limits.memory: 1Gi, requests.storage: 1Gi, services.nodeports: 0, count/deployments.apps: 1}}}
    - {spec: {hard: {requests.hugepages-2Mi: 2Mi, requests.example.com/gpu: 1, persistentvolumeclaims: 1}}}
  refused:
    - [deployments, {spec: {hard: {deployments: 1}}}]
    - [storage, {spec: {hard: {limits.storage: 1Gi}}}]
    - [pods, {spec: {hard: {pods: -1}}}]
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: Example.com/NFS}
  refused:
    - [provisioner, {provisioner: a/b/c}]
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: k8s.io/ingress-nginx}}
  refused:
    - [controller, {spec: {controller: nginx}}]
    - [controller, {spec: {controller: null}}]
    - [spec, {spec: null}]
- object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    webhooks:
      - &hook {name: a.b.c, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}
  accepted:
    - {webhooks: [{<<: *hook, rules: [&pods {operations: ["*"], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}
  refused:
    - [name, {webhooks: [{<<: *hook, name: a.b}]}]
    - [name, {kind: MutatingWebhookConfiguration, webhooks: [*hook, *hook]}]
    - [admissionReviewVersions, {webhooks: [{<<: *hook, admissionReviewVersions: [v2]}]}]
    - [resources, {webhooks: [{<<: *hook, rules: [{<<: *pods, resources: [""]}]}]}]
    - [clientConfig, {webhooks: [{<<: *hook, clientConfig: {}}]}]
    - [operations, {webhooks: [{<<: *hook, rules: [{<<: *pods, operations: [create]}]}]}]
    - [apiVersions, {webhooks: [{<<: *hook, rules: [{<<: *pods, apiVersions: []}]}]}]
    - [values, {webhooks: [{<<: *hook, namespaceSelector: {matchExpressions: [{key: a, operator: NotIn}]}}]}]
