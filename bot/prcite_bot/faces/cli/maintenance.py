"""`backup`, `restore`, `doctor` and `feedback`."""

import json
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from prcite_bot.faces.cli.console import index_options, pulls_and_issues, show, start
from prcite_bot.present.wording import plural
from prcite_bot.service import backups
from prcite_bot.service.feedback import Feedback
from prcite_bot.service.state import STATE_FILE, open_state
from prcite_index.errors import PrciteError
from prcite_index.model.text import squash


@contextmanager
def _tidy_on_sigterm() -> Iterator[None]:
    """Python would end at once, and leave the unfinished copy behind."""
    usual = signal.signal(signal.SIGTERM, lambda *_: sys.exit("Error: Stopped by SIGTERM."))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@click.command(short_help="Copy the data to one file, even while serving.")
@click.argument("file", type=click.Path(path_type=Path))
@index_options
def backup(file: Path, data: Path | None, config: Path | None) -> None:
    """Write a checked copy of the data folder to FILE, a zip. The bot and its imports go on meanwhile."""
    folder = start(config, data=data).data
    with _tidy_on_sigterm():
        count = backups.back_up(folder, file)
    what = pulls_and_issues(count, backups.issues_in(folder))
    show(f"Backed up {what} to {file} ({file.stat().st_size / 1e6:,.1f} MB).")


@click.command(short_help="Fill a new data folder from a backup.")
@click.argument("file", type=click.Path(path_type=Path))
@index_options
def restore(file: Path, data: Path | None, config: Path | None) -> None:
    """Unpack the backup FILE into the data folder, which must not hold an index."""
    folder = start(config, data=data).data
    with _tidy_on_sigterm():
        count = backups.restore(file, folder)
    show(f"Restored {pulls_and_issues(count, backups.issues_in(folder))} to {folder}.")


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


@click.command(short_help="List the disliked and the declined questions.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each.")
@index_options
def feedback(as_json: bool, data: Path | None, config: Path | None) -> None:
    """List the questions from Discord whose answer got a thumbs down, then those that got no answer."""
    settings = start(config, data=data)
    if not settings.feedback_days:
        raise PrciteError("No questions are kept. To opt in, set PRCITE_FEEDBACK_DAYS, for the bot too, to 30 or so.")
    if not (settings.data / STATE_FILE).exists():
        raise PrciteError(f"The bot has not run on {settings.data}. Name its folder with --data.")
    with closing(open_state(settings.data)) as db:
        complaints = Feedback(db, settings.feedback_days).complaints()
    for complaint in complaints:
        if as_json:
            click.echo(json.dumps(complaint._asdict()))
        else:
            votes = f"{complaint.dislikes} down, {complaint.likes} up" if complaint.dislikes else "declined"
            show(f"{complaint.at[:10]} ({votes}) {squash(complaint.question)}")
            show(f"  {complaint.status}: {complaint.reply}", dim=True)
    if not complaints:
        show(f"No question of the last {plural(settings.feedback_days, 'day')} was disliked or declined.", err=True)
