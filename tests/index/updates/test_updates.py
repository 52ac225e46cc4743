"""An update costs what changed."""

import os
from contextlib import closing

import pytest

from prcite_index.search.fusion import Searcher
from prcite_index.store import vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates import embedding, ingest
from tests.builders import index, jsonl, merged, rest, write

ROWS = [rest(number, f"Tune worker {number}") for number in range(1, 201)]


@pytest.fixture
def files_read(monkeypatch):
    paths, read = [], ingest.read_payloads
    monkeypatch.setattr(ingest, "read_payloads", lambda path, *rest: paths.append(path.name) or read(path, *rest))
    return paths


def test_an_unchanged_file_is_not_read_again_and_reports_the_same(tmp_path, files_read):
    dump = write(tmp_path, "pulls.jsonl", jsonl(*ROWS) + "{oops\n")
    first, again = index(tmp_path / "data", dump), index(tmp_path / "data", dump)
    assert files_read == ["pulls.jsonl"]
    assert (again.counts, again.ids, again.skipped) == ({"unchanged": 200}, first.ids, first.skipped)


def test_a_change_is_seen_although_size_and_time_are_the_same(tmp_path):
    before = (dump := write(tmp_path, "pull.json", rest())).stat()
    index(tmp_path / "data", dump)
    write(tmp_path, "pull.json", rest(title="Retry on TIMEOUT", updated_at="2024-01-04T03:04:05Z"))
    os.utime(dump, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert index(tmp_path / "data", dump).counts == {"updated": 1}


def test_only_changed_texts_are_embedded(tmp_path, embedder):
    index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*ROWS)), embedder=embedder)
    changed = [merged(1, "Tune worker 1"), merged(2, "Drop worker 2"), merged(3, "Drop worker 3"), *ROWS[3:]]
    report = index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*changed)))
    with writing(tmp_path / "data") as db:
        assert (report.counts, embedding.embed_pending(db, embedder)) == ({"updated": 3, "unchanged": 197}, 2)


def test_the_newest_are_embedded_first_and_an_interruption_keeps_them(tmp_path, embedder):
    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*ROWS)))
    with writing(tmp_path / "data") as db:
        with pytest.raises(KeyboardInterrupt):
            embedding.embed_pending(db, embedder, interrupt)
        left = [
            entry.pull.number
            for entry in Catalog(db, EVERY_REPOSITORY).by_ids(list(vectors.pending(db, embedder.name)))
        ]
        assert left == list(range(72, 0, -1))
        assert embedding.embed_pending(db, embedder) == 72


def test_a_searcher_follows_another_writer(tmp_path, embedder):
    def add(*rows):
        index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*rows)), embedder=embedder)

    def best(text):
        hit = searcher.search(catalog, text).hits[0]
        return catalog.by_ids([hit.id])[0].pull.number, hit.cosine > 0.4

    add(rest(1, "Repair the automobile's engine", body=""), rest(2, "Water the flowers", body=""))
    with closing(open_index(tmp_path / "data")) as db:
        catalog, searcher = Catalog(db, EVERY_REPOSITORY), Searcher(embedder)
        assert best("fix the car motor") == (1, True)
        add(merged(1, "Bake a loaf of bread", body=""), rest(3, "Mend the truck's engine", body=""))
        assert [best("fix the lorry motor"), best("baking sourdough")] == [(3, True), (1, True)]
