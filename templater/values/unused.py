"""Keys of free-form maps that a chart finds no use for. Only rendering can tell, as any key there may be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from templater.findings import Finding, found
from templater.origins import Origin

_reported: ContextVar[list[Finding]] = ContextVar("reported")


@contextmanager
def unused_keys() -> Iterator[list[Finding]]:
    """A list that gains a finding for each key that is reported within the block."""
    findings: list[Finding] = []
    token = _reported.set(findings)
    try:
        yield findings
    finally:
        _reported.reset(token)


def report_unused(field: str, at: Origin | None, hint: str | None) -> None:
    """Adds to the innermost `unused_keys`. Outside one, nobody asked."""
    finding = found("values/unused", "the chart has no use for this key", at=at, hint=hint, field=field)
    _reported.get([]).append(finding)
