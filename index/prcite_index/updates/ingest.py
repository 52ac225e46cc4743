"""Paths in, a report out. Look-ups, counts and keyword search work as soon as a batch is stored."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from prcite_index.errors import Unreadable
from prcite_index.gc_tuning import fewer_collections
from prcite_index.model.record import PullRequest
from prcite_index.model.text import storable
from prcite_index.sources.finding import sources_under
from prcite_index.sources.git.clone import NO_PULLS, Clone
from prcite_index.sources.git.layout import place_of
from prcite_index.sources.payload import CANNOT_READ, MB, Payload, Skipped
from prcite_index.sources.reading import read_payloads, read_pull, repo_in_path, repo_of_clone, with_repo
from prcite_index.store import locks, records, repositories, scans, schema, sightings, unread
from prcite_index.store.locks import Progress
from prcite_index.updates import linking
from prcite_index.updates.cloned import CloneUpdate
from prcite_index.updates.dumped_renames import join_renamed
from prcite_index.updates.forgetting import Forgotten
from prcite_index.updates.reading_ahead import ReaderAhead, Reads

_BATCH_ROWS, _BATCH_BYTES = 500, 16 * MB
_CLONE_BATCH_ROWS = 1000
_PAGE_COST = 8  # a page takes this much longer to read than an export of its size, and other writers wait meanwhile
_CLONE_WEIGHT = 32 * MB  # in the progress, as a file of this size

_Parsed = dict[tuple[str, str], PullRequest]  # by the payload's digest and source


@dataclass
class Report:
    counts: Counter[records.Change] = field(default_factory=Counter)
    ids: tuple[int, ...] = ()  # of the PRs that the paths hold
    issue_counts: Counter[records.Change] = field(default_factory=Counter)
    skipped: list[Skipped] = field(default_factory=list)
    newly_skipped: list[Skipped] = field(default_factory=list)  # in files that were not read before as they are
    forgotten: int = 0
    issues_left_out: int = 0  # since issues are turned off
    clones: list[str] = field(default_factory=list)  # their paths
    withdrawn: int = 0  # PRs that a clone had, before its history was rewritten


@fewer_collections()
def ingest(
    db: Database,
    paths: Sequence[Path],
    repo: str | None = None,
    progress: Progress = lambda *_: None,
    issues: bool = True,
) -> Report:
    rebuild_if_outdated(db)
    found = list(sources_under(paths))
    sizes = {path: _size(path) for path in found if isinstance(path, Path)}
    done, total = 0, sum(sizes.values())

    def on_position(position: int) -> None:
        progress(done + position, total)

    with closing(_Run(db, repo, issues)) as run:
        run.report.skipped += [item for item in found if isinstance(item, Skipped)]
        for path, size in sizes.items():
            run.read(path, on_position)
            done += size
            on_position(0)
        report = run.finish()
    progress(total, total)
    return report


@fewer_collections()
def read_unread_issues(db: Database, progress: Progress = lambda *_: None, but: Collection[Path] = ()) -> Report:
    """Take the issues, and nothing else, from the files that were read without them. `but` are given up on."""
    rebuild_if_outdated(db)
    files = unread.files(db)
    with closing(_IssueRun(db, None, True)) as run:
        for done, (path, fingerprint) in enumerate(files.items()):
            run.read_again(path, None if Path(path) in but else fingerprint, partial(_beat, progress, done, len(files)))
        report = run.finish()
    progress(len(files), len(files))
    return report


def _beat(progress: Progress, done: int, total: int, _position: int) -> None:
    progress(done, total)


def _size(path: Path) -> int:
    with suppress(OSError):  # reading it will give the reason
        return _CLONE_WEIGHT if path.is_dir() else path.stat().st_size
    return 0


class _Dump(NamedTuple):
    path: Path
    resolved: str
    scan: scans.Scan
    repo: str | None  # as the host named it


@dataclass
class _Batch:
    items: list[tuple[_Dump, Payload | Skipped]] = field(default_factory=list)
    size: int = 0
    read_through: list[_Dump] = field(default_factory=list)
    read_ahead: Callable[[], Reads] = dict


class _Run:
    def __init__(self, db: Database, repo: str | None, issues: bool) -> None:
        self._db, self._repo, self._issues = db, repo, issues
        self._forgotten, self.report = Forgotten(db), Report()
        self._batch, self._last_batch = _Batch(), _Batch()  # the last is stored once this one is full
        self._reader, self._has_read = ReaderAhead(), False
        self._most_sightings = 0  # of one PR, in the last batch
        # In a table, so that memory doesn't grow with the dump.
        db.executescript(
            "DROP TABLE IF EXISTS temp.changes; CREATE TEMP TABLE changes (key TEXT PRIMARY KEY, change) WITHOUT ROWID"
        )

    def read(self, path: Path, on_position: Callable[[int], None]) -> None:
        if self._forgotten.holds_file(place := place_of(path)):
            self.report.forgotten += 1
            return
        dump = _Dump(place, storable(str(place)), scans.Scan(None), self._repo)
        if not path.is_dir():
            self._read_file(dump._replace(path=path), on_position)
            return
        try:
            self._read_clone(Clone(path), dump, on_position)
        except Unreadable as error:
            dump.scan.fingerprint = None
            dump.scan.skipped.append(Skipped(storable(place.name), str(error)))
            self._batch.read_through.append(dump)

    def _read_file(self, dump: _Dump, on_position: Callable[[int], None]) -> None:
        path = dump.path
        if not self._is_unchanged(dump, scans.fingerprint(path, path.name, self._repo or repo_in_path(path, ""))):
            self._read_payloads(dump, on_position)

    def _read_payloads(self, dump: _Dump, on_position: Callable[[int], None]) -> None:
        for item in read_payloads(dump.path, on_position):
            if isinstance(item, Skipped) and item.reason.startswith(CANNOT_READ):  # the disk's fault may pass
                dump.scan.fingerprint = None
            self._add(dump, item)
        self._batch.read_through.append(dump)

    def _read_clone(self, clone: Clone, dump: _Dump, on_position: Callable[[int], None]) -> None:
        hint = self._repo or repo_of_clone(dump.path)
        self.report.clones.append(dump.resolved)
        if self._is_unchanged(dump, clone.fingerprint(hint)):
            return
        update = CloneUpdate(self._db, clone, dump.resolved, hint)
        unchanged, drafts = update.begin()
        with ThreadPoolExecutor(1) as background:
            history = background.submit(update.reading.history)  # it mostly waits for git
            for done, payload in enumerate(update.reading.payloads(drafts)):
                self._add(dump, payload)
                on_position(_CLONE_WEIGHT * done // len(drafts))
            self._commit()
        derived, lost = update.finish(history.result())
        own = {draft.digest for draft in update.reading.drafts}
        changes = [(key, change) for key, change, digests in derived if digests & own]
        with self._db.atomic():
            self._note([*changes, *((key, "unchanged") for key in unchanged)])
        for key in [*unchanged, *dict(changes)]:
            dump.scan.add(key)
        self.report.withdrawn += lost
        dump.scan.skipped += [] if own else [Skipped(clone.source, NO_PULLS)]
        self._batch.read_through.append(dump)

    def _is_unchanged(self, dump: _Dump, fingerprint: str | None) -> bool:
        dump.scan.fingerprint = fingerprint
        if not (scan := scans.earlier(self._db, dump.resolved, fingerprint)):
            return False
        if unread.holds(self._db, dump.resolved) and (self._issues or not scan.issues_left_out):
            return False
        with self._db.atomic():
            self._note((key, "unchanged") for key in scan.keys())  # noqa: SIM118
        self._report(scan)
        return True

    def _add(self, dump: _Dump, item: Payload | Skipped) -> None:
        self._batch.items.append((dump, item))
        self._has_read = True
        if isinstance(item, Payload):
            self._batch.size += len(item.text) * (_PAGE_COST if item.kind in ("text", "html") else 1)
        is_thin = isinstance(item, Payload) and item.kind == "git"
        # Each batch merges its PRs' earlier sightings again, so batches grow with those to keep the time linear.
        rows = max(_CLONE_BATCH_ROWS if is_thin else _BATCH_ROWS, self._most_sightings)
        if len(self._batch.items) >= rows or self._batch.size >= _BATCH_BYTES:
            # The first is read here, while the second process starts. A small import never starts one.
            self._next_batch(reads_ahead=bool(self._last_batch.items) or self._reader.has_started)

    def close(self) -> None:
        self._reader.close()

    def finish(self) -> Report:
        self._commit()
        for old, new in join_renamed(self._db).items() if self._has_read else ():
            with self._db.atomic():
                moved = "UPDATE OR IGNORE changes SET key = ?2 || substr(key, length(?1) + 1) WHERE instr(key, ?1) = 1"
                self._db.execute(moved, [f"{old}#", f"{new}#"])
        linking.link_changed(self._db)
        # A page that stood alone at first may have joined its PR by the end.
        changed = "FROM changes JOIN pulls USING (key)"
        for is_issue, change, count in self._db.execute(f"SELECT is_issue, change, count(*) {changed} GROUP BY 1, 2"):
            if is_issue and not self._issues:
                self.report.issues_left_out += count
            else:
                (self.report.issue_counts if is_issue else self.report.counts)[change] = count
        self.report.ids = tuple(row[0] for row in self._db.execute(f"SELECT id {changed} WHERE NOT is_issue"))
        return self.report

    def _next_batch(self, reads_ahead: bool) -> None:
        if reads_ahead:
            payloads = (item for _, item in self._batch.items if isinstance(item, Payload))
            new = (payload for payload in payloads if not sightings.is_kept(self._db, payload.digest))
            self._batch.read_ahead = self._reader.begin(new)
        self._store(self._last_batch)
        self._batch, self._last_batch = _Batch(), self._batch

    def _commit(self) -> None:
        """Store all that has been added."""
        self._next_batch(self._reader.has_started)
        self._next_batch(reads_ahead=False)

    def _store(self, batch: _Batch) -> None:
        if not batch.items and not batch.read_through:
            return
        reads = batch.read_ahead()  # before the turn to write, which others wait for
        with locks.transaction(self._db):
            self._derive(*self._keep(batch, reads), reads)
            for dump in batch.read_through:
                self._remember(dump)
                self._report(dump.scan)
                self.report.newly_skipped += dump.scan.skipped

    def _remember(self, dump: _Dump) -> None:
        scans.save(self._db, dump.resolved, dump.scan)
        if dump.scan.issues_left_out and dump.scan.fingerprint:
            unread.add(self._db, dump.resolved, dump.scan.fingerprint)
        else:
            unread.drop(self._db, dump.resolved)

    def _keep(self, batch: _Batch, reads: Reads) -> tuple[_Parsed, dict[str, list[scans.Scan]]]:
        """Store the batch's new payloads. Returns their records, and the scans that they belong to, by digest."""
        parsed: _Parsed = {}
        holders: dict[str, list[scans.Scan]] = {}
        files: dict[tuple[str, str], sightings.File] = {}
        self._forgotten = Forgotten(self._db)  # `forget` may have had a turn since the last batch
        for dump, payload in batch.items:
            if isinstance(payload, Skipped):
                dump.scan.skipped.append(payload)
                continue
            if (place := (dump.resolved, payload.source)) not in files:
                if self._forgotten.holds_file(dump.path.resolve()):
                    continue
                is_named = payload.kind == "git"  # a clone's payloads have taken the hint in
                hint = None if is_named else dump.repo or repo_in_path(dump.path, payload.source)
                files[place] = sightings.note_file(self._db, *place, hint)
            file, digest, read = files[place], payload.digest, reads.get((payload.digest, payload.source))
            if key := sightings.settled_key(self._db, digest, file):
                dump.scan.add(key)
                self._note([(key, "unchanged")])
            elif isinstance(pull := read.pull if read else read_pull(payload), Skipped):
                dump.scan.skipped.append(pull)
            elif self._takes(with_repo(pull, file.repo_hint), dump.scan):
                sightings.keep(self._db, payload, digest, pull, file)
                parsed[digest, payload.source] = pull
                holders.setdefault(digest, []).append(dump.scan)
        return parsed, holders

    def _takes(self, pull: PullRequest, scan: scans.Scan) -> bool:
        """What is left out still tells that its repository is private."""
        if self._forgotten.holds(pull):
            scan.forgotten += 1
        elif pull.is_issue and not self._issues:
            scan.issues_left_out += 1
        else:
            return True
        repositories.keep_private(self._db, [pull.repo_key] if pull.private else [])
        return False

    def _derive(self, parsed: _Parsed, holders: dict[str, list[scans.Scan]], reads: Reads) -> None:
        changes, self._most_sightings = [], 0
        alone = {origin: read.rows for origin, read in reads.items()}
        for key, change, digests in sightings.derive_kept(self._db, parsed, alone):
            self._most_sightings = max(self._most_sightings, len(digests))
            for scan in (scan for digest in digests for scan in holders.get(digest, ())):
                scan.add(key)
                changes.append((key, change))
        self._note(changes)

    def _note(self, changes: Iterable[tuple[str, records.Change]]) -> None:
        self._db.conn.executemany(
            "INSERT INTO changes VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET change = excluded.change WHERE change = 'unchanged'",
            changes,
        )

    def _report(self, scan: scans.Scan) -> None:
        self.report.skipped += scan.skipped
        self.report.forgotten += scan.forgotten
        self.report.issues_left_out += scan.issues_left_out


class _IssueRun(_Run):
    """Nobody named these files this time, so it stores none of their PRs."""

    def read_again(self, path: str, earlier: str | None, on_position: Callable[[int], None]) -> None:
        file = Path(path)
        dump = _Dump(file, path, scans.Scan(None), scans.hint_in(earlier or ""))
        if earlier is not None and file.is_absolute() and not self._forgotten.holds_file(file):
            dump.scan.fingerprint = scans.fingerprint(file)
        # Other content under the old name may be another repository's, and not meant for this index.
        if dump.scan.fingerprint and scans.is_same_content(earlier or dump.scan.fingerprint, dump.scan.fingerprint):
            self._read_payloads(dump, on_position)
        else:
            dump.scan.fingerprint = None
            self._batch.read_through.append(dump)

    def _add(self, dump: _Dump, item: Payload | Skipped) -> None:
        if isinstance(item, Payload) and not sightings.is_kept(self._db, item.digest):
            super()._add(dump, item)

    def _takes(self, pull: PullRequest, scan: scans.Scan) -> bool:
        return pull.is_issue and super()._takes(pull, scan)

    def _remember(self, dump: _Dump) -> None:
        """The earlier scan still stands only for a clone, or for a file that was read and had no issue."""
        unread.drop(self._db, dump.resolved)
        if dump.scan.numbers or not (dump.scan.fingerprint or dump.path.is_dir()):
            scans.drop(self._db, dump.resolved)


def rebuild_if_outdated(db: Database, progress: Progress = lambda *_: None) -> None:
    if schema.is_outdated(db):
        with locks.holding(locks.folder_of(db), "index"):
            if schema.is_outdated(db):  # another writer may have done it while this one waited
                rebuild(db, progress)


def rebuild(db: Database, progress: Progress = lambda *_: None) -> int:
    """Derive every record again from the stored payloads, in one transaction: readers see the old ones meanwhile.

    Returns the number of PRs.
    """
    with locks.transaction(db):
        records.clear(db)
        scans.clear(db)
        sightings.relocate(db)
        numbers = [row[0] for row in db.execute("SELECT DISTINCT number FROM sightings ORDER BY number")]
        for done, number in enumerate(numbers, start=1):
            sightings.derive(db, number)
            progress(done, len(numbers))
        join_renamed(db)
        linking.link_at_once(db)
        db.table("meta").upsert({"key": "derivation", "value": schema.DERIVATION}, pk="key")
    return db.table("pulls").count_where("NOT is_issue")
