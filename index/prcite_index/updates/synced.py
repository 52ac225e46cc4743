"""Keep fetched PRs and issues as sightings, so that they merge with dumps, and rebuild and are forgotten alike."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path

from sqlite_utils import Database

from prcite_index.errors import PrciteError
from prcite_index.model.record import Fact, Known, PullRequest
from prcite_index.sources.github.fetching import Fetched, Listed
from prcite_index.sources.payload import Payload
from prcite_index.sources.reading import read_pull
from prcite_index.store import records, sightings
from prcite_index.store.catalog import Catalog
from prcite_index.store.repositories import SYNC_SOURCE
from prcite_index.store.sql import Clause
from prcite_index.updates.forgetting import Forgotten


class SyncedSightings:
    """The synced sightings of one repository. They count as one file, whose path outlasts a rename."""

    def __init__(self, db: Database, repository: Known) -> None:
        self._db, self._repository = db, repository
        self._path = f"{repository.host}/{repository.id or repository.node_id}/{SYNC_SOURCE}"

    def refuse_if_forgotten(self) -> None:
        forgotten = Forgotten(self._db)
        if forgotten.holds_repository(self._repository.key) or forgotten.holds_file(Path(self._path)):
            target = f"'{SYNC_SOURCE}'" if forgotten.holds_file(Path(self._path)) else self._repository.name
            raise PrciteError(f"{target} was forgotten. To sync it again, first run `prcite forget {target} --undo`.")

    def lacking(self, listed: Iterable[Listed]) -> list[Listed]:
        """The listed PRs to fetch: those not forgotten, and not stored at their latest update."""
        forgotten = Forgotten(self._db)
        return [
            pull
            for pull in listed
            if not forgotten.holds(self._bare(pull.number))
            and not (pull.updated_at and pull.updated_at <= max(self._stored(pull.number).values(), default=""))
        ]

    def undecided(self) -> list[Listed]:
        """The open PRs of which GitHub was still working out whether they conflict."""
        catalog = Catalog(self._db, frozenset({self._repository.key}))
        rows = catalog.select("id", [Clause("outcome IN ('open', 'draft') AND conflicts IS NULL")], "ORDER BY number")
        pulls = (entry.pull for entry in catalog.by_ids([row[0] for row in rows]))
        unknown = Fact("UNKNOWN", SYNC_SOURCE)
        return [Listed(pull.node_id, pull.number) for pull in pulls if pull.node_id and pull.mergeable == unknown]

    def put(self, batch: Iterable[Fetched]) -> dict[int, records.Change]:
        """Store a batch, within the caller's transaction."""
        self.refuse_if_forgotten()  # `forget` may have had a turn since the last batch
        forgotten, file = Forgotten(self._db), sightings.note_file(self._db, self._path, SYNC_SOURCE, None)
        changes = {}
        for fetched in batch:
            if not fetched.pull:
                continue
            pull = read_pull(payload := self._payload(fetched))
            if not isinstance(pull, PullRequest):
                raise PrciteError(f"GitHub's answer for #{fetched.listed.number} cannot be read: {pull.reason}.")
            if forgotten.holds(pull):
                continue
            # Checks end with no new `updatedAt`, so the merge couldn't tell which is newer. What is denied stays so.
            if not fetched.may_come_whole:
                sightings.drop(self._db, self._stored(pull.number).keys())
            sightings.keep(self._db, payload, payload.digest, pull, file)
            parsed = {(payload.digest, SYNC_SOURCE): pull}
            for derived in sightings.derive(self._db, pull.number, pull.repo_key, parsed):
                if payload.digest in derived.digests:
                    changes[pull.number] = derived.change
        return changes

    def _payload(self, fetched: Fetched) -> Payload:
        home = self._repository
        repository = {"nameWithOwner": home.name, "databaseId": home.id, "isPrivate": home.private}
        pull = {**(fetched.pull or {}), "repository": repository}
        return Payload("export", json.dumps(pull, sort_keys=True, separators=(",", ":")), SYNC_SOURCE)

    def _stored(self, number: int) -> dict[str, str]:
        """When each synced sighting of the PR was last updated, by digest."""
        rows = self._db.execute(
            "SELECT digest, payload FROM sightings JOIN sighting_files ON sighting_id = sightings.id"
            " JOIN files ON files.id = file_id WHERE number = ? AND path = ?",
            [number, self._path],
        )
        return {digest: json.loads(zlib.decompress(packed))["updatedAt"] for digest, packed in rows}

    def _bare(self, number: int) -> PullRequest:
        home = self._repository
        return PullRequest(number=number, repo=home.name, host=home.host, repo_id=home.id)
