"""Writes and removes snapshots."""

import os
from collections.abc import Sequence
from contextlib import suppress

from templater import files
from templater.chart_tests.suite import SNAPSHOTS, Suite, Update
from templater.errors import TemplaterError
from templater.origins import Origin


def refuse_unless_writable(suite: Suite) -> None:
    """Snapshots are written only inside a chart's own folder."""
    if suite.folder is None:
        raise TemplaterError("--update needs a chart's folder", Origin(suite.shown), "run it on the chart's source")
    snapshots = os.path.join(suite.folder, SNAPSHOTS)
    if not files.inside(snapshots, suite.folder):
        raise TemplaterError("this folder leads outside the chart", Origin(snapshots), "replace the link with a folder")


def apply(updates: Sequence[Update]) -> None:
    """Every new text is on the disk before the first snapshot is touched, so a full disk changes none."""
    texts = {update.path: update.text for update in updates}
    staged: dict[str, str] = {}
    try:
        for path, text in texts.items():
            if text is not None:
                folder = os.path.dirname(path)
                os.makedirs(folder, exist_ok=True)
                staged[path] = os.path.join(folder, f".staged-{os.getpid()}-{len(staged)}")
                with open(staged[path], "xb") as stream:
                    stream.write(text.encode())
        for path in texts:
            if path in staged:
                os.replace(staged[path], path)
            else:
                os.remove(path)
    except OSError as error:
        hint = "check the folder's permissions and the free space"
        raise TemplaterError(f"cannot update this snapshot: {error.strerror}", Origin(path), hint) from None
    finally:
        for leftover in staged.values():
            with suppress(OSError):
                os.remove(leftover)
