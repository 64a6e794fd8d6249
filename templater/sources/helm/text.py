"""What a Helm chart's text shows without running it."""

import re
from functools import cached_property

from templater.sources.contents import Contents

_DESCRIBE_VALUES = ("values.yaml", "values.schema.json", "Chart.yaml", "requirements.yaml")
_ACTION = re.compile(rb"\{\{(?!-?\s*/\*)((?:(?!\{\{|\}\}).)*)\}\}", re.DOTALL)
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*"|`[^`]*`')


class ChartText:
    """The templates, values and schemas of a chart and its subcharts. `name in text` asks whether they mention it."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    @cached_property
    def _files(self) -> list[tuple[str, bytes]]:
        return [entry for chart in self._contents.family() for entry in chart.own_files.items() if _counts(*entry)]

    @cached_property
    def _whole(self) -> str:
        return b"\n".join(data for _, data in self._files).decode(errors="replace")

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(re.findall(r"\w+", self._whole))

    def __contains__(self, name: object) -> bool:
        key = str(name)
        # Helm itself reads these two.
        if key in ("global", "tags") or key in self._words:
            return True
        return self._words.issuperset(re.findall(r"\w+", key)) and key in self._whole

    @property
    def without_values(self) -> str:
        """The text that a message may quote and that no user has copied into a layer."""
        return b"\n".join(data for path, data in self._files if path != "values.yaml").decode(errors="replace")

    @cached_property
    def calls_now(self) -> bool:
        return any(calls_now(data) for path, data in self._files if path != "templates/NOTES.txt")


def calls_now(template: bytes) -> bool:
    """Whether a Go template reads the clock."""
    if not re.search(rb"now\b", template):
        return False
    actions = (_STRING.sub(b"", action) for action in _ACTION.findall(template))
    return any(re.search(rb"(?<![\w.$])(now|ago)\b", action) for action in actions)


def _counts(path: str, data: bytes) -> bool:
    if path.startswith("templates/") or path in _DESCRIBE_VALUES:
        return True
    # Any other file may be a template too, through `tpl (.Files.Get …)`.
    return b"{{" in data and not path.startswith(("ci/", "crds/", "tests/", "unittests/")) and not path.endswith(".md")
