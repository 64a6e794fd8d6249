"""The `--set` family. Messages name keys and never values, as any value may be a password."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from templater import files, limits
from templater.errors import TemplaterError
from templater.origins import Origin, Path, dotted
from templater.values.layers import Layer, assignment, dict_layer, read_layer
from templater.yamlio.convert import located, too_deep
from templater.yamlio.nodes import Node, text

FLAGS = ("--set-json", "--set", "--set-string", "--set-file", "--set-literal")
"""From lowest to highest precedence."""

_SYNTAX = r"write key=value, such as a.b[0]=x; a comma in a value is `\,`, and --set-literal takes any text"


def command_line_layers(paths: Sequence[str], flags: Mapping[str, Sequence[str]]) -> list[Layer]:
    """The files' layers and then the flags', from lowest to highest precedence."""
    if any("" in argument.split(",") for argument in paths):
        raise TemplaterError("the name of a values file is empty", Origin("-f"), "is a shell variable unset?")
    layers = [read_layer(path) for argument in paths for path in argument.split(",")]
    return layers + [layer for flag in FLAGS for argument in flags.get(flag, ()) for layer in _layers(flag, argument)]


def parse_key(key: str, at: Origin) -> Path:
    """A key on its own, as `--set` spells it."""
    scanner = _Scanner(key + "=", at)
    path = scanner.path()
    if not scanner.done:
        raise scanner.error("a key cannot hold `=`")
    return path


def _layers(flag: str, argument: str) -> Iterator[Layer]:
    at = Origin(flag)
    scanner = _Scanner(argument, at, literal=flag == "--set-literal")
    if re.search("[\ud800-\udfff]", argument):
        raise TemplaterError("the argument is not UTF-8 text", at, "encode binary data as base64")
    if flag == "--set-json" and argument.lstrip().startswith("{"):
        yield dict_layer(scanner.json(), at)
        if not scanner.done:
            raise scanner.error("text follows the JSON object")
    while not scanner.done:
        path = scanner.path()
        if flag == "--set-literal":
            value = scanner.take("(?s).*")
        elif flag == "--set-json":
            value = scanner.json()
        else:
            value = scanner.value(_CONVERTERS[flag])
        if not (scanner.done or scanner.take(",")):
            raise scanner.error("text follows the value")
        named = Origin(f"{flag} {dotted(path)}")
        yield assignment(path, located(value, named), named)


def _typed(value: str) -> Node:
    words = {"true": True, "false": False, "null": None}
    if value.lower() in words:
        return words[value.lower()]
    # Go takes a sign, and checks for a leading zero only in the first character.
    if re.fullmatch(r"0|[1-9][0-9]{0,18}|[-+][0-9]{1,30}", value) and -(2**63) <= int(value) < 2**63:
        return int(value)
    return value


_CONVERTERS: dict[str, Callable[[str], Node]] = {
    "--set": _typed,
    "--set-string": str,
    "--set-file": lambda path: files.read_text(text(path, Origin("--set-file"))),
}


class _Scanner:
    def __init__(self, argument: str, at: Origin, literal: bool = False) -> None:
        self._argument = argument
        self._at = at
        self._literal = literal
        self._position = 0
        self._last: Path = ()

    @property
    def done(self) -> bool:
        return self._position >= len(self._argument)

    def error(self, problem: str, hint: str = _SYNTAX) -> TemplaterError:
        return TemplaterError(problem + (f", after {dotted(self._last)}=" if self._last else ""), self._at, hint)

    def take(self, pattern: str) -> str:
        """Moves past the pattern and returns its text, if it stands next."""
        match = re.compile(pattern).match(self._argument, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match.group()

    def _until(self, stops: str) -> str:
        if self._literal:
            return self.take(f"[^{re.escape(stops.replace(',', ''))}]*")
        return re.sub(r"(?s)\\(.?)", r"\1", self.take(rf"(?s)(?:[^\\{re.escape(stops)}]+|\\.?)*"))

    def path(self) -> Path:
        steps: list[str | int] = []
        while True:
            if not (name := self._until(".=[,")):
                raise self.error("a key is empty")
            steps.append(name)
            while self.take(r"\["):
                index = self.take(r"[0-9]+\]")[:-1]
                if not index or len(index) > 20 or int(index) > limits.SET_INDEX:
                    raise self.error(f"a list index must be from 0 to the limit of {limits.SET_INDEX:,}")
                steps.append(int(index))
            if self.take("="):
                self._last = tuple(steps)
                return self._last
            if not self.take(r"\."):
                raise self.error("a key has no `=`" if self._last else f"{dotted(steps)} has no `=`")

    def value(self, convert: Callable[[str], Node]) -> Node:
        if not self.take(r"\{"):
            return convert(self._until(","))
        items = [convert(self._until(",}"))]
        while self.take(","):
            items.append(convert(self._until(",}")))
        if not self.take(r"\}"):
            raise self.error("a `{` is not closed")
        return items

    def json(self) -> Any:
        def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            if len(result := dict(pairs)) != len(pairs):
                raise self.error("a JSON object has a duplicate key", "keep one of the two")
            return result

        self.take(r"\s*")
        try:
            value, self._position = json.JSONDecoder(object_pairs_hook=unique).raw_decode(
                self._argument, self._position
            )
            json.dumps(value, ensure_ascii=False).encode()
        except RecursionError:
            raise too_deep(self._at) from None
        except ValueError:
            raise self.error("invalid JSON", """a string needs double quotes: --set-json 'tag="v1"'""") from None
        self.take(r"\s*")
        return value
