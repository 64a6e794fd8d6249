"""`{environment}`, `{release}` and an environment's vars in the strings of fleet.yaml."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from operator import itemgetter

from templater.values.braces import parts, unknown_placeholder
from templater.yamlio.nodes import Map, Node, Seq, origin, placed, spell, text


def has_placeholder(pattern: str) -> bool:
    return len(parts(pattern)) > 1


def filled(pattern: str, names: Mapping[str, str]) -> str:
    """The text with each placeholder replaced. One that `names` lacks is an error."""
    try:
        return _filler(pattern)(names)
    except KeyError as missing:
        name = missing.args[0]
        raise unknown_placeholder(name, names, names["environment"], origin(pattern), names.get("release")) from None


@lru_cache(maxsize=4096)
def _filler(pattern: str) -> Callable[[Mapping[str, str]], str]:
    """A fleet fills the same few patterns for every release."""
    pieces = parts(pattern)
    texts, placeholders = pieces[::2], pieces[1::2]
    if not placeholders:
        return lambda names: texts[0]
    form = "%s".join(part.replace("%", "%%") for part in texts)
    pick = itemgetter(*placeholders)
    return lambda names: form % pick(names)


def as_placeholders(environment: str, variables: Mapping[str, Node]) -> dict[str, str]:
    """`environment` and each var as text. A list or a map cannot be part of a string, and so is none."""
    scalars = {name: value for name, value in variables.items() if not isinstance(value, dict | list)}
    return {"environment": environment, **{name: text(spell(value), origin(value)) for name, value in scalars.items()}}


def filled_tree(node: Node, names: Mapping[str, str], variables: Mapping[str, Node]) -> Node:
    """A value with the placeholders of all its strings replaced. A string that is one var becomes that var."""
    if isinstance(node, str):
        is_one_var = node.startswith("{") and node.endswith("}") and node[1:-1] in variables
        return variables[node[1:-1]] if is_one_var else text(filled(node, names), origin(node))
    if isinstance(node, dict):
        return placed(Map({key: filled_tree(item, names, variables) for key, item in node.items()}), origin(node))
    if isinstance(node, list):
        return placed(Seq([filled_tree(item, names, variables) for item in node]), origin(node))
    return node
