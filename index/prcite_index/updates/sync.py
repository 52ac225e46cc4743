"""Sync one repository: list its PRs from the last updated down, and fetch those that are new or changed.

What to fetch is decided by what is stored, and the watermark moves only after a whole pass. So a run that is cut short
needs no cursor and leaves no gap: the next one lists again, at one request for 100 PRs, and fetches the rest.
"""

import hashlib
import itertools
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from sqlite_utils import Database

from prcite_index.errors import PrciteError
from prcite_index.model.record import Known
from prcite_index.sources.github.addresses import Named, graphql_endpoint, refuse_other_host, repository_named
from prcite_index.sources.github.client import Api, connected
from prcite_index.sources.github.fetching import Fetched, Fetcher, Listed, Page
from prcite_index.store import locks, records, syncs
from prcite_index.store.locks import Progress
from prcite_index.store.syncs import Revisit, timestamp
from prcite_index.updates import ingest, linking, renames
from prcite_index.updates.synced import SyncedSightings

log = logging.getLogger(__name__)

_OVERLAP = timedelta(minutes=10)  # an update may reach GitHub's list after later ones
_JUST_NOW = timedelta(minutes=1)  # `updatedAt` counts seconds, so a second change may hide behind the first
_CHECKS_AWAITED = timedelta(days=1)
_LONGEST_BACKOFF = 24 * 60  # minutes
_MISSES_IN_A_ROW = 3  # then the fault is GitHub's, not the PRs'
_RELISTINGS = 3  # then a blank in the list is there to stay


@dataclass
class Report:
    repository: str  # its present name
    counts: Counter[records.Change] = field(default_factory=Counter)  # of the PRs that were fetched
    renamed_from: Sequence[str] = ()  # the former names that this run learnt
    missing: Sequence[int] = ()  # the PRs that GitHub has failed to give, which later runs try again


def sync(
    db: Database, repository: str, api: Api, since: date | None = None, progress: Progress = lambda *_: None
) -> Report:
    """`since` leaves out the PRs last updated before that day. A failure is raised, and kept for `syncs.statuses`."""
    named = repository_named(repository)
    ingest.rebuild_if_outdated(db)
    try:
        return _sync(db, named, api, since.isoformat() if since else "", progress)
    except PrciteError as error:
        with locks.transaction(db):
            syncs.note_failure(db, named.name, str(error))
        raise


def _sync(db: Database, named: Named, api: Api, since: str, progress: Progress) -> Report:
    refuse_other_host(named, graphql_endpoint(api.url))
    with connected(api) as client:
        fetcher = Fetcher(client)
        found = fetcher.repository(named.name)
        identity = hashlib.sha256(f"{found.host} {found.id or found.node_id}".encode()).hexdigest()[:12]
        with locks.holding(locks.folder_of(db), f"sync-{identity}"):
            began, pages = timestamp(), fetcher.listing(found)
            first = next(pages)  # which says what the repository is after any wait for the lock
            former = renames.recognise(db, first.repository, named.name, fetcher.repository_of)
            run = _Run(db, fetcher, first.repository, since)
            if run.walk(itertools.chain([first], pages), began, progress):
                run.walk(fetcher.listing(found), timestamp())
            run.revisit()
            linking.link_changed(db)
            return Report(first.repository.name, Counter(run.changes.values()), former, run.state.missing)


class _Run:
    def __init__(self, db: Database, fetcher: Fetcher, repository: Known, since: str) -> None:
        self._db, self._fetcher, self._repository, self._since = db, fetcher, repository, since
        self._synced = SyncedSightings(db, repository)
        self._synced.refuse_if_forgotten()
        self._asked: set[str] = set()
        self._misses = 0
        self.state = syncs.state_of(db, repository.key)
        self.changes: dict[int, records.Change] = {}

    def walk(self, listing: Iterable[Page], began: str, progress: Progress = lambda *_: None) -> bool:
        """One pass down the list, to where earlier ones have been.

        Returns whether a PR may have slipped past it: one that is updated between two pages moves to the top.
        """
        watermark = self.state.watermark if self.state.since <= self._since else None
        stop = max(self._since, timestamp(-_OVERLAP, watermark) if watermark else "")
        pages: Iterable[Page] = _down_to(stop, listing)
        total = None
        if stop:  # listing is quick, and tells how much there is to do
            pages = list(pages)
            total = sum(len(page.pulls) for page in pages)
        newest, done, blanks = "", 0, []
        for page in pages:
            for dealt_with in self._fetch(page.pulls):
                progress(done := done + dealt_with, max(done, page.total if total is None else total))
            newest = max([newest, *(pull.updated_at for pull in page.pulls)])
            blanks.append(page.has_blanks)
        self.state.relistings = self.state.relistings + 1 if any(blanks) else 0
        if any(blanks):
            log.warning(
                "GitHub left a blank in its list of the PRs of %s, so one may be missing.", self._repository.name
            )
        if not 0 < self.state.relistings <= _RELISTINGS:
            if not (watermark and self._since <= watermark):  # or else this pass has met the earlier ones
                self.state.since = self._since
            self.state.watermark = min(newest or watermark or self._since, began) or None
            self.state.synced_at = began
        with locks.transaction(self._db):
            syncs.save(self._db, self._repository.key, self.state)
            syncs.clear_failures(self._db, self._repository)
        return len(blanks) > 1 and not any(blanks)

    def _fetch(self, listed: list[Listed]) -> Iterator[int]:
        """Yields how many PRs each batch dealt with."""
        # Those that GitHub failed to give have their own turn, or each run would end on them.
        wanted = [pull for pull in self._synced.lacking(listed) if pull.number not in self.state.missing]
        yield len(listed) - len(wanted)
        for batch in self._fetcher.pulls(wanted):
            self._store(batch)
            yield len(batch)
            if self._misses >= _MISSES_IN_A_ROW:
                raise PrciteError(f"GitHub fails to give the PRs of {self._repository.name}. Sync again later.")

    def revisit(self) -> None:
        now, self._misses = timestamp(), 0
        wanted = self._synced.lacking(Listed(node, again.number) for node, again in self.state.revisits.items())
        if len(wanted) < len(self.state.revisits):  # some were forgotten
            self.state.revisits = {pull.id: self.state.revisits[pull.id] for pull in wanted}
            self._store([])
        due = [pull for pull in wanted if pull.id not in self._asked and self.state.revisits[pull.id].after <= now]
        for batch in self._fetcher.pulls(due):
            self._store(batch, is_revisit=True)
            if self._misses >= _MISSES_IN_A_ROW:
                return
        for batch in self._fetcher.pulls(list(self._fetcher.worked_out(self._synced.undecided()))):
            self._store(batch, is_revisit=True)
            if self._misses >= _MISSES_IN_A_ROW:
                return

    def _store(self, batch: list[Fetched], is_revisit: bool = False) -> None:
        for fetched in batch:
            self._asked.add(node := fetched.listed.id)
            self._misses = 0 if fetched.pull else self._misses + 1
            earlier = self.state.revisits.pop(node, None)
            # "Not found" for a PR that was just listed may as well be the token losing its access.
            if _is_unsettled(fetched) and not (is_revisit and fetched.is_gone):
                tries = earlier.tries + 1 if earlier and is_revisit else 0
                after = timestamp(timedelta(minutes=min(2**tries - 1, _LONGEST_BACKOFF)))
                missing = not fetched.pull and (not is_revisit or bool(earlier and earlier.missing))
                self.state.revisits[node] = Revisit(fetched.listed.number, after, tries, missing)
        with locks.transaction(self._db):
            changes = self._synced.put(batch)
            syncs.save(self._db, self._repository.key, self.state)
        self.changes |= {n: change for n, change in changes.items() if self.changes.get(n, "unchanged") == "unchanged"}


def _down_to(stop: str, pages: Iterable[Page]) -> Iterator[Page]:
    """Only a page's last PR ends the pass, so that one which is out of order cannot."""
    for page in pages:
        yield page._replace(pulls=[pull for pull in page.pulls if pull.updated_at >= stop])
        if page.pulls and page.pulls[-1].updated_at < stop:
            return


def _is_unsettled(fetched: Fetched) -> bool:
    """Whether the PR may give more later, with no update to show for it in the list."""
    if not (pull := fetched.pull) or fetched.may_come_whole:
        return True
    rollup = pull.get("statusCheckRollup") or {}
    checks = [rollup, *filter(None, (rollup.get("contexts") or {}).get("nodes") or [])]
    running = any(
        c.get("state") in ("PENDING", "EXPECTED") or c.get("status", "COMPLETED") != "COMPLETED" for c in checks
    )
    return bool(pull["updatedAt"] > timestamp(-(_CHECKS_AWAITED if running else _JUST_NOW)))
