"""What to write instead of a habit from Go templates or from ordinary Jinja."""

import re

_OPEN = r"\{\{-?\s*"
_HABITS = (
    (_OPEN + r"/\*", "a comment is `{# … #}`"),
    (_OPEN + r"(if|else)\b", "write `{% if values.x %}` … `{% elif … %}` … `{% else %}` … `{% endif %}`"),
    (_OPEN + r"range\s", "write `{% for item in values.x %}` … `{% endfor %}`; for a map, `values.x.items()`"),
    (
        _OPEN + r"with\s|\{%-?\s*with\s[^=]*%\}",
        "write `key: {{ values.x or none }}`, which drops the key when the value is empty",
    ),
    (_OPEN + r"end\s*-?\}\}", "close a block with `{% endif %}`, `{% endfor %}` or `{% endmacro %}`"),
    (_OPEN + r"define\s", "write `{% macro name() %}` … `{% endmacro %}`"),
    (_OPEN + r"(include|template)\s", 'write `{% import "_helpers.j2" as my %}`, then `<<: {{ my.macro() }}`'),
    (_OPEN + r"\$\w+\s*:?=", "write `{% set name = … %}`"),
    (_OPEN + r"toYaml\b|\|\s*(toYaml|nindent)\b", "write `key: {{ values.x }}`: a hole takes a map or list as it is"),
    (r"\|\s*s?quote\b|" + _OPEN + r"quote\s", 'write `"{{ values.x }}"`: a hole in quotes is a string'),
    (r"\|\s*default\s+[^\s(|}%]|" + _OPEN + r"default\s", "write `values.x or 1`, or `values.x | default(1)`"),
    (r"\|\s*required\b|" + _OPEN + r"required[\s(]", 'write `values.x or fail("set x")`'),
    (_OPEN + r"printf\s", "put the holes side by side: `{{ a }}-{{ b }}`"),
    (_OPEN + r"tpl[\s(]", "values are never templates; `text(path)` renders a file of the chart"),
    (r"\|\s*(toJson|tojson)\b", "the filter is `to_json`"),
    (r"\|\s*sha256sum\b", "the filter is `sha256`"),
    (r"\.Files\.Get.*\|\s*b64enc\b", 'write `{{ file("files/name", base64=true) }}`'),
    (r"\|\s*b64enc\b", "the filter is `b64encode`"),
    (r"\|\s*trunc\b", "write `name | dns_name`, or `name[:63]`"),
    (r"\|\s*(random|shuffle)\b", "a render is repeatable, so nothing is random; pass the value in"),
    (r"\|\s*safe\b", "remove `safe`: a hole needs no escaping"),
    (r"\|\s*trim(Suffix|Prefix)\b", "write `name.removesuffix(…)` or `name.removeprefix(…)`"),
    (r"\{[{%][^}]*\b(null|nil)\b", "an absent value is `none`"),
    (r"\{[{%][^}]*(&&|\|\|)", "write `and` and `or`"),
    (r":\s+\{\{-", "remove the `-`: it joins the hole to its key"),
    (r"\.Files\.Glob", 'write `{% for path in files("files/*") %}`'),
    (r"\.Files\.", 'write `{{ file("files/name") }}`'),
    (r"\.Capabilities\b", 'write `release.kubeVersion | version >= "1.34"`, or `"v1" in release.apiVersions`'),
)


def habit_hint(line: str) -> str | None:
    """What to write instead, if a template's line shows a known habit."""
    hints = [hint for pattern, hint in _HABITS if re.search(pattern, line)][:1]
    if match := re.search(r"(?<![\w.])\$?\.?(Values|Release|Chart)((?:\.\w+)+)", line):
        root, rest = match[1].lower(), match[2]
        rest = rest if root == "values" else rest[:2].lower() + rest[2:]
        hints.append(f"write `{root}{rest}` for `{match[0]}`")
    elif not hints and re.search(_OPEN + r"[$.]", line):
        hints.append("to pass `{{ … }}` on to another program, put it between `{% raw %}` and `{% endraw %}`")
    return "; ".join(hints) or None
