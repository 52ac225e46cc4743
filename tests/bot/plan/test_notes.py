"""Which words ask for release notes, and how follow-ups edit them."""

import pytest

from prcite_bot.plan.plans import Refusal
from prcite_index.query import syntax

V15 = "is:merged milestone:v1.5"


@pytest.mark.parametrize(
    ("turns", "query"),
    [
        (["release notes for v1.5"], f"{V15} measure:notes"),
        (["can you draft the release notes for v1.5 in markdown, ready to paste"], f"{V15} measure:notes"),
        (["changelog for March 2025"], "is:merged merged:2025-03-01..2025-03-31 measure:notes"),
        (["changelog for the release-1.4 branch"], "is:merged base:release-1.4 measure:notes"),
        (["release notes for v1.5, no bots, grouped by label"], f"{V15} -is:bot measure:notes group:label"),
        (["release notes for v1.5 by type and scope"], f"{V15} measure:notes group:prefix"),
        (["release notes for v1.5 by hana"], f"{V15} author:hana-novak measure:notes"),
        (["release notes for the last 5 PRs"], "is:merged measure:notes sort:merged-desc limit:5"),
        ([f"{V15} measure:notes group:author"], f"{V15} measure:notes group:author"),
        # Follow-ups.
        (["release notes for v1.5", "grouped by label", "no bots"], f"{V15} -is:bot measure:notes group:label"),
        (["release notes for v1.5", "same for v1.4"], "is:merged milestone:v1.4 measure:notes"),
        (["release notes for v1.5", "show only bugs"], f"{V15} label:bug measure:notes"),
        (["release notes for v1.5", "oldest first"], f"{V15} measure:notes sort:merged-asc"),
        (["merged PRs in v1.5", "turn those into a changelog"], "milestone:v1.5 is:merged measure:notes"),
        (["open PRs by hana", "release notes for v1.5"], f"{V15} measure:notes"),
        (["release notes for v1.5", "list them"], V15),
        (["release notes for v1.5", "how many by label?"], f"{V15} measure:count group:label"),
        (["release notes for v1.5", "per month"], f"{V15} measure:count group:merged/month"),
        # The notes are only the reason for asking.
        (["for the release notes, how many PRs are open?"], "is:open measure:count"),
        (["doing release notes, list the open PRs"], "is:open"),
        (["open PRs for the changelog"], "is:open"),
    ],
)
def test_wordings(plan, turns, query):
    assert syntax.show(plan(*turns)) == query


def test_notes_take_no_other_figure(plan):
    refused = plan("measure:notes group:merged/month")
    assert isinstance(refused, Refusal)
    assert "group by prefix, label or author" in refused.details[1]
