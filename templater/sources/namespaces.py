"""`builtin:namespaces`, which no template could be: it needs to know the other releases of its environment."""

from collections.abc import Sequence

from templater.cache import digest
from templater.kube.kinds import is_system_namespace
from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.sources.reference import NAMESPACES_CHART
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values
from templater.yamlio.nodes import Map, origin


class Namespaces(Source):
    """A Namespace for each of `names` and for the release's own, less those that every cluster has."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        self._names = names

    def _digest(self) -> str:
        return digest([NAMESPACES_CHART, *self._names])

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        names = dict.fromkeys((*self._names, release.namespace))
        return [_namespace(name) for name in names if name and not is_system_namespace(name)]


def _namespace(name: str) -> Manifest:
    tree = Map(apiVersion="v1", kind="Namespace", metadata=Map(name=name))
    return Manifest(tree, origin(name) or Origin(NAMESPACES_CHART))
