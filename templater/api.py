"""The Python API, which `templater` exposes."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from templater.errors import TemplaterError, TemplaterWarning
from templater.findings import Finding, failed
from templater.kube import schemas
from templater.kube.manifest import manifests_of
from templater.origins import Origin
from templater.pipeline.environment import run_alone
from templater.pipeline.release import Release
from templater.pipeline.settings import read_settings
from templater.sources.manifests import GivenManifests
from templater.sources.opener import ChartOpener
from templater.sources.reference import chart_reference
from templater.sources.source import ReleaseInfo
from templater.values.layers import Layer, dict_layer, read_layer
from templater.yamlio.convert import plain

StrPath = str | os.PathLike[str]
Paths = StrPath | Sequence[StrPath]


def render(
    chart: StrPath,
    *layers: StrPath | Mapping[str, Any],
    name: str = "release-name",
    namespace: str | None = None,
    version: str | None = None,
    repo: str | None = None,
    kube_version: str | None = None,
    policies: Paths = (),
    crds: Paths = (),
    check: bool = False,
) -> list[dict[str, Any]]:
    """The objects of one release, as plain data that the caller owns. A layer is a values file or a dict.

    The chart is ours or Helm's: a folder, a .tgz, `builtin:NAME`, or with `version` an `oci://` address, a name in
    `repo` or ALIAS/NAME.

    Raises TemplaterError for a mistake in the chart or the values. With `check` it does so for an error in the
    objects too, and its `findings` then point at the values or template line, which `templater.check` cannot.
    Each lesser finding is a TemplaterWarning, given through Python's `warnings`.
    """
    settings = read_settings(schemas.kube_version(kube_version), _paths(crds), _paths(policies))
    release = Release(
        source=ChartOpener().open(chart_reference(os.fspath(chart), repo=repo, version=version)),
        layers=[_layer(layer, number) for number, layer in enumerate(layers, 1)],
        info=ReleaseInfo(name, namespace),
    )
    manifests, findings = run_alone(release, settings._replace(check_objects=check))
    if failed(findings):
        raise TemplaterError(f"the release {name} has errors", findings=findings)
    for finding in findings:
        warnings.warn(TemplaterWarning(finding), stacklevel=2)
    return [plain(manifest.data) for manifest in manifests]


def check(
    objects: Iterable[Mapping[str, Any]],
    *,
    kube_version: str | None = None,
    crds: Paths = (),
    policies: Paths = (),
    nodes: StrPath | None = None,
) -> list[Finding]:
    """What the API server would refuse, and the placement mistakes that it would accept. `policies` only validate."""
    items = [objects] if isinstance(objects, dict) else objects
    manifests = list(manifests_of((item, Origin("")) for item in items))
    given = read_settings(schemas.kube_version(kube_version), _paths(crds), _paths(policies), mutates=False)
    settings = given._replace(nodes=None if nodes is None else os.fspath(nodes), check_values=False)
    findings = run_alone(Release(GivenManifests(manifests)), settings).findings
    return [finding for finding in findings if finding.severity != "note"]


def _layer(given: StrPath | Mapping[str, Any], number: int) -> Layer:
    if isinstance(given, Mapping):
        return dict_layer(given, Origin(f"<layer {number}>"))
    return read_layer(os.fspath(given))


def _paths(given: Paths) -> list[str]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(path) for path in paths]
