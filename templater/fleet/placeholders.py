"""`{environment}`, `{release}` and an environment's vars in the strings of fleet.yaml."""

from collections.abc import Mapping

from templater.values.braces import parts, unknown_placeholder
from templater.yamlio.nodes import Map, Node, Seq, origin, placed, spell, text


def has_placeholder(pattern: str) -> bool:
    return len(parts(pattern)) > 1


def filled(pattern: str, names: Mapping[str, str]) -> str:
    """The text with each placeholder replaced. One that `names` lacks is an error."""
    pieces = parts(pattern)
    if len(pieces) == 1:
        return pieces[0]
    pieces = pieces.copy()
    for slot in range(1, len(pieces), 2):
        if (name := pieces[slot]) not in names:
            raise unknown_placeholder(name, names, names["environment"], origin(pattern), names.get("release"))
        pieces[slot] = names[name]
    return "".join(pieces)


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
