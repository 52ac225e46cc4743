import pytest

from prcite_index.sources.parsing import as_json
from tests.builders import comment, page, rest


def outcome(pull):
    record = as_json(pull)
    return record["outcome"], record["landed"], record["merge_commit"]


@pytest.mark.parametrize(
    "words",
    [
        "This pull request has been merged in abc1234.",
        "@noor-haddad merged this pull request in abc1234.",
        "Merged via abc1234, after fixing nits.",
        "Thanks! Rebased and merged via `abc1234`",
        "Merged (and squashed) through abc1234",
        "Landed in https://github.com/acme/relay/commit/abc1234",
        "Pushed as commit abc1234.",
        "@noor-haddad\nmerged this pull request in\nabc1234\n.",
    ],
)
def test_a_statement_lands_a_closed_pr(one, words):
    pull = one(rest(state="closed", comment_regular_data=[comment("merge-bot", words)]))
    assert outcome(pull) == ("merged", True, "abc1234")
    assert pull.merge_commit.quote in words
    assert pull.merge_commit.anchor == "issuecomment-104"


@pytest.mark.parametrize(
    "words",
    [
        "Merged in #34",
        "Merged in Vim as abc1234",
        "Merged in https://github.com/other/project/commit/abc1234",
        "Something similar has been merged as abc1234",
        "> Merged via abc1234\n\nNot this one.",
        "Closing until abc1234 is merged",
        "It was merged in abc1234, right?",
    ],
)
def test_other_talk_of_merging_does_not(one, words):
    assert outcome(one(rest(state="closed", comment_regular_data=[comment("rev-a", words)]))) == ("closed", False, None)


def test_a_passer_by_cannot_land_a_pr(one):
    said = comment("stranger", "Merged via abc1234", author_association="NONE")
    assert outcome(one(rest(state="closed", comment_regular_data=[said])))[0] == "closed"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (rest(), ("open", False, None)),  # its hash is a trial merge
        (rest(draft=True), ("draft", False, None)),
        (rest(state="closed", draft=True), ("closed", False, None)),
        (rest(state="closed", labels=[{"name": "Merged"}]), ("merged", True, None)),
        (rest(labels=[{"name": "Merged"}, {"name": "Reverted"}]), ("open", False, None)),
        ({"number": 12, "title": "Retry", "state": "closed"}, ("closed", None, None)),
        ({"number": 12, "title": "Retry", "state": "CLOSED"}, ("closed", False, None)),
        ({"number": 12, "title": "Retry"}, (None, None, None)),
    ],
)
def test_outcomes_of_exports(one, row, expected):
    assert outcome(one(row)) == expected


@pytest.mark.parametrize(
    ("timeline", "expected"),
    [
        ("", ("closed", False, None)),
        ("| @dev-b has imported this pull request. You can view it on Phabricator. |", ("closed", None, None)),
        ("acme-github-bot\nclosed this\nin\nabc1234\nMay 1, 2024", ("merged", True, "abc1234")),
        ("dev-b\nclosed this\nin\nabc1234\nMay 1, 2024", ("closed", None, None)),
        ("acmemergebot\nadded\nthe\nMerged\nlabel\nMay 1, 2024", ("merged", True, None)),
        (
            "acmemergebot\npushed a commit\nthat referenced\nthis pull request\nMay 1, 2024\n"
            "Pull Request resolved: #12",
            ("merged", True, None),
        ),
        (
            "dev-a\nadded a commit\nthat referenced\nthis pull request\nMay 1, 2024\nPull Request resolved: #12",
            ("closed", False, None),
        ),
    ],
)
def test_outcomes_of_closed_pages(one, timeline, expected):
    assert outcome(one(page(timeline))) == expected


@pytest.mark.parametrize(
    ("said", "outcome"),
    [
        (comment("rev-a", "This has been merged.", day=9), "merged"),
        (comment("rev-a", "This was merged, but GitHub didn't notice.", day=9), "merged"),
        (comment("rev-a", "This has been merged.", day=4), "closed"),
        (comment("rev-a", "This has been merged.", day=9, author_association="NONE"), "closed"),
        (comment("rev-a", "This was merged as part of #34.", day=9), "closed"),
        (comment("rev-a", "This has been merged upstream.", day=9), "closed"),
        (comment("rev-a", "See #34. This was merged.", day=9), "closed"),
    ],
)
def test_a_bare_word_of_the_merge_counts_only_at_the_closing(one, said, outcome):
    assert one(rest(state="closed", closed_at="2024-01-09T00:00:05Z", comments=[said])).outcome == outcome
