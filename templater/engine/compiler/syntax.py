"""Which of Jinja's syntax the language has. What is not listed is refused, so a newer Jinja cannot add to it."""

from jinja2 import nodes
from jinja2.exceptions import TemplateSyntaxError

_STATEMENTS = "Template Output If For Break Continue Macro CallBlock FilterBlock With Assign AssignBlock ExprStmt"
_IMPORTS = "Import FromImport"
_VALUES = "TemplateData Const Tuple List Dict Pair Name NSRef Getattr Getitem Slice Call Keyword Filter Test"
_OPERATORS = "Add Sub Mul Div FloorDiv Mod Pow Neg Pos Concat And Or Not Compare Operand CondExpr"
# Jinja wraps `autoescape` in a Scope, which has no line. What is inside it has one, and is refused.
_WRAPPERS = "Scope"

ALLOWED: frozenset[type] = frozenset(
    getattr(nodes, name) for group in (_STATEMENTS, _IMPORTS, _VALUES, _OPERATORS, _WRAPPERS) for name in group.split()
)

_PASTES = "pastes text, and templates insert data"
_SPLICE = "put it in a macro, import that, and write `<<: {{ macro() }}`"
_REASONS: dict[type, tuple[str, str]] = {
    nodes.Include: (f"include {_PASTES}", _SPLICE),
    nodes.Extends: (f"extends {_PASTES}", _SPLICE),
    nodes.Block: (f"block {_PASTES}", _SPLICE),
    nodes.ScopedEvalContextModifier: ("autoescape is for HTML", "remove it: a hole needs no escaping"),
}


class Refusal(TemplateSyntaxError):
    """A mistake in a template that Jinja would let through."""

    def __init__(self, message: str, line: int, hint: str | None) -> None:
        super().__init__(message, line)
        self.hint = hint


def why_refused(node: nodes.Node) -> tuple[str, str]:
    """The message and the hint for a node whose type is not allowed."""
    general = (f"Jinja's {type(node).__name__} is not part of the template language", "write this another way")
    return _REASONS.get(type(node), general)
