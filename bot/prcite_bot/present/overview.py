"""What is indexed and how fresh it is, as far as the asker may see."""

from prcite_bot.present.model import Answer, Note, Status
from prcite_bot.present.wording import freshness, plural
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Clause

_LISTED = 25


def overview(catalog: Catalog, model: str) -> Answer:
    repositories, total = catalog.repositories(), catalog.size()
    lines = [Note(f"I know {plural(total, 'PR')} here.")]
    for repo in repositories[:_LISTED]:
        name = repo.name or "No known repository"
        failing = "; the latest sync failed" if repo.sync and repo.sync.failure else ""
        lines.append(Note(f"• {name}: {repo.pull_requests:,}, {freshness(repo.as_of, repo.synced_at)}{failing}"))
    if len(repositories) > _LISTED:
        lines.append(Note(f"• and {len(repositories) - _LISTED:,} more"))
    embedded = catalog.select("count(*)", [Clause("model = ?", [model])], joined="JOIN vectors USING (text_hash)")
    if pending := total - embedded[0][0]:
        lines.append(Note(f"Searches find {pending:,} of them by their words only, until their vectors are made."))
    return Answer(Status.ANSWERED, tuple(lines), total=total, as_of=catalog.as_of())
