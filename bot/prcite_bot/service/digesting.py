"""What a digest has to say at its turn."""

from datetime import UTC, datetime
from typing import NamedTuple

from prcite_bot.plan.home import default_among, settled
from prcite_bot.present.cards import News
from prcite_bot.present.files import MOST_ROWS
from prcite_bot.present.landings import newly_merged
from prcite_bot.present.model import Answer, Status
from prcite_bot.service.digests import DAY, Digest, Topic
from prcite_index.query.execute import ids_in_order
from prcite_index.query.expr import And, Between, Has, Or, Query
from prcite_index.store.catalog import Catalog

QUERIES = {Topic.READY: "is:ready", Topic.UNANSWERED: "is:open -is:draft -is:bot is:unanswered"}

_NEWS_FOR = 30 * DAY


class Edition(NamedTuple):
    answer: Answer | None  # None where there is nothing to tell
    told: tuple[str, ...]  # what the digest will have told, once this is posted


def landings(digest: Digest, now: float, home: str | None, catalog: Catalog) -> Edition:
    """It goes by which PRs it has told of, and not by a time: a dump may bring Monday's merge on Wednesday."""
    start = max(digest.first_due - digest.days * DAY, now - _NEWS_FOR)
    day = datetime.fromtimestamp(start, UTC).date().isoformat()
    since = Or((Between("merged", day), Between("closed", day)))  # a PR that a bot landed may only have been closed
    query = settled(Query(And((Has("is:merged"), since)), limit=MOST_ROWS), default_among(home, catalog), catalog)
    assert isinstance(query, Query)
    keys = catalog.keys_of(ids_in_order(query, catalog))
    told = dict.fromkeys(map(catalog.present_key, digest.told))
    new = {pull_id: key for pull_id, key in keys.items() if key not in told}
    # Those that are out of sight today stay told, in case they come back. The oldest are last.
    return Edition(newly_merged(list(new), catalog) if new else None, (*new.values(), *told)[:MOST_ROWS])


def can_be_saved(answer: Answer) -> bool:
    """A question that has no answer today may have one tomorrow; one that isn't understood never will."""
    is_personal = isinstance(answer, News) or answer.login is not None
    return not is_personal and answer.status not in (Status.UNSUPPORTED, Status.AMBIGUOUS)


def is_empty(answer: Answer) -> bool:
    return (
        answer.matched == 0
        or answer.status is Status.NO_MATCH
        or (answer.is_dated and answer.status is Status.NOT_RECORDED)
    )
