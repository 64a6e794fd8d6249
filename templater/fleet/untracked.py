"""The generated files that a commit would leave out."""

import os

from templater import files
from templater.fleet.layout import generated
from templater.fleet.ownership import MARKER
from templater.origins import Origin
from templater.programs import run


def untracked_files(output: str) -> list[str]:
    """Those that the repository at the working directory does not track, even if it ignores them."""
    if not files.inside(output, os.curdir):
        return []
    folder = os.path.relpath(os.path.realpath(output))
    command = ["git", "ls-files", "--others", "-z", "--", f":(literal){folder}"]
    listing = run(command, Origin(output), "run this at the top of the fleet's repository")
    return list(filter(_is_generated, os.fsdecode(listing).split("\0")[:-1]))


def _is_generated(path: str) -> bool:
    if os.path.basename(path) == MARKER:
        return True
    return path.endswith(".yaml") and os.path.isfile(path) and generated(files.read_bytes(path)) is not None
