"""Bring the index in line with what GitHub now says of a repository: a new name, a name taken over, privacy."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace
from sqlite_utils import Database

from prcite_index.errors import PrciteError
from prcite_index.model.record import Known, PullRequest
from prcite_index.store import locks, repositories, sightings, syncs
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.sql import Clause
from prcite_index.updates.forgetting import mark_of

_SAMPLE = 10  # PRs from each end of a repository, to learn its id from

Locate = Callable[[str], Known | None]  # the present state of the repository that a node id belongs to


def recognise(db: Database, seen: Known, asked: str, locate: Locate) -> list[str]:
    """Record `seen`, which GitHub gave for the name `asked`. Returns the former names that were not known yet."""
    earlier = _earlier(db, seen)
    names = {f"{seen.host}/{asked}".lower(), *_dumped_under(db, seen)} - set(earlier.former if earlier else ())
    news = [(seen, names | ({earlier.key} if earlier else set()))]
    for repository, _ in news:  # it grows: one that gave up its name may have taken another's
        if displaced := _displaced(db, repository, [found for found, _ in news], locate):
            news.append((displaced, {repository.key}))
    news = [(repository, keys - {repository.key}) for repository, keys in news]
    if not earlier or news != [(replace(earlier, former={}), set())]:
        with locks.transaction(db):
            record(db, news)
    return sorted(key.partition("/")[2] for key in news[0][1])


def _earlier(db: Database, repository: Known) -> Known | None:
    return next((known for known in repositories.known(db) if _is_the_same(known, repository)), None)


def _is_the_same(known: Known, repository: Known) -> bool:
    """One that dumps with no repository id told of has only its name to go by."""
    return repository.is_same(known) or (not known.created_at and not known.id and known.key == repository.key)


def _under(key: str) -> Clause:
    return Clause("key > ? AND key < ?", [f"{key}#", f"{key}$"])


def _sample(db: Database, key: str) -> list[PullRequest]:
    catalog = Catalog(db, EVERY_REPOSITORY).both
    rows = (catalog.select("id", [_under(key)], f"ORDER BY key {way} LIMIT {_SAMPLE}") for way in ("ASC", "DESC"))
    return [entry.pull for entry in catalog.by_ids([row[0] for end in rows for row in end])]


def _dumped_under(db: Database, seen: Known) -> list[str]:
    """The names under which dumps hold a repository with this id."""
    synced = {repository.key for repository in repositories.known(db)} | {seen.key}
    keys = [repo.key for repo in Catalog(db, EVERY_REPOSITORY).repositories() if repo.key.startswith(f"{seen.host}/")]
    return [
        key for key in keys if seen.id and key not in synced and any(p.repo_id == seen.id for p in _sample(db, key))
    ]


def _displaced(db: Database, taker: Known, settled: Sequence[Known], locate: Locate) -> Known | None:
    """The other repository whose PRs the index holds under the taker's name, as it is now."""
    if holder := next((known for known in repositories.known(db) if known.key == taker.key), None):
        if any(_is_the_same(holder, repository) for repository in settled):
            return None
        node_id: str | None = holder.node_id
    elif others := [pull for pull in _sample(db, taker.key) if taker.id and pull.repo_id not in (None, taker.id)]:
        node_id = next((pull.node_id for pull in others if pull.node_id), None)
    else:
        return None
    if moved := node_id and locate(node_id):
        return None if any(map(moved.is_same, settled)) else moved
    if _sample(db, taker.key):
        raise PrciteError(
            f"The PRs stored as {taker.name} are those of another repository, which GitHub no longer shows. Sync into"
            f" another --data folder, or erase them with `prcite forget {taker.name}` and then its --undo."
        )
    return None


def record(db: Database, news: list[tuple[Known, set[str]]]) -> None:
    """All at once, since two repositories may have swapped names."""
    before = repositories.known(db)
    states = {known.key: syncs.state_of(db, known.key) for known in before}
    taken = {repository.key: repository for repository, _ in news}
    kept = [known for known in before if known.key not in taken and not any(map(known.is_same, taken.values()))]
    for known in before:
        if known not in kept:
            syncs.drop(db, known.key)
    stale: set[str] = set()
    for repository, keys in news:
        earlier = _earlier(db, repository)
        former = (earlier.former if earlier else {}) | {key: _last_heard_of(db, key) for key in keys}
        kept.append(replace(repository, former={key: end for key, end in former.items() if key != repository.key}))
        if earlier and earlier.created_at:
            syncs.save(db, repository.key, states[earlier.key])
        is_new_bearer = not earlier and any(repository.key in known.former for known in before)
        was = (earlier.name, earlier.private) if earlier else (repository.name, False)
        if keys or is_new_bearer or was != (repository.name, repository.private):
            stale |= {repository.key, *keys}
    after = [replace(known, former=_until_taken(known.former, taken)) for known in kept]
    stale |= {known.key for known in after if not stale.isdisjoint(known.former)}
    repositories.save(db, after)
    _move_forgotten(db, {key: repository for repository, keys in news for key in keys})
    for number in sorted(
        {row[0] for key in stale for row in Catalog(db, EVERY_REPOSITORY).both.select("number", [_under(key)])}
    ):
        sightings.derive(db, number)


def _last_heard_of(db: Database, key: str) -> str:
    return Catalog(db, EVERY_REPOSITORY).both.select("max(as_of)", [_under(key)])[0][0] or ""


def _until_taken(former: dict[str, str], taken: dict[str, Known]) -> dict[str, str]:
    """A PR older than the repository that took over its name cannot belong to that repository."""
    return {key: max(end, taken[key].created_at) if key in taken else end for key, end in former.items()}


def _move_forgotten(db: Database, moves: dict[str, Known]) -> None:
    table = db.table("forgotten")
    rows = list(table.rows)
    moved: dict[str, str] = {}  # the new name of each forgotten PR
    marks: list[dict[str, str]] = []
    for row in rows:
        name, _, number = row["target"].partition("#")
        serial = int(number) if number.isdecimal() else number
        for key, home in _named(moves, name):
            if row["mark"] == mark_of(key, serial):
                moved[row["target"]] = f"{home.name}#{number}"
                row["mark"] = mark_of(home.key, serial)
                break
            if row["mark"] == mark_of(key):
                marks.append({"mark": mark_of(home.key), "target": row["target"]})
                moved[row["target"]] = home.name
    if moved:
        table.delete_where()
        renamed = (row | {"target": moved.get(row["target"], row["target"])} for row in rows + marks)
        table.insert_all(renamed, ignore=True)


def _named(moves: dict[str, Known], name: str) -> Iterable[tuple[str, Known]]:
    return ((key, home) for key, home in moves.items() if key.partition("/")[2] == name.lower())
