"""How a Python function is offered to expressions."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

Types = Sequence[type | tuple[type, ...]]
"""For each argument, its type or the several that it may have."""
ANY = (bool, int, float, str, bytes, list, dict, datetime, timedelta)


class Function(NamedTuple):
    """It takes and gives plain data. Any exception that it raises makes the expression fail."""

    name: str
    """It may have dots, and may not be the name of one of CEL's own."""
    arguments: Types
    """A method's receiver comes first. No call may fit two entries of one name."""
    run: Callable[..., Any]
    is_method: bool = False

    def takes(self, kind: type) -> bool:
        """Whether any argument may be of this type."""
        return any(issubclass(kind, kinds) for kinds in self.arguments)


def method(name: str, arguments: Types, run: Callable[..., Any]) -> Function:
    """A function that is called on its first argument."""
    return Function(name, arguments, run, is_method=True)


def opaque(kind: str, content: Any) -> dict[str, Any]:
    """Stands for a value of a type that CEL lacks. Two are equal if their contents are."""
    return {f"@{kind}": content}


def content_of(kind: str, value: Any) -> Any:
    """What `opaque` was given. It raises for a value of another kind."""
    return value[f"@{kind}"]


def accepts(parse: Callable[..., object]) -> Callable[..., bool]:
    """The test of whether `parse` takes a string, where it raises ValueError for one that it does not."""

    def test(*arguments: Any) -> bool:
        try:
            parse(*arguments)
        except ValueError:
            return False
        return True

    return test
