"""Compiles and evaluates expressions. This is the only module that knows cel-expr-python."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from typing import Any, NamedTuple, TypeAlias

from cel_expr_python import cel

from templater import limits
from templater.cel import formats, network, ordered, sequences
from templater.cel.errors import ODD_VALUE, BadSyntax, CannotRun, CelError, Failed
from templater.cel.functions import Function
from templater.cel.rewrites import rewritten
from templater.cel.runaway import confined, may_blow_up, may_crash
from templater.cel.tokens import tokens_of

_EXTENSIONS = "bindings encoders lists math optional sets strings two-var-comprehensions".split()
_KUBERNETES = (*sequences.FUNCTIONS, *network.FUNCTIONS, *ordered.FUNCTIONS, *formats.FUNCTIONS)
# The library runs `optional.unwrap`, though its checker does not know it.
_UNDECLARED_BUT_THERE = ("optional", "unwrap", "unwrapOpt")
_RESULTS = "bool bytes double int list map null optional_type string uint".split()
_TYPES = {
    bool: [cel.Type.BOOL],
    int: [cel.Type.INT, cel.Type.UINT],
    float: [cel.Type.DOUBLE],
    str: [cel.Type.STRING],
    bytes: [cel.Type.BYTES],
    list: [cel.Type.LIST],
    dict: [cel.Type.MAP],
    datetime: [cel.Type.TIMESTAMP],
    timedelta: [cel.Type.DURATION],
}

# The library's own messages can quote the data, so only their kind is passed on.
_FAILURES = {
    "Key not found": "reads a field or key that is not there",
    "No matching overloads": "applies an operator or function to the wrong type",
    "Applying SELECT": "reads a field of what is not a map",
    "Index error": "reads past the end of a list",
    "by zero": "divides by zero",
    "overflow": "overflows",
    "regular expression": "has an invalid regular expression",
}

Inputs: TypeAlias = cel.Activation
"""Values for a language's variables. Each is converted when first read, once for all the expressions."""


class Expression(NamedTuple):
    """One that is compiled."""

    program: cel.Expression
    tokens: Sequence[str]
    is_confined: bool

    def evaluate(self, inputs: Inputs) -> Any:
        """Its result as plain data. Raises `Failed` or `CannotRun`."""
        return confined(lambda: self._result(inputs)) if self.is_confined else self._result(inputs)

    def holds(self, inputs: Inputs) -> bool:
        """Its result, where anything but a boolean is a failure."""
        if not isinstance(result := self.evaluate(inputs), bool):
            raise Failed("does not give true or false")
        return result

    def _result(self, inputs: Inputs) -> Any:
        try:
            value = self.program.eval(inputs)
            result = _plain(value)
        except (RuntimeError, UnicodeDecodeError) as error:
            if "Iteration budget" in str(error):
                raise CannotRun(f"takes more than {limits.CEL_TURNS:,} loop turns") from None
            raise CannotRun(ODD_VALUE) from None
        if value.type() == cel.Type.ERROR:
            raise self._failure(str(result)) from None
        return result

    def _failure(self, message: str) -> CelError:
        if re.search("Non-CEL value|Unimplemented type|out of range for '", message):
            return CannotRun("reads a kind of value that templater cannot pass on")
        key = re.search(r'Key not found in map : "(\w+)"$', message)
        if key and key[1] in self.tokens:
            return Failed(f"reads {key[1]}, which is not there")
        known = (ours for theirs, ours in _FAILURES.items() if theirs in message)
        return Failed(next(known, "calls a function with a value that it does not take"))


class Language:
    """CEL with Kubernetes' libraries, some variables of any type, and any further functions."""

    def __init__(self, variables: Iterable[str], functions: Iterable[Function] = ()) -> None:
        extensions = ", ".join(f"{{name: {name}}}" for name in _EXTENSIONS)
        self._offered = [*_KUBERNETES, *functions]
        self._environment = cel.NewEnv(
            config=cel.NewEnvConfigFromYaml(f"extensions: [{extensions}]"),
            variables=dict.fromkeys(variables, cel.Type.DYN),
            extensions=[cel.CelExtension("kubernetes", _declarations(self._offered))],
        )

    def compile(self, source: str) -> Expression:
        """Raises `BadSyntax`, or `CannotRun` for an unknown name. Types are checked only as it runs."""
        self.parse(source)
        tokens = tokens_of(source)
        runnable = rewritten(tokens)
        program = self.parse(runnable)
        if unknown := self._unknown_name(runnable):
            raise CannotRun(f"uses {unknown}, which templater does not have")
        is_confined = may_blow_up(tokens) or may_crash(tokens_of(runnable), self._offered)
        return Expression(program, tokens, is_confined)

    def parse(self, source: str) -> cel.Expression:
        """Raises `BadSyntax` if it is not CEL, and `CannotRun` if it is too large, at a tenth of `compile`'s cost."""
        try:
            return self._environment.compile(source.encode(errors="replace").decode(), disable_check=True)
        except RuntimeError as error:
            raise _not_parsed(source, str(error)) from None
        except UnicodeDecodeError as error:
            # The library's message quotes a single byte of a character, and so fails to become a RuntimeError.
            raise _not_parsed(source, error.object.decode(errors="replace")) from None

    def result_type(self, source: str) -> str | None:
        """The type of a parsable expression, such as `bool` or `list`, if it is the same whatever the variables are."""
        try:
            result = self._environment.compile(source.encode(errors="replace").decode()).return_type()
        except RuntimeError:
            return None
        name: str = result.name().partition("<")[0].lower()
        return name if name in _RESULTS else None

    def inputs(self, values: Mapping[str, Any]) -> Inputs:
        """`values` must be plain data, with no subclass of `str` or `int`; bytes are taken too."""
        return self._environment.Activation(values)

    def _unknown_name(self, source: str) -> str | None:
        """Only names are taken from the checker, as it refuses some types that Kubernetes takes."""
        try:
            self._environment.compile(source.encode(errors="replace").decode())
        except RuntimeError as error:
            names = re.findall(r"(?m)^\S.*?: undeclared reference to '([\w.]+)'", str(error))
            return next((name for name in names if name not in _UNDECLARED_BUT_THERE), None)
        return None


@cache
def language_of(*variables: str) -> Language:
    """The one language with these variables and no further functions."""
    return Language(variables)


def _not_parsed(source: str, message: str) -> CelError:
    if place := re.match(r"INVALID_ARGUMENT: ERROR: <input>:(\d+):(\d+)", message):
        line = f"line {place[1]}, " if "\n" in source.strip() else ""
        return BadSyntax(f"is not valid CEL, at its {line}column {place[2]}")
    return CannotRun(f"is too long, or nested more than {limits.CEL_DEPTH} deep")


def _plain(value: cel.Value) -> Any:
    """The library's own `plain_value` crashes the process on a map that holds an optional."""
    content = value.value()
    if isinstance(content, dict):
        return {key: _plain(item) for key, item in content.items()}
    return [_plain(item) for item in content] if isinstance(content, list) else content


def _declarations(functions: Iterable[Function]) -> list[cel.FunctionDecl]:
    """An overload for each choice of types. A parameter of any type would let in an optional, which crashes it."""
    overloads: dict[str, list[cel.Overload]] = {}
    for name, arguments, run, is_method in functions:
        own = overloads.setdefault(name, [])
        for types in product(*map(_cel_types, arguments)):
            own.append(cel.Overload(f"{name}/{len(own)}", cel.Type.DYN, list(types), is_method, run))
    return [cel.FunctionDecl(name, each) for name, each in overloads.items()]


def _cel_types(kinds: type | tuple[type, ...]) -> list[cel.Type]:
    return [each for kind in (kinds if isinstance(kinds, tuple) else [kinds]) for each in _TYPES[kind]]
