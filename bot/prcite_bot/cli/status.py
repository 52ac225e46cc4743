"""`status`, and what the dumps lack."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click
import msgspec

from prcite_bot.access import access_notes, restriction
from prcite_bot.cli.console import index_options, show, start
from prcite_bot.service.abandoned import abandoned
from prcite_bot.wording import plural
from prcite_index.store import locks, vectors
from prcite_index.store.catalog import Catalog
from prcite_index.store.database import open_index
from prcite_index.store.filters import Filter

_LOSSES = {
    "title": "no title (as in GitHub's event feeds since October 2025): they can't be searched for",
    "description": "no description: what they fixed can't be answered",
    "author": "no author: who opened them can't be answered",
    "landed": "no merge field: whether they landed can't be answered",
    "reviews": "no reviews: approvals can't be answered",
    "comments": "no comments: questions on their discussion can't be answered",
    "files": "no file lists: what they touch can't be answered",
}


def gaps(catalog: Catalog, ids: tuple[int, ...] | None = None) -> Iterator[str]:
    """What cannot be answered for some PRs, or for those of the whole index."""
    among = Filter(ids=ids)
    total = catalog.count(among)

    def share(count: int) -> str:
        return "1 PR has" if count == 1 else f"all {count:,} PRs have" if count == total else f"{count:,} PRs have"

    if unplaced := catalog.count(Filter(repos=("",), ids=among.ids)):
        yield (
            f"{share(unplaced)} no repository, so answers can't link to them. Index their files with --repo OWNER/NAME."
        )
    yield from (
        f"{share(count)} {loss}." for field, loss in _LOSSES.items() if (count := catalog.lacking(field, among))
    )


@click.command(short_help="Show what is indexed, and how fresh it is.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@index_options
def status(as_json: bool, data: Path | None, config: Path | None) -> None:
    """Show what is indexed, how fresh it is, and what the dumps lack."""
    settings = start(config, data=data)
    with closing(open_index(settings.data)) as db:
        repositories = Catalog(db).repositories()
        embedded = vectors.count(db, settings.model_spec.vector_name())
        lacks = [*access_notes(settings, repositories), *gaps(Catalog(db))]
    working, failed = locks.activities(settings.data), abandoned(settings.data)
    total = sum(repository.pull_requests for repository in repositories)
    listed = [
        {"repo": repo.name, "pull_requests": repo.pull_requests, "as_of": repo.as_of and repo.as_of[:10],
         "private": bool(repo.is_private), "restriction": restriction(settings, repo)}
        for repo in repositories
    ]  # fmt: skip
    if as_json:
        as_of = max((repo.as_of[:10] for repo in repositories if repo.as_of), default=None)
        summary = {"pull_requests": total, "vectors": embedded, "as_of": as_of, "repositories": listed}
        summary |= {"working": msgspec.to_builtins(working), "abandoned": list(map(str, failed))}
        click.echo(json.dumps(summary | {"model": settings.model, "data": str(settings.data)}))
        return
    if not total:
        show(f"The index in {settings.data} is empty. Fill it with `prcite index PATH`.")
    else:
        show(f"{plural(total, 'PR')} in {settings.data}")
        for repo in listed:
            show(
                f"  {repo['repo'] or '(no repository)'}: {repo['pull_requests']:,}, as of"
                f" {repo['as_of'] or 'an unknown date'}" + (f"; {repo['restriction']}" if repo["restriction"] else "")
            )
        pending = "" if embedded == total or working else "; `prcite index` or `prcite serve` adds the rest"
        show(f"Vectors: {embedded:,} of {total:,}, by {settings.model}{pending}")
        for gap in lacks:
            show(f"Note: {gap}")
    for activity in working:
        show(f"At work: {activity}")
    for dump, cause in failed.items():
        show(f"Left alone until it changes: {dump}. {cause}")
