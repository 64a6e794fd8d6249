"""Runs the command line inside the test's process, where libraries and compiled schemas are already loaded."""

import contextlib
import subprocess
import tempfile

import pytest

from templater.cli.main import main


def run_in_process(arguments, folder, stdin):
    """What `subprocess.run` would return. The streams are real files, since the command writes to descriptors."""
    with _stream() as given, _stream() as out, _stream() as err:
        given.write(stdin)
        given.seek(0)
        with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ended:
            patch.setattr("sys.stdin", given)
            patch.setattr("sys.stdout", out)
            patch.setattr("sys.stderr", err)
            main(arguments, prog_name="templater")
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, ended.value.code, out.read(), err.read())


def _stream():
    return tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace")
