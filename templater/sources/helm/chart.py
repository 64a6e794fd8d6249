"""A chart of Go templates: the real `helm template`, on our layers."""

import json
import time
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from templater import files
from templater.cache import digest
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest
from templater.origins import Origin
from templater.sources.contents import Archive, Folder
from templater.sources.helm.program import helm_version, run_helm
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values
from templater.values.layers import Layer, user_values
from templater.values.reads import Reads, everything

if TYPE_CHECKING:
    from templater.sources.helm.text import ChartText


class HelmChart(Source):
    """Opening one reads nothing and imports little, so that a release that is found in the cache is cheap."""

    hooks = "leave-out"
    expands_helm_templates = True
    repeatable = False

    def __init__(self, contents: Folder | Archive, named_at: Origin | None) -> None:
        self._contents = contents
        self._named_at = named_at
        self.folder = contents.shown if isinstance(contents, Folder) else None
        self._last_rendered = 0.0

    def _digest(self) -> str:
        return digest([self._contents.digest, self._contents.shown, helm_version(self._named_at)])

    @property
    def has_crds(self) -> bool:
        return self._contents.traits.has_crds

    @cached_property
    def defaults(self) -> Layer:  # type: ignore[override]
        from templater.sources.helm.defaults import defaults_of

        return defaults_of(self._contents)

    @cached_property
    def defaults_text(self) -> str:  # type: ignore[override]
        return self._contents.text("values.yaml")

    @property
    def reads(self) -> Reads:
        return everything()

    @cached_property
    def mentions(self) -> "ChartText":
        from templater.sources.helm.text import ChartText

        return ChartText(self._contents)

    def editor_schema(self) -> Any:
        from templater.values.own_key_schema import with_own_key
        from templater.values.schema import SCHEMA_FILE, ValuesSchema

        if SCHEMA_FILE not in self._contents.files:
            return super().editor_schema()
        return with_own_key(ValuesSchema(self._contents.text, self._contents.shown_file).as_data())

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        return self._render(values, release, cluster, variables={})

    def render_again(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        from templater.sources.helm.clock import another_time
        from templater.sources.helm.text import calls_now

        if not (self.mentions.calls_now or calls_now(json.dumps(user_values(values.layers)).encode())):
            return self.render(values, release, cluster)
        with another_time(after=self._last_rendered) as variables:
            return self._render(values, release, cluster, variables)

    def _render(
        self, values: Values, release: ReleaseInfo, cluster: Capabilities, variables: Mapping[str, str]
    ) -> list[Manifest]:
        from templater.sources.helm.errors import explained
        from templater.sources.helm.output import objects_in
        from templater.sources.helm.values import for_helm

        given = for_helm(values.layers, self.defaults)
        flags = [
            "--include-crds",
            f"--namespace={release.namespace or 'default'}",
            f"--kube-version={cluster.kube.wanted}{cluster.kube.suffix}",
            *(f"--api-versions={version}" for version in cluster.served()),
            # Through stdin, as a command line is visible to every user of the machine.
            "--values=-",
            *(f"--set={pair}" for pair in given.integers),
        ]
        try:
            with self._contents.on_disk() as path:
                arguments = ["template", *flags, "--", release.name, path]
                hint = "the message is Helm's, with … for each of your values"
                output = run_helm(arguments, self._named_at, hint, stdin=given.document, variables=variables)
        except TemplaterError as error:
            raise explained(error, self._contents, self.mentions, user_values(values.layers)) from None
        self._last_rendered = time.time()
        return objects_in(files.decode(output, self._contents.shown), self._contents.shown)
