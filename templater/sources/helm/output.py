"""Reads what `helm template` prints."""

import posixpath
import re
from collections.abc import Iterator

from templater import limits
from templater.kube.crds import is_crd
from templater.kube.manifest import Manifest, manifests_of
from templater.origins import TEMPLATE, Origin
from templater.yamlio.convert import Copier, too_large
from templater.yamlio.reader import parse

_SOURCE = re.compile(r"\n---\n# Source: (.*)")
_WORTH_REMEMBERING = 4096
_REMEMBERED_TEXT = 16 * limits.MIB


def objects_in(output: str, chart: str) -> list[Manifest]:
    """Each value is blamed on the template that its `# Source:` line names. Equal CRDs come once."""
    if len(output) > limits.OUTPUT_BYTES:
        raise too_large(Origin(chart))
    copier = Copier(limits.OUTPUT_BYTES)
    first, *rest = _SOURCE.split("\n" + output)
    files = [chart, *(template_file(chart, source) for source in rest[::2])]
    parts = zip([first, *rest[1::2]], files, strict=True)
    # The line break before a `---` belongs to the text above it.
    texts = [(text + "\n" if count < len(files) else text, file) for count, (text, file) in enumerate(parts, 1)]
    return list(_without_equal_crds([item for text, file in texts for item in _PARSED.objects(text, file, copier)]))


def template_file(chart: str, source: str) -> str:
    """A file as our messages name it, from Helm's `NAME/templates/a.yaml`."""
    return posixpath.normpath(posixpath.join(chart, source.strip().partition("/")[2]))


class _Parsed:
    """Remembers the objects of long texts, which are mostly CRDs that every environment gets alike."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str], list[Manifest]] = {}
        self._size = 0

    def objects(self, text: str, file: str, copier: Copier) -> list[Manifest]:
        if (text, file) in self._known:
            return self._known[text, file]
        at = Origin(file, None, TEMPLATE)
        manifests = list(manifests_of(parse(text, lambda _: at, repeats=True), copier))
        if len(text) >= _WORTH_REMEMBERING:
            self._known[text, file] = manifests
            self._size += len(text)
        while self._size > _REMEMBERED_TEXT:
            oldest = next(iter(self._known))
            self._size -= len(oldest[0])
            del self._known[oldest]
        return manifests


_PARSED = _Parsed()


def _without_equal_crds(manifests: list[Manifest]) -> Iterator[Manifest]:
    """Several subcharts may each bring the same CRD, and Helm installs the first."""
    first: dict[str, Manifest] = {}
    for manifest in manifests:
        if is_crd(manifest):
            if manifest.name in first and first[manifest.name].data == manifest.data:
                continue
            first.setdefault(manifest.name, manifest)
        yield manifest
