"""A chart of Go templates: the real `helm template`, on our layers."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator

from templater import files, limits
from templater.cache import digest
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest, manifests_of
from templater.origins import TEMPLATE, Origin
from templater.sources.contents import Archive, Folder
from templater.sources.helm.program import helm_version, run_helm
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values
from templater.values.layers import user_values
from templater.values.reads import Reads, everything
from templater.yamlio.convert import Copier, plain
from templater.yamlio.nodes import Node
from templater.yamlio.reader import parse
from templater.yamlio.writer import dump


class HelmChart(Source):
    """Opening one reads nothing, so that a release that is found in the cache costs little."""

    hooks = "leave-out"
    repeatable = False

    def __init__(self, contents: Folder | Archive, named_at: Origin | None) -> None:
        self._contents = contents
        self._named_at = named_at

    def _digest(self) -> str:
        return digest([self._contents.digest, self._contents.shown, helm_version(self._named_at)])

    @property
    def has_crds(self) -> bool:
        return self._contents.traits.has_crds

    @property
    def reads(self) -> Reads:
        return everything()

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        given = plain(user_values(values.layers))
        flags = [f"--namespace={release.namespace or 'default'}", f"--kube-version={cluster.kube.wanted}"]
        flags += [f"--api-versions={version}" for version in cluster.api_versions]
        # The values go through stdin, as a command line is visible to every user of the machine.
        command = ["template", "--include-crds", "--values=-", *flags, "--", release.name]
        try:
            with self._contents.on_disk() as path:
                output = run_helm([*command, path], self._named_at, "the message is Helm's", stdin=dump(given).encode())
        except TemplaterError as error:
            raise TemplaterError(_masked(error.message, given), error.at, error.hint) from None
        return _objects(files.decode(output, self._contents.shown), self._contents.shown)


def _strings(node: Node, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(node, dict | list):
        for name, item in node.items() if isinstance(node, dict) else enumerate(node):
            yield from _strings(item, f"{key}.{name}")
    elif isinstance(node, str) and node.strip():
        yield key, " ".join(node.split())


def _masked(message: str, values: Node) -> str:
    """Helm quotes the values that it refuses, and any of them may be a password."""
    strings = sorted(_strings(values), key=lambda entry: -len(entry[1]))
    outlines = {_outline(value) for _, value in strings} - {""}

    def mask(quoted: re.Match[str]) -> str:
        unescaped = re.sub(r"\\(?:x\w{2}|u\w{4}|U\w{8}|.)", "", quoted[2])
        return (
            "…"
            if _outline(unescaped) in outlines and not quoted.string.endswith(" at ", 0, quoted.start())
            else quoted[0]
        )

    message = re.sub(r"""(?<!\w)(['"])((?:\\.|(?!\1).)*)\1""", mask, message)
    for key, value in strings:
        if value in message and re.search("(?i)pass|secret|token|key|cred|auth", key):
            message = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", "…", message)
    return message[:2000]


def _outline(text: str) -> str:
    """What is left of a text however Helm escapes it."""
    return re.sub("[^0-9A-Za-z]", "", text)


def _objects(output: str, chart: str) -> list[Manifest]:
    """Helm's output, with each value blamed on the template that its `# Source:` line names."""
    starts, origins = [0], [Origin(chart, None, TEMPLATE)]
    for number, line in enumerate(output.split("\n")):
        if line.startswith("# Source: "):
            path = line.removeprefix("# Source: ").strip()
            shown = os.path.join(chart, path.partition("/")[2])
            starts.append(number)
            origins.append(Origin(shown, None, TEMPLATE))
    documents = parse(output, lambda line: origins[bisect_right(starts, line) - 1], repeats=True)
    return list(manifests_of(documents, Copier(limits.OUTPUT_BYTES)))
