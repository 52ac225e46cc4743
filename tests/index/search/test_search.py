from contextlib import closing

import pytest

from prcite_index.search.fusion import Searcher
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
