"""From a query to its result, with no words in between."""

from contextlib import ExitStack, closing

import pytest
from hypothesis import given, settings

from prcite_index.query.execute import Stranger, check, execute
from prcite_index.query.expr import And, Between, Has, Is, Not, Or, Query
from prcite_index.query.fields import FIELDS, Type
from prcite_index.query.syntax import parse
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import comment, index, jsonl, merged, rest, review, write
from tests.index.query.expressions import ATOMS, built_from

STATES = {
    "is:open": ("open", "draft"),
    "is:closed": ("merged", "closed"),
    "is:merged": ("merged",),
    "is:draft": ("draft",),
}


def truth(expr, pull):
    """Kleene's logic in plain Python, with None for unknown."""
    match expr:
        case And(items) | Or(items):
            decisive, values = isinstance(expr, Or), [truth(item, pull) for item in items]
            return decisive if decisive in values else None if None in values else not decisive
        case Not(item):
            return None if (value := truth(item, pull)) is None else not value
        case Has(field) if field in STATES:
            return pull["state"] in STATES[field]
    if (value := pull[expr.field]) is None:
        return False if expr.field == "merged" else None
    if isinstance(expr, Between):
        return (expr.low is None or expr.low <= value) and (expr.high is None or value <= expr.high)
    return bool(value) if isinstance(expr, Has) else expr.value in (value if expr.field == "label" else [value])


@settings(max_examples=150)
@given(built_from(ATOMS))
def test_any_expression_agrees_with_plain_python(invented, where):
    pulls, scope = invented
    expected = {pull["number"]: truth(where, pull) for pull in pulls}
    result = execute(Query(where, limit=len(pulls)), scope)
    assert result.total == list(expected.values()).count(True)
    assert {entry.pull.number for entry in result.entries} == {number for number in expected if expected[number]}
    assert bool(result.lacking) == (None in expected.values())
    for entry in scope.by_ids(scope.ids()[:8]):
        assert check(where, entry, scope).holds is expected[entry.pull.number]


def at(day):
    return f"2024-{day}T00:00:00Z"


def landed(number, title, opened, day, **fields):
    times = dict.fromkeys(("merged_at", "closed_at", "updated_at"), at(day))
    return merged(number, title, created_at=at(opened), **times | fields)


BOT, B = {"login": "helper[bot]", "type": "Bot"}, {"login": "dev-b"}
ROWS = [
    landed(1, "fix(pool): close idle sockets", "01-01", "01-02", labels=[{"name": "bug"}], additions=9, deletions=1,
           comments=[comment("dev-b", "ACK. Ping @dev-c", 2)], reviews=[review("dev-c", "APPROVED", 2)]),
    landed(2, "feat: build a fuzzer", "01-10", "01-13", labels=[], additions=90, deletions=10, comments=[], reviews=[]),
    landed(3, "wallet, rpc: rename", "03-01", "03-12", user=B, labels=[{"name": "bug"}], body="Supersedes #4."),
    rest(4, "fix: rename", state="closed", closed_at=at("02-01"), user=B, labels=[], comments=[comment("dev-b", "Hm")]),
    rest(5, "Bump it", user=BOT, updated_at=at("06-01"), created_at=at("05-01"), requested_reviewers=[B],
         author_association="NONE"),
    rest(6, "[UI] Tidy", draft=True, created_at=at("01-20"), author_association="FIRST_TIME_CONTRIBUTOR"),
]  # fmt: skip


@pytest.fixture
def scope_over(tmp_path):
    def build(*rows, scope=EVERY_REPOSITORY):
        index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*rows)))
        return Catalog(opened.enter_context(closing(open_index(tmp_path / "data"))), scope)

    with ExitStack() as opened:
        yield build


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("is:closed", {1, 2, 3, 4}),
        ("is:closed is:unmerged", {4}),
        ("is:open OR label:bug", {1, 3, 5, 6}),
        ("prefix:fix", {1, 4}),
        ("prefix:fix(pool),rpc,ui", {1, 3, 6}),
        ('title-starts:"fix("', {1}),
        ("title:fuzz", {2}),
        ("title:ui", {6}),
        ("title:[ui", {6}),
        ("size:>=100", {2}),
        ("is:bot", {5}),
        ("author:helper author:app/helper", {5}),
        ("is:first-time", {1, 3, 4, 6}),
        ("is:stale", {6}),
        ("is:unanswered", {2, 4}),
        ("review-requested:dev-b", {5}),
        ("acked-by:dev-b acked-by:dev-c acks:2 approvals:1", {1}),
        ("mentions:dev-c", {1}),
        ("involves:dev-b", {1, 3, 4}),
        ("open-on:2024-01-12", {2, 4}),
        ("merged:>#1", {2, 3}),
        ("created:<#2/merged is:merged", {1, 2}),
        ("author:=#3", {3, 4}),
        ("replaces:4", {3}),
        ("replaced-by:3", {4}),
        ("time-to-merge:<=72", {1, 2}),
    ],
)
def test_fields(scope_over, text, numbers):
    assert {entry.pull.number for entry in execute(parse(text), scope_over(*ROWS)).entries} == numbers


def test_every_field_can_be_run_sorted_by_or_grouped_by(scope_over):
    scope = scope_over(*ROWS)
    values = {Type.DATE: "2024", Type.NUMBER: "1", Type.PULL: "1"}
    for key, field in FIELDS.items():
        test = key if field.type is Type.FLAG else f"{key}:{values.get(field.type, '2024-01-01')}"
        if key != "release":  # which needs a clone
            halves = (execute(parse(f"{sign}{test} measure:count"), scope).total for sign in ("", "-"))
            assert sum(halves) <= len(ROWS), key
        if field.type in (Type.DATE, Type.NUMBER):
            assert execute(parse(f"sort:{key}"), scope).total == len(ROWS), key
        if field.is_groupable:
            assert execute(parse(f"measure:count group:{key}"), scope).total == len(ROWS), key


@pytest.mark.parametrize(
    ("text", "total", "value", "groups"),
    [
        ("median:time-to-merge", 3, 72, []),
        ("mean:time-to-merge", 3, 120, []),
        ("sum:size", 2, 110, []),
        ("distinct:author", 6, 3, []),
        ("distinct:commenter group:author", 6, None, [("dev-a", 1), ("dev-b", 1)]),
        ("is:closed share:is:merged", 4, 0.75, []),
        ("share:label:bug", 4, 0.5, []),
        ("measure:count group:author limit:2", 6, None, [("dev-a", 3), ("dev-b", 2)]),
        ("merged:2024-01..2024-03 measure:count group:merged/month", 3, None,
         [("2024-01", 2), ("2024-02", 0), ("2024-03", 1)]),
        ("median:time-to-merge vs:author:dev-a vs:author:dev-b", 3, None, [("", 48), ("", 264)]),
    ],
)  # fmt: skip
def test_figures(scope_over, text, total, value, groups):
    result = execute(parse(text), scope_over(*ROWS))
    assert (result.total, result.value) == (total, pytest.approx(value))
    assert [(group.key, group.value) for group in result.groups] == [(key, pytest.approx(n)) for key, n in groups]


def test_what_the_data_lacks_is_reported(scope_over):
    scope = scope_over(*ROWS)
    assert (execute(parse("-label:bug"), scope).lacking, execute(parse("is:closed -label:bug"), scope).lacking) == (
        {"label": 2},
        {},
    )
    assert [execute(parse(text), scope).blind_to for text in ("path:src/", "group:milestone", "label:bug")] == [
        "path",
        "milestone",
        None,
    ]
    assert execute(parse("merged:2030"), scope).is_too_early
    assert execute(parse("label:bugs author:dev-c"), scope).strangers == [Stranger(Is("label", "bugs"), "bug")]


def test_a_pr_of_unknown_state_has_an_unknown_merger(scope_over):
    scope = scope_over(merged(1, merged_by=B), rest(2), {"number": 3, "title": "Thin", "user": B})
    assert execute(parse("measure:count group:merged-by"), scope).lacking == {"merged-by": 1}


def test_a_scope_hides_even_the_nearest_name(scope_over):
    secret = rest(9, repo="acme/vault", labels=[{"name": "zeppelin"}], updated_at=at("12-01"))
    scope = scope_over(*ROWS, secret, scope=frozenset({"github.com/acme/relay"}))
    result = execute(parse("label:zeppelins OR repo:acme/vault"), scope)
    assert (result.total, result.as_of) == (0, at("06-01"))
    assert not {"zeppelin", "acme/vault"} & {stranger.nearest for stranger in result.strangers}


def test_idleness_counts_from_the_end_of_each_repositorys_own_data(scope_over):
    scope = scope_over(rest(1), rest(2, repo="acme/dock"), rest(3, repo="acme/dock", updated_at=at("12-01")))
    assert [entry.pull.number for entry in execute(parse("is:stale"), scope).entries] == [2]


def test_a_check_gives_the_comparisons_that_decide_it(scope_over):
    scope = scope_over(*ROWS)
    (entry,) = scope.by_number(4)
    assert check(parse("author:dev-b is:merged").where, entry, scope) == (False, {Has("is:merged"): False})
    assert check(parse("author:dev-b size:>1").where, entry, scope) == (None, {Between("size", 2): None})
