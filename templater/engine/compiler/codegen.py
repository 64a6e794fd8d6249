"""Jinja's code generator, changed to keep text and values apart and to reach values only through `access`.

The hooks are private to Jinja, which is why its minor version is pinned. tests/engine/test_sandbox.py lists them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from io import StringIO
from types import CodeType
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from jinja2 import nodes, runtime
from jinja2.compiler import CodeGenerator, Frame
from jinja2.environment import Environment
from jinja2.idtracking import VAR_LOAD_RESOLVE

from templater.engine.compiler.guards import Guard
from templater.engine.compiler.indenting import indents_itself
from templater.engine.compiler.parsing import Slot
from templater.engine.compiler.syntax import Refusal
from templater.engine.runtime import access, skeleton, strings
from templater.engine.runtime.fillers import NOTHING, Hole
from templater.engine.runtime.skeleton import Piece
from templater.engine.runtime.undefined import Undefined, defined
from templater.origins import TEMPLATE, Origin

if TYPE_CHECKING:
    from templater.engine.compiler.template import Template

_HELPERS = (
    access.add,
    access.contains,
    access.iterate,
    access.lookup,
    access.make_map,
    access.method,
    access.modulo,
    access.multiply,
    access.power,
    access.sliced,
    defined,
    skeleton.as_data,
    skeleton.as_documents,
    skeleton.as_text,
    strings.tilde,
)
_RUNTIME: dict[str, Any] = {
    **{helper.__name__: helper for helper in _HELPERS},
    **{name: getattr(runtime, name) for name in runtime.exported},
    "undefined": Undefined,
}


_OfFile = Callable[["Template"], object]


class Code(NamedTuple):
    """Defines one function, `root(context)`, for any file of an outline."""

    python: CodeType
    shared: dict[str, Any]
    """The globals that are the same for every file."""
    of_file: dict[str, _OfFile]
    """How to make the others, which hold a file's name or its wording."""
    line_of: Callable[[int], int]
    """The template's line for a line of `python`."""


def _names_in(node: nodes.Node) -> tuple[Any, ...]:
    """The root and the steps of an expression as simple as `values.a.b`. Empty for any other."""
    root, steps = chain(node)
    return (root.name, *steps) if isinstance(root, nodes.Name) else ()


def _described(names: tuple[Any, ...], template: "Template") -> str | None:
    return ".".join([str(template.worded(name)) for name in names]) or None


def chain(node: nodes.Node) -> tuple[nodes.Node, tuple[Any, ...]]:
    """Splits `root.a["b"]` into the root and the constant steps after it."""
    steps = []
    while isinstance(node, nodes.Getattr | nodes.Getitem):
        if isinstance(node, nodes.Getattr):
            steps.append(node.attr)
        elif isinstance(node.arg, nodes.Const):
            steps.append(node.arg.value)
        else:
            break
        node = node.node
    return node, tuple(reversed(steps))


def _with_else(node: nodes.Expr, otherwise: object) -> nodes.Expr:
    """The expression, giving `otherwise` where its result is that of an inline `if` that has no `else`."""
    if isinstance(node, nodes.CondExpr):
        second = _with_else(node.expr2, otherwise) if node.expr2 else nodes.Const(otherwise)
        return nodes.CondExpr(node.test, _with_else(node.expr1, otherwise), second, lineno=node.lineno)
    if isinstance(node, nodes.And | nodes.Or):
        return type(node)(node.left, _with_else(node.right, otherwise), lineno=node.lineno)
    return node


class _HoleForm(NamedTuple):
    """A hole of an outline, whose `names` may still be words."""

    names: tuple[Any, ...]
    line: int
    indents_itself: bool


def _piece(
    texts: Sequence[nodes.TemplateData],
    hole: _HoleForm | None,
    turn_length: int,
    template: "Template",
) -> Piece:
    piece = Piece(turn_length)
    for text in texts:
        piece.add_text(template.text_in(cast(Slot, text.data)), Origin(template.file, text.lineno, TEMPLATE))
    if hole:
        name = _described(hole.names, template) or "the value"
        piece.add_hole(Hole(name, Origin(template.file, hole.line, TEMPLATE), hole.indents_itself))
    return piece


def _piece_count(node: nodes.Output) -> int:
    """One for each hole, and one for any text after the last."""
    is_hole = [not isinstance(child, nodes.TemplateData) for child in node.nodes]
    return sum(is_hole) + (not is_hole[-1]) if any(is_hole) else 0


def _template_line(starts: list[tuple[int, int]], code_line: int) -> int:
    """`starts` pairs each line of the template with the line where its code starts."""
    return next((line for line, start in reversed(starts) if start <= code_line), 1)


class _Globals(dict[str, str]):
    """The global that holds each filter or test, made when the code first names it."""

    def __init__(self, functions: Mapping[str, object], make_global: Callable[[object], str]) -> None:
        self._functions, self._make_global = functions, make_global

    def __missing__(self, name: str) -> str:
        self[name] = self._make_global(self._functions[name])
        return self[name]


class Generator(CodeGenerator):
    """Writes one `Code`. `indented` are the outline's self-indenting names."""

    def __init__(self, environment: Environment, text: bool, indented: set[str]) -> None:
        super().__init__(environment, None, None, optimized=False)
        concat = skeleton.as_text if text else skeleton.as_data
        self._shared = {**_RUNTIME, "environment": environment, "concat": concat}
        self._of_file: dict[str, _OfFile] = {}
        self.filters = _Globals(environment.filters, self._constant)
        self.tests = _Globals(environment.tests, self._constant)
        self._text, self._indented = text, indented
        self._loops: set[int] = set()
        self._turns: set[int] = set()
        """The statements that are the whole body of a loop."""

    def compiled(self) -> Code:
        """What has been written."""
        line_of = partial(_template_line, self.debug_info)
        try:
            python = compile(cast(StringIO, self.stream).getvalue(), "<template>", "exec")
        except SyntaxError as error:
            raise Refusal(error.msg, line_of(error.lineno or 0), "simplify this statement") from None
        return Code(python=python, shared=self._shared, of_file=self._of_file, line_of=line_of)

    def write_file(self, tree: nodes.Template, has_output: bool) -> None:
        """Runs a whole file. It stands in for Jinja's `visit_Template`, whose inheritance we lack and
        whose searches of the tree would take a third of the time."""
        frame = self._begin(tree.body, exports=not has_output)
        if has_output:
            self.buffer(frame)
        self.blockvisit(tree.body, frame)
        if has_output:
            self.writeline(f"return {'as_text' if self._text else 'as_documents'}({frame.buffer})")

    def write_guard(self, guard: Guard) -> None:
        """Returns whether the guard's condition holds."""
        frame = self._begin([*guard.imports, guard.condition])
        self.blockvisit(guard.imports, frame)
        self.writeline("return bool(", guard.condition)
        self.visit(guard.condition, frame)
        self.write(")")

    def write_macro(self, node: nodes.Macro) -> None:
        """Returns a top-level macro, which finds the file's other names in the context."""
        macro_frame, reference = self.macro_body(node, self._begin([]))
        self.writeline("return ")
        self.macro_def(reference, macro_frame)

    def _begin(self, body: list[nodes.Node], exports: bool = False) -> Frame:
        frame = Frame(nodes.EvalContext(self.environment, self.name))
        frame.toplevel = frame.rootlevel = exports
        frame.symbols.analyze_node(nodes.Template(body))
        self.writeline("def root(context):")
        self.indent()
        self.writeline("resolve = context.resolve")
        self.enter_frame(frame)
        return frame

    def _constant(self, value: object) -> str:
        name = f"c_{len(self._shared)}"
        self._shared[name] = value
        return name

    def _per_file(self, make: _OfFile) -> str:
        name = f"f_{len(self._of_file)}"
        self._of_file[name] = make
        return name

    def _site(self, node: nodes.Node) -> str:
        names, line = _names_in(node), node.lineno
        return self._per_file(lambda template: (_described(names, template), Origin(template.file, line, TEMPLATE)))

    def _call(self, function: str, frame: Frame, *arguments: nodes.Node | str | None) -> None:
        self.write(f"{function}(")
        for argument in arguments:
            if isinstance(argument, nodes.Node):
                self.visit(argument, frame)
            else:
                self.write(str(argument))
            self.write(", ")
        self.write(")")

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        visitor = getattr(self, f"visit_{type(node).__name__}")
        if id(node) not in self._loops:
            return visitor(node, *args, **kwargs)
        self.write("iterate(")
        visitor(node, *args, **kwargs)
        self.write(f", {self._per_file(partial(_described, _names_in(node)))})")
        return None

    # Output

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        if frame.buffer is None:
            return  # the blank space between the macros of an imported file
        self.writeline(f"{frame.buffer}.extend((")
        turn_length = _piece_count(node) if id(node) in self._turns else 0
        texts = []
        for child in node.nodes:
            if isinstance(child, nodes.TemplateData):
                texts.append(child)
                continue
            hole = _HoleForm(_names_in(child), child.lineno, indents_itself(child, self._indented))
            self.writeline(f"{self._per_file(partial(_piece, texts, hole, turn_length))}, ", child)
            self.visit(_with_else(child, NOTHING), frame)
            self.write(",")
            texts, turn_length = [], 0
        if texts:
            self.writeline(f"{self._per_file(partial(_piece, texts, None, 0))}, None,")
        self.write("))")

    def start_write(self, frame: Frame, node: nodes.Node | None = None) -> None:
        """Opens the hole of a call block, a filter block or a recursive loop."""
        assert node
        indented = isinstance(node, nodes.FilterBlock) and indents_itself(node.filter, self._indented)
        piece = self._per_file(partial(_piece, (), _HoleForm(("the block",), node.lineno, indented), 0))
        self.writeline(f"{frame.buffer}.extend(({piece}, ", node)

    def end_write(self, frame: Frame) -> None:
        self.write("))")

    # Statements

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        self._loops.add(id(node.iter))
        if len(node.body) == 1:
            self._turns.add(id(node.body[0]))
        super().visit_For(node, frame)

    def visit_Macro(self, node: nodes.Macro, frame: Frame) -> None:
        if not frame.toplevel:
            super().visit_Macro(node, frame)
            return
        if not node.name.startswith("_"):
            self.writeline(f"context.exported_vars.add({node.name!r})")
        targets = f"context.vars[{node.name!r}] = {frame.symbols.ref(node.name)}"
        self.writeline(f"{targets} = {self._per_file(lambda template: template.deferred(node))}(context)", node)

    def visit_With(self, node: nodes.With, frame: Frame) -> None:
        self.newline(node)
        super().visit_With(node, frame)

    def _import_common(self, node: nodes.Import | nodes.FromImport, frame: Frame) -> None:
        function = "context.module" if isinstance(node, nodes.Import) else "context.exports"
        self._call(function, frame, node.template, self.dump_local_context(frame) if node.with_context else None)

    # Expressions

    def visit_Name(self, node: nodes.Name, frame: Frame) -> None:
        reference = frame.symbols.ref(node.name)
        if node.ctx == "load" and frame.symbols.find_load(reference) == (VAR_LOAD_RESOLVE, node.name):
            # `resolve` gives an Undefined itself. Jinja's test at each use is slow to compile.
            self.write(reference)
        else:
            super().visit_Name(node, frame)

    def visit_Getattr(self, node: nodes.Getattr | nodes.Getitem, frame: Frame) -> None:
        root, steps = chain(node)
        path = self._per_file(lambda template: tuple(map(template.worded, steps)))
        self._call("lookup", frame, root, path, self._site(root))

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        if isinstance(node.arg, nodes.Const):
            self.visit_Getattr(node, frame)
        elif isinstance(node.arg, nodes.Slice):
            self._call("sliced", frame, node.node, node.arg.start, node.arg.stop, node.arg.step)
        else:
            self._call("lookup", frame, node.node, nodes.Tuple([node.arg], "load"), self._site(node.node))

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:
        if isinstance(node.node, nodes.Getattr):
            self._call("method", frame, node.node.node, repr(node.node.attr), self._site(node.node.node))
        elif isinstance(node.node, nodes.Name):
            self.visit(node.node, frame)
        else:
            self._call("defined", frame, node.node)  # Python would print a warning about a call of a literal
        if node.args or node.kwargs or node.dyn_args or node.dyn_kwargs or forward_caller:
            self.write("(*()")  # `signature` starts each argument with a comma
            self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
            self.write(")")
        else:
            self.write("()")

    def visit_CondExpr(self, node: nodes.CondExpr, frame: Frame) -> None:
        super().visit_CondExpr(nodes.CondExpr(node.test, node.expr1, node.expr2 or nodes.Const(None)), frame)

    def visit_Compare(self, node: nodes.Compare, frame: Frame) -> None:
        if len(node.ops) == 1 and node.ops[0].op in ("in", "notin"):
            self.write("(not " if node.ops[0].op == "notin" else "(")
            self._call("contains", frame, node.expr, node.ops[0].expr)
            self.write(")")
        else:
            super().visit_Compare(node, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self._call("tilde", frame, nodes.Tuple([_with_else(part, "") for part in node.nodes], "load"))

    def visit_Dict(self, node: nodes.Dict, frame: Frame) -> None:
        pairs = [nodes.Tuple([item.key, item.value], "load") for item in node.items]
        self._call("make_map", frame, nodes.Tuple(pairs, "load"))

    def visit_List(self, node: nodes.List, frame: Frame) -> None:
        self.write("[")
        for item in node.items:
            if isinstance(item, nodes.Const):
                self.visit(item, frame)
            else:
                self._call("defined", frame, item)
            self.write(", ")
        self.write("]")

    def visit_Add(self, node: nodes.BinExpr, frame: Frame) -> None:
        self._call(_OPERATORS[node.operator], frame, node.left, node.right)

    visit_Mul = visit_Pow = visit_Mod = visit_Add


_OPERATORS = {"+": "add", "*": "multiply", "**": "power", "%": "modulo"}
