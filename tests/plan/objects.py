"""Storage, budgets and autoscalers for the tests of `plan`."""

from tests.support import ZONE, node, workload

THREE = [node("n1", "a"), node("n2", "b"), node("n3", "c")]


def planned(project, nodes, *objects, flags="", status=(0, 1)):
    project.write({"nodes.yaml": nodes, "objects.yaml": list(objects)})
    return project.json(f"plan objects.yaml --nodes nodes.yaml {flags}", status)


def pools(*each):
    return {"pools": [{"cpu": 4, "memory": "16Gi"} | pool for pool in each]}


def _object(api_version, kind, name, **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def claim(name="data", mode="ReadWriteOnce", size="1Gi", **spec):
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": size}}, **spec}
    return _object("v1", "PersistentVolumeClaim", name, spec=spec)


def volume(name, place=None, key=ZONE, mode="ReadWriteOnce", size="1Gi", **spec):
    spec = {"accessModes": [mode], "capacity": {"storage": size}, **spec}
    if "nfs" not in spec:
        spec["csi"] = {"driver": "disks.example.com", "volumeHandle": name}
    if place:
        term = {"matchExpressions": [{"key": key, "operator": "In", "values": [place]}]}
        spec["nodeAffinity"] = {"required": {"nodeSelectorTerms": [term]}}
    return _object("v1", "PersistentVolume", name, spec=spec)


def storage_class(name, provisioner="disks.example.com", zones=(), key=ZONE, binding="WaitForFirstConsumer"):
    made = _object("storage.k8s.io/v1", "StorageClass", name, provisioner=provisioner, volumeBindingMode=binding)
    return made | ({"allowedTopologies": [{"matchLabelExpressions": [{"key": key, "values": zones}]}]} if zones else {})


def local_class(name="local", **fields):
    return storage_class(name, "kubernetes.io/no-provisioner", **fields)


def mounting(*claims):
    return [{"name": f"v{index}", "persistentVolumeClaim": {"claimName": name}} for index, name in enumerate(claims)]


def stateful(name, replicas, *claims, spec=None, **pod):
    templates = [{"metadata": item["metadata"], "spec": item["spec"]} for item in claims]
    return workload(name, replicas, "StatefulSet", {"volumeClaimTemplates": templates, **(spec or {})}, **pod)


def budget(app="web", name=None, **limit):
    spec = {"selector": {"matchLabels": {"app": app}}, **limit}
    return _object("policy/v1", "PodDisruptionBudget", name or app, spec=spec)


def autoscaler(least, most, name="web"):
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": name}
    spec = {"scaleTargetRef": target, "minReplicas": least, "maxReplicas": most}
    return _object("autoscaling/v2", "HorizontalPodAutoscaler", name, spec=spec)


def owned_by(kind, name):
    return {"ownerReferences": [{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": "1"}]}


def rolling(**bounds):
    return {"strategy": {"rollingUpdate": bounds}}


def on_port(port=80):
    return [{"name": "app", "image": "app:1", "ports": [{"containerPort": port, "hostPort": port}]}]
