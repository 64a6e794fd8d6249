"""The one error type, for a user's mistake that stops the job, and the warning for one that does not."""

from collections.abc import Sequence

from templater.findings import Finding
from templater.origins import Origin, located_message


class TemplaterError(Exception):
    """A user's mistake. Any other exception is a bug in templater."""

    def __init__(
        self, message: str, at: Origin | None = None, hint: str | None = None, findings: Sequence[Finding] = ()
    ) -> None:
        super().__init__(message, at, hint, findings)
        self.message = message
        self.at = at
        self.hint = hint
        self.findings = list(findings)

    @property
    def file(self) -> str | None:
        return self.at.file if self.at else None

    @property
    def line(self) -> int | None:
        return self.at.line if self.at else None

    def __str__(self) -> str:
        return "\n".join([located_message(self.file, self.line, self.message, self.hint), *map(str, self.findings)])


class TemplaterWarning(UserWarning):
    """Carries a finding that did not stop `templater.render`."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding
