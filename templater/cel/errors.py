"""Why an expression has no result. A message goes on from "the expression", and never quotes the data."""

ODD_VALUE = "gives or reads a kind of value that templater cannot pass on, such as an optional"


class CelError(Exception):
    """Any of the three below."""


class BadSyntax(CelError):
    """The text is not CEL."""


class Failed(CelError):
    """It fails on this data, as it would in Kubernetes: a missing key, a bad index, a wrong type."""


class CannotRun(CelError):
    """It is past a limit or uses what is not offered here, so nothing is known of what Kubernetes would say."""
