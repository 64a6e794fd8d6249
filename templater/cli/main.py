"""The `templater` command."""

import errno
import importlib
import io
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import click

from templater import __version__
from templater.cli.console import COULD_NOT, output_failure, say, say_error, stand_in_for_closed_streams
from templater.errors import TemplaterError

_OUT_OF_MEMORY = TemplaterError("out of memory", hint="allow the process more memory, or give it less input at a time")
_MODULE_OF = {
    "render": "charts",
    "values": "charts",
    "test": "chart_tests",
    "check": "streams",
    "mutate": "streams",
    "plan": "plan",
    "build": "fleets",
    "diff": "diff",
    "init": "fleets",
}


class _Commands(Mapping[str, click.Command]):
    """Loads a command's module when the command is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        command: click.Command = getattr(importlib.import_module(f"templater.cli.{_MODULE_OF[name]}"), name)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_MODULE_OF)

    def __len__(self) -> int:
        return len(_MODULE_OF)


@contextmanager
def _inert_usage_errors() -> Iterator[None]:
    """click's errors quote arguments as they were typed, so they go through `say` like every other message."""
    try:
        yield
    except click.UsageError as error:
        usage = io.StringIO()
        error.show(usage)
        say(usage.getvalue().rstrip("\n"))
        sys.exit(error.exit_code)


class _Group(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        stand_in_for_closed_streams()
        try:
            return super().main(*args, **kwargs)
        except MemoryError:
            # It is printed after this block, when the traceback has let go of the memory.
            failure = _OUT_OF_MEMORY
        except OSError as error:
            if error.errno == errno.ENOMEM:
                failure = _OUT_OF_MEMORY
            elif error.errno in (errno.EBADF, errno.ENOSPC) and error.filename is None:
                failure = output_failure(error)  # click writes help and the version itself
            else:
                raise
        say_error(failure)
        sys.exit(COULD_NOT)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _inert_usage_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _inert_usage_errors():
                return super().invoke(ctx)
        except TemplaterError as error:
            say_error(error)
            ctx.exit(COULD_NOT)
        except KeyboardInterrupt:
            ctx.exit(130)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in ("template", "lint") and not ctx.resilient_parsing:
            ctx.fail(f"Helm's `{args[0]}` is part of `templater render`.")
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Group,
    commands=_Commands(),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, message="templater %(version)s")
def main() -> None:
    """Render Kubernetes manifests from Jinja2 charts and layered values, check them, and plan where pods land.

    \b
    Example:
      templater init shop && cd shop && templater build

    Exit status: 0 fine; 1 the answer is no (errors, drift, pending pods); 2 the job could not be done.
    """
