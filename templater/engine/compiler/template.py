"""From a template's text to something that runs, refusing what the language does not have."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TypeVar

from jinja2 import nodes
from jinja2.exceptions import TemplateSyntaxError

from templater.engine.compiler.lines import without_statement_lines
from templater.engine.compiler.outline import Outline, Role, outline_of
from templater.engine.compiler.parsing import OutlinePart
from templater.engine.compiler.parts import COMMENT, RAW, TEXT, Part, parts_of
from templater.engine.compiler.statements import Statements
from templater.engine.compiler.syntax import Refusal
from templater.engine.compiler.tags import tag_at
from templater.engine.compiler.wording import Wording
from templater.engine.runtime.blocks import Block
from templater.engine.runtime.context import Context
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.yamlio.nodes import Node

_SYNTAX_HINT = "a value is `{{ expression }}`, and a statement `{% if … %}` … `{% endif %}`"

_T = TypeVar("_T")


class Template:
    """One parsed file. It holds nothing of any release, so every chart and thread can share it."""

    def __init__(self, source: str, file: str, role: Role) -> None:
        self.source, self.file = source, file
        parts = without_statement_lines(self.blamed(lambda: parts_of(source)), holes=role is not Role.TEXT)
        kept = [part for part in parts if part[1] not in (COMMENT, RAW)]
        bare, words = self.blamed(lambda: _words_apart(kept))
        self.wording = Wording(file, kept, words)
        self.outline: Outline = self.blamed(lambda: outline_of(bare, role))

    def error(self, message: str, line: int | None, hint: str | None) -> TemplaterError:
        """A mistake at a line. If the line shows a habit from Go templates, the hint is what to write instead."""
        from templater.engine.compiler.habits import habit_hint

        lines = self.source.split("\n")
        habit = habit_hint(lines[line - 1]) if line and line <= len(lines) else None
        return TemplaterError(message, Origin(self.file, line, TEMPLATE), habit or hint)

    def run(self, context: Context) -> list[Node]:
        """Its pieces and the values of their holes, in turn. What its top level binds goes into the context."""
        output: list[Node] = []
        self._top_level.run({}, context, output)
        return output

    @cached_property
    def _top_level(self) -> Block:
        body = self.outline.tree.body
        if self.outline.role is Role.MACROS:
            body = [statement for statement in body if type(statement) is not nodes.Output]
        return Statements(self).block(body, at_top=True)

    def blamed(self, step: Callable[[], _T]) -> _T:
        """The result of a step of compiling, whose mistakes become this file's."""
        try:
            return step()
        except TemplateSyntaxError as error:
            hint = error.hint if isinstance(error, Refusal) else _SYNTAX_HINT
            raise self.error(error.message or "invalid template", error.lineno, hint) from None
        except RecursionError:
            raise self.error("the template nests too deeply", None, "split it into macros") from None


def _words_apart(parts: list[Part]) -> tuple[list[OutlinePart], list[str | float]]:
    bare: list[OutlinePart] = []
    words: list[str | float] = []
    for line, kind, text in parts:
        if kind == TEXT:
            bare.append((line, text))
        else:
            tag = tag_at(line, text)
            bare.append((line, tag.form))
            words += tag.words
    return bare, words


@lru_cache(maxsize=4096)
def template(source: str, file: str, role: Role) -> Template:
    """The parsed file, made once for each text."""
    return Template(source, file, role)
