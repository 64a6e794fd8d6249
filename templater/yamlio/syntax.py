"""What libyaml cannot read: its errors in a user's words, and the corners of JSON that are not YAML."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import yaml

from templater.errors import TemplaterError
from templater.origins import Origin
from templater.yamlio.convert import too_deep

_NO_BREAK_SPACE = re.compile(r" *(-|[\w./-]+:)?\xa0")
_JSON_SPACE = re.compile(r"[ \t\r\n]*")
_INDENT = "check this line's indentation against the lines above"
_HINTS = {
    "mapping values are not allowed": f"{_INDENT}, and quote a value that holds `: `",
    "cannot start any token": "quote a value that starts with `@`, `%` or a backtick",
    "unknown escape": "in double quotes a backslash escapes; use single quotes for a path or a regular expression",
    "hexdecimal": "in double quotes a backslash escapes; use single quotes for a path or a regular expression",
    "invalid Unicode": "write the character itself; only JSON has surrogate pairs",
    "alphabetic or numeric": "quote a value that starts with `*` or `&`",
    "document start": "a document has one root: indent its keys alike, and put `---` between documents",
    "expected ':'": "a key needs a colon and a space after it",
    "expected ','": "close the bracket, or add the missing comma",
    "unexpected end of stream": "close the quote",
    "unexpected document indicator": "close the quote",
}
# For these, libyaml stops some way past the line that needs the fix.
_BLAME_CONTEXT = ("expected ':'", "unexpected end of stream", "unexpected document indicator")


def syntax_error(error: yaml.YAMLError, source: str, place: Callable[[int], Origin]) -> TemplaterError:
    """libyaml's complaint, without the source line, which may hold a password."""
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        line = source.encode(errors="surrogatepass").count(b"\n", 0, getattr(error, "position", 0))
        hint = "remove it, or write it as an escape in double quotes"
        return TemplaterError("YAML does not allow a control character here", place(line), hint)
    problem = error.problem or "unreadable"
    line = error.problem_mark.line
    if "nesting depth" in problem:
        return too_deep(place(line))
    lines = source.split("\n")
    past_end = line >= len(lines) - 1 and not "".join(lines[line:]).strip()
    if error.context_mark and (past_end or any(part in problem for part in _BLAME_CONTEXT)):
        line = error.context_mark.line
    line = min(line, len(lines) - 1)
    for number in range(max(0, line - 1), line + 1):
        if _NO_BREAK_SPACE.match(lines[number]):
            return _no_break_space(place(number))
    return TemplaterError(f"invalid YAML: {problem}", place(line), _hint(problem, lines, line))


def _hint(problem: str, lines: list[str], line: int) -> str:
    """From how the line looks, or failing that from libyaml's words."""
    if lines[line].startswith("```"):
        return "remove the Markdown fence"
    if any(text.lstrip().startswith("//") for text in lines[max(0, line - 1) : line + 1]):
        return "a comment starts with `#`"
    if re.match(r" *\t", lines[line]):
        return "indent with spaces, not tabs"
    if re.fullmatch(r"\s*([\ufdd0-\ufdef])[0-9]+\1\s*", lines[line]):
        return "to put a map's keys beside others, write `<<: {{ … }}`; for a list's items, `- <<: {{ … }}`"
    if re.match(r"<{7}|={7}|>{7}", lines[line]):
        return "resolve the merge conflict"
    return next((hint for part, hint in _HINTS.items() if part in problem), _INDENT)


def _no_break_space(at: Origin) -> TemplaterError:
    return TemplaterError("a no-break space stands for a space here", at, "retype it; it comes from pasted web pages")


def refusing_no_break_spaces(events: Iterable[Any], place: Callable[[int], Origin]) -> Iterator[Any]:
    """To YAML one is text, so as indentation or after a colon it would silently change the structure."""
    for event in events:
        if getattr(event, "style", None) == "" and _NO_BREAK_SPACE.match(event.value):
            raise _no_break_space(place(event.start_mark.line))
        yield event


def json_values(source: str) -> list[tuple[str, int]]:
    """The objects of a JSON stream, such as jq prints, each with its first line. Empty for any other text.

    Like kubectl, this goes by the content, since a pipe has no name.
    """
    values = []
    line, start = 1, 0
    following = _past_space(source, 0)
    while source.startswith("{", following):
        line += source.count("\n", start, following)
        start = following
        try:
            _, end = json.JSONDecoder().raw_decode(source, start)
        except (ValueError, RecursionError):
            return []
        values.append((source[start:end], line))
        following = _past_space(source, end)
    return values if following == len(source) else []


def _past_space(source: str, start: int) -> int:
    space = _JSON_SPACE.match(source, start)
    return space.end() if space else start


def json_as_yaml(source: str) -> str:
    """Respells what libyaml refuses or folds: surrogate pairs, some raw characters, a newline before a colon."""

    def respell(match: re.Match[str]) -> str:
        found = match.group()
        character = json.loads(f'"{found}"')
        return found if character == "\\" else f"\\U{ord(character):08x}"

    source = re.sub(r'"([ \t\r]*\n\s*):', r'":\1', source)
    pair = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    return re.sub(rf"\\\\|{pair}|[\x7f-\x9f\u2028\u2029\ufffe\uffff]", respell, source)
