"""From a template's text to a Python function, refusing what the language does not have."""

import enum
import re
from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property, lru_cache, partial
from typing import Any

from jinja2 import nodes
from jinja2.environment import Environment
from jinja2.exceptions import TemplateSyntaxError
from jinja2.lexer import TokenStream
from jinja2.nodes import Filter, Test
from jinja2.parser import Parser
from jinja2.runtime import Context

from templater.engine.compiler.codegen import Generator
from templater.engine.compiler.guards import guard_of
from templater.engine.compiler.habits import habit_hint
from templater.engine.compiler.indenting import self_indenting_names
from templater.engine.compiler.lines import RawToken, without_statement_lines
from templater.engine.compiler.syntax import ALLOWED, why_refused
from templater.engine.compiler.top_level import first_line_with_state
from templater.engine.runtime import access, filters, functions
from templater.engine.runtime.macros import LazyMacro
from templater.engine.runtime.skeleton import unused_marker
from templater.engine.runtime.undefined import Undefined
from templater.errors import TemplaterError
from templater.origins import TEMPLATE, Origin
from templater.wording import suggest

# The `#` of the shell's `${#name}`, and of a `{#NAME}` that closes without one.
_NOT_A_COMMENT = re.compile(r"#(?:(?<=\$\{#)(?!-?\s)|(?<=\{#)(?=[\w.-]+\}))")

_Function = Callable[[Context], Any]


class Role(enum.Enum):
    """What a file is run for: YAML documents, macros to import, or the result of `text()`."""

    DOCUMENTS = enum.auto()
    MACROS = enum.auto()
    TEXT = enum.auto()


class _Parser(Parser):
    """Adds `do`, `break` and `continue`. Jinja has them in `jinja2.ext`, whose import would slow every render."""

    def parse(self) -> nodes.Template:
        # Jinja would go on to tell every node its environment, which only its optimizer asks for.
        return nodes.Template(self.subparse(), lineno=1)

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

    def run(self, context: Context) -> Any:
        """A file of macros fills the context; any other returns its documents or its text."""
        if self._is_turned_on and not self._is_turned_on(context):
            return []
        return self._whole(context)

    @cached_property
    def _is_turned_on(self) -> _Function | None:
        guard = guard_of(self.tree) if self.role is Role.DOCUMENTS else None
        return self._compile(lambda generator: generator.write_guard(guard)) if guard else None

    @cached_property
    def _whole(self) -> _Function:
        return self._compile(lambda generator: generator.write_file(self.tree, self.role is not Role.MACROS))

    def _deferred(self, macro: nodes.Macro) -> _Function:
        compiled = cache(lambda: self._compile(lambda generator: generator.write_macro(macro)))
        return partial(LazyMacro, lambda context: compiled()(context), bool(macro.args))

    @cached_property
    def _indented(self) -> set[str]:
        return self_indenting_names(self.nodes)

    def _compile(self, write: Callable[[Generator], None]) -> _Function:
        generator = Generator(self._environment, self.file, self.role is Role.TEXT, self._indented, self._deferred)
        line_of = partial(_template_line, generator.debug_info)
        try:
            write(generator)
            code = compile(generator.code, self.file, "exec")
        except TemplateSyntaxError as error:
            raise self._syntax_error(error) from None
        except RecursionError:
            raise self._too_complex() from None
        except SyntaxError as error:
            raise self.error(error.msg, line_of(error.lineno or 0), "simplify this statement") from None
        namespace: dict[str, Any] = generator.namespace | {"__template__": self, "__line_of__": line_of}
        exec(code, namespace)
        root: _Function = namespace["root"]
        return root

    @cached_property
    def nodes(self) -> list[nodes.Node]:
        """Every node of the syntax tree, parents first."""
        found: list[nodes.Node] = [self.tree]
        for node in found:
            # This is `iter_child_nodes`, without its two generators for each node, which slow every start.
            for field in node.fields:
                child = getattr(node, field)
                if isinstance(child, nodes.Node):
                    found.append(child)
                elif isinstance(child, list):
                    found += [item for item in child if isinstance(item, nodes.Node)]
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


def _template_line(starts: list[tuple[int, int]], code_line: int) -> int:
    """The template's line for a line of generated code. `starts` pairs each with the line where its code starts."""
    return next((line for line, start in reversed(starts) if start <= code_line), 1)


@lru_cache(maxsize=4096)
def template(source: str, file: str, role: Role) -> Template:
    """The parsed file, made once for each text."""
    return Template(source, file, role)
