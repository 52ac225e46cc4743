"""The `prcite` command. Each subcommand parses its arguments, calls the library and prints."""

import atexit
import gc
import pkgutil
import sqlite3
from collections import UserDict
from typing import Any

import click

from prcite_index.errors import PrciteError
from prcite_index.gc_tuning import fewer_collections

# Each command's module is imported only when it runs: `ask` needs no reader, and `index` no classifier.
_MODULES = {
    "index": "indexing",
    "sync": "syncing",
    "ask": "asking",
    "chat": "asking",
    "serve": "serving",
    "mcp": "assistants",
    "status": "status",
    "parse": "indexing",
    "rebuild": "indexing",
    "forget": "indexing",
    "backup": "maintenance",
    "restore": "maintenance",
    "doctor": "maintenance",
    "feedback": "maintenance",
}

atexit.register(gc.freeze)  # or Python looks through every library's objects for cycles on its way out


class _LazyCommands(UserDict[str, Any]):
    """Holds each command's module name, and gives the command. click takes its "Did you mean" from the keys."""

    def __getitem__(self, name: str) -> Any:
        with fewer_collections():
            return pkgutil.resolve_name(f"{__name__}.{self.data[name]}:{name}")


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
        return list(self.commands)


@click.group(cls=_Commands, commands=_LazyCommands(_MODULES), context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="prcite")
def main() -> None:
    """Answer questions about pull requests, quoting the fields that prove each answer.

    \b
    prcite index ~/dumps
    prcite ask "what did #112 fix?"
    DISCORD_TOKEN=... prcite serve --dumps ~/dumps
    """
