"""Plain manifests as a source."""

from collections.abc import Sequence

from templater.cache import digest
from templater.kube.manifest import Manifest
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values


class GivenManifests(Source):
    """Objects that are already made, such as the input of `check`. No value changes them."""

    is_finished = True

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._manifests = manifests

    def _digest(self) -> str:
        return digest(repr((manifest.at, manifest.data)) for manifest in self._manifests)

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        return list(self._manifests)
