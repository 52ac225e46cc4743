"""`status`, and what the dumps lack."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import click
import msgspec

from prcite_bot.faces.cli.clones import clone_lines, clones_as_json
from prcite_bot.faces.cli.console import index_options, pulls_and_issues, show, start
from prcite_bot.present.wording import freshness, plural
from prcite_bot.service.access import access_notes, restriction
from prcite_bot.service.failures import abandoned, failures_in
from prcite_bot.settings import Settings
from prcite_index.query.columns import carries
from prcite_index.store import erasure, locks, syncs, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import has_index, index_or_blank
from prcite_index.store.sql import ANY, Clause

_LOSSES = {
    "title": "no title (as in event feeds since October 2025, and some merge commits): they can't be searched for",
    "description": "no description: what they fixed is told from commit messages at best",
    "author": "no author: who opened them can't be answered",
    "landed": "no merge field: whether they landed can't be answered",
    "reviews": "no reviews: approvals can't be answered",
    "comments": "no comments: questions on their discussion can't be answered",
    "files": "no file lists: what they touch can't be answered",
}


def gaps(catalog: Catalog, ids: tuple[int, ...] | None = None) -> Iterator[str]:
    """What cannot be answered for some PRs, or for those of the whole index."""
    among = Clause("1") if ids is None else Clause(f"id IN {ANY}", [json.dumps(ids)])
    total = catalog.count(among)

    def share(count: int) -> str:
        return "1 PR has" if count == 1 else f"all {count:,} PRs have" if count == total else f"{count:,} PRs have"

    if unplaced := catalog.count(among, Clause("repo_key = ''")):
        yield (
            f"{share(unplaced)} no repository, so answers can't link to them. Index their files with --repo OWNER/NAME."
        )
    for field, loss in _LOSSES.items():
        if count := catalog.count(among, Clause(f"NOT {carries(field)}")):
            yield f"{share(count)} {loss}."


@click.command(short_help="Show what is indexed, and how fresh it is.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@index_options
def status(as_json: bool, data: Path | None, config: Path | None) -> None:
    """Show what is indexed, how fresh it is, and what the dumps lack."""
    settings = start(config, data=data)
    with closing(index_or_blank(settings.data)) as db, db.atomic():
        catalog = Catalog(db, EVERY_REPOSITORY)
        summary = _summary(settings, catalog)
        for line in [json.dumps(summary)] if as_json else _in_words(settings, catalog, summary):
            show(line)


def _summary(settings: Settings, catalog: Catalog) -> dict[str, Any]:
    listed = [
        {
            "repo": repo.name,
            "pull_requests": repo.pull_requests,
            "issues": repo.issues if settings.issues else 0,
            "as_of": repo.as_of and repo.as_of[:10],
            "synced_at": repo.synced_at,
            "private": bool(repo.is_private),
            "restriction": restriction(settings, repo.key, catalog.repositories()),
        }
        for repo in catalog.repositories()
    ]
    # The index knows how a sync failed, whoever ran it. Only the bot knows of a crash, or of a clone.
    failures = {one.name: one.failure for one in syncs.statuses(catalog.db) if one.key and one.failure}
    known = {failure.message for failure in failures.values()}
    failures |= {source: one for source, one in failures_in(settings.data).items() if one.message not in known}
    return {
        "pull_requests": catalog.size(),
        "vectors": vectors.count(catalog.db, model := settings.model_spec.vector_name()),
        "issues": catalog.issues.size() if settings.issues else 0,
        "issue_vectors": vectors.count(catalog.db, model, of_issues=True) if settings.issues else 0,
        "as_of": (catalog.as_of() or "")[:10] or None,
        "repositories": listed,
        "clones": clones_as_json(catalog),
        "working": msgspec.to_builtins(locks.activities(settings.data)),
        "abandoned": list(map(str, abandoned(settings.data))),
        "failures": [{"source": source, "at": one.at, "message": one.message} for source, one in failures.items()],
        "model": settings.model,
        "data": str(settings.data),
    }


def _in_words(settings: Settings, catalog: Catalog, summary: dict[str, Any]) -> Iterator[str]:
    total, issues = summary["pull_requests"], summary["issues"]
    if not catalog.both.size():
        what = "The index in {} is empty. Fill it" if has_index(settings.data) else "There is no index in {}. Make one"
        yield f"{what.format(settings.data)} with `prcite index PATH` or `prcite sync OWNER/NAME`."
    else:
        yield f"{pulls_and_issues(total, issues)} in {settings.data}"
        for repo in catalog.repositories():
            where = f"; {rule}" if (rule := restriction(settings, repo.key, catalog.repositories())) else ""
            fresh = freshness(repo.as_of, repo.synced_at)
            held = pulls_and_issues(repo.pull_requests, repo.issues) if issues else f"{repo.pull_requests:,}"
            yield f"  {repo.name or '(no repository)'}: {held}, {fresh}{where}"
        yield from clone_lines(catalog)
        is_idle = summary["vectors"] + summary["issue_vectors"] < total + issues and not summary["working"]
        of_issues = f", and {summary['issue_vectors']:,} of {plural(issues, 'issue')}" if issues else ""
        pending = "; `prcite index` or `prcite serve` adds the rest" * is_idle
        yield f"Vectors: {summary['vectors']:,} of {total:,}{of_issues}, by {settings.model}{pending}"
        if hidden := catalog.issues.size() - issues:
            yield f"Note: issues are turned off (PRCITE_ISSUES), which hides the {hidden:,} in the index."
        yield from (f"Note: {note}" for note in (*access_notes(settings, catalog.repositories()), *gaps(catalog)))
    if erasure.is_unfinished(catalog.db):
        yield f"Note: {erasure.UNFINISHED}"
    for one in syncs.statuses(catalog.db):
        if one.since:
            yield f"Note: {one.name} was synced without the PRs last updated before {one.since[:10]}."
        if one.why_no_issues:
            yield f"Note: {one.name} was synced without its issues, since {one.why_no_issues}."
    yield from (f"At work: {locks.Activity(**activity)}" for activity in summary["working"])
    yield from (f"Failed at {one['at']}: {one['source']}: {one['message']}" for one in summary["failures"])
    yield from (f"Left alone until it changes: {dump}. {cause}" for dump, cause in abandoned(settings.data).items())
