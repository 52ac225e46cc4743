from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from prcite_index.search import keywords, wording
from prcite_index.search.embedder import NoEmbedder
from prcite_index.search.fusion import Searcher
from prcite_index.search.nearest import Nearest
from prcite_index.store.catalog import Catalog
from prcite_index.store.database import open_index
from tests.builders import comment, index, jsonl, rest, write

ROWS = [
    rest(1, "Call pool.close() at exit", body=""),
    rest(2, "Add a dry-run flag", body=""),
    rest(3, "Use std::map for routes", body=""),
    rest(4, "Explain why a topic can't be empty", body=""),
    rest(5, "Inline permuteWeights", body="", comment_regular_data=[comment("rev-a", "It broke on s390x.")]),
    rest(6, "Repair the automobile's engine", repo="acme/dock", body=""),
]


@pytest.fixture
def search(tmp_path, embedder):
    def run(text, vectors=False, scope=None):
        index(tmp_path / "data", write(tmp_path, "dump", jsonl(*ROWS)), embedder=embedder if vectors else None)
        with closing(open_index(tmp_path / "data")) as db:
            catalog = Catalog(db, scope)
            return [
                entry.pull.number
                for entry in catalog.by_ids([hit.id for hit in Searcher(embedder).search(catalog, text).hits])
            ]

    return run


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("pool.close()", [1]),
        ("dry-run", [2]),
        ("std::map", [3]),
        ("can't", [4]),
        ("C++", []),
        ('"', []),
        ("NOT", []),
        ("*", []),
        ("flag NOT dry", [2]),
        ("rou*", []),
        ("title:routes", [3]),
        ("\0", []),
        ("permute weights", [5]),
        ("s390x", [5]),
    ],
)
def test_keywords_and_punctuation(search, text, found):
    assert search(text) == found


def test_meaning_finds_what_words_miss(search):
    assert search("fix the car motor") == []
    assert search("fix the car motor", vectors=True)[0] == 6


def test_a_scope_hides_other_repositories(search):
    assert sorted(search("automobile engine", vectors=True, scope=frozenset({"github.com/acme/relay"}))) == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_the_holders_of_a_common_word_follow_the_index_and_the_scope(tmp_path, monkeypatch):
    monkeypatch.setattr(keywords, "_COMMON", 1)
    index(data := tmp_path / "data", write(tmp_path, "dump", jsonl(*ROWS)))
    with closing(open_index(data)) as db:
        searcher = Searcher(NoEmbedder())

        def found(scope=None):
            return len(searcher.search(Catalog(db, scope), "engine").hits)

        assert (found(), found(frozenset({"github.com/acme/relay"})), found()) == (1, 0, 1)
        index(data, write(tmp_path, "later", rest(7, "Cool the engine")))
        assert found() == 2


def test_only_the_latest_common_words_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(keywords, "_COMMON", 1)
    monkeypatch.setattr(keywords, "_MOST_ROWS", 2)
    index(tmp_path, write(tmp_path, "dump", jsonl(*ROWS)))
    with closing(open_index(tmp_path)) as db:
        postings = keywords.Postings(db)
        engine, flag = postings.of("engine"), postings.of("flag")
        assert postings.of("engine") is engine
        postings.of("routes")
        assert postings.of("engine") is engine
        assert postings.of("flag") is not flag


@pytest.mark.parametrize("first", [1, 300], ids=["grown from one vector", "loaded at once"])
def test_the_nearest_are_those_of_an_exact_scan(tmp_path, first):
    chance = np.random.default_rng(0)

    def near_each_other(texts):  # as a real model's are
        vectors = 1 + 0.5 * chance.standard_normal((len(texts), 384), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    model, nearest = SimpleNamespace(name="near", documents=near_each_other), Nearest("near")
    rows = [rest(number, f"Change {number}") for number in range(1, 301)]
    with closing(open_index(tmp_path)) as db:
        catalog = Catalog(db, None)
        for size in (first, len(rows)):
            index(tmp_path, write(tmp_path, "dump", jsonl(*rows[:size])), embedder=model)
            nearest.catch_up(catalog)
        for query in near_each_other(range(5)):
            exact = nearest.vectors_of(catalog, catalog.ids()).cosines(query)
            found = nearest.scanner(catalog, 20, None)(query).best(catalog, 20, None)
            assert list(found) == sorted(exact, key=exact.get, reverse=True)[:20]


def test_a_word_too_common_to_score_still_ranks_by_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(wording, "_MOST_SCORED", 0)
    said = [comment("rev-a", "Mind the kettle.")]
    rows = [rest(7, "One", comment_regular_data=said), rest(8, "Two", body="The kettle."), rest(9, "Kettle")]
    index(tmp_path, write(tmp_path, "dump", jsonl(*ROWS, *rows)))
    with closing(open_index(tmp_path)) as db:
        hits = Searcher(NoEmbedder()).search(catalog := Catalog(db, None), "kettle").hits
        assert [entry.pull.number for entry in catalog.by_ids([hit.id for hit in hits])] == [9, 8, 7]
