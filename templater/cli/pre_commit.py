"""The pre-commit hook: `build --check` with the hook's arguments, and then that git tracks what it found."""

import shlex
import sys

from templater.cli.console import COULD_NOT, NO, say, say_error
from templater.cli.fleets import build
from templater.cli.main import main
from templater.errors import TemplaterError
from templater.fleet.config import output_of
from templater.fleet.untracked import untracked_files
from templater.wording import listed, visible


def hook(arguments: list[str]) -> int:
    """The exit status. pre-commit hides unstaged changes from a hook, but leaves untracked files in its sight."""
    try:
        main(["build", "--check", *arguments], prog_name="templater")
    except SystemExit as done:
        if done.code:
            raise
    try:
        output = output_of(build.make_context("build", [*arguments]).params["fleet_file"])
        untracked = untracked_files(output)
    except TemplaterError as error:
        say_error(error)
        return COULD_NOT
    if not untracked:
        return 0
    say(visible(f"git does not track {listed(untracked)}; run `git add {shlex.quote(output)}`"))
    say("if git ignores a generated file, change that rule: the cluster gets only what is committed")
    return NO


if __name__ == "__main__":
    sys.exit(hook(sys.argv[1:]))
