# Each group has an object, and pairs of changes to it: the old version and the new. A change is a map that is merged into
# the object at `under`, where null stays and `absent` removes a key. `refused` pairs follow a part of the blamed field.
# kube-apiserver 1.34 gives the same verdicts to a server-side apply; tests/peers/test_updates.py holds that.
- object: &deployment
    apiVersion: apps/v1
    kind: Deployment
    spec:
      selector: {matchLabels: {a: b}}
      template: &template {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  under: [spec]
  accepted:
    - [{strategy: {rollingUpdate: {maxSurge: 1}}}, {strategy: {type: Recreate}}]
    - [{strategy: {rollingUpdate: null}}, {strategy: {type: Recreate}}]
    - [{strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 1}}}, {strategy: {type: Recreate, rollingUpdate: null}}]
  refused:
    - [strategy.type, {}, {strategy: {type: Recreate, rollingUpdate: null}}]
    - [strategy.type, {strategy: {rollingUpdate: {maxSurge: 1}}}, {strategy: {type: Recreate, rollingUpdate: null}}]
- object: *deployment
  under: [spec, template, spec]
  accepted:
    - [{volumes: [{name: v}]}, {volumes: [{name: v, emptyDir: {medium: Memory}}]}]
    - [{volumes: [{name: v, emptyDir: null}]}, {volumes: [{name: v, secret: {secretName: a}}]}]
    - [{volumes: [{name: v, secret: {secretName: a}}]}, {volumes: [{name: v, configMap: {name: a}}]}]
    - [{securityContext: {fsGroup: 1}}, {securityContext: null}]
  refused:
    - ["volumes[0]", {volumes: [{name: v}]}, {volumes: [{name: v, secret: {secretName: a}}]}]
    - [secret, {volumes: [{name: v, secret: {secretName: a}}]}, {volumes: [{name: v, secret: null, configMap: {name: a}}]}]
- object: *deployment
  under: [spec, template, spec, containers, 0]
  accepted:
    - [{livenessProbe: {httpGet: {port: 80}}}, {}]
    - [{livenessProbe: {httpGet: {port: 80}}}, {livenessProbe: {exec: {command: [a]}}}]
    - [{}, {livenessProbe: null}]
    - [{resources: {limits: {cpu: 1}}}, {resources: null}]
  refused:
    - [livenessProbe, {livenessProbe: {httpGet: {port: 80}}}, {livenessProbe: null}]
    - [httpGet, {livenessProbe: {httpGet: {port: 80}}}, {livenessProbe: {httpGet: null, exec: {command: [a]}}}]
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      selector: {matchLabels: {a: b}}
      template: *template
      volumeClaimTemplates: [{metadata: {name: a}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}]
  under: [spec, volumeClaimTemplates, 0]
  accepted:
    - [{}, {metadata: {generation: 0}}]
  refused:
    - [dataSource, {}, {spec: {dataSource: &source {apiGroup: example.com, kind: Backup, name: a}}}]
- object: {apiVersion: v1, kind: ReplicationController, spec: {template: *template}}
  under: [spec]
  accepted:
    - [{}, {template: {metadata: {labels: {c: d}}}}]
    - [{selector: {a: b}}, {selector: {a: c}, template: {metadata: {labels: {a: c}}}}]
  refused:
    - [labels.a, {}, {template: {metadata: {labels: {a: c}}}}]
- object: {apiVersion: batch/v1, kind: Job, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
  under: [spec]
  accepted:
    - [{}, {parallelism: 2}]
    - [{completions: 1, parallelism: 2}, {}]
    - [{template: {spec: {serviceAccountName: a}}}, {}]
    - [{suspend: true}, {template: {metadata: {labels: {a: b}}, spec: {affinity: {nodeAffinity: {}}}}}]
  refused:
    - [completions, {completions: 1}, {}]
    - [completions, {completions: null}, {completions: null, backoffLimit: 1}]
    - [selector, {selector: {}}, {selector: {}, backoffLimit: 1}]
    - [template.metadata, {template: {metadata: {}}}, {}]
    - [labels, {suspend: true, template: {metadata: {labels: {a: b}}}}, {suspend: true, template: {metadata: {}}}]
    - [serviceAccount, {}, {template: {spec: {serviceAccount: a}}}]
    - [resources, {}, {template: {spec: {resources: {}}}}]
    - [name, {suspend: true, template: {metadata: {name: a}}}, {suspend: true, template: {metadata: {name: b}}}]
    - [podAffinity, {suspend: true}, {suspend: true, template: {spec: {affinity: {podAffinity: {}}}}}]
- object: {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}
  accepted:
    - [{}, {spec: {containers: [{name: a, image: "a:1"}]}}]
    - [{}, {spec: {priority: 0, preemptionPolicy: PreemptLowerPriority}}]
    - [{spec: {serviceAccountName: a}}, {spec: {serviceAccountName: a, serviceAccount: b}}]
    - [{spec: {volumes: [{name: v, image: {reference: a}}]}}, {spec: {volumes: [{name: v, image: {reference: b}}]}}]
  refused:
    - [apparmor, {}, {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}}]
    - - matchLabelKeys
      - spec: &spread
          topologySpreadConstraints:
            - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [a]}
      - {metadata: {annotations: {c: d}}, spec: *spread}
- object: {apiVersion: v1, kind: Pod, spec: {schedulingGates: [{name: a}], nodeSelector: {a: b}, containers: [{name: a, image: a}]}}
  under: [spec]
  accepted:
    - [{}, {schedulingGates: absent, nodeSelector: {c: d}}]
    - - {}
      - affinity: &on_gpu
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: gpu, operator: Exists}]}]}
  refused:
    - [schedulingGates, {}, {schedulingGates: [{name: b}]}]
    - [nodeSelector, {}, {nodeSelector: {a: c}}]
    - [affinity, {affinity: *on_gpu}, {}]
    - [podAntiAffinity, {}, {affinity: {podAntiAffinity: {}}}]
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
  accepted:
    - [&annotated {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}}, {spec: {storageClassName: a}}]
    - [{spec: {dataSourceRef: *source}}, {}]
  refused:
    - [storage-class, *annotated, {}]
    - [storageClassName, *annotated, {spec: {storageClassName: b}}]
- object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1}, rbd: {monitors: [a], image: a}}}
  under: [spec]
  accepted:
    - [{}, {rbd: {pool: rbd, user: admin}}]
    - - nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}}
      - nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}
  refused:
    - [volumeAttributesClassName, {rbd: absent, csi: &csi {driver: a, volumeHandle: a}, volumeAttributesClassName: a}, {rbd: absent, csi: *csi}]
- object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaimTemplate
    spec: {spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
  under: [spec, spec, devices, requests, 0, exactly]
  accepted:
    - [{}, {allocationMode: ExactCount, count: 1}]
  refused:
    - [count, {}, {count: 2}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: *devices}
  refused:
    - [spec, {}, {spec: {devices: absent}}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: a, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}}}
  accepted:
    - [{}, {spec: {pool: {generation: 2}}}]
  refused:
    - [pool.name, {}, {spec: {pool: {name: b}}}]
- object: {apiVersion: v1, kind: Node, spec: {providerID: a}}
  accepted:
    - [{}, {spec: {podCIDR: 10.0.0.0/24}}]
  refused:
    - [providerID, {}, {spec: {providerID: b}}]
    - [podCIDR, {spec: {podCIDR: 10.0.0.0/24}}, {spec: {podCIDR: 10.0.1.0/24}}]
- object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.0.0.0/24]}}
  accepted:
    - [{}, {spec: {cidrs: [10.0.0.0/24, "fd00::/112"]}}]
  refused:
    - [cidrs, {}, {spec: {cidrs: [10.0.1.0/24]}}]
- object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 10.0.0.1}, spec: {parentRef: {resource: a, name: a}}}
  refused:
    - [parentRef, {}, {spec: {parentRef: {name: b}}}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: a}
  refused:
    - [storageClassName, {}, {storageClassName: b}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  refused:
    - [nodeName, {}, {spec: {nodeName: b}}]
- object: {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: {b: c}}}
  refused:
    - [data, {}, {data: {a: b}}]
