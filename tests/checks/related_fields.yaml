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
- object: {apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{<<: *hook, rules: [*pods]}]}
  under: [webhooks, 0]
  accepted:
    - {clientConfig: {service: {path: /a.b/c-d/, port: 65535}}, matchPolicy: Exact, reinvocationPolicy: IfNeeded}
    - {clientConfig: {service: {path: /}}}
    - {clientConfig: {service: {path: ""}}}
    - {clientConfig: {service: null, url: "https://127.0.0.1:8443/A_b"}}
    - {rules: [{<<: *pods, resources: ["*", pods/exec, "*/scale"], scope: "*"}]}
    - {rules: [{<<: *pods, resources: [pods/exec, pods/*, pods, "*"]}]}
    - {matchConditions: [{name: a.b/c, expression: "object.?spec.hasValue() && authorizer.group('').resource('pods').check('get').allowed()"}]}
  refused:
    - [path, {clientConfig: {service: {path: mutate}}}]
    - [path, {clientConfig: {service: {path: /mutate_pods}}}]
    - [path, {clientConfig: {service: {path: //}}}]
    - [port, {clientConfig: {service: {port: 0}}}]
    - [url, {clientConfig: {service: null, url: "http://127.0.0.1"}}]
    - [url, {clientConfig: {service: null, url: "https://127.0.0.1/?a=b"}}]
    - [matchPolicy, {matchPolicy: exact}]
    - [reinvocationPolicy, {reinvocationPolicy: Always}]
    - [admissionReviewVersions, {admissionReviewVersions: [v1, v1]}]
    - [admissionReviewVersions, {admissionReviewVersions: [v1, V2]}]
    - [scope, {rules: [{<<: *pods, scope: Namespace}]}]
    - [apiGroups, {rules: [{<<: *pods, apiGroups: ["*", apps]}]}]
    - [resources, {rules: [{<<: *pods, resources: ["*", pods]}]}]
    - [resources, {rules: [{<<: *pods, resources: [pods, "*/*"]}]}]
    - [resources, {rules: [{<<: *pods, resources: [pods/*, pods/exec]}]}]
    - [name, {matchConditions: [{name: a b, expression: "true"}]}]
    - [name, {matchConditions: [&always {name: a, expression: "true"}, *always]}]
    - [expression, {matchConditions: [{name: a, expression: "1 +"}]}]
- object:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    spec: {matchConstraints: {resourceRules: [*pods]}, validations: [&holds {expression: "true"}]}
  under: [spec]
  accepted:
    - {validations: null, auditAnnotations: [&audit {key: a, valueExpression: "'a'"}]}
    - {paramKind: {apiVersion: a.b/v1, kind: Limit}, validations: [{<<: *holds, message: "a\n", reason: Forbidden}]}
    - {variables: [{name: _a1, expression: "object.spec.all(k, v, k != '')"}]}
  refused:
    - [matchConstraints, {matchConstraints: null}]
    - [resourceRules, {matchConstraints: {resourceRules: []}}]
    - [operations, {matchConstraints: {resourceRules: [{<<: *pods, operations: ["*", CREATE]}]}}]
    - [resourceNames, {matchConstraints: {resourceRules: [{<<: *pods, resourceNames: [a, a]}]}}]
    - [matchPolicy, {matchConstraints: {matchPolicy: exact}}]
    - [failurePolicy, {failurePolicy: Deny}]
    - [validations, {validations: []}]
    - [message, {validations: [{<<: *holds, message: "a\nb"}]}]
    - [messageExpression, {validations: [{<<: *holds, messageExpression: not allowed}]}]
    - [reason, {validations: [{<<: *holds, reason: Denied}]}]
    - [name, {variables: [{name: is-web, expression: "1"}]}]
    - [key, {auditAnnotations: [*audit, *audit]}]
    - [key, {auditAnnotations: [{<<: *audit, key: a/b}]}]
    - [apiVersion, {paramKind: {apiVersion: a.b, kind: Limit}}]
    - [kind, {paramKind: {apiVersion: v1}}]
- object: {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, spec: {policyName: a, validationActions: [Deny, Audit]}}
  under: [spec]
  accepted:
    - {paramRef: {name: "", selector: {}, parameterNotFoundAction: Allow}}
  refused:
    - [policyName, {policyName: null}]
    - [validationActions, {validationActions: null}]
    - [validationActions, {validationActions: [Enforce]}]
    - [validationActions, {validationActions: [Deny, Warn]}]
    - [parameterNotFoundAction, {paramRef: {name: a}}]
    - [selector, {paramRef: {name: a, selector: {}, parameterNotFoundAction: Deny}}]
    - [values, {matchResources: {objectSelector: {matchExpressions: [{key: a, operator: In}]}}}]
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.a.k8s.io, annotations: {api-approved.kubernetes.io: "https://example.com/1"}}
    spec: {group: a.k8s.io, scope: Cluster, names: {plural: widgets, kind: Widget}, versions: [*v1]}
  accepted:
    - {spec: {conversion: {strategy: Webhook, webhook: &convert {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}}}}
    - {spec: {conversion: {strategy: None, webhook: {}}, preserveUnknownFields: false}}
    - {spec: {versions: [{<<: *v1, deprecated: true, deprecationWarning: a, subresources: {scale: &scale {specReplicasPath: .spec.a, statusReplicasPath: .status.a}}}]}}
  refused:
    - [api-approved, {metadata: {annotations: {api-approved.kubernetes.io: "true"}}}]
    - [kind, {spec: {names: {kind: My_Widget}}}]
    - [listKind, {spec: {names: {listKind: Widget}}}]
    - [categories, {spec: {names: {categories: [All]}}}]
    - [preserveUnknownFields, {spec: {preserveUnknownFields: true}}]
    - [name, {spec: {versions: [{<<: *v1, name: v1.0}]}}]
    - [deprecationWarning, {spec: {versions: [{<<: *v1, deprecationWarning: a}]}}]
    - [specReplicasPath, {spec: {versions: [{<<: *v1, subresources: {scale: {<<: *scale, specReplicasPath: .status.a}}}]}}]
    - [type, {spec: {versions: [{<<: *v1, additionalPrinterColumns: [{name: a, type: bool, jsonPath: .a}]}]}}]
    - [format, {spec: {versions: [{<<: *v1, additionalPrinterColumns: [{name: a, type: string, format: url, jsonPath: .a}]}]}}]
    - [jsonPath, {spec: {versions: [{<<: *v1, additionalPrinterColumns: [{name: a, type: string, jsonPath: a}]}]}}]
    - [strategy, {spec: {conversion: {strategy: webhook}}}]
    - [clientConfig, {spec: {conversion: {strategy: Webhook}}}]
    - [webhook, {spec: {conversion: {strategy: None, webhook: *convert}}}]
    - [conversionReviewVersions, {spec: {conversion: {strategy: Webhook, webhook: {<<: *convert, conversionReviewVersions: [v2]}}}}]
- object:
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.a.b}
    spec: {group: a.b, version: v1, groupPriorityMinimum: 20000, versionPriority: 1000, insecureSkipTLSVerify: true, service: {name: a, namespace: a}}
  under: [spec]
  refused:
    - [metadata.name, {version: v2}]
    - [groupPriorityMinimum, {groupPriorityMinimum: 20001}]
    - [versionPriority, {versionPriority: 0}]
    - [insecureSkipTLSVerify, {caBundle: YQ==}]
    - [insecureSkipTLSVerify, {service: null}]
    - [namespace, {service: {namespace: null}}]
    - [port, {service: {port: 0}}]
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: runsc}
  refused:
    - [handler, {handler: run_sc}]
    - [podFixed, {overhead: {podFixed: {ram: 1}}}]
    - [nodeSelector, {scheduling: {nodeSelector: {a: b c}}}]
    - [operator, {scheduling: {tolerations: [{effect: NoSchedule}]}}]
    - [tolerations, {scheduling: {tolerations: [{key: a}, {key: a}]}}]
- object: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a, finalizers: [mine]}}
  refused:
    - [leaseDurationSeconds, {spec: {leaseDurationSeconds: 0}}]
    - [leaseTransitions, {spec: {leaseTransitions: -1}}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
  refused:
    - [values, {aggregationRule: {clusterRoleSelectors: [{matchExpressions: [{key: a, operator: In}]}]}}]
    - [finalizers, {metadata: {finalizers: [mine]}}]
- object: {apiVersion: v1, kind: Namespace, spec: {finalizers: [kubernetes, a.b/c]}}
  refused:
    - [finalizers, {spec: {finalizers: [mine]}}]
- object:
    apiVersion: flowcontrol.apiserver.k8s.io/v1
    kind: FlowSchema
    spec:
      priorityLevelConfiguration: {name: a}
      rules: [&flow {subjects: [{kind: Group, group: {name: a}}], nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/, /a/*, /*, /b/]}]}]
  under: [spec]
  accepted:
    - {matchingPrecedence: 2, rules: [{<<: *flow, resourceRules: [&reads {verbs: [get], apiGroups: [""], resources: [pods], namespaces: ["*"]}]}]}
    - {rules: [{<<: *flow, subjects: [{kind: ServiceAccount, serviceAccount: {name: "*", namespace: a}}]}]}
  refused:
    - [matchingPrecedence, {matchingPrecedence: 1}]
    - [matchingPrecedence, {matchingPrecedence: 10001}]
    - [type, {distinguisherMethod: {type: ByGroup}}]
    - [name, {priorityLevelConfiguration: {name: A}}]
    - [resourceRules, {rules: [{<<: *flow, nonResourceRules: []}]}]
    - [subjects, {rules: [{<<: *flow, subjects: []}]}]
    - [user, {rules: [{<<: *flow, subjects: [{kind: User}]}]}]
    - [name, {rules: [{<<: *flow, subjects: [{kind: ServiceAccount, serviceAccount: {name: A, namespace: a}}]}]}]
    - [namespace, {rules: [{<<: *flow, subjects: [{kind: ServiceAccount, serviceAccount: {name: a, namespace: "*"}}]}]}]
    - [nonResourceURLs, {rules: [{<<: *flow, nonResourceRules: [{verbs: [get], nonResourceURLs: [/a*]}]}]}]
    - [verbs, {rules: [{<<: *flow, resourceRules: [{<<: *reads, verbs: [read]}]}]}]
    - [resources, {rules: [{<<: *flow, resourceRules: [{<<: *reads, resources: ["*", pods]}]}]}]
    - [namespaces, {rules: [{<<: *flow, resourceRules: [{<<: *reads, namespaces: []}]}]}]
    - [namespaces, {rules: [{<<: *flow, resourceRules: [{<<: *reads, namespaces: [A]}]}]}]
- object: {apiVersion: flowcontrol.apiserver.k8s.io/v1, kind: PriorityLevelConfiguration, spec: {type: Limited, limited: {limitResponse: {type: Reject}}}}
  under: [spec]
  accepted:
    - {limited: {limitResponse: {type: Queue, queuing: {queues: 8, handSize: 0}}}}
  refused:
    - [limited, {limited: null}]
    - [type, {type: Exempt, limited: null}]
    - [exempt, {exempt: {}}]
    - [lendablePercent, {limited: {lendablePercent: 101}}]
    - [nominalConcurrencyShares, {limited: {nominalConcurrencyShares: -1}}]
    - [queuing, {limited: {limitResponse: {type: Queue}}}]
    - [queuing, {limited: {limitResponse: {queuing: {}}}}]
    - [handSize, {limited: {limitResponse: {type: Queue, queuing: {queues: 4}}}}]
    - [handSize, {limited: {limitResponse: {type: Queue, queuing: {queues: 256}}}}]
- object: {apiVersion: v1, kind: Endpoints, subsets: [{addresses: [{ip: 192.0.2.1}], ports: [{port: 80}]}]}
  under: [subsets, 0]
  refused:
    - [addresses, {addresses: []}]
    - [ip, {notReadyAddresses: [{ip: 0.0.0.0}]}]
    - [hostname, {addresses: [{ip: 192.0.2.1, hostname: a.b}]}]
    - [nodeName, {addresses: [{ip: 192.0.2.1, nodeName: A}]}]
    - [name, {ports: [{port: 80}, {name: b, port: 81}]}]
    - [appProtocol, {ports: [{port: 80, appProtocol: a b}]}]
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [{addresses: [192.0.2.1]}]}
  accepted:
    - {addressType: FQDN, endpoints: [{addresses: [a.b.], hints: {forZones: [{}]}}], ports: [{port: 80}, {name: a}]}
  refused:
    - [addresses, {addressType: IPv6}]
    - [addresses, {addressType: FQDN, endpoints: [{addresses: [db]}]}]
    - [addresses, {endpoints: [{addresses: []}]}]
    - [addresses, {endpoints: [{addresses: [127.0.0.1]}]}]
    - [hostname, {endpoints: [{addresses: [192.0.2.1], hostname: a.b}]}]
    - [forZones, {endpoints: [{addresses: [192.0.2.1], hints: {forZones: [{name: a}, {name: a}]}}]}]
    - [name, {ports: [{port: 80}, {port: 81}]}]
    - [protocol, {ports: [{protocol: tcp}]}]
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  accepted:
    - {metadata: {annotations: {&ranges service.beta.kubernetes.io/load-balancer-source-ranges: " 10.0.0.0/8, 192.0.2.0/24"}}}
    - {metadata: {annotations: {*ranges : any}}, spec: {loadBalancerSourceRanges: [10.0.0.0/8]}}
    - {metadata: {annotations: {service.kubernetes.io/topology-aware-hints: auto}}}
  refused:
    - [source-ranges, {metadata: {annotations: {*ranges : "10.0.0.0/8,"}}}]
    - [source-ranges, {metadata: {annotations: {*ranges : ""}}, spec: {type: NodePort}}]
    - [topology, {metadata: {annotations: {service.kubernetes.io/topology-aware-hints: auto, service.kubernetes.io/topology-mode: Auto}}}]
    - [externalIPs, {spec: {externalIPs: [127.0.0.1]}}]
    - [externalIPs, {spec: {externalIPs: ["fe80::1"]}}]
    - [healthCheckNodePort, {spec: {externalTrafficPolicy: Local, healthCheckNodePort: -1}}]
    - [ipFamilyPolicy, {spec: {ipFamilies: [IPv4, IPv6], ipFamilyPolicy: SingleStack}}]
    - [clusterIPs, {spec: {clusterIP: 10.96.0.8, clusterIPs: [10.96.0.8, 10.96.0.9]}}]
- object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {resource: {kind: Bucket, name: a}}}}
  refused:
    - [apiGroup, {spec: {defaultBackend: {resource: {apiGroup: a.b/v1}}}}]
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: a.b/c, parameters: {kind: A, name: a}}}
  under: [spec, parameters]
  accepted:
    - {scope: Namespace, namespace: a}
  refused:
    - [namespace, {namespace: a}]
    - [namespace, {scope: Namespace}]
    - [scope, {scope: Namespaced}]
    - [apiGroup, {apiGroup: a.b/v1}]
- object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1, count/jobs.batch: 1}}}
  under: [spec]
  accepted:
    - {hard: {cpu: 500m, requests.a.b/c: 500m}, scopes: [NotBestEffort, Terminating]}
    - {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [a]}]}}
    - {hard: {pods: null, requests.storage: 1Gi}, scopes: [VolumeAttributesClass]}
  refused:
    - [pods, {hard: {pods: 1500m}}]
    - [jobs, {hard: {count/jobs.batch: 1500m}}]
    - [scopes, {scopes: [Burstable]}]
    - [scopes, {scopes: [Terminating, NotTerminating]}]
    - [cpu, {hard: {cpu: 1}, scopes: [BestEffort]}]
    - [secrets, {hard: {secrets: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}]
    - [ephemeral-storage, {hard: {requests.ephemeral-storage: 1}, scopes: [Terminating]}]
    - [operator, {scopeSelector: {matchExpressions: [{scopeName: BestEffort, operator: DoesNotExist}]}}]
    - [values, {scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In}]}}]
- object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, min: {cpu: 1}, max: {cpu: 2, a.b/c: 2}}]}}
  under: [spec, limits, 0]
  accepted:
    - {maxLimitRequestRatio: {cpu: 2, memory: 9}, defaultRequest: {a.b/c: 2}}
  refused:
    - [storage, {max: {storage: 1Gi}}]
    - [storage, {type: PersistentVolumeClaim}]
    - [maxLimitRequestRatio, {maxLimitRequestRatio: {cpu: 500m}}]
    - [maxLimitRequestRatio, {maxLimitRequestRatio: {cpu: 3}}]
    - [defaultRequest, {defaultRequest: {a.b/c: 1}}]
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: a, allowedTopologies: [&zones {matchLabelExpressions: [&zone {key: a, values: [a]}]}]}
  refused:
    - [parameters, {parameters: {"": a}}]
    - [allowedTopologies, {allowedTopologies: [*zones, *zones]}]
    - [matchLabelExpressions, {allowedTopologies: [{}]}]
    - [key, {allowedTopologies: [{matchLabelExpressions: [*zone, *zone]}]}]
    - [values, {allowedTopologies: [{matchLabelExpressions: [{key: a, values: []}]}]}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {tokenRequests: [{}, {audience: a, expirationSeconds: 600}]}}
  under: [spec]
  refused:
    - [fsGroupPolicy, {fsGroupPolicy: file}]
    - [volumeLifecycleModes, {volumeLifecycleModes: [Inline]}]
    - [audience, {tokenRequests: [{}, {audience: ""}]}]
    - [expirationSeconds, {tokenRequests: [{expirationSeconds: 599}]}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: a.b, parameters: {a: b}}
  refused:
    - [driverName, {driverName: a b}]
    - [parameters, {parameters: null}]
- object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: A.b, volumeHandle: a}}}
  under: [spec]
  accepted:
    - {volumeAttributesClassName: gold, csi: {nodeStageSecretRef: {name: a}}}
  refused:
    - [accessModes, {accessModes: [ReadWriteOncePod, ReadWriteOnce]}]
    - [driver, {csi: {driver: a/b}}]
    - [namespace, {csi: {nodePublishSecretRef: {name: a}}}]
    - [volumeAttributesClassName, {csi: null, hostPath: {path: /}, volumeAttributesClassName: gold}]
    - [persistentVolumeReclaimPolicy, {csi: null, hostPath: {path: /}, persistentVolumeReclaimPolicy: Recycle}]
    - [monitors, {csi: null, rbd: {image: a, monitors: []}}]
    - [fc, {csi: null, fc: {}}]
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  under: [spec]
  accepted:
    - {dataSource: &snapshot {kind: VolumeSnapshot, name: a}}
    - {dataSource: &clone {kind: PersistentVolumeClaim, name: a}, dataSourceRef: *clone}
    - {dataSource: *snapshot, dataSourceRef: {namespace: a}}
  refused:
    - [apiGroup, {dataSourceRef: *snapshot}]
    - [apiGroup, {dataSourceRef: {<<: *snapshot, apiGroup: a.b/v1}}]
    - [name, {dataSource: {<<: *clone, name: ""}}]
    - [dataSource, {dataSource: *clone, dataSourceRef: {<<: *clone, name: b}}]
- object: {apiVersion: v1, kind: Pod, spec: {containers: [*app], volumes: [{name: v}]}}
  under: [spec, volumes, 0]
  accepted:
    - {iscsi: &iscsi {targetPortal: a, iqn: "iqn.2001-04.com.example:a"}}
    - {fc: {wwids: [a]}}
    - {azureDisk: {diskName: a, diskURI: /subscriptions/a, kind: Managed}}
    - {ephemeral: {volumeClaimTemplate: {metadata: {labels: {a: b}}, spec: *claim}}}
  refused:
    - [name, {ephemeral: {volumeClaimTemplate: {metadata: {name: a}, spec: *claim}}}]
    - [apiGroup, {ephemeral: {volumeClaimTemplate: {spec: {<<: *claim, dataSource: *snapshot}}}}]
    - [driver, {csi: {driver: a_b}}]
    - [name, {csi: {driver: a, nodePublishSecretRef: {}}}]
    - [iqn, {iscsi: {<<: *iscsi, iqn: disk}}]
    - [lun, {iscsi: {<<: *iscsi, lun: 256}}]
    - [secretRef, {iscsi: {<<: *iscsi, chapAuthSession: true}}]
    - [lun, {fc: {targetWWNs: [a]}}]
    - [diskURI, {azureDisk: {diskName: a, diskURI: /subscriptions/a}}]
    - [cachingMode, {azureDisk: {diskName: a, diskURI: "https://a", cachingMode: none}}]
    - [partition, {gcePersistentDisk: {pdName: a, partition: -1}}]
    - [directory, {gitRepo: {repository: a, directory: /a}}]
- object:
    apiVersion: v1
    kind: Pod
    spec:
      containers: [*app]
      restartPolicy: Never
      resourceClaims: [&gpu {name: gpu, resourceClaimTemplateName: a}]
      volumes: [{name: disk, persistentVolumeClaim: {claimName: a}}, {name: tmp, emptyDir: {}}]
  under: [spec, containers, 0]
  accepted:
    - {resources: {claims: [{name: gpu, request: a}, {name: gpu, request: b}], limits: {cpu: 1, hugepages-2Mi: 1Gi}}}
    - {volumeDevices: [&device {name: disk, devicePath: /a}], volumeMounts: [{name: tmp, mountPath: /b}]}
    - {resizePolicy: [&resize {resourceName: cpu, restartPolicy: NotRequired}]}
  refused:
    - [claims, {resources: {claims: [{name: gpu, request: a}, {name: gpu}]}}]
    - [request, {resources: {claims: [{name: gpu, request: A}]}}]
    - [hugepages, {resources: {limits: {cpu: 1, hugepages-2Mi: 3Mi}}}]
    - [hugepages, {resources: {limits: {cpu: 1, hugepages-2MB: 2Mi}}}]
    - [name, {volumeDevices: [{name: tmp, devicePath: /a}]}]
    - [name, {volumeDevices: [*device, {name: disk, devicePath: /b}]}]
    - [devicePath, {volumeDevices: [{name: disk, devicePath: /a/../b}]}]
    - [volumeDevices, {volumeDevices: [*device], volumeMounts: [{name: disk, mountPath: /b}]}]
    - [volumeDevices, {volumeDevices: [*device], volumeMounts: [{name: tmp, mountPath: /a}]}]
    - [recursiveReadOnly, {volumeMounts: [{name: tmp, mountPath: /a, readOnly: true, recursiveReadOnly: Enabled, mountPropagation: HostToContainer}]}]
    - [resourceName, {resizePolicy: [*resize, *resize]}]
    - [restartPolicy, {resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
    - [localhostProfile, {securityContext: {appArmorProfile: {type: Localhost, localhostProfile: ""}}}]
    - [runAsUserName, {securityContext: {windowsOptions: {runAsUserName: ""}}}]
    - [gmsaCredentialSpecName, {securityContext: {windowsOptions: {gmsaCredentialSpecName: A}}}]
    - [hostNetwork, {securityContext: &host-process {windowsOptions: {hostProcess: true}}}]
- object: {apiVersion: apps/v1, kind: Deployment, spec: *controller}
  under: [spec, template]
  accepted:
    - {spec: {serviceAccount: Old, serviceAccountName: new}}
    - {spec: {serviceAccount: ""}}
    - {spec: {containers: [{<<: *app, ports: [&host {containerPort: 80, hostPort: 80}]}], initContainers: [{name: b, image: b, ports: [*host]}]}}
    - {spec: {hostNetwork: true, securityContext: *host-process}}
    - {spec: {hostIPC: true, securityContext: {sysctls: [{name: kernel.shm_next_id, value: "1"}]}}}
    - {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined, controller.kubernetes.io/pod-deletion-cost: "-5"}}}
    - {metadata: {annotations: {seccomp.security.alpha.kubernetes.io/pod: docker/default}}}
  refused:
    - [serviceAccount, {spec: {serviceAccount: Old}}]
    - [hostPort, {spec: {initContainers: [{name: b, image: b, ports: [*host, {<<: *host, containerPort: 81}]}]}}]
    - [containerPort, {spec: {hostNetwork: true, initContainers: [{name: b, image: b, ports: [{containerPort: 1}, {containerPort: 1}]}]}}]
    - [name, {spec: {resourceClaims: [*gpu, *gpu]}}]
    - [cpu, {spec: {resources: {requests: {cpu: -1}}}}]
    - [overhead, {spec: {overhead: {ram: 1}}}]
    - [seLinuxChangePolicy, {spec: {securityContext: {seLinuxChangePolicy: Always}}}]
    - [sysctls, {spec: {hostIPC: true, securityContext: {sysctls: [{name: kernel.shmmax, value: "1"}]}}}]
    - [hostProcess, {spec: {hostNetwork: true, initContainers: [{name: b, image: b, securityContext: *host-process}]}}]
    - [hostNetwork, {spec: {securityContext: *host-process}}]
    - [apparmor, {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/web: unconfined}}}]
    - [apparmor, {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: default}}}]
    - [seccomp, {metadata: {annotations: {container.seccomp.security.alpha.kubernetes.io/app: RuntimeDefault}}}]
    - [deletion-cost, {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "01"}}}]
    - [finalizers, {metadata: {finalizers: [mine]}}]
- object: {apiVersion: batch/v1, kind: Job, spec: {completionMode: Indexed, completions: 5, template: {spec: {containers: [*app], restartPolicy: Never}}}}
  accepted:
    - {spec: {backoffLimitPerIndex: 1, maxFailedIndexes: 5, managedBy: a.b/c, successPolicy: {rules: [{succeededIndexes: "0,2-4", succeededCount: 4}]}}}
    - {spec: {template: {metadata: {labels: {job-name: a}}}}}
    - {metadata: {name: a.b}, spec: {completionMode: NonIndexed}}
  refused:
    - [metadata.name, {metadata: {name: a.b}}]
    - [job-name, {spec: {template: {metadata: {labels: {job-name: b}}}}}]
    - [managedBy, {spec: {managedBy: kueue}}]
    - [parallelism, {spec: {parallelism: 100001}}]
    - [backoffLimitPerIndex, {spec: {maxFailedIndexes: 1}}]
    - [maxFailedIndexes, {spec: {backoffLimitPerIndex: 1, maxFailedIndexes: 6}}]
    - [backoffLimitPerIndex, {spec: {podFailurePolicy: {rules: [{action: FailIndex, onPodConditions: [{type: A}]}]}}}]
    - [status, {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: A, status: "true"}]}]}}}]
    - [rules, {spec: {successPolicy: {rules: []}}}]
    - [rules, {spec: {successPolicy: {rules: [{}]}}}]
    - [succeededIndexes, {spec: {successPolicy: {rules: [{succeededIndexes: 0-5}]}}}]
    - [succeededIndexes, {spec: {successPolicy: {rules: [{succeededIndexes: 2-2}]}}}]
    - [succeededIndexes, {spec: {successPolicy: {rules: [{succeededIndexes: "0, 1"}]}}}]
    - [succeededCount, {spec: {successPolicy: {rules: [{succeededIndexes: 0-1, succeededCount: 3}]}}}]
- object:
    apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec:
      maxReplicas: 2
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
      metrics: [{type: ContainerResource, containerResource: {<<: *cpu, container: a}}]
  under: [spec, metrics, 0, containerResource]
  refused:
    - [name, {name: CPU}]
    - [container, {container: A}]
- object:
    apiVersion: batch/v1
    kind: CronJob
    spec:
      schedule: "@daily"
      jobTemplate:
        spec: {completionMode: Indexed, completions: 2, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
  accepted:
    - {metadata: {name: a.b}, spec: {jobTemplate: {spec: {completionMode: NonIndexed}}}}
  refused:
    - [metadata.name, {metadata: {name: a.b}}]
    - [overhead, {spec: {jobTemplate: {spec: {template: {spec: {overhead: {cpu: 1}}}}}}}]
