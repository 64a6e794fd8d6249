"""How a Python function is offered to expressions."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Function(NamedTuple):
    """It takes and gives plain data. Any exception that it raises makes the expression fail."""

    name: str
    """It may have dots, and may not be the name of one of CEL's own."""
    arguments: int
    """A method's receiver counts, and comes first. Entries with one name must differ in this or in `is_method`."""
    run: Callable[..., Any]
    is_method: bool = False


def method(name: str, arguments: int, run: Callable[..., Any]) -> Function:
    """A function that is called on its first argument."""
    return Function(name, arguments, run, is_method=True)


def opaque(kind: str, content: Any) -> dict[str, Any]:
    """Stands for a value of a type that CEL lacks. Two are equal if their contents are."""
    return {f"@{kind}": content}


def content_of(kind: str, value: Any) -> Any:
    """What `opaque` was given. It raises for a value of another kind."""
    return value[f"@{kind}"]


def text(value: Any) -> str:
    """The value, which must be a string."""
    if not isinstance(value, str):
        raise TypeError
    return value


def accepts(parse: Callable[..., object]) -> Callable[..., bool]:
    """The test of whether `parse` takes a string, where it raises ValueError for one that it does not."""

    def test(*arguments: Any) -> bool:
        try:
            parse(*arguments)
        except ValueError:
            return False
        return True

    return test
