"""From a template's text to a Python function, refusing what the language does not have."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial
from typing import Any, TypeVar

from jinja2 import nodes
from jinja2.exceptions import TemplateSyntaxError
from jinja2.runtime import Context

from templater.engine.compiler.codegen import Code
from templater.engine.compiler.lines import without_statement_lines
from templater.engine.compiler.outline import Outline, Role, outline_of
from templater.engine.compiler.parsing import OutlinePart, Slot, Word
from templater.engine.compiler.parts import COMMENT, RAW, TEXT, Part, parts_of
from templater.engine.compiler.syntax import Refusal
from templater.engine.compiler.tags import tag_at
from templater.engine.runtime.macros import LazyMacro
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin

_SYNTAX_HINT = "a value is `{{ expression }}`, and a statement `{% if … %}` … `{% endif %}`"

_Function = Callable[[Context], Any]
_T = TypeVar("_T")


class Template:
    """One parsed file. It holds nothing of any release, so every chart and thread can share it."""

    def __init__(self, source: str, file: str, role: Role) -> None:
        self.source, self.file = source, file
        parts = without_statement_lines(self._blamed(lambda: parts_of(source)), holes=role is not Role.TEXT)
        self._parts = [part for part in parts if part[1] not in (COMMENT, RAW)]
        bare, self._words = self._blamed(lambda: _words_apart(self._parts))
        self.outline: Outline = self._blamed(lambda: outline_of(bare, role))

    def error(self, message: str, line: int | None, hint: str | None) -> TemplaterError:
        """A mistake at a line. If the line shows a habit from Go templates, the hint is what to write instead."""
        from templater.engine.compiler.habits import habit_hint

        lines = self.source.split("\n")
        habit = habit_hint(lines[line - 1]) if line and line <= len(lines) else None
        return TemplaterError(message, Origin(self.file, line, TEMPLATE), habit or hint)

    def run(self, context: Context) -> Any:
        """A file of macros fills the context; any other returns its documents or its text."""
        if self._is_turned_on and not self._is_turned_on(context):
            return []
        return self._whole(context)

    def text_in(self, slot: Slot) -> str:
        """This file's wording for a text of its outline."""
        return self._parts[slot.position][2]

    def worded(self, constant: Any) -> Any:
        """What a constant or a key of its outline is in this file."""
        return self._words[constant.position] if type(constant) is Word else constant

    def deferred(self, macro: nodes.Macro) -> _Function:
        """What stands in for a top-level macro until it is called."""
        compiled = cache(lambda: self._function(self._blamed(lambda: self.outline.macro(macro))))
        return partial(LazyMacro, lambda context: compiled()(context), bool(macro.args))

    @cached_property
    def _is_turned_on(self) -> _Function | None:
        code = self._blamed(lambda: self.outline.guard)
        return self._function(code) if code else None

    @cached_property
    def _whole(self) -> _Function:
        return self._function(self._blamed(lambda: self.outline.whole))

    def _function(self, code: Code) -> _Function:
        namespace: dict[str, Any] = code.shared | {name: make(self) for name, make in code.of_file.items()}
        namespace.update(words=self._words, __template__=self, __line_of__=code.line_of)
        exec(code.python, namespace)
        root: _Function = namespace["root"]
        return root

    def _blamed(self, step: Callable[[], _T]) -> _T:
        """The result of a step of compiling, whose mistakes become this file's."""
        try:
            return step()
        except TemplateSyntaxError as error:
            hint = error.hint if isinstance(error, Refusal) else _SYNTAX_HINT
            raise self.error(error.message or "invalid template", error.lineno, hint) from None
        except (RecursionError, ValueError):
            message = "the template nests too deeply, or holds a huge number"
            raise self.error(message, None, "split it into macros") from None


def _words_apart(parts: list[Part]) -> tuple[list[OutlinePart], list[str | int]]:
    bare: list[OutlinePart] = []
    words: list[str | int] = []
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
