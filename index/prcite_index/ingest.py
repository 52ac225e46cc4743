"""Paths in, a report out. Look-ups, counts and keyword search work as soon as a batch is stored; vectors follow."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sqlite_utils import Database

from prcite_index.forgetting import Forgotten
from prcite_index.readers import read_payloads, read_pull, repo_in_path, with_repo
from prcite_index.readers.containers import files_under
from prcite_index.readers.payload import MB, Payload, Skipped
from prcite_index.record import PullRequest
from prcite_index.search.embedder import Embedder
from prcite_index.store import records, sightings, vectors
from prcite_index.text import storable

# Raise it when a reader, the merge or the record changes what the same payloads give: `index` then rebuilds.
DERIVATION = "1"

_BATCH_ROWS, _BATCH_BYTES = 500, 16 * MB
_EMBEDDING_BATCH = 256

Progress = Callable[[int, int], None]  # done, total


@dataclass
class Report:
    changes: dict[str, records.Change] = field(default_factory=dict)  # by the PR's key
    skipped: list[Skipped] = field(default_factory=list)
    forgotten: int = 0

    @property
    def counts(self) -> Counter[records.Change]:
        return Counter(self.changes.values())


def ingest(
    db: Database, paths: Sequence[Path], repo: str | None = None, progress: Progress = lambda *_: None
) -> Report:
    if is_outdated(db):
        rebuild(db)
    run = _Run(db, repo)
    found = list(files_under(paths))
    run.report.skipped += [item for item in found if isinstance(item, Skipped)]
    sizes = {path: _size(path) for path in found if isinstance(path, Path)}
    total = sum(sizes.values())

    def read_all() -> Iterator[tuple[Path, Payload | Skipped]]:
        done = 0

        def on_position(position: int) -> None:
            progress(done + position, total)

        for path, size in sizes.items():
            if run.forgotten.holds_file(path.resolve()):
                run.report.forgotten += 1
            else:
                yield from ((path, item) for item in read_payloads(path, on_position))
            done += size

    for batch in _batches(read_all()):
        with db.atomic():
            run.store(batch)
    progress(total, total)
    # A page that stood alone at first may have joined its PR by the end.
    run.report.changes = {
        key: change for key, change in run.report.changes.items() if db.table("pulls").count_where("key = ?", [key])
    }
    return run.report


def _size(path: Path) -> int:
    with suppress(OSError):  # reading it will give the reason
        return path.stat().st_size
    return 0


def _batches(items: Iterable[tuple[Path, Payload | Skipped]]) -> Iterator[list[tuple[Path, Payload | Skipped]]]:
    batch, size = [], 0
    for path, item in items:
        batch.append((path, item))
        size += len(item.text) if isinstance(item, Payload) else 0
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


class _Run:
    def __init__(self, db: Database, repo: str | None) -> None:
        self._db, self._repo = db, repo
        self._file: tuple[tuple[Path, str], sightings.File] | None = None
        self.forgotten, self.report = Forgotten(db), Report()

    def store(self, batch: list[tuple[Path, Payload | Skipped]]) -> None:
        parsed: dict[tuple[str, str], PullRequest] = {}
        for path, payload in batch:
            if isinstance(payload, Skipped):
                self.report.skipped.append(payload)
                continue
            file, digest = self._file_of(path, payload.source), payload.digest
            if key := sightings.settled_key(self._db, digest, file):
                self.report.changes.setdefault(key, "unchanged")
            elif isinstance(pull := read_pull(payload), Skipped):
                self.report.skipped.append(pull)
            elif self.forgotten.holds(with_repo(pull, file.repo_hint)):
                self.report.forgotten += 1
            else:
                sightings.keep(self._db, payload, digest, pull, file)
                parsed[digest, payload.source] = pull
        digests = {digest for digest, _ in parsed}
        for number, repo_key in dict.fromkeys((pull.number, pull.repo_key) for pull in parsed.values()):
            for key, change, held in sightings.derive(self._db, number, repo_key, parsed):
                if held & digests and self.report.changes.get(key, "unchanged") == "unchanged":
                    self.report.changes[key] = change

    def _file_of(self, path: Path, source: str) -> sightings.File:
        if not self._file or self._file[0] != (path, source):
            hint = self._repo or repo_in_path(path, source)
            self._file = (path, source), sightings.note_file(self._db, storable(str(path.resolve())), source, hint)
        return self._file[1]


def is_outdated(db: Database) -> bool:
    return not db.table("meta").count_where("key = 'derivation' AND value = ?", [DERIVATION])


def rebuild(db: Database, progress: Progress = lambda *_: None) -> int:
    """Derive every record again from the stored payloads, in one transaction: readers see the old ones meanwhile."""
    with db.atomic():
        for table in records.DERIVED_TABLES:
            db.table(table).delete_where()
        sightings.relocate(db)
        numbers = [row[0] for row in db.execute("SELECT DISTINCT number FROM sightings ORDER BY number")]
        for done, number in enumerate(numbers, start=1):
            sightings.derive(db, number)
            progress(done, len(numbers))
        db.table("meta").upsert({"key": "derivation", "value": DERIVATION}, pk="key")
    return db.table("pulls").count


def embed_pending(db: Database, embedder: Embedder, progress: Progress = lambda *_: None) -> int:
    """Each batch is committed alone, so an interrupted run loses little and the bot can use what is there."""
    pending = vectors.pending(db, embedder.name)
    for start in range(0, len(pending), _EMBEDDING_BATCH):
        progress(start, len(pending))
        ids, hashes = zip(*pending[start : start + _EMBEDDING_BATCH], strict=True)
        embedded = embedder.documents([vectors.gist(db, pull_id) for pull_id in ids])
        vectors.save(db, embedder.name, zip(hashes, (vector.tobytes() for vector in embedded), strict=True))
    progress(len(pending), len(pending))
    vectors.drop_unused(db)
    return len(pending)
