"""Pods that are in no manifest, and are still there: those of the control plane, and those that an operator makes."""

import re
from collections.abc import Iterable

from templater.kube.affinity import PodSelector
from templater.kube.manifest import Identity

_CLUSTERS_OWN = "kube-system"


def selects_cluster_pods(selector: PodSelector) -> bool:
    """Whether it looks only where the cluster keeps its own pods, such as CoreDNS and etcd."""
    return selector.namespaces == (_CLUSTERS_OWN,) and selector.namespace_labels is None


class CustomResources:
    """The objects of an input for which an operator may run pods."""

    def __init__(self, identities: Iterable[Identity]) -> None:
        self._kinds: dict[tuple[str, str], list[str]] = {}
        for group, kind, namespace, name in identities:
            if "." in group and not group.endswith(".k8s.io"):
                self._kinds.setdefault((namespace, name), []).append(_folded(kind))

    def may_own_pods_of(self, selector: PodSelector) -> bool:
        """Operators label pods with their resource's kind and name, as in `alertmanager: main`.

        The name alone is not enough, since a chart gives its ServiceMonitor the name of its Deployment.
        """
        words = [_folded(word) for key, _, values in selector.labels for word in (key, *values)]
        names = [value for _, operator, values in selector.labels if operator == "In" for value in values]
        kinds = (
            kind
            for namespace in selector.namespaces
            for name in names
            for kind in self._kinds.get((namespace, name), ())
        )
        return any(kind in word for kind in kinds for word in words)


def _folded(word: str) -> str:
    return re.sub("[^a-z0-9]", "", word.lower())
