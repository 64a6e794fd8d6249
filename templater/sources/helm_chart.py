"""A chart of Go templates: the real `helm template`, on our layers."""

import os
import re
import tempfile
from bisect import bisect_right
from collections.abc import Iterator

from templater import files, limits
from templater.errors import TemplaterError
from templater.kube.manifest import Manifest, manifests_of
from templater.origins import TEMPLATE, Origin
from templater.programs import run
from templater.sources.reference import HelmReference
from templater.sources.source import Capabilities, ReleaseInfo, Source, Values
from templater.values.layers import user_values
from templater.values.reads import Reads, everything
from templater.yamlio.convert import Copier, plain
from templater.yamlio.nodes import Node
from templater.yamlio.reader import parse
from templater.yamlio.writer import dump


def pull(reference: HelmReference, at: Origin, folder: str) -> str:
    """Downloads a remote chart below `folder`, and returns the path of its archive."""
    for address in filter(None, (reference.repo, reference.chart)):
        # Helm would take part of such a password for the host or the port, and print it.
        if re.match(r"\w+://[^/@]*:.*([/?#\s\\]|%(?![0-9A-Fa-f]{2})).*@(?!sha256:)", address):
            hint = "write that character as %XX, or leave the password out and store it with `helm repo add`"
            raise TemplaterError("the password in this address holds a character that a URL cannot", at, hint)
    destination = tempfile.mkdtemp(dir=folder)
    flags = [f"--version={reference.version}", f"--destination={destination}"]
    if reference.repo:
        flags.append(f"--repo={reference.repo}")
    try:
        run(["helm", "pull", *flags, "--", reference.chart], at, "check the chart's name, repo and version")
    except TemplaterError as error:
        raise TemplaterError(re.sub(r"(?<=://)[^/\s]+@", "", error.message), error.at, error.hint) from None
    return os.path.join(destination, os.listdir(destination)[0])


class HelmChart(Source):
    """`path` is the chart's folder or archive on this machine."""

    hooks = "leave-out"
    repeatable = False
    expands_helm_templates = True

    def __init__(self, reference: HelmReference, path: str, named_at: Origin) -> None:
        self._reference = reference
        self._path = os.path.abspath(path)
        self._named_at = named_at

    @property
    def reads(self) -> Reads:
        return everything()

    def render(self, values: Values, release: ReleaseInfo, cluster: Capabilities) -> list[Manifest]:
        if not os.path.exists(self._path):
            message = f"the Helm chart {self._reference.chart} does not exist"
            raise TemplaterError(message, self._named_at, "check the path, or add repo and version")
        given = plain(user_values(values.layers))
        flags = [f"--namespace={release.namespace or 'default'}", f"--kube-version={cluster.kube.wanted}"]
        flags += [f"--api-versions={version}" for version in cluster.api_versions]
        # The values go through stdin, as a command line is visible to every user of the machine.
        command = ["helm", "template", "--include-crds", "--values=-", *flags, "--", release.name, self._path]
        try:
            output = run(command, self._named_at, "the message is Helm's", stdin=dump(given).encode())
        except TemplaterError as error:
            raise TemplaterError(_masked(error.message, given), error.at, error.hint) from None
        return _objects(files.decode(output, self._reference.chart), self._reference)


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


def _objects(output: str, reference: HelmReference) -> list[Manifest]:
    """Helm's output, with each value blamed on the template that its `# Source:` line names."""
    starts, origins = [0], [Origin(reference.chart, None, TEMPLATE)]
    for number, line in enumerate(output.split("\n")):
        if line.startswith("# Source: "):
            path = line.removeprefix("# Source: ").strip()
            shown = path if reference.version else os.path.join(reference.chart, path.partition("/")[2])
            starts.append(number)
            origins.append(Origin(shown, None, TEMPLATE))
    documents = parse(output, lambda line: origins[bisect_right(starts, line) - 1], repeats=True)
    return list(manifests_of(documents, Copier(limits.OUTPUT_BYTES)))
