"""The format of a snapshot, and its comparison, for `templater test` and for pytest."""

from typing import Any

from templater.diff import report
from templater.diff.review import changes_of, review_of
from templater.diff.sequences import edits
from templater.kube.manifest import manifests_of
from templater.wording import visible
from templater.yamlio.convert import plain
from templater.yamlio.reader import read
from templater.yamlio.writer import dump, dump_all


def snapshot_of(data: Any) -> str:
    """A list of objects as `templater render` prints it, and any other data as one YAML document."""
    return dump_all(plain(data)) if isinstance(data, list) else dump(plain(data))


def differences(old: str, new: str, name: str) -> str:
    """What changed between two snapshots, or nothing. Objects are compared by field, and other data by line.

    `name` is the file of `old`, for the error if it is not YAML.
    """
    if old == new:
        return ""
    before, after = read(old, name), read(new, name)
    if not all(isinstance(document.root, dict) and "kind" in document.root for document in (*before, *after)):
        return _changed_lines(old, new)
    changes = changes_of(manifests_of(before), manifests_of(after))
    return report.as_text(review_of([], changes), colour=False)


def _changed_lines(old: str, new: str) -> str:
    before, after = old.splitlines(), new.splitlines()
    lines: list[str] = []
    for was, now in edits(before, after):
        lines += (f"- {visible(before[index])}\n" for index in was)
        lines += (f"+ {visible(after[index])}\n" for index in now)
    return "".join(lines)
