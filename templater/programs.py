"""Runs the programs that a fleet may need: helm and git."""

import subprocess
from collections.abc import Sequence

from templater.errors import TemplaterError
from templater.origins import Origin


def run(command: Sequence[str], at: Origin | None, hint: str, *, stdin: bytes = b"", cwd: str | None = None) -> bytes:
    """Its standard output. `hint` is for a run that fails."""
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=cwd, check=False)
    except (OSError, ValueError) as error:
        problem = "is not on PATH" if isinstance(error, FileNotFoundError) else f"cannot be run: {error}"
        raise TemplaterError(f"{command[0]} is needed here, but {problem}", at, f"install {command[0]}") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").partition("\n\nUse --debug")[0].split())
        raise TemplaterError(f"{command[0]} {command[1]} failed: {said}", at, hint)
    return done.stdout
