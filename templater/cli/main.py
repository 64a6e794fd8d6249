"""The `templater` command."""

from typing import Any

import click

from templater import __version__
from templater.cli import charts, fleets, streams
from templater.cli.console import COULD_NOT, say_error
from templater.errors import TemplaterError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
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
    commands=[
        charts.render,
        charts.values,
        streams.check,
        streams.mutate,
        streams.plan,
        fleets.build,
        fleets.diff,
        fleets.init,
    ],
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
