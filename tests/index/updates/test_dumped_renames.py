"""Dumps of one repository under several names, with no sync to tell of the rename."""

import pytest

from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from prcite_index.updates import forgetting, ingest
from prcite_index.updates.sync import sync
from tests.builders import index, merged, rest, write
from tests.github_stand_in import GitHub

BY_ID = {"base": {"repo": {"id": 4242}}}
BY_NODE = {"node_id": "MDExOlB1bGxSZXF1ZXN0OTAwMQ=="}


def add(tmp_path, name, *rows):
    return index(tmp_path / "data", write(tmp_path, name, list(rows)))


def stored(tmp_path):
    with writing(tmp_path / "data") as db:
        catalog = Catalog(db, EVERY_REPOSITORY)
        return {entry.pull.name: entry.pull.outcome for entry in catalog.by_ids(catalog.ids())}


@pytest.mark.parametrize("proof", [BY_ID, BY_NODE])
@pytest.mark.parametrize("order", [1, -1])
def test_they_join_under_the_newest_name(tmp_path, proof, order):
    dumps = [
        ("old", rest(12, repo="acme/courier", **proof), rest(5, repo="acme/courier")),
        ("new", merged(12, **proof)),
    ]
    for dump in dumps[::order] * 2:
        assert len(add(tmp_path, *dump).ids) == len(dump) - 1
    assert stored(tmp_path) == {"acme/relay#5": "open", "acme/relay#12": "merged"}
    add(tmp_path, "newer", merged(12, repo="lab/post", updated_at="2025-01-01T00:00:00Z", **proof))
    assert stored(tmp_path) == {"lab/post#5": "open", "lab/post#12": "merged"}


def test_ghs_ids_tell_the_repository(tmp_path):
    add(tmp_path, "dump", rest(5, repo="acme/courier", id="PR_kwDOAAAQks4AAAAF"), merged(12, **BY_ID))
    assert set(stored(tmp_path)) == {"acme/relay#5", "acme/relay#12"}


@pytest.mark.parametrize(
    "other",
    [{"base": {"repo": {"id": 77}}}, BY_ID | {"created_at": "2020-01-01T00:00:00Z"}],
    ids=["fork", "made-up id"],
)
def test_other_repositories_stay_apart(tmp_path, other):
    add(tmp_path, "dump", rest(12, repo="acme/dock", **other), merged(12, **BY_ID))
    assert set(stored(tmp_path)) == {"acme/dock#12", "acme/relay#12"}


def test_what_was_private_or_forgotten_stays_so(tmp_path):
    private = {"repo": "acme/courier", "base": {"repo": {"id": 4242, "private": True}}}
    add(tmp_path, "old", rest(5, **private), rest(12, **private))
    with writing(tmp_path / "data") as db:
        forgetting.forget(db, "12")
    add(tmp_path, "new", merged(12, **BY_ID), merged(13, **BY_ID))
    assert set(stored(tmp_path)) == {"acme/relay#5", "acme/relay#13"}
    with writing(tmp_path / "data") as db:
        (repository,) = Catalog(db, EVERY_REPOSITORY).repositories()
        assert repository.is_private and repository.sync is None
        assert db.table("sightings").count == 2


def test_a_rebuild_joins_what_an_older_release_kept_apart(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(ingest, "join_renamed", lambda db: {})
        add(tmp_path, "dump", rest(12, repo="acme/courier", **BY_ID), merged(12, **BY_ID))
    assert len(stored(tmp_path)) == 2
    with writing(tmp_path / "data") as db:
        assert ingest.rebuild(db) == 1


@pytest.mark.parametrize("proof", [BY_ID, BY_NODE])
def test_a_later_sync_keeps_the_former_names(tmp_path, proof):
    add(tmp_path, "dump", rest(5, repo="acme/courier"), rest(12, repo="acme/courier", **proof), merged(12, **proof))
    github = GitHub()
    github.pull(github.repository(databaseId=4242), 13)
    with writing(tmp_path / "data") as db:
        sync(db, "acme/relay", github.api())
        ingest.rebuild(db)
    assert set(stored(tmp_path)) == {"acme/relay#5", "acme/relay#12", "acme/relay#13"}
