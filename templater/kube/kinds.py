"""Facts about kinds that their schemas do not hold."""

RBAC_GROUP = "rbac.authorization.k8s.io"

# Helm's order. Other kinds follow, by name.
_INSTALL_ORDER = {
    kind: position
    for position, kind in enumerate(
        """PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget
        ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim
        CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList
        RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment
        HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService
        MutatingWebhookConfiguration ValidatingWebhookConfiguration""".split()
    )
}


def install_order(kind: str) -> tuple[int, str]:
    return _INSTALL_ORDER.get(kind, len(_INSTALL_ORDER)), kind


_CLUSTER_SCOPED = {
    "": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io": """MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
        MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding
        ValidatingWebhookConfiguration""",
    "apiextensions.k8s.io": "CustomResourceDefinition",
    "apiregistration.k8s.io": "APIService",
    "authentication.k8s.io": "SelfSubjectReview TokenReview",
    "authorization.k8s.io": "SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
    "certificates.k8s.io": "CertificateSigningRequest ClusterTrustBundle",
    "flowcontrol.apiserver.k8s.io": "FlowSchema PriorityLevelConfiguration",
    "internal.apiserver.k8s.io": "StorageVersion",
    "networking.k8s.io": "IPAddress IngressClass ServiceCIDR",
    "node.k8s.io": "RuntimeClass",
    "policy": "PodSecurityPolicy",
    RBAC_GROUP: "ClusterRole ClusterRoleBinding",
    "resource.k8s.io": "DeviceClass DeviceTaintRule ResourcePoolStatusRequest ResourceSlice",
    "scheduling.k8s.io": "PriorityClass",
    "storage.k8s.io": "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass",
    "storagemigration.k8s.io": "StorageVersionMigration",
    # Common custom kinds. Any other counts as namespaced unless its CRD is given: the server drops a needless
    # namespace, while a missing one would send the object to the wrong place.
    "apps.k8s.appscode.com": "PlacementPolicy",
    "cert-manager.io": "ClusterIssuer",
    "external-secrets.io": "ClusterExternalSecret ClusterSecretStore",
    "gateway.networking.k8s.io": "GatewayClass",
    "karpenter.sh": "NodePool",
    "kyverno.io": "ClusterPolicy",
    "snapshot.storage.k8s.io": "VolumeSnapshotClass VolumeSnapshotContent",
}
CLUSTER_SCOPED = frozenset((group, kind) for group, kinds in _CLUSTER_SCOPED.items() for kind in kinds.split())

REMOVED_IN = {
    "apps/v1beta1": "1.16",
    "apps/v1beta2": "1.16",
    "admissionregistration.k8s.io/v1beta1/MutatingWebhookConfiguration": "1.22",
    "admissionregistration.k8s.io/v1beta1/ValidatingWebhookConfiguration": "1.22",
    "apiextensions.k8s.io/v1beta1": "1.22",
    "apiregistration.k8s.io/v1beta1": "1.22",
    "certificates.k8s.io/v1beta1/CertificateSigningRequest": "1.22",
    "coordination.k8s.io/v1beta1/Lease": "1.22",
    "extensions/v1beta1": "1.16",
    "extensions/v1beta1/Ingress": "1.22",
    "networking.k8s.io/v1beta1/Ingress": "1.22",
    "networking.k8s.io/v1beta1/IngressClass": "1.22",
    "rbac.authorization.k8s.io/v1beta1": "1.22",
    "scheduling.k8s.io/v1beta1/PriorityClass": "1.22",
    "storage.k8s.io/v1beta1": "1.22",
    "storage.k8s.io/v1beta1/CSIStorageCapacity": "1.27",
    "autoscaling/v2beta1": "1.25",
    "batch/v1beta1": "1.25",
    "discovery.k8s.io/v1beta1": "1.25",
    "events.k8s.io/v1beta1": "1.25",
    "node.k8s.io/v1beta1": "1.25",
    "policy/v1beta1": "1.25",
    "autoscaling/v2beta2": "1.26",
    "flowcontrol.apiserver.k8s.io/v1beta1": "1.26",
    "flowcontrol.apiserver.k8s.io/v1beta2": "1.29",
    "flowcontrol.apiserver.k8s.io/v1beta3": "1.32",
}
"""The release that stopped serving an API version, or one kind of it."""


def is_system_namespace(name: str) -> bool:
    """Whether the namespace is Kubernetes' own to make."""
    return name == "default" or name.startswith("kube-")
