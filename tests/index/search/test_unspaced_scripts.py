"""Chinese, Japanese and Korean, in which a word may stand anywhere in a run of letters."""

import pytest

from prcite_index.search.words import search_words
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from tests.builders import comment, index, rest, write


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    rows = [
        rest(1, "修复Redis缓存过期导致的错误", comments=[comment("rev-a", "请补充单元测试")]),
        rest(2, "パスワード入力欄のずれを修正"),
        rest(3, "업로드 오류를 수정"),
    ]
    folder = tmp_path_factory.mktemp("scripts")
    index(folder / "data", write(folder, "dump", rows))
    with writing(folder / "data") as db:
        yield Catalog(db, EVERY_REPOSITORY)


@pytest.mark.parametrize(
    ("words", "numbers"),
    [("缓存", [1]), ("redis", [1]), ("单元测试", [1]), ("存缓", []), ("ずれ", [2]), ("ﾊﾟｽﾜｰﾄﾞ", [2]), ("오류", [3])],
)
def test_any_stretch_is_found(catalog, words, numbers):
    found = catalog.by_ids(catalog.holding([words], "title description discussion"))
    assert [entry.pull.number for entry in found] == numbers


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("哪个PR是缓存过期的", ["缓存", "存过", "过期"]),
        ("パスワードの入力欄は?", ["パスワード", "入力", "力欄"]),
        ("ずれ", ["ずれ"]),
    ],
)
def test_a_question_is_cut_into_what_can_be_looked_for(question, words):
    assert search_words(question) == words
