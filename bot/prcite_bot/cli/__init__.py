"""The `prcite` command. Each subcommand parses its arguments, calls the library and prints."""

import pkgutil
import sqlite3
from typing import Any

import click

from prcite_index.errors import PrciteError

# Each command's module is imported only when it runs: `ask` needs no reader, and `index` no classifier.
_MODULES = {
    "index": "indexing",
    "ask": "asking",
    "chat": "asking",
    "serve": "serving",
    "status": "status",
    "parse": "indexing",
    "rebuild": "indexing",
    "forget": "indexing",
    "backup": "care",
    "restore": "care",
    "doctor": "care",
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PrciteError as error:
            raise click.ClickException(str(error)) from error
        except sqlite3.DatabaseError as error:
            raise click.ClickException(
                f"The index cannot be read: {error}. `prcite doctor` says what to do."
            ) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(f"{__name__}.{_MODULES[cmd_name]}:{cmd_name}") if cmd_name in _MODULES else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prcite")
def main() -> None:
    """Answer questions about pull requests, quoting the fields that prove each answer.

    \b
    prcite index ~/dumps
    prcite ask "what did #112 fix?"
    DISCORD_TOKEN=... prcite serve --dumps ~/dumps
    """
