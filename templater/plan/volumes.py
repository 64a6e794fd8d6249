"""The storage of a cluster: which claims a pod has, and where each gets its volume."""

import json
from collections.abc import Iterable, Sequence

from templater.kube.affinity import HOSTNAME, REGION, ZONE, node_selector
from templater.kube.claims import ONE_NODE, mounted_claims, single_writer
from templater.kube.manifest import Data, Manifest
from templater.kube.quantity import parse_quantity
from templater.kube.selectors import Selector, label_selector, matches
from templater.plan.claims import Claim, Supply, Volume
from templater.plan.nodes import Nodes, NodeSet
from templater.yamlio.nodes import dig

_DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"
_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_NODE_LOCAL_PROVISIONERS = ("rancher.io/local-path", "openebs.io/local", "local.csi.openebs.io", "topolvm.io")
_ZONE_LABELS = {
    ZONE: ZONE,
    REGION: REGION,
    "failure-domain.beta.kubernetes.io/zone": ZONE,
    "failure-domain.beta.kubernetes.io/region": REGION,
}

UNKNOWN_CLAIM = "these claims are in neither input, so their volumes tie no pod to a zone or node"
UNKNOWN_VOLUME = "the volumes of these claims are in neither input, so each is taken to be where its pod first lands"
BOUND_AT_ONCE = "the class of these claims binds at once, so their volumes may be made in another zone than planned"


class Volumes:
    """The storage of a cluster. Of two objects with one name the later counts, but a claim stays bound."""

    def __init__(self, objects: Sequence[Manifest], nodes: Nodes) -> None:
        self._nodes = nodes
        self._classes = {item.name: item for item in _of_kind(objects, "storage.k8s.io", "StorageClass")}
        defaults = [name for name, item in self._classes.items() if item.annotation(_DEFAULT_CLASS) == "true"]
        self._default_class = defaults[-1] if defaults else None
        self._specs: dict[tuple[str, str], Data] = {}
        for item in _of_kind(objects, "", "PersistentVolumeClaim"):
            key = (item.namespace, item.name)
            self._specs[key] = self._specs.get(key, {}) | item.data.get("spec", {})
        self._bound = {key: spec["volumeName"] for key, spec in self._specs.items() if spec.get("volumeName")}
        volumes = _of_kind(objects, "", "PersistentVolume")
        for item in volumes:
            if (owner := dig(item.data, ("spec", "claimRef"))) and dig(item.data, ("status", "phase")) != "Released":
                self._bound.setdefault((owner.get("namespace", ""), owner.get("name", "")), item.name)
        named = set(self._bound.values())
        self._volumes = {item.name: self._volume(item, item.name in named) for item in volumes}
        self._unclaimed = sorted((item for item in self._volumes.values() if not item.taken), key=lambda v: v.size)
        self._claims: dict[tuple[str, str], Claim] = {}
        self._supplies: dict[str, tuple[Supply, str | None]] = {}
        self.doubts: dict[str, dict[str, None]] = {}
        """What had to be assumed, with the claims that it concerns."""

    def claims_of(self, namespace: str, pod: Data, templates: Sequence[Data] = (), name: str = "") -> list[Claim]:
        """A pod's claims, smallest first, as they are bound. A StatefulSet gives its `templates` and the pod's name."""
        made = {dig(item, ("metadata", "name")): item.get("spec", {}) for item in templates}
        names = [claim for volume, claim in mounted_claims(pod).items() if volume not in made]
        claims = [self._claim(namespace, claim, None) for claim in dict.fromkeys(names)]
        claims += [self._claim(namespace, f"{volume}-{name}", spec) for volume, spec in made.items()]
        claims += [self._ephemeral(volume) for volume in pod.get("volumes", ()) if "ephemeral" in volume]
        return sorted(filter(None, claims), key=lambda claim: claim.size)

    def shared_across_nodes(self) -> list[Claim]:
        """The claims that are mounted on more nodes than they can be attached to."""
        return [claim for claim in self._claims.values() if len(claim.users) > 1 and claim.writer == ONE_NODE]

    def _claim(self, namespace: str, name: str, template: Data | None) -> Claim | None:
        key = (namespace, name)
        if key in self._claims:
            return self._claims[key]
        spec = self._specs.get(key, template)
        if spec is None:
            self._doubt(UNKNOWN_CLAIM, name)
            return None
        writer = single_writer(spec.get("accessModes", ()))
        volume = self._volumes.get(self._bound.get(key, ""))
        if volume:
            supply, doubt = Supply(), None
        elif key in self._bound:
            supply, doubt = Supply(made_on=self._nodes.all, made_for=ZONE if writer else None), UNKNOWN_VOLUME
        else:
            supply, doubt = self._supply(spec)
        claim = self._claims[key] = Claim(name, _request(spec), writer, supply, self._nodes)
        if volume:
            claim.take(volume)
        if doubt:
            self._doubt(doubt, name)
        return claim

    def _ephemeral(self, volume: Data) -> Claim:
        """Each pod gets a new one, so it limits where pods start and ties none."""
        supply, _ = self._supply(dig(volume, ("ephemeral", "volumeClaimTemplate", "spec")) or {})
        return Claim(volume["name"], 0, None, supply, self._nodes, is_ephemeral=True)

    def _doubt(self, doubt: str, claim: str) -> None:
        self.doubts.setdefault(doubt, {})[claim] = None

    def _supply(self, spec: Data) -> tuple[Supply, str | None]:
        """Where a new claim gets its volume, and what is assumed in saying so."""
        key = json.dumps(spec, sort_keys=True)
        if key not in self._supplies:
            self._supplies[key] = self._find_supply(spec)
        return self._supplies[key]

    def _find_supply(self, spec: Data) -> tuple[Supply, str | None]:
        class_name = spec.get("storageClassName", self._default_class)
        offers = [volume for volume in self._unclaimed if _serves(volume, spec, class_name or "")]
        # Storage that many nodes can mount is a file server, which every zone reaches.
        made_for = ZONE if single_writer(spec.get("accessModes", ())) else None
        storage_class = self._classes[class_name].data if class_name in self._classes else {}
        waits = storage_class.get("volumeBindingMode") == "WaitForFirstConsumer"
        provisioner = storage_class.get("provisioner")
        if class_name == "" or provisioner == _NO_PROVISIONER:
            if self._volumes:
                return Supply(offers=offers, waits_for_pod=waits, has_provisioner=False), None
            return Supply(made_on=self._nodes.all, made_for=made_for), UNKNOWN_VOLUME
        if provisioner in _NODE_LOCAL_PROVISIONERS:
            made_for = HOSTNAME
        supply = Supply(offers=offers, made_on=self._topology(storage_class), made_for=made_for, waits_for_pod=waits)
        is_chance = provisioner and made_for and not waits and self._nodes.count_domains(ZONE, supply.made_on) > 1
        return supply, BOUND_AT_ONCE if is_chance else None

    def _topology(self, storage_class: Data) -> NodeSet:
        terms = [
            tuple((item["key"], "In", tuple(item["values"])) for item in term.get("matchLabelExpressions", ()))
            for term in storage_class.get("allowedTopologies", ())
        ]
        return self._any_of(terms) if terms else self._nodes.all

    def _volume(self, manifest: Manifest, is_named: bool) -> Volume:
        spec = manifest.data.get("spec", {})
        terms = dig(spec, ("nodeAffinity", "required", "nodeSelectorTerms"))
        nodes = self._any_of(map(node_selector, terms)) if terms else self._nodes.all
        for key, value in manifest.metadata.get("labels", {}).items():
            if key in _ZONE_LABELS:
                in_zones = self._any_of(((name, "In", tuple(value.split("__"))),) for name in {key, _ZONE_LABELS[key]})
                nodes &= in_zones | self._nodes.matching(tuple((name, "DoesNotExist", ()) for name in _ZONE_LABELS))
        size = parse_quantity(spec.get("capacity", {}).get("storage", 0)) or 0
        return Volume(manifest=manifest, nodes=nodes, size=size, taken=is_named or "claimRef" in spec)

    def _any_of(self, selectors: Iterable[Selector]) -> NodeSet:
        """A sketched node lacks the labels that a storage driver gives to zones and regions, so its zone stands in."""
        nodes = 0
        for selector in selectors:
            in_a_sketch = tuple(
                (ZONE if key.endswith("/zone") else key, operator, values)
                for key, operator, values in selector
                if not key.endswith("/region")
            )
            nodes |= self._nodes.matching(selector) | (self._nodes.matching(in_a_sketch) & self._nodes.sketched)
        return nodes


def _of_kind(objects: Iterable[Manifest], group: str, kind: str) -> list[Manifest]:
    return [item for item in objects if item.kind == kind and item.group == group]


def _request(claim: Data) -> int:
    return parse_quantity(dig(claim, ("resources", "requests", "storage")) or 0) or 0


def _serves(volume: Volume, claim: Data, class_name: str) -> bool:
    spec = volume.spec
    return (
        spec.get("storageClassName", "") == class_name
        and volume.size >= _request(claim)
        and set(claim.get("accessModes", ())) <= set(spec.get("accessModes", ()))
        and spec.get("volumeMode", "Filesystem") == claim.get("volumeMode", "Filesystem")
        and matches(label_selector(claim.get("selector", {})), volume.manifest.metadata.get("labels", {}))
    )
