"""`parse`, `index`, `rebuild` and `forget`."""

import itertools
import json
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
from sqlite_utils import Database

from prcite_bot.faces.cli.clones import clone_lines
from prcite_bot.faces.cli.console import first_few, index_options, pulls_and_issues, show, start
from prcite_bot.faces.cli.status import gaps
from prcite_bot.present.wording import changes_in_words, plural
from prcite_bot.service.access import access_notes
from prcite_bot.service.updating import read_unread_issues, rebuild_if_outdated, showing_progress
from prcite_bot.settings import Settings
from prcite_index.errors import PrciteError
from prcite_index.model.text import REPO
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.search.models import loading
from prcite_index.sources.git.layout import git_dir_of
from prcite_index.sources.parsing import as_json, parse_path
from prcite_index.sources.payload import Skipped
from prcite_index.store import locks, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from prcite_index.updates import cluster, embedding, forgetting, ingest

_SKIPS_SHOWN = 100  # of one file
_NAMES_SHOWN = 20


@click.command(short_help="Print the PRs in a file as JSON.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--issues", is_flag=True, help="Print the issues too.")
def parse(file: Path, issues: bool) -> None:
    """Print one JSON record for each PR in FILE. Loads no model and opens no index."""
    skipped, found = [], False
    for item in parse_path(file, issues):
        if isinstance(item, Skipped):
            skipped.append(item)
        else:
            found = True
            click.echo(json.dumps(as_json(item)))
    _show_skipped(skipped or ([] if found else [Skipped(str(file), "the folder holds no files")]))
    if not found:
        raise SystemExit(1)


def _repository(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.fullmatch(REPO, value):
        raise click.BadParameter("write it as OWNER/NAME, such as acme/relay")
    return value


@click.command(short_help="Read dumps and clones into the index.")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--repo", metavar="OWNER/NAME", callback=_repository, help="The repository of input that doesn't name one."
)
@click.option("--no-vectors", is_flag=True, help="Stop once look-ups, counts and keyword search work.")
@click.option("--strict", is_flag=True, help="Exit with 1 if anything was skipped.")
@click.option("--scheduler", metavar="ADDRESS", help="Embed on the Dask cluster of this scheduler.")
@index_options
def index(
    paths: tuple[Path, ...],
    repo: str | None,
    no_vectors: bool,
    strict: bool,
    scheduler: str | None,
    data: Path | None,
    config: Path | None,
) -> None:
    """Read files, folders and archives of PRs and issues, and git clones, into the index.

    The format is told from the content. Reading the same dump again changes nothing.
    """
    if scheduler and no_vectors:
        raise click.UsageError("--scheduler and --no-vectors cannot be combined.")
    settings = start(config, data=data)
    # A mistaken address is told now, not after an hour of reading.
    with cluster.connected(scheduler) if scheduler else nullcontext() as client, writing(settings.data) as db:
        report = read_dumps(db, settings, paths, repo)
        if not no_vectors:
            add_vectors(db, settings, client)
    if strict and any(not skip.harmless for skip in report.skipped):
        raise PrciteError("Some input was skipped, and --strict is set. The rest was indexed.")


def read_dumps(db: Database, settings: Settings, paths: Sequence[Path], repo: str | None = None) -> ingest.Report:
    rebuild_if_outdated(db, settings)
    with showing_progress(settings.data, "Reading") as progress:
        report = ingest.ingest(db, paths, repo, progress, settings.issues)
    _show_skipped(report.skipped)
    if earlier := read_unread_issues(db, settings):
        show(f"Read {plural(earlier, 'issue')} from dumps that were indexed before.")
    clones = list(clone_lines(Catalog(db, EVERY_REPOSITORY), report.clones)) if report.clones else []
    if not (report.ids or report.issue_counts or report.forgotten or report.issues_left_out):
        raise PrciteError(_none_found(paths, has_clones=bool(clones)))
    counts = changes_in_words(report.counts)
    skips = sum(not skip.harmless for skip in report.skipped)
    left_out = f"; {report.forgotten:,} left out as forgotten" if report.forgotten else ""
    show(f"{plural(len(report.ids), 'PR')}: {counts}; {skips:,} skipped{left_out}.")
    if report.issue_counts:
        show(f"{plural(report.issue_counts.total(), 'issue')}: {changes_in_words(report.issue_counts)}.")
    if report.issues_left_out:
        show("Note: issues are turned off (PRCITE_ISSUES), so those in the dumps were left out.")
    if report.withdrawn:
        show(f"The clone's history was rewritten, and has lost {plural(report.withdrawn, 'PR')}.")
    for line in clones:
        show(line)
    for note in access_notes(settings, Catalog(db, EVERY_REPOSITORY).repositories()):
        show(f"Note: {note}")
    for gap in gaps(Catalog(db, EVERY_REPOSITORY), report.ids):
        show(f"Note: {gap}")
    return report


def _none_found(paths: Sequence[Path], has_clones: bool) -> str:
    message = f"No pull request was found in {', '.join(map(str, paths))}."
    if has_clones:
        return (
            f"{message} The clone's tags were kept, and tell which releases have the PRs that dumps give a commit for."
        )
    if len(paths) > 1 or not paths[0].is_dir() or git_dir_of(paths[0]):
        return message
    top = next((folder for folder in paths[0].resolve().parents if git_dir_of(folder)), None)
    return f"{message} It is no git clone{f', but lies in one: name {top} to read that' if top else ' either'}."


def add_vectors(db: Database, settings: Settings, dask_client: Any = None) -> None:
    embedder = SentenceEmbedder(settings.model_spec)
    loading.prepare(embedder.spec)  # before the bar, which its messages would break
    workers = cluster.worker_pool(dask_client, embedder.spec) if dask_client else nullcontext()
    with workers as pool, showing_progress(settings.data, "Embedding") as progress:
        embedded = embedding.embed_pending(db, embedder, progress, pool, settings.issues)
    if embedded:
        show(f"Embedded {plural(embedded, 'text')}.")


def _show_skipped(skipped: Iterable[Skipped]) -> None:
    for source, group in itertools.groupby(skipped, lambda skip: skip.source):
        skips = sorted(group, key=lambda skip: skip.line is not None)  # what ended the reading must show
        for skip in skips[:_SKIPS_SHOWN]:
            show(f"Skipped {skip}".replace("\n", " "), err=True)
        if len(skips) > _SKIPS_SHOWN:
            show(f"Skipped {source}: {len(skips) - _SKIPS_SHOWN:,} more rows", err=True)


@click.command(short_help="Derive every record again from what is stored.")
@click.option("--no-vectors", is_flag=True, help="Don't embed the texts that changed.")
@index_options
def rebuild(no_vectors: bool, data: Path | None, config: Path | None) -> None:
    """Derive every record again from the stored input. The dumps are not needed, and a running bot keeps answering."""
    settings = start(config, data=data)
    with writing(settings.data, create=False) as db:
        with showing_progress(settings.data, "Rebuilding") as progress:
            pulls = ingest.rebuild(db, progress)
        show(f"Rebuilt {pulls_and_issues(pulls, Catalog(db, EVERY_REPOSITORY).issues.size())}.")
        if not no_vectors:
            add_vectors(db, settings)
            with locks.transaction(db):
                vectors.drop_other_models(db, settings.model_spec.vector_name())


@click.command(short_help="Erase a PR, an issue, a repository or a file.")
@click.argument("target")
@click.option("--dry-run", is_flag=True, help="Say what would be erased, and change nothing.")
@click.option("--undo", is_flag=True, help="Let `index` read TARGET again.")
@index_options
def forget(target: str, dry_run: bool, undo: bool, data: Path | None, config: Path | None) -> None:
    """Erase TARGET from the index, and keep it out when dumps are read again.

    TARGET is a PR or an issue (12, relay#12, acme/relay#12 or its URL), a repository (acme/relay), or an indexed file
    or clone.
    """
    if undo and dry_run:
        raise click.UsageError("--undo and --dry-run cannot be combined.")
    with writing(start(config, data=data).data, create=False) as db:
        if undo:
            show(f"{forgetting.allow_again(db, target)} will be read again by the next `prcite index`.")
            return
        plan = forgetting.plan(db, target) if dry_run else forgetting.forget(db, target)
    if plan.is_repeat:
        show(f"{plan.target} is forgotten already{'' if dry_run else ', and nothing of it is left in the index'}.")
        return
    names = first_few(plan.removed + plan.removed_issues, _NAMES_SHOWN)
    what = pulls_and_issues(len(plan.removed), len(plan.removed_issues))
    show(f"{'Would erase' if dry_run else 'Erased'} {what}{names and ': '}{names}")
    if plan.thinned or plan.thinned_issues:
        show(
            f"{pulls_and_issues(len(plan.thinned), len(plan.thinned_issues))} that other files hold too"
            f" {'would lose' if dry_run else 'lost'} what only this file said."
        )
