"""`backup`, `restore` and `doctor`."""

import logging
from pathlib import Path

import click

from prcite_bot.faces.cli.console import index_options, show, start
from prcite_bot.present.wording import plural
from prcite_bot.service import backups
from prcite_index.errors import PrciteError


@click.command(short_help="Copy the data to one file, even while serving.")
@click.argument("file", type=click.Path(path_type=Path))
@index_options
def backup(file: Path, data: Path | None, config: Path | None) -> None:
    """Write a checked copy of the data folder to FILE, a zip. The bot and its imports go on meanwhile."""
    count = backups.back_up(start(config, data=data).data, file)
    show(f"Backed up {plural(count, 'PR')} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command(short_help="Fill a new data folder from a backup.")
@click.argument("file", type=click.Path(path_type=Path))
@index_options
def restore(file: Path, data: Path | None, config: Path | None) -> None:
    """Unpack the backup FILE into the data folder, which must not hold an index."""
    folder = start(config, data=data).data
    show(f"Restored {plural(backups.restore(file, folder), 'PR')} to {folder}.")


@click.command(short_help="Check the set-up, and say how to mend it.")
@index_options
def doctor(data: Path | None, config: Path | None) -> None:
    """Check the settings, the token, the disk, the databases and the models. Exits with 1 if one of them fails."""
    try:
        settings = start(config, data=data)
    except PrciteError as error:
        show(f"{'failed':<8} settings: {error}")
        raise SystemExit(1) from error
    show(f"{'ok':<8} settings: Valid.")
    logging.getLogger("discord").setLevel(logging.ERROR)  # it warns that there is no voice support
    from prcite_bot.faces.cli.doctor import examine  # discord.py would slow down the other commands

    failed = False
    for finding in examine(settings):
        show(f"{finding.level:<8} {finding.subject}: {finding.text}")
        failed |= finding.level == "failed"
    raise SystemExit(int(failed))
