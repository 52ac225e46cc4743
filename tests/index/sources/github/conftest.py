from contextlib import closing

import pytest

from prcite_index.store import syncs
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates.sync import sync
from tests.builders import index, jsonl, write
from tests.github_stand_in import GitHub


class Synced:
    """A data folder that syncs from the stand-in."""

    def __init__(self, folder, github, db):
        self.folder, self.github, self.db = folder, github, db

    def sync(self, name="acme/relay", api=None, **options):
        self.github.requests.clear()
        with writing(self.folder) as db:
            return sync(db, name, api or self.github.api(), **options)

    def index(self, *rows, name="dump.jsonl", repo=None):
        return index(self.folder, write(self.folder.parent, name, jsonl(*rows)), repo=repo)

    def pull(self, number):
        (entry,) = Catalog(self.db, EVERY_REPOSITORY).by_number(number)
        return entry.pull

    @property
    def titles(self):
        entries = Catalog(self.db, EVERY_REPOSITORY).by_ids([row["id"] for row in self.db.table("pulls").rows])
        return {entry.pull.name: entry.pull.title.value for entry in entries}

    @property
    def numbers(self):
        return sorted(row["number"] for row in self.db.table("pulls").rows)

    @property
    def status(self):
        (status,) = syncs.statuses(self.db)
        return status


@pytest.fixture
def github():
    return GitHub()


@pytest.fixture
def relay(github):
    return github.repository()


@pytest.fixture
def data(tmp_path, github):
    with closing(open_index(tmp_path / "data")) as db:
        yield Synced(tmp_path / "data", github, db)
