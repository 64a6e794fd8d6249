"""Plain manifests as a source."""

import os
from collections.abc import Sequence

from templater import files
from templater.cache import digest
from templater.errors import TemplaterError
from templater.kube.inputs import read_manifests
from templater.kube.kinds import install_order
from templater.kube.manifest import Manifest
from templater.origins import Origin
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


class ManifestFiles(GivenManifests):
    """A file or folder of plain YAML as a release of a fleet. It goes through every step, like a chart's output."""

    hooks = "leave-out"
    is_finished = False

    def __init__(self, path: str, named_at: Origin) -> None:
        if not os.path.exists(path):
            hint = files.similar_file(path) or "name a file or folder of YAML, from the folder of the fleet file"
            raise TemplaterError(f"the manifests {path} do not exist", named_at, hint)
        manifests = read_manifests([path], may_be_empty=True)
        if not manifests:
            hint = "add them as .yaml, .yml or .json files, or remove the release"
            raise TemplaterError(f"there are no objects in {path}", named_at, hint)
        super().__init__(sorted(manifests, key=lambda manifest: install_order(manifest.kind)))
