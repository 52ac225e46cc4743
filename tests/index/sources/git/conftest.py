from contextlib import closing

import pytest

from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.repos import Repo


@pytest.fixture
def repo(tmp_path):
    return Repo.new(tmp_path / "relay")


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def catalog(data):
    with closing(open_index(data)) as db:
        yield Catalog(db, EVERY_REPOSITORY)


@pytest.fixture
def stored(catalog):
    """The index's records by their numbers."""
    return lambda: {entry.pull.number: entry.pull for entry in catalog.by_ids(catalog.ids())}
