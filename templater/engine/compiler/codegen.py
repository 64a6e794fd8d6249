"""Jinja's code generator, changed to keep text and values apart and to reach values only through `access`.

The hooks are private to Jinja, which is why its minor version is pinned. tests/engine/test_sandbox.py lists them.
"""

from collections.abc import Callable, Mapping
from io import StringIO
from typing import Any, cast

from jinja2 import nodes, runtime
from jinja2.compiler import CodeGenerator, Frame
from jinja2.environment import Environment

from templater.engine.compiler.guards import Guard
from templater.engine.compiler.indenting import indents_itself
from templater.engine.runtime import access, skeleton, strings
from templater.engine.runtime.fillers import NOTHING, Hole
from templater.engine.runtime.skeleton import Piece
from templater.engine.runtime.undefined import Undefined, defined
from templater.origins import TEMPLATE, Origin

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


def describe(node: nodes.Node) -> str | None:
    """An expression's text, if it is as simple as `values.a.b`."""
    if isinstance(node, nodes.Name):
        return node.name
    root, steps = chain(node)
    name = describe(root) if steps else None
    return ".".join((name, *map(str, steps))) if name else None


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


class _Globals(dict[str, str]):
    """The global that holds each filter or test, made when the code first names it."""

    def __init__(self, functions: Mapping[str, object], make_global: Callable[[object], str]) -> None:
        self._functions, self._make_global = functions, make_global

    def __missing__(self, name: str) -> str:
        self[name] = self._make_global(self._functions[name])
        return self[name]


class Generator(CodeGenerator):
    """Writes one function, `root(context)`. `namespace` collects the globals that it needs.

    `indented` are the file's self-indenting names, and `defer` gives what stands in for a top-level macro.
    """

    def __init__(
        self,
        environment: Environment,
        file: str,
        text: bool,
        indented: set[str],
        defer: Callable[[nodes.Macro], object],
    ) -> None:
        super().__init__(environment, file, file, optimized=False)
        concat = skeleton.as_text if text else skeleton.as_data
        self.namespace = {**_RUNTIME, "environment": environment, "concat": concat}
        self.filters = _Globals(environment.filters, self._constant)
        self.tests = _Globals(environment.tests, self._constant)
        self._file, self._text, self._indented, self._defer = file, text, indented, defer
        self._loops: set[int] = set()

    @property
    def code(self) -> str:
        """What has been written."""
        return cast(StringIO, self.stream).getvalue()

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
        self.writeline("resolve = context.resolve_or_missing")
        self.enter_frame(frame)
        return frame

    def _constant(self, value: object) -> str:
        name = f"c_{len(self.namespace)}"
        self.namespace[name] = value
        return name

    def _origin(self, node: nodes.Node) -> Origin:
        return Origin(self._file, node.lineno, TEMPLATE)

    def _site(self, node: nodes.Node) -> str:
        return self._constant((describe(node), self._origin(node)))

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
        if id(node) not in self._loops:
            return super().visit(node, *args, **kwargs)
        self.write("iterate(")
        super().visit(node, *args, **kwargs)
        self.write(f", {describe(node)!r})")
        return None

    # Output

    def visit_Output(self, node: nodes.Output, frame: Frame) -> None:
        if frame.buffer is None:
            return  # the blank space between the macros of an imported file
        self.writeline(f"{frame.buffer}.extend((")
        piece = Piece()
        for child in node.nodes:
            if isinstance(child, nodes.TemplateData):
                piece.add_text(child.data, self._origin(child))
                continue
            name = describe(child) or "the value"
            piece.add_hole(Hole(name, self._origin(child), indents_itself(child, self._indented)))
            self.writeline(f"{self._constant(piece)}, ", child)
            self.visit(_with_else(child, NOTHING), frame)
            self.write(",")
            piece = Piece()
        if piece.text:
            self.writeline(f"{self._constant(piece)}, None,")
        self.write("))")

    def start_write(self, frame: Frame, node: nodes.Node | None = None) -> None:
        """Opens the hole of a call block, a filter block or a recursive loop."""
        assert node
        piece = Piece()
        indented = isinstance(node, nodes.FilterBlock) and indents_itself(node.filter, self._indented)
        piece.add_hole(Hole("the block", self._origin(node), indented))
        self.writeline(f"{frame.buffer}.extend(({self._constant(piece)}, ", node)

    def end_write(self, frame: Frame) -> None:
        self.write("))")

    # Statements

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        self._loops.add(id(node.iter))
        super().visit_For(node, frame)

    def visit_Macro(self, node: nodes.Macro, frame: Frame) -> None:
        if not frame.toplevel:
            super().visit_Macro(node, frame)
            return
        if not node.name.startswith("_"):
            self.writeline(f"context.exported_vars.add({node.name!r})")
        targets = f"context.vars[{node.name!r}] = {frame.symbols.ref(node.name)}"
        self.writeline(f"{targets} = {self._constant(self._defer(node))}(context)", node)

    def visit_With(self, node: nodes.With, frame: Frame) -> None:
        self.newline(node)
        super().visit_With(node, frame)

    def _import_common(self, node: nodes.Import | nodes.FromImport, frame: Frame) -> None:
        function = "context.module" if isinstance(node, nodes.Import) else "context.exports"
        self._call(function, frame, node.template, self.dump_local_context(frame) if node.with_context else None)

    # Expressions

    def visit_Getattr(self, node: nodes.Getattr | nodes.Getitem, frame: Frame) -> None:
        root, steps = chain(node)
        self._call("lookup", frame, root, self._constant(steps), self._site(root))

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
