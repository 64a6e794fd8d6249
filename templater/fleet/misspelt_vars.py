"""Finds a var that misses its layer's file by a slip, such as `stage: prd` beside prod.yaml."""

from collections.abc import Iterator

from templater.findings import Finding, found
from templater.fleet.model import Fleet
from templater.values.braces import parts
from templater.yamlio.nodes import origin, spell, text

_Values = dict[str, str]
"""Each value of a var, with a path that it gives."""


def misspelt_vars(fleet: Fleet) -> Iterator[Finding]:
    """The values that find no file of a layer, while one that is a slip away does."""
    finding: dict[tuple[str, str], _Values] = {}
    missing: dict[tuple[str, str], _Values] = {}
    vars_in = {pattern: set(parts(pattern)[1::2]) - {"environment", "release"} for pattern in fleet.patterns}
    for instance in fleet.instances if any(vars_in.values()) else ():
        for slot in instance.slots:
            for name in vars_in.get(slot.pattern, ()):
                values = (finding if slot.exists else missing).setdefault((slot.pattern, name), {})
                values.setdefault(text(spell(instance.vars[name]), origin(instance.vars[name])), slot.path)
    for (pattern, name), values in missing.items():
        known = finding.get((pattern, name), {})
        for value, path in values.items():
            if value not in known and (meant := next((other for other in known if _is_slip(value, other)), None)):
                message = f"{name} is {value}, so there is no layer {path}, although there is {known[meant]}"
                hint = f"did you mean {meant}? If not, an empty {path} settles it"
                yield found("fleet/misspelt-var", message, at=origin(value), hint=hint)


def _is_slip(typed: str, meant: str) -> bool:
    """Other case, or one letter dropped, added or swapped. A changed letter makes another name: prod-au, prod-eu."""
    shorter, longer = sorted((typed.lower(), meant.lower()), key=len)
    if shorter == longer:
        return True
    same = next((index for index, letter in enumerate(shorter) if letter != longer[index]), len(shorter))
    short_rest, long_rest = shorter[same:], longer[same:]
    if len(shorter) < len(longer):
        return long_rest[0].isalpha() and long_rest[1:] == short_rest
    return long_rest[:2].isalpha() and short_rest == long_rest[1::-1] + long_rest[2:]
