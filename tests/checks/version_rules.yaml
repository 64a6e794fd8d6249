# Rules that differ between Kubernetes versions. Groups and changes are as in related_fields.yaml. Each change is
# accepted by every version, unless `from` or `before` names the versions that refuse it, and `field` the field blamed.
# A group with `since` uses fields that earlier versions do not know. A case with `last` is not tried on later
# versions, as their rule is behind a gate that 1.34 lacks.
# tests/peers/test_version_rules.py holds that kube-apiserver 1.34 agrees, given each version's feature gates.
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  cases:
    - {before: "1.36", field: name, change: {metadata: {name: 2fa}}}
    - {from: "1.33", field: name, change: {metadata: {name: 2.fa}}}
    - {before: "1.34", field: trafficDistribution, change: {spec: {trafficDistribution: PreferSameZone}}}
    - {change: {spec: {trafficDistribution: PreferClose, loadBalancerSourceRanges: [" 10.0.0.0/8 ", 0.0.0.0/0]}}}
    - {from: "1.36", field: loadBalancerSourceRanges, change: {spec: {loadBalancerSourceRanges: [10.0.0.1/8]}}}
    - {from: "1.36", field: externalIPs, change: {spec: {externalIPs: [1.2.3.04]}}}
    - {from: "1.36", field: externalIPs, change: {spec: {externalIPs: ["::ffff:1.2.3.4"]}}}
    - {from: "1.36", field: clusterIP, change: {spec: {clusterIP: 10.96.0.011}}}
    - {change: {spec: {type: ClusterIP, clusterIP: None, externalIPs: ["2001:DB8:0::1"]}}}
- object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}
  cases:
    - {before: "1.36", field: service.name, change: {spec: {defaultBackend: {service: {name: 2fa}}}}}
- object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}}
  under: [spec, ingress, 0, from, 0, ipBlock]
  cases:
    - {change: {cidr: 10.1.2.3/32}}
    - {change: {cidr: "2001:DB8::/32"}}
    - {from: "1.36", field: cidr, change: {cidr: 10.1.2.3/16}}
    - {from: "1.36", field: cidr, change: {cidr: 10.0.0.0/08}}
    - {from: "1.36", field: cidr, change: {cidr: 010.0.0.0/8}}
    - {from: "1.36", field: cidr, change: {cidr: "2001:db8::1/64"}}
    - {from: "1.36", field: except, change: {except: [10.1.2.3/16]}}
    - {from: "1.33", field: cidr, change: {cidr: 10.0.0.0}}
- object: {apiVersion: v1, kind: Endpoints}
  cases:
    - {from: "1.36", field: ip, change: {subsets: [{addresses: [{ip: 10.0.0.01}]}]}}
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4}
  cases:
    - {change: {endpoints: [{addresses: [10.0.0.1]}]}}
    - {change: {addressType: FQDN, endpoints: [{addresses: [db.example.com]}]}}
    - {from: "1.36", field: addresses, change: {endpoints: [{addresses: [10.0.0.01]}]}}
- object: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}
  cases:
    - before: "1.37"
      field: minReplicas
      change: {spec: {minReplicas: 0, metrics: [{type: External, external: {metric: {name: queue}, target: {type: Value, value: "1"}}}]}}
    - {from: "1.33", field: minReplicas, change: {spec: {minReplicas: 0}}}
    - {from: "1.33", field: minReplicas, change: {apiVersion: autoscaling/v1, spec: {minReplicas: 0}}}
    - {change: {spec: {behavior: {scaleUp: {tolerance: 0.05}}}}}
    - {from: "1.35", field: tolerance, change: {spec: {behavior: {scaleUp: {tolerance: "-0.1"}}}}}
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      selector: {matchLabels: {app: a}}
      template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}
      updateStrategy: {type: RollingUpdate, rollingUpdate: {}}
  under: [spec, updateStrategy, rollingUpdate]
  cases:
    - {change: {maxUnavailable: 50%}}
    - {from: "1.37", field: maxUnavailable, change: {maxUnavailable: 0}}
    - {from: "1.37", field: maxUnavailable, change: {maxUnavailable: 0%}}
    - {from: "1.37", field: maxUnavailable, change: {maxUnavailable: 101%}}
    - {from: "1.37", field: maxUnavailable, change: {maxUnavailable: "1"}}
- object: &pod
    apiVersion: v1
    kind: Pod
    spec:
      containers: [{name: a, image: a}]
      initContainers: [{name: b, image: b}]
      volumes: [{name: scratch}, {name: settings, configMap: {name: a}}, {name: files, projected: {sources: [{}]}}]
  under: [spec]
  cases:
    - {from: "1.36", field: nameservers, change: {dnsConfig: {nameservers: [08.8.8.8]}}}
    - {from: "1.36", field: ip, change: {hostAliases: [{ip: 10.0.0.01, hostnames: [a]}]}}
    - {change: {volumes: [{name: a, image: {reference: a}}]}}
    - {from: "1.35", field: reference, change: {volumes: [{name: a, image: {}}]}}
    - {from: "1.35", field: pullPolicy, change: {volumes: [{name: a, image: {reference: a, pullPolicy: Once}}]}}
    - {from: "1.35", field: volumes, change: {volumes: [{name: a, image: {reference: a}, emptyDir: {}}]}}
    - {from: "1.33", field: hostNetwork, change: {hostUsers: false, hostNetwork: true}}
    - {from: "1.33", field: hostPID, change: {hostUsers: false, hostPID: true}}
    - {from: "1.33", field: hostIPC, change: {hostUsers: false, hostIPC: true}}
    - from: "1.33"
      field: volumeDevices
      change:
        hostUsers: false
        volumes: [{name: a, persistentVolumeClaim: {claimName: a}}]
        containers: [{name: a, image: a, volumeDevices: [{name: a, devicePath: /dev/a}]}]
    - {change: {hostUsers: false, hostPID: false, containers: [{name: a, image: a, securityContext: {procMount: Unmasked}}]}}
    - {from: "1.33", field: procMount, change: {containers: [{name: a, image: a, securityContext: {procMount: Unmasked}}]}}
    - {change: {os: {name: windows}, hostPID: false, securityContext: {runAsNonRoot: true, sysctls: [], windowsOptions: {}}}}
    - {from: "1.33", field: hostIPC, change: {os: {name: windows}, hostIPC: true}}
    - {from: "1.33", field: hostUsers, change: {os: {name: windows}, hostUsers: true}}
    - {from: "1.33", field: shareProcessNamespace, change: {os: {name: windows}, shareProcessNamespace: false}}
    - {from: "1.33", field: fsGroup, change: {os: {name: windows}, securityContext: {fsGroup: 0}}}
    - {from: "1.33", field: supplementalGroups, change: {os: {name: windows}, securityContext: {supplementalGroups: []}}}
    - {from: "1.33", field: privileged, change: {os: {name: windows}, initContainers: [{name: b, image: b, securityContext: {privileged: false}}]}}
    - {from: "1.33", field: windowsOptions, change: {os: {name: linux}, securityContext: {windowsOptions: {}}}}
    - {from: "1.34", field: resources, change: {os: {name: windows}, resources: {limits: {cpu: 1}}}}
    - {from: "1.34", field: claims, change: {resources: {claims: [{name: a}]}}}
    - {from: "1.34", field: ephemeral-storage, change: {resources: {limits: {ephemeral-storage: 1Gi}}}}
    - {from: "1.34", field: requests.cpu, change: {resources: {limits: {cpu: 1}, requests: {cpu: 2}}}}
    - {change: {resources: {limits: {hugepages-2Mi: 2Mi}}, containers: [{name: a, image: a, resources: {requests: {cpu: 1}}}]}}
- object:
    <<: *pod
    spec:
      containers: [{name: a, image: a, resources: {requests: {cpu: 1}, limits: {cpu: 3}}}, {name: b, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]
  under: [spec]
  cases:
    - {change: {resources: {requests: {cpu: 2}, limits: {cpu: 3, memory: 1Gi}}}}
    - {change: {resources: {limits: {cpu: 3}}, initContainers: [{name: c, image: a, resources: {requests: {cpu: 3}, limits: {cpu: 9}}}]}}
    - {from: "1.34", field: requests.cpu, change: {resources: {requests: {cpu: 1500m}}}}
    - {from: "1.34", field: "containers[0].resources.limits.cpu", change: {resources: {limits: {cpu: 2}}}}
    - {from: "1.34", field: limits.cpu, change: {resources: {limits: {cpu: 3}}, initContainers: [{name: c, image: a, restartPolicy: Always, resources: {requests: {cpu: 2}}}]}}
- object: *pod
  under: [spec]
  since: "1.34"
  cases:
    - {change: {hostnameOverride: a.example.com}}
    - {from: "1.35", field: hostnameOverride, change: {hostnameOverride: A}}
    - {from: "1.35", field: hostnameOverride, change: {hostnameOverride: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
    - {from: "1.35", field: hostnameOverride, change: {hostnameOverride: a, hostNetwork: true}}
    - {from: "1.35", field: hostnameOverride, change: {hostnameOverride: a, setHostnameAsFQDN: true}}
- object: *pod
  under: [spec, containers, 0]
  since: "1.34"
  cases:
    - {change: {restartPolicy: Always}}
    - {from: "1.35", field: restartPolicy, change: {restartPolicy: Twice}}
    - {change: {restartPolicy: Never, restartPolicyRules: [&rule {action: Restart, exitCodes: {operator: In, values: [1]}}]}}
    - {from: "1.35", field: restartPolicy, change: {restartPolicyRules: [*rule]}}
    - {from: "1.35", field: restartPolicy, change: {restartPolicy: Never, restartPolicyRules: [{action: Restart}]}}
    - {from: "1.35", field: restartPolicy, change: {restartPolicy: Never, restartPolicyRules: [{<<: *rule, action: Stop}]}}
    - {from: "1.35", field: restartPolicy, change: {restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: Is}}]}}
    - {before: "1.35", field: fileKeyRef, change: {env: [{name: A, valueFrom: {fileKeyRef: &file {volumeName: scratch, path: a.env, key: A}}}]}}
    - {from: "1.34", field: fileKeyRef, change: {env: [{name: A, valueFrom: {fileKeyRef: {volumeName: scratch, path: a.env}}}]}}
    - {from: "1.34", field: fileKeyRef, change: {env: [{name: A, valueFrom: {fileKeyRef: {<<: *file, path: ../a}}}]}}
    - {from: "1.34", field: fileKeyRef, change: {env: [{name: A, valueFrom: {fileKeyRef: {<<: *file, volumeName: other}}}]}}
    - {from: "1.34", field: fileKeyRef, change: {env: [{name: A, valueFrom: {fileKeyRef: {<<: *file, volumeName: settings}}}]}}
    - {from: "1.35", field: valueFrom, change: {env: [{name: A, valueFrom: {fileKeyRef: *file, secretKeyRef: {name: a, key: a}}}]}}
- object: *pod
  under: [spec, initContainers, 0]
  since: "1.34"
  cases:
    - {change: {restartPolicy: Always}}
    - {change: {restartPolicyRules: [*rule]}}
    - {from: "1.35", last: "1.35", field: restartPolicyRules, change: {restartPolicy: Always, restartPolicyRules: [*rule]}}
    - {change: {restartPolicy: OnFailure}}
- object: *pod
  under: [spec, volumes, 2, projected, sources, 0]
  since: "1.34"
  cases:
    - {change: {clusterTrustBundle: {name: a, path: a}}}
    - {from: "1.37", field: path, change: {clusterTrustBundle: {name: a}}}
    - {from: "1.37", field: clusterTrustBundle, change: {clusterTrustBundle: {path: a}}}
    - {from: "1.37", field: labelSelector, change: {clusterTrustBundle: {name: a, path: a, labelSelector: {}}}}
    - {from: "1.37", field: sources, change: {clusterTrustBundle: {name: a, path: a}, secret: {name: a}}}
    - {change: {podCertificate: &certificate {signerName: example.com/a, keyType: ED25519, keyPath: a, maxExpirationSeconds: 7862400}}}
    - {from: "1.37", field: keyType, change: {podCertificate: {<<: *certificate, keyType: RSA}}}
    - {from: "1.37", field: maxExpirationSeconds, change: {podCertificate: {<<: *certificate, maxExpirationSeconds: 3599}}}
    - {from: "1.37", field: podCertificate, change: {podCertificate: {<<: *certificate, keyPath: ""}}}
- object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: a, image: a}], resourceClaims: [{name: gpu, resourceClaimName: a}]}}
  under: [spec]
  cases:
    - {from: "1.34", field: resourceClaims, change: {resourceClaims: [{name: gpu}]}}
    - {from: "1.34", field: name, change: {resourceClaims: [{name: GPU, resourceClaimName: a}]}}
    - {from: "1.34", field: claims, change: {containers: [{name: a, image: a, resources: {claims: [{name: tpu}]}}]}}
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  cases:
    - {from: "1.34", field: volumeAttributesClassName, change: {spec: {volumeAttributesClassName: Gold}}}
- object: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  cases:
    - {from: "1.36", field: source-ranges, change: {metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: 10.0.0.1/8}}}}
