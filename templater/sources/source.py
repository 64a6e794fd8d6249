"""What every source of objects offers. Nothing after rendering asks which kind of source it was."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from templater.kube.crds import Crds
from templater.kube.manifest import Manifest
from templater.kube.schemas import KubeVersion, served_kinds
from templater.origins import DEFAULT, Origin, Path
from templater.values.layers import Layer
from templater.values.reads import Reads
from templater.yamlio.nodes import Node

if TYPE_CHECKING:
    from templater.values.schema import ValuesSchema

HookHandling = Literal["keep", "leave-out", "refuse"]
"""What becomes of the Helm hooks that are not meant to run on an install or an upgrade."""


class ReleaseInfo(NamedTuple):
    """What a chart is told of the release that it renders."""

    name: str = "release-name"
    namespace: str | None = None
    environment: str | None = None
    vars: Mapping[str, Node] = {}


class Capabilities(NamedTuple):
    """What a chart is told of the cluster."""

    kube: KubeVersion
    api_versions: Sequence[str] = ()
    """Those beyond Kubernetes' own."""

    def with_crds(self, crds: Crds) -> "Capabilities":
        """The same cluster, with these CRDs installed."""
        kinds = [f"{group}/{version}/{kind}" for (group, kind), crd in crds.items() for version in crd.served]
        return self._replace(api_versions=[*self.api_versions, *_with_versions(kinds)])

    def served(self) -> list[str]:
        """Every `GROUP/VERSION` and `GROUP/VERSION/Kind`, in order."""
        return sorted({*_with_versions(served_kinds(self.kube.bundled)), *self.api_versions})


def _with_versions(kinds: Sequence[str]) -> list[str]:
    return [*dict.fromkeys(kind.rpartition("/")[0] for kind in kinds), *kinds]


class Values(NamedTuple):
    """A release's values, as the user's layers and as their merge over the source's defaults."""

    layers: Sequence[Layer]
    merged: dict[str, Node]


class Subchart(NamedTuple):
    """A chart of ours that renders as a part of another."""

    key: str
    """Its alias or name, under which its values lie in its parent's."""
    conditions: Sequence[Path]
    """Paths in the parent's values. The first that holds a boolean turns it on or off."""
    source: "Source"


class Source(ABC):
    """Has defaults, knows which keys it reads, and renders any number of releases, one at a time."""

    defaults: Layer = Layer(Origin("", rank=DEFAULT), {})
    defaults_text = ""
    """The file behind `defaults`, whose comments explain the values."""
    folder: str | None = None
    """Where the chart lies, unless it is read from an archive."""
    schema: "ValuesSchema | None" = None
    """The schema that templater enforces on the merged values."""
    hooks: HookHandling = "keep"
    expands_helm_templates = False
    """Whether `{{ .Values.x }}` in a value may be evaluated, as Helm's `tpl` does."""
    is_finished = False
    """Whether its objects were made elsewhere, so that a later step may still give them their policies."""
    repeatable = True
    """Whether the same input is sure to give the same objects."""
    subcharts: Sequence[Subchart] = ()

    @property
    def own_defaults(self) -> Layer:
        """`defaults` without those that `subcharts` bring."""
        return self.defaults

    @property
    def known_keys(self) -> list[Reads]:
        """The keys that it reads or that a schema declares, those of its subcharts included."""
        return [self.reads, *([self.schema.declared] if self.schema else [])]

    @property
    def reads(self) -> Reads:
        """The keys of the values that its own templates may look at."""
        return Reads()

    @property
    def mentions(self) -> Container[str] | None:
        """For a source whose reads cannot be followed, the names that occur in its text."""
        return None

    @cached_property
    def digest(self) -> str:
        """Changes when any file of the chart does, or anything else but its input that decides what it renders."""
        return self._digest()

    @property
    def has_crds(self) -> bool:
        """Whether any file of a Helm chart may hold a CRD. A hint for scheduling: values can bring CRDs too."""
        return False

    @abstractmethod
    def _digest(self) -> str: ...

    @abstractmethod
    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> Iterable[Manifest]:
        """The release's objects, in the order to install them. Going over them may still raise."""

    def render_again(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> Iterable[Manifest]:
        """A second render, in which whatever depends on chance or on the clock comes out differently."""
        return self.render(values, release, cluster)

    def packed_text(self, path: str) -> str:
        """A file of the archive, for a `!file` in `defaults`."""
        raise NotImplementedError

    def editor_schema(self) -> Any:
        """A JSON Schema of the values: the source's own, else one derived from its defaults."""
        from templater.values.own_key_schema import with_own_key

        return with_own_key(self._values_schema())

    def _values_schema(self) -> Any:
        from templater.values.editor_schema import derive_schema
        from templater.values.subchart_schema import with_subchart

        schema = self.schema.as_data() if self.schema else derive_schema(self.own_defaults.tree, self.defaults_text)
        for key, _, source in self.subcharts:
            schema = with_subchart(schema, str(key), source._values_schema(), is_derived=not self.schema)
        return schema
