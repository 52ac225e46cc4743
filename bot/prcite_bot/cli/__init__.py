"""The `prcite` command. Each subcommand parses its arguments, calls the library and prints."""

import sqlite3
from typing import Any

import click

from prcite_bot.cli import asking, indexing, serving, status
from prcite_index.errors import PrciteError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PrciteError as error:
            raise click.ClickException(str(error)) from error
        except sqlite3.DatabaseError as error:
            raise click.ClickException(f"The index cannot be read: {error}.") from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prcite")
def main() -> None:
    """Answer questions about pull requests, quoting the fields that prove each answer.

    \b
    prcite index ~/dumps
    prcite ask "what did #112 fix?"
    DISCORD_TOKEN=... prcite serve --dumps ~/dumps
    """


for _command in (
    indexing.index,
    asking.ask,
    asking.chat,
    serving.serve,
    status.status,
    indexing.parse,
    indexing.rebuild,
    indexing.forget,
    indexing.embed,
):
    main.add_command(_command)
