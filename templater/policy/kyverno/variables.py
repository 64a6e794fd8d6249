"""`{{ JMESPath }}` in a policy. It is parsed when the policy is loaded, so an object's own text is never evaluated."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.visitor import Options, TreeInterpreter

from templater import limits
from templater.errors import TemplaterError
from templater.origins import Origin
from templater.policy.kyverno.functions import FUNCTIONS, as_text
from templater.policy.refusals import refused
from templater.yamlio.convert import located, plain, too_deep
from templater.yamlio.nodes import Map, Node, Seq, origin, placed, text

Variables = dict[str, Any]
Value = Callable[[Variables], Any]

_INTERPRETER = TreeInterpreter(Options(custom_functions=FUNCTIONS))
_CLUSTER_ONLY = re.compile(
    r"(?<![\w.])(request\.(?:userInfo|oldObject|roles|clusterRoles)|serviceAccountName(?:space)?)\b"
)
_TOKENS = re.compile(r"\\\{\{|\{\{|[{}]|[^{}\\]+|\\")


class Unresolved(TemplaterError):
    """A variable names a key that the object lacks, or its expression fails on this object."""


class Expression:
    """`shown` stands for the source in messages, where that holds an object's text, which may be a secret."""

    def __init__(self, source: str, at: Origin | None, shown: str | None = None) -> None:
        self._source = shown or source
        self._at = at
        try:
            self._tree: Any = jmespath.compile(source).parsed
        except (JMESPathError, RecursionError, ValueError):
            hint = 'put a key that holds `-`, `.` or `/` in double quotes: labels."app.kubernetes.io/name"'
            raise TemplaterError(f"invalid JMESPath: {self._source}", at, hint) from None
        nodes = list(_walk(self._tree))
        is_path = all(node["type"] in ("field", "subexpression", "index_expression", "index") for node in nodes)
        self._path = [node["value"] for node in nodes if "value" in node] if is_path else None

    def search(self, data: Any) -> Any:
        """Null for a key that is not there."""
        try:
            return _INTERPRETER.visit(self._tree, data)
        except JMESPathTypeError as error:
            problem = f"{error.function_name}() needs {' or '.join(error.expected_types)}, not {error.actual_type}"
        except (ValueError, TypeError, RecursionError, OverflowError) as error:
            problem = str(error) if isinstance(error, JMESPathError) else "a function cannot use its argument"
        raise Unresolved(f"{self._source} fails: {problem}", self._at, "give it a default with `||`")

    def __call__(self, variables: Variables) -> Any:
        result = self.search(variables)
        if result is None and self._path is not None and not _exists(variables, self._path):
            raise Unresolved(f"{self._source} is missing", self._at, "give it a default: `… || ''`")
        return result


def _walk(node: Any) -> Iterator[dict[str, Any]]:
    stack = [node]
    while stack:
        if isinstance(node := stack.pop(), dict):
            yield node
            stack += reversed(node["children"])


def _exists(data: Any, path: list[str | int]) -> bool:
    for step in path:
        if isinstance(step, int) and not (isinstance(data, list) and -len(data) <= step < len(data)):
            return True  # an index past the end is an ordinary null
        if isinstance(step, str) and not (isinstance(data, dict) and step in data):
            return False
        data = data[step]
    return True


_expression = lru_cache(maxsize=4096)(Expression)


def split(source: str, at: Origin | None) -> list[str | Value]:
    """The text and the variables of a string, in order. Variables may hold variables."""
    if re.search(r"(?<!\\)\$\(\.\.?/", source):
        raise refused("a `$(./path)` reference", at)
    levels: list[list[str | Value]] = [[]]
    braces = [0]
    tokens = _TOKENS.findall(source)[::-1]
    while tokens:
        token = tokens.pop()
        if token == "{{":
            if len(levels) > limits.DEPTH // 10:
                raise too_deep(at)
            levels.append([])
            braces.append(0)
        elif token == "}" and len(levels) > 1 and not braces[-1] and tokens[-1:] == ["}"]:
            tokens.pop()
            braces.pop()
            inner = levels.pop()
            levels[-1].append(_variable(inner, at))
        else:
            braces[-1] = max(0, braces[-1] + (token == "{") - (token == "}"))
            levels[-1].append("{{" if token == "\\{{" else token)
    parts, *unclosed = levels
    for level in unclosed:
        parts += ["{{", *level]
    return parts


def _variable(parts: list[str | Value], at: Origin | None) -> Value:
    def source(variables: Variables, stand_in: str | None = None) -> str:
        pieces = (part if isinstance(part, str) else stand_in or as_text(part(variables)) for part in parts)
        return "".join(pieces).strip()

    outline = source({}, "a")
    if outline == "@":
        raise refused("`{{@}}`", at)
    if outline.startswith("-"):
        raise refused("`{{- }}`", at)
    _refuse_unsupported(outline, at)
    if all(isinstance(part, str) for part in parts):
        return _expression(outline, at)
    return lambda variables: _expression(source(variables), at, source({}, "{{…}}"))(variables)


def _refuse_unsupported(source: str, at: Origin | None) -> None:
    """Works on the text, since an expression that holds variables can be parsed only for each object."""
    code = re.sub(r"""'(?:[^'\\]|\\.)*'|`[^`]*`|"[^"]*\"""", "''", source)
    if match := _CLUSTER_ONLY.search(code):
        raise refused(f"the variable {match[1]}", at)
    for name in re.findall(r"\b(\w+)\s*\(", code):
        if name not in FUNCTIONS.FUNCTION_TABLE:
            raise refused(f"the JMESPath function {name}", at)


def _joined(parts: list[str | Value], variables: Variables) -> str:
    """The string that `split` gave these parts of, with its variables filled in."""
    return "".join([part if isinstance(part, str) else as_text(part(variables)) for part in parts])


def bare_expression(source: str, at: Origin) -> Callable[[Variables], Expression]:
    """JMESPath without braces, as in `list` and `jmesPath`, which may still hold variables."""
    parts = split(source.strip(), at)
    _refuse_unsupported(source, at)
    if all(isinstance(part, str) for part in parts):
        fixed = _expression(_joined(parts, {}), at)
        return lambda _: fixed
    return lambda variables: _expression(_joined(parts, variables), at, source)


def substitution(node: Node, default_at: Origin) -> Value:
    """Fills the variables of a tree. What they give is blamed on their line of the policy."""
    return _plan(node, default_at) or (lambda _: node)


def _plan(node: Node, at: Origin) -> Value | None:
    """What fills the node's variables. None if it has none, so that it can be shared as it is."""
    at = origin(node) or at
    if isinstance(node, str):
        return _plan_text(node, at)
    if isinstance(node, dict):
        return _plan_map(node, at)
    if isinstance(node, list):
        return _plan_list(node, at)
    return None


def _plan_map(node: dict[str, Node], at: Origin) -> Value | None:
    entries = [(key, _plan_text(key, origin(key) or at), item, _plan(item, at)) for key, item in node.items()]
    if not any(make_key or make_item for _, make_key, _, make_item in entries):
        return None

    def fill(variables: Variables) -> Map:
        result = Map()
        for key, make_key, item, make_item in entries:
            name = text(as_text(plain(make_key(variables))), at) if make_key else key
            result[name] = make_item(variables) if make_item else item
        return placed(result, at)

    return fill


def _plan_list(node: list[Node], at: Origin) -> Value | None:
    items = [(item, _plan(item, at)) for item in node]
    if not any(make for _, make in items):
        return None
    return lambda variables: placed(Seq(make(variables) if make else item for item, make in items), at)


def _plan_text(source: str, at: Origin) -> Value | None:
    if "{{" not in source and "$(" not in source:
        return None
    parts = split(source, at)
    if len(parts) == 1 and not isinstance(only := parts[0], str):
        return lambda variables: located(only(variables), at)
    return lambda variables: text(_joined(parts, variables), at)
