"""Finds the objects that a binding gives its policy as `params`."""

from collections.abc import Collection, Iterable, Sequence

from templater.kube.crds import is_namespaced
from templater.kube.manifest import Manifest
from templater.kube.selectors import matches
from templater.policy.admission.model import ParamKind, ParamRef
from templater.policy.admission.request import Request
from templater.policy.surroundings import Surroundings


class Params:
    """Of two candidates that are the same object, the later one counts."""

    def __init__(
        self, candidates: Iterable[Manifest], kinds: Collection[ParamKind | None], surroundings: Surroundings
    ) -> None:
        self._by_place: dict[tuple[ParamKind, str | None], dict[str, Request]] = {}
        self._chosen: dict[tuple[ParamKind, ParamRef, str], list[Request]] = {}
        for item in candidates:
            if (kind := (item.api_version, item.kind)) in kinds:
                namespace = item.namespace if is_namespaced(item, surroundings.crds) else None
                self._by_place.setdefault((kind, namespace), {})[item.name] = Request(item, surroundings)

    def chosen(self, kind: ParamKind, reference: ParamRef, object_namespace: str) -> Sequence[Request]:
        namespace = reference.namespace or object_namespace
        if (key := (kind, reference, namespace)) not in self._chosen:
            in_reach = self._by_place.get((kind, None)) or self._by_place.get((kind, namespace), {})
            self._chosen[key] = [
                item
                for name, item in in_reach.items()
                if reference.name in ("", name) and matches(reference.selector, item.labels)
            ]
        return self._chosen[key]
