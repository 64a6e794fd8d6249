"""Which Secrets may be committed: a release's `secrets`."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from templater.wildcards import fits
from templater.yamlio.shape import ConfigField

Handling = Literal["refuse", "omit", "allow"]


class SecretRules(NamedTuple):
    """Patterns of names. A Secret that fits none is refused."""

    allow: Sequence[str] = ()
    omit: Sequence[str] = ()

    def handling(self, name: str) -> Handling:
        """The pattern that spells out most of the name decides, and in a tie the Secret stays out."""
        allowed, omitted = _closest_fit(self.allow, name), _closest_fit(self.omit, name)
        if allowed > omitted:
            return "allow"
        return "omit" if omitted else "refuse"


def _closest_fit(patterns: Sequence[str], name: str) -> tuple[int, ...]:
    """Empty if none fits."""
    return max(((len(item.replace("*", "")), "*" not in item) for item in patterns if fits(item, name)), default=())


_FOR_ALL = {"refuse": SecretRules(), "omit": SecretRules(omit=["*"]), "allow": SecretRules(allow=["*"])}


def secret_rules(field: ConfigField) -> SecretRules:
    """From one word for all Secrets, or from `{allow: [names], omit: [names]}`."""
    if not isinstance(field.node, dict):
        return _FOR_ALL[field.choice(_FOR_ALL, "refuse")]
    field.only("allow", "omit")
    return SecretRules(allow=field["allow"].texts(), omit=field["omit"].texts())
