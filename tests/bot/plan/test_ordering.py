"""The order of a list. A wrong one looks as checked as a right one."""

from datetime import date

import pytest

from prcite_bot.plan.listing import ListReader
from prcite_bot.plan.plans import Context, NotUnderstood
from prcite_index.query.syntax import parse


@pytest.mark.parametrize(
    ("question", "order"),
    [
        ("open PRs, most commented first", "sort:comments-desc"),
        ("open PRs by comments, fewest first", "sort:comments-asc"),
        ("order open PRs by number of comments", "sort:comments-desc"),
        ("sort the open PRs by size, smallest first", "sort:size-asc"),
        ("open PRs in order of size", "sort:size-desc"),
        ("open PRs by size ascending", "sort:size-asc"),
        ("open PRs from smallest to largest", "sort:size-asc"),
        ("open PRs from oldest to newest", "sort:created-asc"),
        ("open PRs by age, oldest first", "sort:age-desc"),
        ("sort open PRs by last updated, oldest first", "sort:updated-asc"),
        ("open PRs, longest idle first", "sort:idle-desc"),
        ("open PRs, most files first", "sort:files-desc"),
        ("open PRs, non-drafts first", "sort:is:draft-asc"),
        ("open PRs, drafts last", "sort:is:draft-asc"),
        ("which open PR has been idle the longest?", "sort:idle-desc limit:1"),
        ("which open PR was discussed the most?", "sort:comments-desc limit:1"),
        ("the first open PR", "sort:created-asc limit:1"),
    ],
)
def test_an_order_has_its_field_and_its_way(plan, question, order):
    assert plan(question) == parse(f"is:open {order}")


def test_an_order_told_from_its_end_is_declined(catalog):
    reader = ListReader("open PRs, largest last", Context(), catalog, date(2025, 7, 10), [])
    assert isinstance(reader.plan(), NotUnderstood)
