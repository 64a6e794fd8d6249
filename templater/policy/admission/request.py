"""One object as an admission request, and what expressions see of it."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import cache, cached_property
from typing import Any

from templater.cel.language import Inputs
from templater.kube.affinity import NAMESPACE_NAME
from templater.kube.crds import is_namespaced
from templater.kube.defaults import has_its_shape, with_defaults
from templater.kube.manifest import Data, Manifest
from templater.kube.nulls import without_nulls
from templater.kube.schemas import bundle
from templater.kube.selectors import Labels
from templater.kube.workloads import Keys, controller_template, string_map
from templater.policy.admission.library import language
from templater.policy.surroundings import Surroundings
from templater.yamlio.nodes import dig

# No PolicyException can be given, so none allows anything.
_EXCEPTIONS: Data = {"allowedImages": [], "allowedValues": []}


class View(Enum):
    """A form in which an expression can be given the object."""

    WRITTEN = auto()
    STORED = auto()
    """With the server's defaults. A custom resource keeps its nulls."""
    PRUNED = auto()
    """The same without null fields, of which the library cannot ask whether they have a field."""


class Request:
    """Each part is worked out when a policy first needs it, and then serves them all."""

    def __init__(self, manifest: Manifest, surroundings: Surroundings) -> None:
        self.manifest = manifest
        self.surroundings = surroundings
        self.version = manifest.version
        self.namespace = manifest.namespace if is_namespaced(manifest, surroundings.crds) else ""
        self.labels = string_map(manifest.metadata.get("labels"))
        self.knows_namespace = not self.namespace or self.namespace in surroundings.namespace_labels
        self._crd = surroundings.crds.get((manifest.group, manifest.kind))
        self.plural = self._crd.plural if self._crd else plural_of(manifest.kind)
        self._inputs: dict[tuple[Keys, View, Request | None], Inputs] = {}

    @cached_property
    def served_versions(self) -> list[str]:
        if self._crd:
            return list(self._crd.served)
        parts = (name.split("/") for name in bundle(self.surroundings.kube_version).kinds)
        return [part[-2] for part in parts if (part[0], part[-1]) == (self.manifest.group, self.manifest.kind)]

    @cached_property
    def namespace_labels(self) -> Labels | None:
        """Those of a Namespace itself, and None for any other object that is in none."""
        if self.namespace:
            return {**self.surroundings.namespace_labels.get(self.namespace, {}), NAMESPACE_NAME: self.namespace}
        is_namespace = (self.manifest.group, self.manifest.kind) == ("", "Namespace")
        return {**self.labels, NAMESPACE_NAME: self.manifest.name} if is_namespace else None

    @cached_property
    def template(self) -> Keys:
        return controller_template(self.manifest)

    @cached_property
    def stored(self) -> Data:
        """The object with the server's defaults. One that is too malformed for that is seen as it is written."""
        try:
            data = with_defaults(self.manifest, self.surroundings.kube_version)
        except (AttributeError, TypeError):
            if has_its_shape(self.manifest, self.surroundings.kube_version):
                raise  # then the fault is ours
            return self.manifest.data
        # Go writes this field even when it is empty.
        return {"rules": None} | data if self.manifest.kind in ("Role", "ClusterRole") else data

    def seen(self, template: Keys, view: View) -> Data:
        """The `object` variable. With a `template`, the pod's metadata and spec stand for its controller's."""
        data = self.manifest.data if view is View.WRITTEN else self.stored
        if view is View.PRUNED:
            data = without_nulls(data)
        own = {"name": self.manifest.name} | ({"namespace": self.namespace} if self.namespace else {})
        part = dig(data, template) or {}
        metadata = part.get("metadata")
        return {**data, **part, "metadata": (metadata if isinstance(metadata, dict) else {}) | own}

    def pod(self) -> Manifest:
        """One of the pods that a controller would make."""
        template = dig(self.manifest.tree, self.template)
        metadata = template.get("metadata")
        own = {"name": self.manifest.name, "namespace": self.namespace}
        metadata = {**metadata, **own} if isinstance(metadata, dict) else own
        return Manifest({**template, "apiVersion": "v1", "kind": "Pod", "metadata": metadata}, self.manifest.at)

    def inputs(self, template: Keys, view: View, params: "Request | None") -> Inputs:
        key = (template, view, params)
        if key not in self._inputs:
            self._inputs[key] = self.inputs_for(self.seen(template, view), params.stored if params else None)
        return self._inputs[key]

    def inputs_for(self, seen: Data, params: Data | None) -> Inputs:
        """The variables, with any stand-in for the object."""
        return language().inputs({"object": seen, "params": params, **self._context})

    @cached_property
    def _context(self) -> Mapping[str, Any]:
        manifest = self.manifest
        kind = {"group": manifest.group, "version": self.version, "kind": manifest.kind}
        resource = {"group": manifest.group, "version": self.version, "resource": self.plural}
        request = {
            "operation": "CREATE",
            "name": manifest.name,
            "namespace": self.namespace,
            "kind": kind,
            "requestKind": kind,
            "resource": resource,
            "requestResource": resource,
            "dryRun": False,
        }
        return {
            "oldObject": None,
            "request": request,
            "namespaceObject": self._namespace_object(),
            "exceptions": _EXCEPTIONS,
        }

    def _namespace_object(self) -> Data | None:
        if not self.namespace:
            return None
        annotations = self.surroundings.namespace_annotations.get(self.namespace)
        metadata = {"name": self.namespace, "labels": self.namespace_labels}
        return {
            "metadata": metadata | ({"annotations": annotations} if annotations else {}),
            "status": {"phase": "Active"},
        }


@cache
def plural_of(kind: str) -> str:
    """The resource of a kind that has no CRD to name it."""
    name = kind.lower()
    if name == "endpoints":
        return name
    if re.search("[^aeiou]y$", name):
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"
