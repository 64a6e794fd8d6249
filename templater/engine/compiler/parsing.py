"""From a template's parts to Jinja's syntax tree."""

from collections.abc import Sequence
from itertools import count
from typing import Any, cast

from jinja2 import nodes
from jinja2.lexer import TOKEN_DATA, Token, TokenStream
from jinja2.parser import Parser

from templater.engine.compiler.tags import Lexeme

_ENDS = frozenset(("variable_end", "block_end", "comma", "colon", "rparen", "rbracket", "rbrace"))
_OPERAND = "operand"
"""The type of a token that holds what has already been parsed."""

OutlinePart = tuple[int, str | tuple[Lexeme, ...]]
"""The line where it starts, and a text or the form of a tag."""


class Slot(str):
    """The data of a text in the tree. `position` is that of its part."""

    position: int


class Word(str):
    """Stands in the tree for a string, number or key. `position` is its place among the words of the file's tags."""

    position: int


def parse(parts: Sequence[OutlinePart]) -> nodes.Template:
    """The tree of texts, holes and statements."""
    tokens = []
    positions = count()
    for position, (line, content) in enumerate(parts):
        if isinstance(content, str):
            slot = Slot(content)
            slot.position = position
            tokens.append(Token(line, TOKEN_DATA, slot))
            continue
        for its_line, kind, value in content:
            if value is None:
                value = Word("…")
                value.position = next(positions)
            tokens.append(Token(line + its_line - 1, kind, cast(str, value)))
    parser = _Parser(cast(Any, _Lexed(tokens)), "")
    # `Parser.parse` would go on to tell every node its environment, which only Jinja's optimizer asks for.
    return nodes.Template(parser.subparse(), lineno=1)


class _Lexed:
    """Is the environment of a parser, which asks it only for tokens and extensions."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens

    def _tokenize(self, source: str, name: str | None, filename: str | None, state: str | None) -> TokenStream:
        return TokenStream(self._tokens, name, filename)

    def iter_extensions(self) -> Sequence[object]:
        return ()


class _Parser(Parser):
    """Adds `do`, `break` and `continue`. Jinja has them in `jinja2.ext`, whose import would slow every render."""

    def parse_or(self) -> nodes.Expr:
        """Most expressions have no operator, and Jinja goes through eight levels of them to find that out."""
        first = self.stream.current
        if first.value == "not":
            return super().parse_or()
        operand = super().parse_unary()
        if self.stream.current.type in _ENDS:
            return operand
        self.stream.push(self.stream.current)
        self.stream.current = Token(first.lineno, _OPERAND, cast(str, operand))
        return super().parse_or()

    def parse_unary(self, with_filter: bool = True) -> nodes.Expr:
        if self.stream.current.type is _OPERAND:
            return cast(nodes.Expr, next(self.stream).value)
        return super().parse_unary(with_filter)

    def parse_primary(self, with_namespace: bool = False) -> nodes.Expr:
        token = self.stream.current
        if type(token.value) is not Word:
            return super().parse_primary(with_namespace)
        next(self.stream)
        return nodes.Const(token.value, lineno=token.lineno)

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        word, line = self.stream.current.value, self.stream.current.lineno
        if word not in ("do", "break", "continue"):
            return super().parse_statement()
        next(self.stream)
        if word == "do":
            return nodes.ExprStmt(self.parse_tuple(), lineno=line)
        return nodes.Break(lineno=line) if word == "break" else nodes.Continue(lineno=line)
