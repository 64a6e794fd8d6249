"""The Python API, which `templater` exposes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from templater.errors import TemplaterError
from templater.findings import Finding, failed
from templater.kube.manifest import manifests_of
from templater.kube.schemas import kube_version as resolve_version
from templater.origins import Origin
from templater.pipeline import Pipeline, judge_keys, read_crds
from templater.sources.jinja_chart import Chart, Release
from templater.values.layers import dict_layer, read_layer
from templater.yamlio.convert import plain

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]


def render(
    chart: StrPath,
    *layers: StrPath | Mapping[str, Any],
    name: str = "release-name",
    namespace: str | None = None,
    kube_version: str | None = None,
    policies: Paths = (),
    crds: Paths = (),
    check: bool = False,
) -> list[dict[str, Any]]:
    """The objects of one release, as plain data that the caller owns. A layer is a values file or a dict.

    Raises TemplaterError for a mistake in the chart or the values. With `check` it does so for an error in the
    objects too, and its `findings` then point at the values or template line, which `templater.check` cannot.
    """
    pipeline = _pipeline(kube_version, crds, policies)
    loaded = Chart(os.fspath(chart))
    stacked = [
        dict_layer(layer, Origin(f"<layer {number}>")) if isinstance(layer, Mapping) else read_layer(os.fspath(layer))
        for number, layer in enumerate(layers, 1)
    ]
    made = pipeline.render(loaded, stacked, Release(name, namespace), judge_keys(stacked, loaded))
    manifests, findings = pipeline.mutate(made, namespace)
    if check:
        findings += pipeline.check(manifests)
    if failed(findings):
        raise TemplaterError(f"the release {name} has errors", findings=findings)
    return [plain(manifest.data) for manifest in manifests]


def check(
    objects: Iterable[Mapping[str, Any]],
    *,
    kube_version: str | None = None,
    crds: Paths = (),
    nodes: StrPath | None = None,
) -> list[Finding]:
    """What the API server would refuse, and the placement mistakes that it would accept."""
    manifests = list(manifests_of((item, Origin("")) for item in ([objects] if isinstance(objects, dict) else objects)))
    return _pipeline(kube_version, crds, ()).check(manifests, None if nodes is None else os.fspath(nodes))


def _pipeline(version: str | None, crds: Paths, policies: Paths) -> Pipeline:
    return Pipeline(resolve_version(version), read_crds(_paths(crds)), _paths(policies))


def _paths(given: Paths) -> list[str]:
    return [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]
