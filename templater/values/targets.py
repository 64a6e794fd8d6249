"""The paths of the values that references read."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from templater.errors import TemplaterError
from templater.origins import Origin, Path
from templater.values.braces import parts
from templater.values.flags import parse_key
from templater.yamlio.tags import Fill, Ref, Reference

VALUES_PREFIX = "values."
"""Starts a placeholder of `!fill` that names a value."""


def target_path(spelt: str, at: Origin) -> Path:
    """A path as `--set` spells it."""
    try:
        return parse_key(spelt, at)
    except TemplaterError:
        hint = r"write a path such as a.b[0].c; a dot in a key is `\.`"
        raise TemplaterError("this reference does not hold a path", at, hint) from None


def targets_of(references: Iterable[Reference]) -> Iterator[Path]:
    """What the references name. One that is malformed is reported only if it is resolved."""
    for reference in references:
        for spelt in _spelt_paths(reference):
            with suppress(TemplaterError):
                yield target_path(spelt, reference.at)


def _spelt_paths(reference: Reference) -> list[str]:
    if isinstance(reference, Fill):
        names = parts(reference.argument)[1::2]
        return [name.removeprefix(VALUES_PREFIX) for name in names if name.startswith(VALUES_PREFIX)]
    return [reference.argument] if isinstance(reference, Ref) else []
