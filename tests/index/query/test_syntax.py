import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prcite_index.query.expr import And, Between, Has, Is, Not, Or, Query, Versus
from prcite_index.query.syntax import BadQuery, parse, show
from tests.index.query.expressions import ATOMS, built_from

OPEN, BUG = Has("is:open"), Is("label", "bug")


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("is:pr state:open", OPEN),
        ('label:bug -label:"needs rebase"', And((BUG, Not(Is("label", "needs rebase"))))),
        ("label:bug,docs", Or((BUG, Is("label", "docs")))),
        ("is:open AND label:bug OR is:draft", Or((And((OPEN, BUG)), Has("is:draft")))),
        ("is:open (label:bug OR no:label)", And((OPEN, Or((BUG, Not(Has("label"))))))),
        ("NOT (is:open label:bug)", Not(And((OPEN, BUG)))),
        ("draft:false", Not(Has("is:draft"))),
        ("updated:<2024-03-01", Between("updated", None, "2024-02-29")),
        ("created:2024-02", Between("created", "2024-02-01", "2024-02-29")),
        ("merged:2023..*", Between("merged", "2023-01-01")),
        ("comments:>5", Between("comments", 6)),
        ("prefix:fix(lsp)", Is("prefix", "fix(lsp)")),
        ("org:acme assignee:*", And((Is("repo", "acme"), Has("assignee")))),
        ('"slow start" in:title,body', Or((Is("title", "slow start"), Is("body", "slow start")))),
        ("merged:>relay#12", Versus("merged", ">", "relay#12")),
        ("replaces:12", Is("replaces", "#12")),
    ],
)
def test_qualifiers_have_githubs_meanings(text, where):
    assert parse(text) == Query(where)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("is:open reactions:>3", "reactions:>3: the data doesn't hold that"),
        ("is:open colour:red", "colour:red: there is no such qualifier"),
        ("is:locked", "is:locked"),
        ("review:required", "review:required"),
        ("created:2024-02-31", "created:2024-02-31"),
        ("created:>=2024-01-01T10:00:00", "write a day"),
        ("comments:many", "comments:many"),
        ("sort:title", "sort:title"),
        ("group:size", "group:size"),
        ("group:open-on vs:is:open vs:is:draft", "can only be counted"),
        ("word in:code", "in:code"),
        ("(is:open", "unmatched"),
        ("is:open OR sort:size", "needs a condition"),
        (" ".join(f"label:l{number}" for number in range(51)), "more than 50"),
        ("(" * 1900 + "is:open" + ")" * 1900, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_used_is_named(text, named):
    with pytest.raises(BadQuery, match=named):
        parse(text)


ANY_TEXT = st.text(min_size=1).filter(lambda text: text != "*" and "\n" not in text)
EXPRESSIONS = built_from(ATOMS | ANY_TEXT.map(lambda text: Is("label", text)))
FIGURES = st.one_of(
    st.just({}),
    st.just({"sort": "size", "ascending": True, "limit": 3}),
    st.just({"measure": "count", "by": "merged", "step": "month"}),
    st.just({"measure": "median", "of": "time-to-merge", "by": "author", "ascending": True}),
    EXPRESSIONS.map(lambda part: {"measure": "share", "part": part}),
    st.tuples(EXPRESSIONS, EXPRESSIONS).map(lambda sides: {"measure": "count", "sides": sides}),
)


@settings(max_examples=200)
@given(EXPRESSIONS, FIGURES)
def test_what_is_printed_parses_to_the_same_query(where, options):
    query = Query(where, **options)
    assert parse(show(query)) == query
