"""From a template's text to a Python function, refusing what the language does not have."""

import enum
import re
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from jinja2.lexer import TokenStream
from jinja2.nodes import Filter, Test
from jinja2.parser import Parser

from templater.engine.compiler.codegen import Generator
from templater.engine.compiler.habits import habit_hint
from templater.engine.compiler.lines import RawToken, without_statement_lines
from templater.engine.compiler.syntax import ALLOWED, why_refused
from templater.engine.compiler.top_level import first_line_with_state
from templater.engine.runtime import access, filters, functions
from templater.engine.runtime.skeleton import unused_marker
from templater.engine.runtime.undefined import Undefined
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.wording import suggest

# The `#` of the shell's `${#name}`, and of a `{#NAME}` that closes without one.
_NOT_A_COMMENT = re.compile(r"#(?:(?<=\$\{#)(?!-?\s)|(?<=\{#)(?=[\w.-]+\}))")


class Role(enum.Enum):
    """What a file is run for: YAML documents, macros to import, or the result of `text()`."""

    DOCUMENTS = enum.auto()
    MACROS = enum.auto()
    TEXT = enum.auto()


class _Parser(Parser):
    """Adds `do`, `break` and `continue`. Jinja has them in `jinja2.ext`, whose import would slow every render."""

    def parse_statement(self) -> nodes.Node | list[nodes.Node]:
        word, line = self.stream.current.value, self.stream.current.lineno
        if word not in ("do", "break", "continue"):
            return super().parse_statement()
        next(self.stream)
        if word == "do":
            return nodes.ExprStmt(self.parse_tuple(), lineno=line)
        return nodes.Break(lineno=line) if word == "break" else nodes.Continue(lineno=line)


class _Environment(Environment):
    def __init__(self, holes: bool) -> None:
        super().__init__(undefined=Undefined, keep_trailing_newline=True, optimized=False)
        self.filters, self.tests, self._holes = dict(filters.FILTERS), dict(functions.TESTS), holes

    def _tokenize(
        self, source: str, name: str | None, filename: str | None = None, state: str | None = None
    ) -> TokenStream:
        tokens = without_statement_lines(source, self._raw_tokens(source, state), self._holes)
        return TokenStream(self.lexer.wrap(tokens, name, filename), name, filename)

    def _raw_tokens(self, source: str, state: str | None) -> Iterable[RawToken]:
        """Jinja's tokens, but for a `{#` that belongs to another language, which stays text."""
        if not _NOT_A_COMMENT.search(source):
            return self.lexer.tokeniter(source, None, state=state)
        mask = unused_marker(source)
        tokens = self.lexer.tokeniter(_NOT_A_COMMENT.sub(mask, source), None, state=state)
        return [(line, kind, value.replace(mask, "#")) for line, kind, value in tokens]

    def getitem(self, obj: Any, argument: Any) -> Any:
        """How filters such as `map(attribute=…)` look into a value."""
        return access.lookup(obj, (argument,), access.NOWHERE)

    getattr = getitem  # type: ignore[assignment]


ENVIRONMENT, _TEXT_ENVIRONMENT = _Environment(holes=True), _Environment(holes=False)


class Template:
    """One parsed file. It holds nothing of any release, so every chart and thread can share it."""

    def __init__(self, source: str, file: str, role: Role) -> None:
        self.source, self.file, self.role = source, file, role
        self._environment = _TEXT_ENVIRONMENT if role is Role.TEXT else ENVIRONMENT
        self._lines: list[tuple[int, int]] = []
        try:
            self.tree = _Parser(self._environment, source).parse()
        except TemplateSyntaxError as error:
            raise self._syntax_error(error) from None
        except (RecursionError, ValueError):
            raise self._too_complex() from None
        self._check_nodes()
        if role is Role.MACROS and (line := first_line_with_state(self.tree)):
            message = "the top level of an imported file holds only macros, imports and constant `set`s"
            hint = "move this into a macro; here it would be carried from one release into the next"
            raise self.error(message, line, hint)

    def error(self, message: str, line: int | None, hint: str | None) -> TemplaterError:
        """A mistake at a line. If the line shows a habit from Go templates, the hint is what to write instead."""
        lines = self.source.split("\n")
        habit = habit_hint(lines[line - 1]) if line and line <= len(lines) else None
        return TemplaterError(message, Origin(self.file, line, TEMPLATE), habit or hint)

    def _syntax_error(self, error: TemplateSyntaxError) -> TemplaterError:
        hint = "a value is `{{ expression }}`, and a statement `{% if … %}` … `{% endif %}`"
        return self.error(error.message or "invalid template", error.lineno, hint)

    def _too_complex(self) -> TemplaterError:
        return self.error("the template nests too deeply, or holds a huge number", None, "split it into macros")

    @cached_property
    def run(self) -> Callable[[Any], Any]:
        """Takes a context. A file of macros fills it; any other returns its documents or its text."""
        generator = Generator(self._environment, self.file, self.role is Role.TEXT)
        try:
            code = compile(generator.source(self.tree, self.nodes, self.role is not Role.MACROS), self.file, "exec")
        except TemplateSyntaxError as error:
            raise self._syntax_error(error) from None
        except RecursionError:
            raise self._too_complex() from None
        except SyntaxError as error:
            self._lines = generator.debug_info
            raise self.error(error.msg, self.line_of(error.lineno or 0), "simplify this statement") from None
        self._lines = generator.debug_info
        namespace: dict[str, Any] = generator.namespace | {"__template__": self}
        exec(code, namespace)
        root: Callable[[Any], Any] = namespace["root"]
        return root

    @cached_property
    def nodes(self) -> list[nodes.Node]:
        """Every node of the syntax tree, parents first."""
        found: list[nodes.Node] = [self.tree]
        for node in found:
            found += node.iter_child_nodes()
        return found

    def _check_nodes(self) -> None:
        for node in self.nodes:
            if type(node) not in ALLOWED:
                message, hint = why_refused(node)
                raise TemplaterError(message, Origin(self.file, node.lineno, TEMPLATE), hint)
            if isinstance(node, Filter):
                self._check_name(node, "filter", filters.FILTERS)
            elif isinstance(node, Test):
                self._check_name(node, "test", functions.TESTS)
            elif isinstance(node, nodes.Const) and re.search("[\ud800-\udfff]", str(node.value)):
                raise self.error("half of a surrogate pair is not text", node.lineno, "write the character itself")

    def _check_name(self, node: Filter | Test, what: str, known: Collection[str]) -> None:
        # Jinja reports an unknown filter inside an `if` only when that branch runs.
        if node.name not in known:
            raise self.error(f"there is no {what} named {node.name}", node.lineno, suggest(node.name, known))

    def line_of(self, code_line: int) -> int:
        """The template's line for a line of the generated code."""
        return next((line for line, start in reversed(self._lines) if start <= code_line), 1)


@lru_cache(maxsize=4096)
def template(source: str, file: str, role: Role) -> Template:
    """The parsed file, made once for each text."""
    return Template(source, file, role)
