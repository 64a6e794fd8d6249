"""How a chart is named."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.origins import BUILTIN_PREFIX, Origin
from templater.yamlio.nodes import origin

NAMESPACES_CHART = f"{BUILTIN_PREFIX}namespaces"

_EXACT_VERSION = r"v?[0-9]+\.[0-9]+\.[0-9]+([-+][0-9A-Za-z.+-]+)?"
_DIGEST = r"sha256:[0-9a-f]{64}"
_ALIAS_AND_NAME = r"\w[\w.-]*/\w[\w.-]*(?<!\.tgz)"


class ChartReference(NamedTuple):
    """A chart of any kind. Make one with `chart_reference`."""

    chart: str
    """A path, `builtin:NAME`, an address, a name in `repo`, or ALIAS/NAME."""
    repo: str | None = None
    version: str | None = None
    helm: bool = False
    """Whether the user said outright that Helm renders it."""
    remote: bool = False
    """Whether it has to be pulled."""
    plain: bool = False
    """Whether the path holds plain manifests in place of a chart, which only a fleet can say."""

    @property
    def is_namespaces(self) -> bool:
        return self.chart == NAMESPACES_CHART and self == ChartReference(NAMESPACES_CHART)

    @property
    def takes_values(self) -> bool:
        return not (self.plain or self.is_namespaces)


def chart_reference(
    chart: str,
    *,
    repo: str | None = None,
    version: str | None = None,
    helm: bool = False,
    at: Origin | None = None,
    resolve: Callable[[str], str] = str,
) -> ChartReference:
    """What the user's words mean. `resolve` turns a path as typed into one from the working directory."""
    if chart == NAMESPACES_CHART and (repo or version):
        raise TemplaterError(f"{chart} has no repo or version", origin(version) or at, "remove them")
    if repo and repo.startswith("oci://"):
        chart, repo = f"{repo.rstrip('/')}/{chart}", None
    if not repo and "://" not in chart:
        path = chart if chart.startswith(BUILTIN_PREFIX) else resolve(chart)
        # As in Helm, a path that exists wins over a repository of that name.
        if not (version and re.fullmatch(_ALIAS_AND_NAME, chart)) or os.path.lexists(path):
            return ChartReference(chart=path, version=version or None, helm=helm)
    if chart.startswith("oci://"):
        if version and re.fullmatch(_DIGEST, version):
            chart, version = f"{chart}@{version}", None
        if not version and re.search(f"(@{_DIGEST}|:{_EXACT_VERSION})$", chart):
            return ChartReference(chart=chart, helm=helm, remote=True)
    if not re.fullmatch(_EXACT_VERSION, version or ""):
        message = "the version of a remote chart must be an exact version, so that builds repeat"
        raise TemplaterError(message, origin(version) or at, "give `version` (or --version), like 7.4.1")
    return ChartReference(chart=chart, repo=repo or None, version=version, helm=helm, remote=True)
