"""Which keys a release has in each environment: the fleet's defaults, under its own, under its overrides."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from templater.errors import TemplaterError
from templater.fleet.model import Environment
from templater.fleet.schema import OVERRIDE_KEYS
from templater.fleet.selection import environments_fitting
from templater.sources.reference import NAMESPACES_CHART
from templater.wording import suggest
from templater.yamlio.nodes import Node, key_of, origin
from templater.yamlio.shape import ConfigField
from templater.yamlio.tags import misplaced, references_in

SOURCE_KEYS = ("chart", "helm", "manifests")
REMOTE_KEYS = ("repo", "version")


class Inherited(NamedTuple):
    """A release's keys. Those that add up, rather than replace each other, stand apart."""

    keys: ConfigField
    sets: list[ConfigField]
    default_vars: dict[str, Node]
    """These give way to an environment's, which would otherwise have no effect at all."""
    own_vars: dict[str, Node]


def inherited(defaults: ConfigField, own: Sequence[ConfigField]) -> Inherited:
    """`own` is the release's entry, then its overrides for one environment."""
    has_own_source = any(field[key] for field in own for key in SOURCE_KEYS)
    # What is set for the default chart would be a mistake in any other.
    left_out = (*SOURCE_KEYS, *REMOTE_KEYS, "set") if has_own_source else ()
    keys = _without(defaults.map(), left_out)
    if any(field["chart"].node == NAMESPACES_CHART for field in own):
        # A Namespace lies in no namespace, and the default may hold a var that only the other releases have.
        keys = _without(keys, ["namespace"])
    for field in own:
        keys = _without(keys, (*_replaced_by(field), *field.map())) | field.map()
    return Inherited(
        keys=ConfigField(keys, own[0].at, own[0].path),
        sets=[field["set"] for field in (own if has_own_source else (defaults, *own))],
        default_vars=checked_vars(defaults),
        own_vars={name: value for field in own for name, value in checked_vars(field).items()},
    )


def _without(keys: dict[str, Node], names: Sequence[str]) -> dict[str, Node]:
    return {key: value for key, value in keys.items() if key not in names}


def _replaced_by(field: ConfigField) -> tuple[str, ...]:
    if field["chart"] or field["manifests"]:
        return (*SOURCE_KEYS, *REMOTE_KEYS)
    return SOURCE_KEYS if field["helm"] else ()


def checked_vars(field: ConfigField) -> dict[str, Node]:
    """The `vars` of an environment or a release."""
    if not (given := field["vars"]):
        return {}
    if reference := next(references_in(given.node), None):
        raise misplaced(reference.at)
    for name, value in given.entries():
        if name in ("environment", "release"):
            raise value.error("is a built-in placeholder", "give the var another name")
        if not value:
            raise value.error("is blank", 'give it a value; "" is empty text')
        if isinstance(value.node, str):
            value.text()  # refuses a NUL, which no path can hold
    return given.map()


def overrides_by_environment(
    defaults: ConfigField, release: ConfigField, environments: Mapping[str, Environment]
) -> dict[str, list[ConfigField]]:
    """The environments that a release runs in. In each, an override by name comes after those by VAR=VALUE."""
    holder = release if "environments" in release.map() else defaults
    refuse_blank(holder, "environments", "remove the key to run it everywhere, or write [] to run it nowhere")
    where = holder["environments"]
    if not where:
        return {name: [] for name in environments}
    if isinstance(where.node, list):
        choices = [(choice, ConfigField(None, where.at)) for choice in where.texts()]
    else:
        choices = [(choice, override.only(*OVERRIDE_KEYS)) for choice, override in where.entries()]
    chosen: dict[str, list[ConfigField]] = {}
    for choice, override in sorted(choices, key=lambda entry: "=" not in entry[0]):
        for name in _names(choice, environments):
            chosen.setdefault(name, []).extend([override] if override.node else [])
    return chosen


def _names(choice: str, environments: Mapping[str, Environment]) -> list[str]:
    if "=" in choice:
        return [item.name for item in environments_fitting(choice, list(environments.values()), origin(choice))]
    if choice not in environments:
        raise TemplaterError(f"there is no environment named {choice}", origin(choice), suggest(choice, environments))
    return [choice]


def refuse_blank(field: ConfigField, key: str, hint: str) -> None:
    """A list whose last item was commented out reads as null, and must not mean the default."""
    if key in field.map() and not field[key]:
        at = origin(key_of(field.map(), key)) or field.at
        raise ConfigField(None, at, (*field.path, key)).error("is blank", hint)
