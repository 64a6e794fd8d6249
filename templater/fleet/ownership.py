"""An output folder belongs to one fleet file: another would take its files for stale ones, and remove them.

The folder's owner is the fleet.yaml beside it, unless a file in it names another.
"""

import os

from templater import files
from templater.errors import TemplaterError
from templater.fleet.config import output_of
from templater.fleet.model import Fleet
from templater.fleet.tree import tree_errors
from templater.origins import Origin

MARKER = ".templater-fleet"
_USUAL_OWNER = os.path.join(os.pardir, "fleet.yaml")


def refuse_other_owner(fleet: Fleet) -> None:
    """Raises if another fleet file owns the output folder and still builds into it."""
    owner = _recorded_owner(fleet.output)
    if owner == _as_owner(fleet) or not files.names_in(fleet.output):
        return
    other = os.path.relpath(os.path.join(os.path.realpath(fleet.output), owner))
    if _builds_into(other, fleet.output):
        message = f"the output folder {fleet.output} belongs to {other}, and this build would remove its files"
        raise TemplaterError(message, Origin(fleet.file), "give this fleet an `output` of its own")


def record_owner(fleet: Fleet) -> None:
    """Makes the output folder this fleet's."""
    owner = _as_owner(fleet)
    if not os.path.isdir(fleet.output) or owner == _recorded_owner(fleet.output):
        return
    marker = os.path.join(fleet.output, MARKER)
    with tree_errors("write", fleet.output):
        if os.path.lexists(marker):
            os.unlink(marker)
        if owner != _USUAL_OWNER:
            with open(marker, "xb") as stream:
                stream.write(os.fsencode(owner) + b"\n")


def _as_owner(fleet: Fleet) -> str:
    return os.path.relpath(os.path.realpath(fleet.file), os.path.realpath(fleet.output))


def _recorded_owner(output: str) -> str:
    marker = os.path.join(output, MARKER)
    return files.read_text(marker).strip() if os.path.isfile(marker) else _USUAL_OWNER


def _builds_into(fleet_file: str, output: str) -> bool:
    try:
        return os.path.realpath(output_of(fleet_file)) == os.path.realpath(output)
    except TemplaterError:
        return False  # it is gone, or is some other tool's fleet.yaml
