"""Which PRs meet a condition; and where few do, with no pass over the others."""

from contextlib import closing

import pytest
from hypothesis import given, settings

from prcite_index.query.execute import execute
from prcite_index.query.expr import Query
from prcite_index.query.matching import matching, matching_ids, sql_of
from prcite_index.query.syntax import parse
from prcite_index.query.table import TRUE, UNKNOWN, Table, table_of
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import closed_issue, index, issue, jsonl, merged, rest, write
from tests.index.query.expressions import ATOMS, built_from

SMALL = {"labels": [], "additions": 1, "deletions": 0}
FEW = [
    rest(1, "Quieten the kettle", user={"login": "dev-b"}, **SMALL | {"labels": [{"name": "bug"}]}),
    merged(2, merged_at="2024-03-05T00:00:00Z", **SMALL | {"additions": 900}),
    merged(3, user=None, **SMALL),
    issue(4, "The kettle is loud", user={"login": "dev-b"}),
]


@settings(max_examples=150)
@given(built_from(ATOMS))
def test_the_arrays_say_of_each_pr_what_sql_says(invented, where):
    _, scope = invented
    table = Table(scope)  # it has kept nothing yet
    for wanted in (table.ids % 7 == 0, table.everything, table.ids % 2 == 0):
        expected, found = table.tested(sql_of(where, scope), wanted), matching(where, table, wanted)
        assert (found.true == (expected == TRUE)).all()
        assert (found.unknown == (expected == UNKNOWN)).all()


def test_a_pr_that_arrives_during_a_query_is_left_out(tmp_path):
    index(tmp_path, write(tmp_path, "first", jsonl(rest(1, **SMALL))))
    with closing(open_index(tmp_path)) as db:
        table = table_of(scope := Catalog(db, EVERY_REPOSITORY))
        index(tmp_path, write(tmp_path, "second", jsonl(rest(2, **SMALL))))
        where = parse("is:open size:<5 additions:<5 has:author title:retry").where
        assert matching(where, table).true.tolist() == [True]
        assert matching_ids(where, scope) == [1, 2]


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {size: tmp_path_factory.mktemp("sizes") for size in (100, 400)}
    for size, folder in made.items():
        others = (merged(number, **SMALL) if number % 3 else closed_issue(number) for number in range(5, size))
        index(folder, write(folder, "dump", jsonl(*FEW, *others)))
    return made.values()


def result_and_steps(query, folder):
    """SQLite's own steps, once what is kept between questions has been read."""
    with closing(open_index(folder)) as db:
        execute(query, scope := Catalog(db, EVERY_REPOSITORY))
        steps = []
        db.conn.set_progress_handler(lambda: steps.append(1), 1)
        return execute(query, scope), len(steps)


@pytest.mark.parametrize(
    ("condition", "total", "lacking"),
    [
        ("author:dev-b", 1, {"author": 1}),
        ("author:dev-b is:draft", 0, {}),
        ("label:bug", 1, {}),
        ("is:open", 1, {}),
        ("merged:2024-03-01..2024-03-31", 1, {}),
        ("size:>500 OR label:bug", 2, {}),
        ("kettle", 1, {}),
    ],
)
def test_a_count_takes_no_more_steps_in_a_larger_index(folders, condition, total, lacking):
    query = Query(parse(condition).where, "count")
    (_, few_steps), (result, steps) = (result_and_steps(query, folder) for folder in folders)
    assert (result.total, result.lacking) == (total, lacking)
    assert steps <= 1.1 * few_steps
