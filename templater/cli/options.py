"""The options that several commands share."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from templater.cli.console import say
from templater.origins import Origin

if TYPE_CHECKING:
    from templater.fleet.model import Fleet, Selection
    from templater.pipeline.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])
PATH = click.Path(readable=False)
Words = Sequence[str]


def _together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def layers(function: F) -> F:
    """Passes `paths`, and the other flags by their own names."""
    helps = {
        "set": "Set values: a.b=1,c[0]=x. Reads true, false, null and integers.",
        "set-string": "Set values as strings.",
        "set-json": "Set a value as JSON, or merge a JSON object.",
        "set-file": "Set a value to a file's text.",
        "set-literal": "Set one value to exactly this text.",
    }
    return _together(
        click.option(
            "-f",
            "--values",
            "paths",
            multiple=True,
            type=PATH,
            metavar="FILE",
            help="A values file, or - for stdin. Later ones win.",
        ),
        *(click.option(f"--{flag}", multiple=True, metavar="KEY=VALUE", help=text) for flag, text in helps.items()),
    )(function)


def remote_chart(function: F) -> F:
    return _together(
        click.option("--version", metavar="VERSION", help="The exact version of a remote chart."),
        click.option("--repo", metavar="URL", help="The chart repository that holds CHART."),
    )(function)


fleet_file = click.option(
    "--fleet",
    "fleet_file",
    default="fleet.yaml",
    type=PATH,
    metavar="FILE",
    help="The fleet file; fleet.yaml by default.",
)


def selection(function: F) -> F:
    return _together(
        fleet_file,
        click.option(
            "-e",
            "--environment",
            "environments",
            multiple=True,
            metavar="NAME",
            help="An environment, by name or VAR=VALUE.",
        ),
        click.option("-r", "--release", "releases", multiple=True, metavar="NAME", help="A release of the fleet."),
    )(function)


def cluster(function: F) -> F:
    return _together(
        click.option(
            "--crd", "crds", multiple=True, type=PATH, metavar="FILE", help="CRDs to check custom resources against."
        ),
        click.option(
            "--kube-version", metavar="VERSION", help="The Kubernetes version; the newest bundled by default."
        ),
    )(function)


def policy(required: bool) -> Callable[[F], F]:
    text = "A file or folder of admission policies, Kyverno policies or PlacementPolicies."
    return click.option("--policy", "policies", multiple=True, required=required, type=PATH, metavar="PATH", help=text)


def nodes(required: bool) -> Callable[[F], F]:
    text = "The cluster: `kubectl get nodes,ns,pods,pv,pvc,sc,pdb -A -o yaml`, or a sketch of its pools."
    return click.option("--nodes", required=required, type=PATH, metavar="FILE", help=text)


def output_format(*choices: str) -> Callable[[F], F]:
    return click.option(
        "--format",
        "form",
        type=click.Choice(choices),
        default=choices[0],
        show_default=True,
        help="The form of the output.",
    )


inputs = click.argument("inputs", nargs=-1, type=PATH, metavar="[FILE|DIR|-]...")
strict = click.option("--strict", is_flag=True, help="Fail on warnings too.")
jobs = click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="How many processes work at once; one a core by default."
)
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache of Helm's work.")
no_check = click.option("--no-check", is_flag=True, help="Skip the checks.")


def inputs_or_stdin(given: Sequence[str]) -> Sequence[str]:
    if not given and sys.stdin.isatty():
        raise click.UsageError("name a file or a folder, or pipe manifests in")
    return given or ["-"]


def settings(
    kube_version: str | None = None,
    crds: Words = (),
    policies: Words = (),
    *,
    nodes: str | None = None,
    check: bool = True,
    mutates: bool = True,
) -> "Settings":
    """The settings that the flags of a command without a fleet give."""
    from templater.kube import schemas
    from templater.pipeline.settings import read_settings

    kube = schemas.kube_version(kube_version, Origin("--kube-version"))
    if kube.note:
        say(f"note: {kube.note}")
    given = read_settings(kube, crds, policies, mutates=mutates)
    return given._replace(nodes=nodes, check_values=check, check_objects=check)


def load_fleet(path: str, environments: Words, releases: Words) -> tuple["Fleet", "Selection"]:
    """A fleet whose layers all find their files, and what `-e` and `-r` choose of it."""
    from templater.fleet.config import read_fleet
    from templater.fleet.orphans import refuse_lost_values
    from templater.fleet.selection import select

    fleet = read_fleet(path)
    refuse_lost_values(fleet)
    for note in dict.fromkeys(item.kube.note for item in fleet.environments.values() if item.kube.note):
        say(f"note: {note}")
    return fleet, select(fleet, environments, releases)
