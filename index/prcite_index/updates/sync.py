"""Sync one repository: list its PRs and then its issues from the last updated down, and fetch the new and changed.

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
from prcite_index.sources.github.client import Api, Denied, connected
from prcite_index.sources.github.fetching import Fetched, Fetcher, IssueFetcher, Listed, Page
from prcite_index.store import locks, records, syncs
from prcite_index.store.locks import Progress
from prcite_index.store.syncs import Reach, Revisit, State, timestamp
from prcite_index.updates import ingest, linking, renames
from prcite_index.updates.synced import SyncedSightings

log = logging.getLogger(__name__)

_OVERLAP = timedelta(minutes=10)  # an update may reach GitHub's list after later ones
_JUST_NOW = timedelta(minutes=1)  # `updatedAt` counts seconds, so a second change may hide behind the first
_CHECKS_AWAITED = timedelta(days=1)
_LONGEST_BACKOFF = 24 * 60  # minutes
_MISSES_IN_A_ROW = 3  # then the fault is GitHub's, not the PRs'
_RELISTINGS = 3  # then a blank in the list is there to stay
_DISABLED = "they are turned off on GitHub"
_DENIED = "GITHUB_TOKEN may not read them. Give it read access to Issues, or set PRCITE_ISSUES=false"


@dataclass
class Report:
    repository: str  # its present name
    counts: Counter[records.Change] = field(default_factory=Counter)  # of the PRs that were fetched
    renamed_from: Sequence[str] = ()  # the former names that this run learnt
    missing: Sequence[int] = ()  # the PRs that GitHub has failed to give, which later runs try again
    issue_counts: Counter[records.Change] = field(default_factory=Counter)
    missing_issues: Sequence[int] = ()
    why_no_issues: str | None = None


def sync(
    db: Database,
    repository: str,
    api: Api,
    since: date | None = None,
    progress: Progress = lambda *_: None,
    issues: bool = True,
) -> Report:
    """`since` leaves out what was last updated before that day. A failure is raised, and kept for `syncs.statuses`."""
    named = repository_named(repository)
    ingest.rebuild_if_outdated(db)
    try:
        return _sync(db, named, api, since.isoformat() if since else "", progress, issues)
    except PrciteError as error:
        with locks.transaction(db):
            syncs.note_failure(db, named.name, str(error))
        raise


def _sync(db: Database, named: Named, api: Api, since: str, progress: Progress, issues: bool) -> Report:
    refuse_other_host(named, graphql_endpoint(api.url))
    with connected(api) as client:
        fetcher = Fetcher(client)
        found = fetcher.repository(named.name)
        identity = hashlib.sha256(f"{found.host} {found.id or found.node_id}".encode()).hexdigest()[:12]
        with locks.holding(locks.folder_of(db), f"sync-{identity}"):
            began, pages = timestamp(), fetcher.listing(found)
            first = next(pages)  # which says what the repository is after any wait for the lock
            former = renames.recognise(db, first.repository, named.name, fetcher.repository_of)
            state = syncs.state_of(db, first.repository.key)
            run = _Run(db, fetcher, first.repository, since, state, state)
            run.catch_up(itertools.chain([first], pages), began, progress)
            run.revisit_undecided()
            linking.link_changed(db)
            report = Report(first.repository.name, Counter(run.changes.values()), former, state.missing)
            if issues and first.has_issues:
                issue_run = _Run(db, IssueFetcher(client), first.repository, since, state, state.issues)
                _sync_issues(issue_run, report, lambda done, total: progress(run.done + done, run.done + total))
                report.missing_issues = state.issues.missing
            elif issues:
                report.why_no_issues = _DISABLED
            _note_why_no_issues(db, first.repository, state, report.why_no_issues)
            return report


def _sync_issues(run: "_Run", report: Report, progress: Progress) -> None:
    try:
        run.catch_up(run.listing(), timestamp(), progress)
    except Denied:
        report.why_no_issues = _DENIED
    report.issue_counts = Counter(run.changes.values())


def _note_why_no_issues(db: Database, repository: Known, state: State, why: str | None) -> None:
    """The bot syncs every few minutes, so its log hears only of a change."""
    if why != state.why_no_issues:
        state.why_no_issues = why
        with locks.transaction(db):
            syncs.save(db, repository.key, state)
        if why:
            log.info("The issues of %s are not synced: %s.", repository.name, why)


class _Run:
    """Over the PRs or over the issues. `reach` is the part of `state` that it moves."""

    def __init__(
        self, db: Database, fetcher: Fetcher, repository: Known, since: str, state: State, reach: Reach
    ) -> None:
        self._db, self._fetcher, self._repository, self._since = db, fetcher, repository, since
        self._synced = SyncedSightings(db, repository)
        self._synced.refuse_if_forgotten()
        self._asked: set[str] = set()
        self._misses = 0
        self.done = 0  # in the progress
        self._state, self._reach = state, reach
        self._what = f"the {fetcher.kind.noun}s of {repository.name}"
        self.changes: dict[int, records.Change] = {}

    def listing(self) -> Iterator[Page]:
        return self._fetcher.listing(self._repository)

    def catch_up(self, listing: Iterable[Page], began: str, progress: Progress) -> None:
        if self._walk(listing, began, progress):
            self._walk(self.listing(), timestamp())
        self._revisit()

    def _walk(self, listing: Iterable[Page], began: str, progress: Progress = lambda *_: None) -> bool:
        """One pass down the list, to where earlier ones have been.

        Returns whether a PR may have slipped past it: one that is updated between two pages moves to the top.
        """
        watermark = self._reach.watermark if self._reach.since <= self._since else None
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
        self.done = max(self.done, done)
        self._reach.relistings = self._reach.relistings + 1 if any(blanks) else 0
        if any(blanks):
            log.warning("GitHub left a blank in its list of %s, so one may be missing.", self._what)
        if not 0 < self._reach.relistings <= _RELISTINGS:
            if not (watermark and self._since <= watermark):  # or else this pass has met the earlier ones
                self._reach.since = self._since
            self._reach.watermark = min(newest or watermark or self._since, began) or None
            self._reach.synced_at = began
        with locks.transaction(self._db):
            syncs.save(self._db, self._repository.key, self._state)
            syncs.clear_failures(self._db, self._repository)
        return len(blanks) > 1 and not any(blanks)

    def _fetch(self, listed: list[Listed]) -> Iterator[int]:
        """Yields how many PRs each batch dealt with."""
        # Those that GitHub failed to give have their own turn, or each run would end on them.
        wanted = [pull for pull in self._synced.lacking(listed) if pull.number not in self._reach.missing]
        yield len(listed) - len(wanted)
        for batch in self._fetcher.pulls(wanted):
            self._store(batch)
            yield len(batch)
            if self._misses >= _MISSES_IN_A_ROW:
                raise PrciteError(f"GitHub fails to give {self._what}. Sync again later.")

    def _revisit(self) -> None:
        now, self._misses = timestamp(), 0
        wanted = self._synced.lacking(Listed(node, again.number) for node, again in self._reach.revisits.items())
        if len(wanted) < len(self._reach.revisits):  # some were forgotten
            self._reach.revisits = {pull.id: self._reach.revisits[pull.id] for pull in wanted}
            self._store([])
        due = [pull for pull in wanted if pull.id not in self._asked and self._reach.revisits[pull.id].after <= now]
        self._fetch_again(due)

    def revisit_undecided(self) -> None:
        if self._misses < _MISSES_IN_A_ROW:
            self._fetch_again(list(self._fetcher.worked_out(self._synced.undecided())))

    def _fetch_again(self, wanted: list[Listed]) -> None:
        for batch in self._fetcher.pulls(wanted):
            self._store(batch, is_revisit=True)
            if self._misses >= _MISSES_IN_A_ROW:
                return

    def _store(self, batch: list[Fetched], is_revisit: bool = False) -> None:
        for fetched in batch:
            self._asked.add(node := fetched.listed.id)
            self._misses = 0 if fetched.pull else self._misses + 1
            earlier = self._reach.revisits.pop(node, None)
            # "Not found" for a PR that was just listed may as well be the token losing its access.
            if _is_unsettled(fetched) and not (is_revisit and fetched.is_gone):
                tries = earlier.tries + 1 if earlier and is_revisit else 0
                after = timestamp(timedelta(minutes=min(2**tries - 1, _LONGEST_BACKOFF)))
                missing = not fetched.pull and (not is_revisit or bool(earlier and earlier.missing))
                self._reach.revisits[node] = Revisit(fetched.listed.number, after, tries, missing)
        with locks.transaction(self._db):
            changes = self._synced.put(batch)
            syncs.save(self._db, self._repository.key, self._state)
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
