"""`sync`."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import click
from sqlite_utils import Database

from prcite_bot.faces.cli.console import first_few, index_options, show, start
from prcite_bot.faces.cli.indexing import add_vectors
from prcite_bot.present.wording import changes_in_words, plural
from prcite_bot.service.access import access_notes
from prcite_bot.service.updating import sync_repository
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError
from prcite_index.sources.github.addresses import repository_named
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing

_NUMBERS_SHOWN = 10


def _repository(_context: click.Context, _argument: click.Parameter, value: str) -> str:
    try:
        repository_named(value)
    except PrciteError as error:
        raise click.BadParameter(str(error)) from None
    return value


def _past_day(_context: click.Context, _option: click.Parameter, value: datetime | None) -> date | None:
    if value and value.date() > datetime.now(UTC).date() + timedelta(days=1):  # it is tomorrow somewhere
        raise click.BadParameter(f"{value.date()} is in the future.")
    return value.date() if value else None


@click.command(short_help="Fetch a repository's PRs and issues from GitHub.")
@click.argument("repository", metavar="OWNER/NAME", callback=_repository)
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    callback=_past_day,
    help="Leave out what was last updated before this day.",
)
@click.option("--no-vectors", is_flag=True, help="Stop once look-ups, counts and keyword search work.")
@index_options
def sync(repository: str, since: date | None, no_vectors: bool, data: Path | None, config: Path | None) -> None:
    """Fetch the PRs and then the issues of OWNER/NAME, or of the repository at a URL, with the token in GITHUB_TOKEN.

    The last updated come first. Later runs fetch only what changed, and one that was cut short is carried on.
    """
    settings = start(config, data=data)
    with writing(settings.data) as db:
        sync_and_tell(db, settings, repository, since)
        if not no_vectors:
            add_vectors(db, settings)


def sync_and_tell(db: Database, settings: Settings, repository: str, since: date | None = None) -> None:
    report = sync_repository(db, settings, repository, since)
    for name in report.renamed_from:
        show(f"{name} is now {report.repository}. Both names work.")
    if fetched := report.counts.total():
        show(f"{report.repository}: fetched {plural(fetched, 'PR')}; {changes_in_words(report.counts)}.")
    elif not report.missing:
        show(f"{report.repository}: no PR is new or changed{f' since {since}' if since else ''}.")
    if fetched := report.issue_counts.total():
        show(f"{report.repository}: fetched {plural(fetched, 'issue')}; {changes_in_words(report.issue_counts)}.")
    if report.why_no_issues:
        show(f"{report.repository}: issues are left out, since {report.why_no_issues}.")
    for noun, missing in (("PR", report.missing), ("issue", report.missing_issues)):
        if missing:
            numbers = first_few([f"#{number}" for number in missing], _NUMBERS_SHOWN)
            show(f"GitHub failed to give {plural(len(missing), noun)} ({numbers}). A later sync asks again.", err=True)
    for note in access_notes(settings, Catalog(db, EVERY_REPOSITORY).repositories()):
        show(f"Note: {note}")
