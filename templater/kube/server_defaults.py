"""The values that the API server fills in, by the name of the definition that has the field.

A default of `{}` stands for a struct that is always there, so that its own defaults apply.
"""

import base64
from collections.abc import Callable

from templater.kube.claims import is_usual_source
from templater.kube.kinds import RBAC_GROUP
from templater.kube.manifest import Data
from templater.kube.schemas import Schema

_TCP = {"protocol": "TCP"}
_FILE_MODE = {"defaultMode": 0o644}
_HISTORY = {"revisionHistoryLimit": 10}
_RBD = {"pool": "rbd", "user": "admin", "keyring": "/etc/ceph/keyring"}

DEFAULTS: dict[str, Schema] = {
    "core.v1.PodSpec": {
        "dnsPolicy": "ClusterFirst",
        "restartPolicy": "Always",
        "schedulerName": "default-scheduler",
        "securityContext": {},
        "terminationGracePeriodSeconds": 30,
    },
    "core.v1.Container": {
        "resources": {},
        "terminationMessagePath": "/dev/termination-log",
        "terminationMessagePolicy": "File",
    },
    "core.v1.ContainerPort": _TCP,
    "core.v1.ObjectFieldSelector": {"apiVersion": "v1"},
    "core.v1.ResourceFieldSelector": {"divisor": "0"},
    "core.v1.Probe": {"timeoutSeconds": 1, "periodSeconds": 10, "successThreshold": 1, "failureThreshold": 3},
    "core.v1.HTTPGetAction": {"path": "/", "scheme": "HTTP"},
    "core.v1.GRPCAction": {"service": ""},
    "core.v1.ConfigMapVolumeSource": _FILE_MODE,
    "core.v1.DownwardAPIVolumeSource": _FILE_MODE,
    "core.v1.ProjectedVolumeSource": _FILE_MODE,
    "core.v1.SecretVolumeSource": _FILE_MODE,
    "core.v1.ServiceAccountTokenProjection": {"expirationSeconds": 3600},
    "core.v1.HostPathVolumeSource": {"type": ""},
    "core.v1.ISCSIPersistentVolumeSource": {"iscsiInterface": "default"},
    "core.v1.ISCSIVolumeSource": {"iscsiInterface": "default"},
    "core.v1.RBDPersistentVolumeSource": _RBD,
    "core.v1.RBDVolumeSource": _RBD,
    "core.v1.AzureDiskVolumeSource": {"cachingMode": "ReadWrite", "fsType": "ext4", "kind": "Shared"},
    "core.v1.PersistentVolumeClaimSpec": {"volumeMode": "Filesystem"},
    "core.v1.PersistentVolumeSpec": {"persistentVolumeReclaimPolicy": "Retain", "volumeMode": "Filesystem"},
    "core.v1.Secret": {"type": "Opaque"},
    "core.v1.Service": {"spec": {}},
    "core.v1.ServiceSpec": {"type": "ClusterIP", "sessionAffinity": "None"},
    "core.v1.ServicePort": _TCP,
    "core.v1.EndpointPort": _TCP,
    "core.v1.ReplicationControllerSpec": {"replicas": 1},
    "apps.v1.ReplicaSetSpec": {"replicas": 1},
    "apps.v1.DeploymentSpec": {"replicas": 1, "strategy": {}, "progressDeadlineSeconds": 600, **_HISTORY},
    "apps.v1.DeploymentStrategy": {"type": "RollingUpdate"},
    "apps.v1.RollingUpdateDeployment": {"maxSurge": "25%", "maxUnavailable": "25%"},
    "apps.v1.DaemonSetSpec": {"updateStrategy": {}, **_HISTORY},
    "apps.v1.DaemonSetUpdateStrategy": {"type": "RollingUpdate"},
    "apps.v1.RollingUpdateDaemonSet": {"maxSurge": 0, "maxUnavailable": 1},
    "apps.v1.StatefulSetSpec": {
        "replicas": 1,
        "podManagementPolicy": "OrderedReady",
        "updateStrategy": {},
        "persistentVolumeClaimRetentionPolicy": {},
        **_HISTORY,
    },
    "apps.v1.RollingUpdateStatefulSetStrategy": {"partition": 0},
    "apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": "Retain", "whenScaled": "Retain"},
    "batch.v1.PodFailurePolicyOnPodConditionsPattern": {"status": "True"},
    "batch.v1.CronJobSpec": {
        "concurrencyPolicy": "Allow",
        "suspend": False,
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
    },
    "autoscaling.v1.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "autoscaling.v2.HorizontalPodAutoscalerSpec": {"minReplicas": 1},
    "networking.v1.NetworkPolicyPort": _TCP,
    "resource.v1.DeviceToleration": {"operator": "Equal"},
    "scheduling.v1.PriorityClass": {"preemptionPolicy": "PreemptLowerPriority"},
    "storage.v1.StorageClass": {"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
    "storage.v1.CSIDriver": {"spec": {}},
    "storage.v1.CSIDriverSpec": {
        "attachRequired": True,
        "fsGroupPolicy": "ReadWriteOnceWithFSType",
        "podInfoOnMount": False,
        "requiresRepublish": False,
        "seLinuxMount": False,
        "storageCapacity": False,
        "volumeLifecycleModes": ["Persistent"],
    },
}


def _container(container: Data) -> Data:
    name, _, digest = str(container.get("image", "")).rpartition("/")[2].partition("@")
    tag = name.partition(":")[2]
    floats = bool(name) and (tag == "latest" or not (tag or digest))
    return {"imagePullPolicy": "Always" if floats else "IfNotPresent"} | container


def _pod_spec(spec: Data) -> Data:
    """`serviceAccount` is the old name of `serviceAccountName`, and the server keeps the two equal."""
    account = spec.get("serviceAccountName") or spec.get("serviceAccount")
    return spec | {"serviceAccountName": account, "serviceAccount": account} if account else spec


def _pod(pod: Data) -> Data:
    """A Pod gets these, and a pod template does not."""
    spec = pod.get("spec", {})
    containers = {
        field: [_with_requests(container) for container in spec[field]]
        for field in ("containers", "initContainers")
        if field in spec
    }
    return pod | {"spec": {"enableServiceLinks": True} | spec | containers}


def _with_requests(container: Data) -> Data:
    resources = container.get("resources", {})
    requests = resources.get("limits", {}) | resources.get("requests", {})
    return container | {"resources": resources | {"requests": requests}}


def _claim(claim: Data) -> Data:
    """The server drops a data source that it cannot use, and keeps the field's two forms equal."""
    spec = claim.get("spec", {})
    rest = {key: value for key, value in spec.items() if key not in ("dataSource", "dataSourceRef")}
    reference, source = spec.get("dataSourceRef"), spec.get("dataSource", {})
    if not reference or "namespace" in reference:
        reference = source if is_usual_source(source) else None
    return claim | {"spec": rest | {"dataSource": reference, "dataSourceRef": reference} if reference else rest}


def _volume(volume: Data) -> Data:
    return volume if volume.keys() - {"name"} else volume | {"emptyDir": {}}


def _rolling(strategy: Data) -> Data:
    return {"rollingUpdate": {}} | strategy if strategy["type"] == "RollingUpdate" else strategy


def _stateful_strategy(strategy: Data) -> Data:
    return strategy if "type" in strategy else {"type": "RollingUpdate", "rollingUpdate": {}} | strategy


def _job(job: Data) -> Data:
    """A CronJob's template of a Job does not get these."""
    spec = job.get("spec", {})
    defaults = {
        "parallelism": 1,
        "backoffLimit": 2**31 - 1 if "backoffLimitPerIndex" in spec else 6,
        "completionMode": "NonIndexed",
        "manualSelector": False,
        "suspend": False,
        "podReplacementPolicy": "Failed" if "podFailurePolicy" in spec else "TerminatingOrFailed",
    }
    completions = {} if "parallelism" in spec else {"completions": 1}
    return job | {"spec": defaults | completions | spec}


def _service(spec: Data) -> Data:
    kind = spec["type"]
    defaults: Data = {} if kind == "ExternalName" else {"internalTrafficPolicy": "Cluster"}
    if kind in ("NodePort", "LoadBalancer") or (kind == "ClusterIP" and "externalIPs" in spec):
        defaults |= {"externalTrafficPolicy": "Cluster"}
    if kind == "LoadBalancer":
        defaults |= {"allocateLoadBalancerNodePorts": True}
    return defaults | spec


def _secret(secret: Data) -> Data:
    """`stringData` is only a way to write `data`."""
    written = {key: base64.b64encode(str(text).encode()).decode() for key, text in secret.get("stringData", {}).items()}
    rest = {key: value for key, value in secret.items() if key != "stringData"}
    return rest | {"data": secret.get("data", {}) | written} if written else rest


def _network_policy(spec: Data) -> Data:
    return {"podSelector": {}, "policyTypes": ["Ingress", "Egress"] if "egress" in spec else ["Ingress"]} | spec


def _device_request(request: Data) -> Data:
    if request.get("allocationMode") == "All":
        return request
    return request | {"allocationMode": "ExactCount", "count": request.get("count") or 1}


def _with_rbac_group(reference: Data) -> Data:
    return reference | {"apiGroup": reference.get("apiGroup") or RBAC_GROUP}


def _subject(subject: Data) -> Data:
    return subject if subject.get("kind") == "ServiceAccount" else _with_rbac_group(subject)


RELATED_DEFAULTS: dict[str, Callable[[Data], Data]] = {
    "core.v1.Container": _container,
    "core.v1.PodSpec": _pod_spec,
    "core.v1.Pod": _pod,
    "core.v1.Volume": _volume,
    "core.v1.Secret": _secret,
    "core.v1.ServiceSpec": _service,
    "core.v1.ServicePort": lambda port: {"targetPort": port.get("port")} | port,
    "apps.v1.DeploymentStrategy": _rolling,
    "apps.v1.DaemonSetUpdateStrategy": _rolling,
    "apps.v1.StatefulSetUpdateStrategy": _stateful_strategy,
    "batch.v1.Job": _job,
    "networking.v1.NetworkPolicySpec": _network_policy,
    "resource.v1.ExactDeviceRequest": _device_request,
    "resource.v1.DeviceSubRequest": _device_request,
    "rbac.v1.RoleRef": _with_rbac_group,
    "rbac.v1.Subject": _subject,
}
"""The defaults that depend on other fields. Each takes a struct that has its plain defaults, and gives it whole."""

OBJECT_DEFAULTS: dict[str, Callable[[Data], Data]] = {"core.v1.PersistentVolumeClaim": _claim}
"""Those that a definition gets as an object of its own, and not as a template in another."""
