"""`helm:` releases: the real `helm template`, on our layers."""

import os
import re
import tempfile
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence

from templater import files, limits
from templater.errors import TemplaterError
from templater.findings import Finding
from templater.fleet.config import HelmChart, ReleaseInstance
from templater.kube.manifest import manifests_of
from templater.origins import TEMPLATE, Origin
from templater.pipeline import Made
from templater.programs import run
from templater.values.layers import Layer, user_values
from templater.yamlio.convert import Copier, plain
from templater.yamlio.nodes import Node
from templater.yamlio.reader import parse
from templater.yamlio.writer import dump

_HOOK = "helm.sh/hook"
# `kubectl apply` would run these at once, such as a Job that is meant to clean up after an uninstall.
_LEFT_OUT = {"test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}

Archives = Mapping[HelmChart, str | TemplaterError]


def pull(chart: HelmChart, at: Origin, folder: str) -> str | TemplaterError:
    """The path of the chart's archive, or why there is none."""
    destination = tempfile.mkdtemp(dir=folder)
    flags = [
        f"--version={chart.version}",
        f"--destination={destination}",
        *([f"--repo={chart.repo}"] if chart.repo else []),
    ]
    try:
        run(["helm", "pull", *flags, "--", chart.chart], at, "check the chart's name, repo and version")
    except TemplaterError as error:
        return TemplaterError(re.sub(r"(?<=://)[^/@\s]+@", "", error.message), error.at, error.hint)
    return os.path.join(destination, os.listdir(destination)[0])


def template(target: ReleaseInstance, chart: HelmChart, layers: Sequence[Layer], archives: Archives) -> Made:
    source = archives.get(chart, os.path.abspath(chart.chart))
    if isinstance(source, TemplaterError):
        raise source
    if not os.path.exists(source):
        raise TemplaterError(
            f"the Helm chart {chart.chart} does not exist", target.chart_at, "check the path, or add repo and version"
        )
    environment, values = target.environment, plain(user_values(layers))
    flags = [f"--namespace={target.namespace or 'default'}", f"--kube-version={environment.kube.wanted}"]
    flags += [f"--api-versions={version}" for version in environment.api_versions]
    # The values go through stdin, as a command line is visible to every user of the machine.
    command = ["helm", "template", "--include-crds", "--values=-", *flags, "--", target.name, source]
    try:
        output = run(command, target.chart_at, "the message is Helm's", stdin=dump(values).encode())
    except TemplaterError as error:
        raise TemplaterError(_masked(error.message, values), error.at, error.hint) from None
    return _without_unsafe_hooks(files.decode(output, chart.chart), chart)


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


def _without_unsafe_hooks(output: str, chart: HelmChart) -> Made:
    starts, origins = [0], [Origin(chart.chart, None, TEMPLATE)]
    for number, line in enumerate(output.split("\n")):
        if line.startswith("# Source: "):
            path = line.removeprefix("# Source: ").strip()
            starts.append(number)
            origins.append(
                Origin(path if chart.version else os.path.join(chart.chart, path.partition("/")[2]), None, TEMPLATE)
            )
    documents = parse(output, lambda line: origins[bisect_right(starts, line) - 1], repeats=True)
    made = Made([], [])
    for manifest in manifests_of(documents, Copier(limits.OUTPUT_BYTES)):
        hooks = set((manifest.annotation(_HOOK) or "").replace(",", " ").lower().split())
        if hooks and hooks <= _LEFT_OUT:
            continue
        made.manifests.append(manifest)
        if hooks and not manifest.ignores("fleet/helm-hook"):
            message = f"this {', '.join(sorted(hooks))} hook is kept as an ordinary object"
            hint = "Argo CD runs it as a hook; kubectl and Flux apply it with the rest"
            made.findings.append(
                Finding("warning", "fleet/helm-hook", message, manifest.ref, None, manifest.at.file, None, hint)
            )
    return made
