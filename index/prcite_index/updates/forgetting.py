"""Remove PRs, issues, repositories and source files for good, and keep them out when their dumps are read again."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from prcite_index.derive.merge import Sighting, group_sightings, proofs_of
from prcite_index.errors import PrciteError
from prcite_index.model.record import APART, PullRequest
from prcite_index.model.text import NUMBER, PULL_URL
from prcite_index.sources.git.layout import place_of
from prcite_index.store import clones, erasure, locks, repositories, scans, sightings, syncs, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.sql import ANY
from prcite_index.updates import linking


def mark_of(*parts: object) -> str:
    """Only hashes of what was forgotten are kept, since a title may be the very secret."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _marks_of(pull: PullRequest) -> set[str]:
    """A PR with no repository is recognised as the merge would recognise it."""
    if pull.repo:
        return {mark_of(pull.repo_key), mark_of(pull.repo_key, pull.serial)}
    return {mark_of(pull.serial, *proof) for proof in proofs_of(pull)}


class Forgotten:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._is_empty = not db.execute("SELECT 1 FROM forgotten").fetchone()

    def holds(self, pull: PullRequest) -> bool:
        return not self._is_empty and self._holds_any(_marks_of(repositories.restate(self._db, pull)))

    def holds_repository(self, key: str) -> bool:
        return not self._is_empty and self._holds_any({mark_of(key)})

    def holds_file(self, path: Path) -> bool:
        return not self._is_empty and self._holds_any({mark_of(str(path))})

    def _holds_any(self, marks: set[str]) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM forgotten WHERE mark IN {ANY}", [json.dumps([*marks])]).fetchone())


class _NotIndexed(PrciteError):
    pass


@dataclass
class Plan:
    """What forgetting one target takes away."""

    target: str
    removed: list[str] = field(default_factory=list)  # the PRs that go, by name
    removed_issues: list[str] = field(default_factory=list)
    thinned: list[str] = field(default_factory=list)  # those that stay, since other files hold them too
    thinned_issues: list[str] = field(default_factory=list)
    digests: set[str] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)
    file_ids: list[int] = field(default_factory=list)
    clone_ids: list[int] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    is_repeat: bool = False  # it was forgotten before

    def take(self, group: list[Sighting]) -> None:
        pulls = [sighting.pull for sighting in group]
        self.note(group, goes=True)
        self.digests |= {sighting.digest for sighting in group}
        self.numbers.add(pulls[0].number)
        self.marks |= {mark_of(pull.serial, *proof) for pull in pulls for proof in proofs_of(pull)}
        self.marks |= {mark_of(pull.repo_key, pull.serial) for pull in pulls if pull.repo}

    def note(self, group: list[Sighting], goes: bool) -> None:
        pulls, issues = (self.removed, self.removed_issues) if goes else (self.thinned, self.thinned_issues)
        is_issue = all(sighting.pull.is_issue for sighting in group)
        (issues if is_issue else pulls).append(max(_name(sighting.pull) for sighting in group))


def _name(pull: PullRequest) -> str:
    return f"{pull.repo or ''}#{pull.serial}"


def plan(db: Database, target: str) -> Plan:
    """`target` is a PR or an issue (`12`, `repo#12`, a URL), a repository (`owner/name`) or an indexed file."""
    try:
        return _plan_indexed(db, repositories.with_present_name(db, target))
    except _NotIndexed:
        if earlier := _forgotten_as(db, target):
            return Plan(earlier[0], is_repeat=True)
        raise


class _Named(NamedTuple):
    repo: str
    number: int
    serials: tuple[str, ...]  # that it may mean, the likeliest first


def _pull_named(target: str) -> _Named | None:
    """On GitLab `#12` may be either of two things. A URL tells which, and so do `!12` and `#issue#12`."""
    short = rf"(?:(?P<repo>[\w./-]*)(?P<kind>#{APART}|#|!))?(?P<number>{NUMBER})"
    if not (named := PULL_URL.match(target) or re.fullmatch(short, target)):
        return None
    plain, apart = named["number"], APART + named["number"]
    if named["kind"] == f"#{APART}" or "/-/issues/" in named[0]:
        serials: tuple[str, ...] = (apart,)
    else:
        serials = (plain, apart) if named["kind"] in (None, "#", "issues") else (plain,)
    return _Named((named["repo"] or "").lower(), int(plain), serials)


def _plan_indexed(db: Database, target: str) -> Plan:
    if pull := _pull_named(target):
        return _plan_pull(db, *pull)
    for repository in Catalog(db, EVERY_REPOSITORY).repositories():
        if repository.name and target.lower().strip("/") in (repository.name.lower(), repository.key):
            keys = [repository.key, *(old for old, new in repositories.renamed(db).items() if new == repository.key)]
            found = Plan(repository.name, clone_ids=clones.ids_of(db, "repo_key", keys), marks={mark_of(keys[0])})
            for number, key in db.execute(
                "SELECT number, key FROM pulls WHERE repo_key = ?", [repository.key]
            ).fetchall():
                found.take(group_sightings(sightings.load(db, number))[key])
            return found
    return _plan_file(db, target)


def _plan_pull(db: Database, repo: str, number: int, serials: tuple[str, ...]) -> Plan:
    entries = [
        entry
        for entry in Catalog(db, EVERY_REPOSITORY).both.by_number(number)
        if str(entry.pull.serial) in serials
        and (f"/{entry.pull.repo_key}".endswith(f"/{repo}") or not repo or entry.key.startswith(f"{repo}#"))
    ]
    if not entries:
        raise _NotIndexed(f"{repo}#{number} is not in the index.")
    if len(entries) > 1:
        names = [_name(entry.pull) if entry.pull.repo else entry.key for entry in entries]
        if any(entry.pull.numbered_apart for entry in entries):
            names = [name if APART in name else name.replace("#", "!") for name in names]
        what = "PRs or issues" if any(entry.pull.is_issue for entry in entries) else "PRs"
        raise PrciteError(f"Several {what} have the number {number}. Name one: {' or '.join(names)}.")
    found = Plan(_name(entries[0].pull))
    found.take(group_sightings(sightings.load(db, number))[entries[0].key])
    return found


def _plan_file(db: Database, target: str) -> Plan:
    files = db.execute("SELECT id, path FROM files").fetchall()
    resolved = str(place_of(Path(target)))
    paths = {path for _, path in files if path == resolved} or {path for _, path in files if Path(path).name == target}
    if not paths:
        raise _NotIndexed(
            f"{target} is no PR, repository or file in the index, nor an issue. `prcite status` lists the repositories."
        )
    if len(paths) > 1:
        raise PrciteError(f"Several indexed files are named {target}. Give the path: {' or '.join(sorted(paths))}.")
    path = paths.pop()
    found = Plan(path, file_ids=[file_id for file_id, other in files if other == path], marks={mark_of(path)})
    found.clone_ids = clones.ids_of(db, "file_id", found.file_ids)
    for digest, number, elsewhere in db.execute(
        "SELECT digest, number, max(path != :path) FROM sightings JOIN sighting_files ON sighting_id = sightings.id"
        " JOIN files ON files.id = file_id GROUP BY sightings.id HAVING max(path = :path)",
        {"path": path},
    ):
        found.numbers.add(number)
        found.digests |= set() if elsewhere else {digest}
    for number in sorted(found.numbers):
        for group in group_sightings(sightings.load(db, number)).values():
            if going := [sighting for sighting in group if sighting.digest in found.digests]:
                found.note(group, goes=len(going) == len(group))
    return found


def forget(db: Database, target: str) -> Plan:
    """It can be run again, which finishes a run that was cut short."""
    db.execute("PRAGMA secure_delete = ON")
    with locks.holding(locks.folder_of(db), "index"):
        if not (found := plan(db, target)).is_repeat:
            _delete(db, found)
        erasure.finish(db)
    return found


def _delete(db: Database, found: Plan) -> None:
    with db.atomic(), repositories.keeping_privacy(db):
        erasure.begin(db)
        db.table("forgotten").insert_all(({"mark": mark, "target": found.target} for mark in found.marks), ignore=True)
        sightings.drop(db, found.digests)
        clones.drop(db, found.clone_ids)
        sightings.drop_files(db, found.file_ids)
        for number in found.numbers:
            sightings.derive(db, number)
        linking.link_at_once(db)
        vectors.drop_unused(db)
        scans.clear(db)


def _targets(db: Database) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT target FROM forgotten ORDER BY target")]


def _forgotten_as(db: Database, target: str) -> list[str]:
    """The forgotten targets that it may mean, in any spelling that `plan` takes."""
    targets, written = _targets(db), repositories.with_present_name(db, target).lower().strip("/")
    if pull := _pull_named(written):
        return next(filter(None, (_forgotten_pulls(targets, pull.repo, serial) for serial in pull.serials)), [])
    spellings = (written, written.partition("/")[2], str(place_of(Path(target))).lower())
    return [known for known in targets if known.lower() in spellings or Path(known).name == target]


def _forgotten_pulls(targets: list[str], repo: str, serial: str) -> list[str]:
    pulls = [known for known in targets if known.partition("#")[2] == serial]
    exact = [known for known in pulls if known.lower() == f"{repo}#{serial}"]
    alike = [known for known in pulls if f"/{known.lower()}".endswith(f"/{repo}#{serial}") or not repo]
    alike += [known for known in pulls if known[0] != "#" and f"{repo}#{serial}".endswith(f"/{known.lower()}")]
    # A page that stands alone is named by its key, and kept under its number.
    return exact or alike or [known for known in pulls if known == f"#{serial}" and "/" not in repo]


def allow_again(db: Database, target: str) -> str:
    """Let the next `index` read a forgotten target. Returns its full name."""
    if len(named := _forgotten_as(db, target)) != 1:
        raise PrciteError(f"Name one of what was forgotten: {', '.join(_targets(db)) or 'nothing was'}.")
    with locks.transaction(db):
        db.table("forgotten").delete_where("target = ?", named)
        syncs.list_again(db)
        scans.clear(db)
    return named[0]
