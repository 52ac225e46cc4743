"""One run's work on one clone: which PRs it must read, and which it must remove afterwards."""

from pathlib import Path

from sqlite_utils import Database

from prcite_index.model.history import History
from prcite_index.sources.git.clone import READING, Clone, Draft, Reading
from prcite_index.store import clones, locks, repositories, sightings
from prcite_index.updates.forgetting import Forgotten


class CloneUpdate:
    def __init__(self, db: Database, clone: Clone, path: str, hint: str | None) -> None:
        self._db, self._clone, self._path = db, clone, path
        earlier = clones.earlier(db, path)
        related = next((other for other in earlier if other.shares_commits(clone.parents)), None)
        # `serve` reads the same clone with no `--repo`.
        hint = hint or (related.summary.hint if related and related.summary else None)
        is_current = related and related.reading == READING
        self.reading = Reading(clone, hint, clones.gists(db, related.id) if related and is_current else {})
        self._stated_key = self.reading.address.key if self.reading.address else ""
        self._repo_key = repositories.renamed(db).get(self._stated_key, self._stated_key)
        # With all of its history rewritten, a repository is still the same.
        namesakes = (other for other in earlier if other.repo_key == self._stated_key)
        same = related or next((other for other in namesakes if other.repo_key or not other.summary), None)
        self._id = same.id if same else None

    def begin(self) -> tuple[list[str], list[Draft]]:
        """Returns the keys of the PRs that are stored as they are, and the PRs to read."""
        db, drafts = self._db, self.reading.drafts
        with locks.transaction(db):
            if self._is_forgotten():
                return [], drafts  # each is then counted as left out
            file = sightings.note_file(db, self._path, self._clone.source, None)
            self._id = self._id or clones.add(db, file.id, self._stated_key)
            stored = clones.stored_digests(db, self._id)
            clones.claim(db, self._id, ((draft.digest, draft.at) for draft in drafts if draft.digest not in stored))
        present = {row[0] for row in db.execute("SELECT key FROM pulls WHERE repo_key = ?", [self._repo_key])}
        keys = {draft.digest: f"{self._repo_key or draft.digest[:12]}#{draft.number}" for draft in drafts}
        keys = {digest: key for digest, key in keys.items() if digest in stored and key in present}
        return list(keys.values()), [draft for draft in drafts if draft.digest not in keys]

    def finish(self, history: History) -> tuple[list[sightings.Derived], int]:
        """Returns the records that were made again, and how many PRs the clone has lost."""
        db, drafts = self._db, self.reading.drafts
        with locks.transaction(db):
            if self._id is None or self._is_forgotten():
                return [], 0
            numbers = clones.withdraw(db, self._id, {draft.digest for draft in drafts}, self.reading.horizon)
            clones.save(db, self._id, history, READING)
            derived = [record for number in sorted(numbers) for record in sightings.derive(db, number)]
        return derived, len(numbers - {draft.number for draft in drafts})

    def _is_forgotten(self) -> bool:
        forgotten = Forgotten(self._db)
        return forgotten.holds_file(Path(self._path)) or forgotten.holds_repository(self._repo_key)
