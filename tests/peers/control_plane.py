"""A throwaway Kubernetes control plane on loopback, with fake Nodes and a stand-in for the kubelet.

Needs PROGRAMS on PATH. One instance serves any number of observations, from one thread at a time.

A stock server dials the webhooks and API services that real charts register. This one has webhook admission off,
reaches a Service only through its endpoints, which never exist here, and takes no proxy from the environment.

    with ControlPlane() as plane:
        plane.create(manifest, dry_run=True)  # raises ApiError if the API server rejects it
        plane.observe(nodes, manifests)       # {"Deployment/web": {"scheduled": 3, "pending": 0, "rollout": "stuck"}}
"""

from __future__ import annotations

import http.client
import json
import os
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

Json = dict[str, Any]

PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "openssl")
WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
APPS = (*WORKLOADS, "ReplicaSet", "ControllerRevision")
HOST = "127.0.0.1"
PLUGINS_OFF = ("ServiceAccount", "TaintNodesByCondition", "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")
TIMEOUT = 120.0
QUIET = 0.4  # seconds without a change before a resting cluster counts as settled


class ApiError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


class ControlPlane:
    """`profile` is a kube-scheduler profile. With `scheduler=False` nothing is bound until `start_scheduler`.

    `controllers` run beside those of the workloads, and `apis` are served beside the default ones.
    """

    def __init__(
        self,
        *,
        scheduler: bool = True,
        profile: Json | None = None,
        gates: dict[str, bool] | None = None,
        controllers: Sequence[str] = (),
        apis: Sequence[str] = (),
    ) -> None:
        self._gates = ",".join(f"{name}={on}" for name, on in (gates or {}).items())
        self._apis = ",".join(f"{name}=true" for name in apis)
        self._controllers = ",".join(("deployment", "replicaset", "statefulset", "daemonset", *controllers))
        self._autostart, self._profile, self._token = scheduler, profile or {}, secrets.token_hex(16)
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._resources: dict[tuple[str, str], Json] = {}

    def __enter__(self) -> ControlPlane:
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="control-plane-")))
            self.kubeconfig = self._folder / "kubeconfig"
            for program in PROGRAMS:
                stack.callback(self._stop, program)
            self._start_api(stack)
            self._start(f"""kube-controller-manager --kubeconfig=kubeconfig --bind-address={HOST} --secure-port=0
                --leader-elect=false --kube-api-qps=5000 --kube-api-burst=5000
                --controllers={self._controllers}""")
            if self._autostart:
                self.start_scheduler()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _start(self, command: str) -> None:
        words = command.split()
        self._stop(words[0])
        with (self._folder / f"{words[0]}.log").open("wb") as log:
            environment = {"PATH": os.environ["PATH"]}
            self._running[words[0]] = subprocess.Popen(words, cwd=self._folder, env=environment, stdout=log, stderr=log)

    def _stop(self, program: str) -> None:
        if process := self._running.pop(program, None):
            process.kill()
            process.wait()

    def _poll(self, goal: str) -> Iterator[None]:
        """Pace a waiting loop, and fail it when time is up or a program has died."""
        deadline = time.monotonic() + TIMEOUT
        while time.monotonic() < deadline:
            for program, process in self._running.items():
                if process.poll() is not None:
                    raise RuntimeError(f"{program} exited: {(self._folder / f'{program}.log').read_text()[-2000:]}")
            yield
            time.sleep(0.08)
        raise TimeoutError(f"timed out waiting for {goal}")

    def _start_api(self, stack: ExitStack) -> None:
        with ExitStack() as held:
            port, client, peer = (held.enter_context(socket.create_server((HOST, 0))).getsockname()[1] for _ in "abc")
        store, peers = f"http://{HOST}:{client}", f"http://{HOST}:{peer}"
        subprocess.run(
            [
                "openssl",
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-keyout",
                "key",
                "-out",
                "cert",
                "-subj",
                "/CN=control-plane",
                "-addext",
                f"subjectAltName=IP:{HOST}",
            ],
            cwd=self._folder,
            check=True,
            capture_output=True,
        )
        (self._folder / "tokens").write_text(f"{self._token},admin,admin,system:masters\n")
        cluster = {"server": f"https://{HOST}:{port}", "certificate-authority": "cert"}
        self.kubeconfig.write_text(
            json.dumps(
                {
                    "apiVersion": "v1",
                    "kind": "Config",
                    "current-context": "test",
                    "clusters": [{"name": "test", "cluster": cluster}],
                    "users": [{"name": "test", "user": {"token": self._token}}],
                    "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
                }
            )
        )
        self._start(f"""etcd --data-dir=data --unsafe-no-fsync --initial-cluster=default={peers}
            --listen-client-urls={store} --advertise-client-urls={store}
            --listen-peer-urls={peers} --initial-advertise-peer-urls={peers}""")
        self._start(f"""kube-apiserver --etcd-servers={store} --bind-address={HOST} --advertise-address={HOST}
            --secure-port={port} --endpoint-reconciler-type=none --service-cluster-ip-range=10.96.0.0/16
            --tls-cert-file=cert --tls-private-key-file=key --token-auth-file=tokens --authorization-mode=RBAC
            --service-account-issuer=test --service-account-key-file=key --service-account-signing-key-file=key
            --feature-gates={self._gates} --runtime-config={self._apis}
            --allow-privileged --enable-aggregator-routing --disable-admission-plugins={",".join(PLUGINS_OFF)}""")
        trust = ssl.create_default_context(cafile=self._folder / "cert")
        self._connection = http.client.HTTPSConnection(HOST, port, timeout=TIMEOUT, context=trust)
        stack.callback(self._connection.close)
        for _ in self._poll("the API server"):
            with suppress(OSError, ApiError):
                self.send("GET", "/readyz").read()
                self.get("Namespace", "default")
                return

    def start_scheduler(self) -> None:
        """Start the scheduler, in place of a running one."""
        (self._folder / "scheduler.json").write_text(
            json.dumps(
                {
                    "apiVersion": "kubescheduler.config.k8s.io/v1",
                    "kind": "KubeSchedulerConfiguration",
                    "clientConnection": {"kubeconfig": "kubeconfig", "qps": 5000, "burst": 5000},
                    "leaderElection": {"leaderElect": False},
                    "podInitialBackoffSeconds": 1,
                    "podMaxBackoffSeconds": 1,
                    "profiles": [{"schedulerName": "default-scheduler", **self._profile}],
                }
            )
        )
        self._start(f"kube-scheduler --config=scheduler.json --bind-address={HOST} --secure-port=0")

    # REST client. `kind` is a core or apps kind ("Pod"), or carries its API version ("batch/v1/Job").

    def send(self, method: str, path: str, body: Json | None = None) -> http.client.HTTPResponse:
        """Make one request. The response must be read to its end before the next."""
        patch_type = "apply-patch+yaml" if "fieldManager=" in path else "strategic-merge-patch+json"
        media = f"application/{patch_type if method == 'PATCH' else 'json'}"
        try:
            self._connection.request(
                method,
                path,
                None if body is None else json.dumps(body),
                {"Authorization": f"Bearer {self._token}", "Content-Type": media},
            )
            response = self._connection.getresponse()
        except OSError:
            self._connection.close()
            raise
        if response.status >= 400:
            text = response.read().decode()
            raise ApiError(response.status, json.loads(text)["message"] if text.startswith("{") else text)
        return response

    def call(self, method: str, kind: str, namespace: str | None, tail: str = "", body: Json | None = None) -> Json:
        version, _, kind = kind.rpartition("/")
        version = version or ("apps/v1" if kind in APPS else "v1")
        root = "/api/v1" if version == "v1" else f"/apis/{version}"
        if (version, kind) not in self._resources:
            served = json.load(self.send("GET", root))["resources"]
            self._resources |= {(version, entry["kind"]): entry for entry in served if "/" not in entry["name"]}
        if not (resource := self._resources.get((version, kind))):
            raise ApiError(404, f"no kind {kind} in {version}")
        scope = f"/namespaces/{namespace}" if namespace and resource["namespaced"] else ""
        return dict(json.load(self.send(method, f"{root}{scope}/{resource['name']}{tail}", body)))

    def create(self, manifest: Json, *, dry_run: bool = False, strict: bool = True) -> Json:
        query = f"?fieldValidation={'Strict' if strict else 'Ignore'}{'&dryRun=All' if dry_run else ''}"
        return self.call("POST", f"{manifest['apiVersion']}/{manifest['kind']}", _namespace(manifest), query, manifest)

    def apply(self, manifest: Json, *, dry_run: bool = False) -> Json:
        """As `kubectl apply --server-side --force-conflicts`."""
        query = "?fieldManager=test&force=true&fieldValidation=Strict" + "&dryRun=All" * dry_run
        kind = f"{manifest['apiVersion']}/{manifest['kind']}"
        return self.call("PATCH", kind, _namespace(manifest), f"/{_name(manifest)}{query}", manifest)

    def get(self, kind: str, name: str, namespace: str = "default") -> Json:
        return self.call("GET", kind, namespace, f"/{name}")

    def list(self, kind: str, namespace: str | None = None) -> Sequence[Json]:
        return [{"kind": kind.rpartition("/")[2], **item} for item in self.call("GET", kind, namespace)["items"]]

    def patch(self, kind: str, name: str, change: Json, namespace: str = "default") -> Json:
        """Apply a strategic merge patch. `name` may end in a subresource ("web-0/status")."""
        return self.call("PATCH", kind, namespace, f"/{name}", change)

    def delete(self, kind: str, name: str, namespace: str = "default") -> None:
        """Delete without a grace period. An object that is already gone is no error."""
        try:
            self.call("DELETE", kind, namespace, f"/{name}", {"gracePeriodSeconds": 0})
        except ApiError as error:
            if error.status != 404:
                raise

    # Scenarios

    def run_kubelet(self) -> Sequence[Json]:
        """Make bound pods Running and Ready, and finish deletions. Returns the pods as they were found."""
        pods = self.list("Pod")
        for pod in pods:
            if "deletionTimestamp" in pod["metadata"]:
                self.delete("Pod", _name(pod), _namespace(pod))
            elif _bound(pod) and pod["status"]["phase"] == "Pending":
                ready = {"type": "Ready", "status": "True", "lastTransitionTime": pod["metadata"]["creationTimestamp"]}
                self._set_status(pod, {"phase": "Running", "conditions": [ready]})
        return pods

    def _set_status(self, pod: Json, status: Json) -> None:
        with suppress(ApiError):  # the pod may be gone by now
            self.patch("Pod", f"{_name(pod)}/status", {"status": status}, _namespace(pod))

    def settle(self) -> None:
        """Run the kubelet until nothing changes and each workload is complete or has an Unschedulable pod.

        A scheduler may leave a rejected pod alone for minutes, so such pods are put to a fresh one before returning.
        """
        seen, since, retried = None, 0.0, None
        for _ in self._poll("the cluster to settle"):
            pods, workloads = self.run_kubelet(), [item for kind in WORKLOADS for item in self.list(kind)]
            waiting = [pod for pod in pods if not _bound(pod)]
            blocked = {_owner(pod) for pod in waiting}
            versions = [item["metadata"]["resourceVersion"] for item in (*pods, *workloads)]
            resting = all(map(_unschedulable, waiting)) and all(_complete(w) or _key(w) in blocked for w in workloads)
            if versions != seen or not resting:
                seen, since = versions, time.monotonic()
            elif time.monotonic() - since >= QUIET:
                placement = [(pod["metadata"]["uid"], _bound(pod)) for pod in pods]
                if not waiting or placement == retried:
                    return
                retried = placement
                self._stop("kube-scheduler")
                for pod in waiting:
                    self._set_status(pod, {"conditions": None})
                self.start_scheduler()

    def wipe(self) -> None:
        """Remove all workloads, Pods, Nodes and Namespace labels. Objects of other kinds stay."""
        for namespace in self.list("Namespace"):
            self.patch("Namespace", _name(namespace), {"metadata": {"labels": None}})
        for _ in self._poll("the cluster to empty"):
            if not (found := [item for kind in (*APPS, "Pod", "Node") for item in self.list(kind)]):
                return
            for item in found:
                self.delete(item["kind"], _name(item), _namespace(item))

    def load(self, nodes: Sequence[Json], manifests: Sequence[Json]) -> None:
        """Start from an empty cluster and create the manifests in order, each workload settling before the next."""
        self.wipe()
        needed = {_name(item) if item["kind"] == "Namespace" else _namespace(item) for item in manifests}
        for name in needed - set(map(_name, self.list("Namespace"))):
            self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
        for node in nodes:
            self.create({"apiVersion": "v1", "kind": "Node", **node})
        for manifest in manifests:
            if manifest["kind"] == "Namespace":
                self.patch("Namespace", _name(manifest), manifest)
            elif manifest["kind"] in WORKLOADS:
                time.sleep(QUIET / 2)  # Nodes and Namespaces reach the scheduler by other watches than Pods do
                self.create(manifest)
                self.settle()
            else:
                self.create(manifest)

    def observe(self, nodes: Sequence[Json], manifests: Sequence[Json]) -> dict[str, Json]:
        """Per "Kind/name": pods `scheduled` and `pending` once everything is loaded, and how a `rollout` ends.

        Replicas never created count as pending. Only Deployments with nothing pending are rolled out, each from a
        freshly loaded cluster, so that one rollout does not affect another.
        """
        self.load(nodes, manifests)
        workloads = [self.get(m["kind"], _name(m), _namespace(m)) for m in manifests if m["kind"] in WORKLOADS]
        owners = [_owner(pod) for pod in self.list("Pod") if _bound(pod)]
        results: dict[str, Json] = {}
        fresh = True
        for workload in workloads:
            kind, namespace, name = key = _key(workload)
            pending, rollout = _wanted(workload) - owners.count(key), None
            if kind == "Deployment" and not pending:
                if not fresh:
                    self.load(nodes, manifests)
                fresh = False
                self.patch(kind, name, {"spec": {"template": {"metadata": {"annotations": {"roll": "1"}}}}}, namespace)
                self.settle()
                rollout = "completes" if _complete(self.get(kind, name, namespace)) else "stuck"
            results[f"{kind}/{name}"] = {"scheduled": owners.count(key), "pending": pending, "rollout": rollout}
        return results


def _name(item: Json) -> str:
    return str(item["metadata"]["name"])


def _namespace(item: Json) -> str:
    return str(item.get("metadata", {}).get("namespace") or "default")


def _key(workload: Json) -> tuple[str, str, str]:
    return workload["kind"], _namespace(workload), _name(workload)


def _owner(pod: Json) -> tuple[str, str, str]:
    owner = pod["metadata"].get("ownerReferences", [{"kind": "Pod", "name": _name(pod)}])[0]
    if owner["kind"] == "ReplicaSet":
        return "Deployment", _namespace(pod), owner["name"].rpartition("-")[0]
    return owner["kind"], _namespace(pod), owner["name"]


def _bound(pod: Json) -> bool:
    return "nodeName" in pod["spec"]


def _unschedulable(pod: Json) -> bool:
    return any(condition.get("reason") == "Unschedulable" for condition in pod["status"].get("conditions", []))


def _wanted(workload: Json) -> int:
    return int(workload["spec"].get("replicas", workload["status"].get("desiredNumberScheduled")))


def _complete(workload: Json) -> bool:
    status = workload["status"]
    counts = ["numberReady"] if workload["kind"] == "DaemonSet" else ["replicas", "updatedReplicas", "readyReplicas"]
    current = status.get("observedGeneration") == workload["metadata"]["generation"]
    return current and all(status.get(count, 0) == _wanted(workload) for count in counts)
