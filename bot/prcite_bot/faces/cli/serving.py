"""`serve`."""

import asyncio
import signal
import sys
from pathlib import Path

import click

from prcite_bot.faces.cli.console import index_options, start
from prcite_bot.service.logs import log_one_line_each
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError


@click.command(short_help="Run the Discord bot.")
@click.option("--dumps", type=click.Path(path_type=Path), metavar="DIR", help="A folder of dumps to watch and index.")
@index_options
def serve(dumps: Path | None, data: Path | None, config: Path | None) -> None:
    """Run the Discord bot, with the token in DISCORD_TOKEN. New dumps are indexed while it answers."""
    run_serve(start(config, data=data, dumps=dumps))


def run_serve(settings: Settings) -> None:
    if not settings.discord_token:
        raise PrciteError("Set DISCORD_TOKEN to your bot's token; docs/discord.md shows how to get one.")
    if settings.dumps and not settings.dumps.exists():
        raise PrciteError(f"The dumps folder {settings.dumps} does not exist. Create it, or name another with --dumps.")
    if settings.dumps and settings.dumps.resolve() == settings.data.resolve():
        raise PrciteError("The dumps and the index need a folder each. Name another with --dumps or --data.")
    for number in (signal.SIGTERM, signal.SIGINT):  # until the service takes over
        signal.signal(number, lambda *_: sys.exit(0))
    from prcite_bot.faces.discord.runner import Service  # discord.py would slow down the other commands

    log_one_line_each(settings)
    asyncio.run(Service(settings, settings.discord_token.get_secret_value().strip()).run())
