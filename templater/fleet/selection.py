"""`-e` and `-r`."""

from collections.abc import Sequence

from templater.errors import TemplaterError
from templater.fleet.model import Environment, Fleet, Scope, Selection
from templater.origins import Origin
from templater.wording import suggest


def select(fleet: Fleet, environments: Sequence[str], releases: Sequence[str]) -> Selection:
    """The instances of these releases in these environments. No choice means all."""
    at = Origin(fleet.file)
    for wanted in releases:
        if wanted not in fleet.releases:
            raise TemplaterError(f"there is no release named {wanted}", at, suggest(wanted, fleet.releases))
    known = list(fleet.environments.values())
    chosen = [environment for wanted in environments for environment in environments_fitting(wanted, known, at)]
    scope = Scope(
        environments=frozenset(environment.name.lower() for environment in chosen),
        releases=frozenset(release.lower() for release in releases),
    )
    return Selection(scope, [item for item in fleet.instances if scope.covers(item.environment.name, item.release)])


def only_environment(fleet: Fleet, selection: Selection) -> Environment:
    """The environment that the selected releases run in. There must be exactly one."""
    names = list(dict.fromkeys(instance.environment.name for instance in selection.instances))
    if not names:
        hint = "see each release's `environments`"
        raise TemplaterError("no release runs in this selection", Origin(fleet.file), hint)
    if len(names) > 1:
        raise TemplaterError(f"this selects several environments: {', '.join(names)}", hint="name one with -e")
    return fleet.environments[names[0]]


def environments_fitting(wanted: str, environments: Sequence[Environment], at: Origin | None) -> list[Environment]:
    """The environment of a name, or those with a VAR=VALUE. There must be one."""
    if fitting := [item for item in environments if wanted == item.name or wanted in _pairs(item)]:
        return fitting
    names = [item.name for item in environments]
    pairs = dict.fromkeys(pair for item in environments for pair in _pairs(item))
    raise TemplaterError(f"no environment fits {wanted}", at, suggest(wanted, pairs if "=" in wanted else names))


def _pairs(environment: Environment) -> list[str]:
    return [f"{name}={value}" for name, value in environment.placeholders.items()]
