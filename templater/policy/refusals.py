"""A feature that cannot be applied offline is refused by name when the policy is loaded, never skipped."""

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.shape import ConfigField


def refused(feature: str, at: Origin | None) -> TemplaterError:
    hint = "leave this rule to the cluster, and keep it out of the policies given to templater"
    return TemplaterError(f"{feature} is not supported at render time", at, hint)


def refuse_keys(field: ConfigField, *features: str) -> None:
    """Refuses a map that sets any of these keys."""
    for name, value in field.entries():
        if name in features and (value.node or value.node == {}):
            raise refused(name, value.at)
