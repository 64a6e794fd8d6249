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
_INDENT = "check this line's indentation against the lines above"
_HINTS = {
    "mapping values are not allowed": f"{_INDENT}, and quote a value that holds `: `",
    "cannot start any token": "quote a value that starts with `@`, `%` or a backtick",
    "unknown escape": "in double quotes a backslash escapes; use single quotes for a path or a regular expression",
    "hexdecimal": "in double quotes a backslash escapes; use single quotes for a path or a regular expression",
    "invalid Unicode": "write the character itself, or name a JSON file `.json`",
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
    if "nesting depth" in problem:
        return too_deep(place(error.problem_mark.line))
    lines = source.split("\n")
    mark = error.problem_mark
    if error.context_mark and (mark.line >= len(lines) - 1 or any(part in problem for part in _BLAME_CONTEXT)):
        past_end = not "".join(lines[mark.line :]).strip()
        mark = error.context_mark if past_end or any(part in problem for part in _BLAME_CONTEXT) else mark
    line = min(mark.line, len(lines) - 1)
    hint = next((hint for part, hint in _HINTS.items() if part in problem), _INDENT)
    for number in range(max(0, line - 1), line + 1):
        if _NO_BREAK_SPACE.match(lines[number]):
            return _no_break_space(place(number))
    if lines[line].startswith("```"):
        hint = "remove the Markdown fence"
    elif any(text.lstrip().startswith("//") for text in lines[max(0, line - 1) : line + 1]):
        hint = "a comment starts with `#`"
    elif re.match(r" *\t", lines[line]):
        hint = "indent with spaces, not tabs"
    elif re.fullmatch(r"\s*([\ufdd0-\ufdef])[0-9]+\1\s*", lines[line]):
        hint = "to put a map's keys beside others, write `<<: {{ … }}`; for a list's items, `- <<: {{ … }}`"
    elif re.match(r"<{7}|={7}|>{7}", lines[line]):
        hint = "resolve the merge conflict"
    return TemplaterError(f"invalid YAML: {problem}", place(line), hint)


def _no_break_space(at: Origin) -> TemplaterError:
    return TemplaterError("a no-break space stands for a space here", at, "retype it; it comes from pasted web pages")


def refusing_no_break_spaces(events: Iterable[Any], place: Callable[[int], Origin]) -> Iterator[Any]:
    """To YAML one is text, so as indentation or after a colon it would silently change the structure."""
    for event in events:
        if getattr(event, "style", None) == "" and _NO_BREAK_SPACE.match(event.value):
            raise _no_break_space(place(event.start_mark.line))
        yield event


def json_as_yaml(source: str) -> str:
    """Respells what libyaml refuses or folds: surrogate pairs, some raw characters, a newline before a colon."""

    def respell(match: re.Match[str]) -> str:
        found = match.group()
        character = json.loads(f'"{found}"')
        return found if character == "\\" else f"\\U{ord(character):08x}"

    source = re.sub(r'"([ \t\r]*\n\s*):', r'":\1', source)
    pair = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    return re.sub(rf"\\\\|{pair}|[\x7f-\x9f\u2028\u2029\ufffe\uffff]", respell, source)
