"""Words that ask for a list as a file."""

import pytest

from prcite_bot.plan.plans import Export, Refusal
from prcite_index.query.syntax import parse


@pytest.mark.parametrize(
    ("turns", "form", "query"),
    [
        (["open PRs as csv"], "csv", "is:open"),
        (["is:open label:bug as a JSON file, please"], "json", "is:open label:bug"),
        (["export the open PRs to markdown"], "md", "is:open"),
        (["give me a spreadsheet of merged PRs"], "csv", "is:merged"),
        (["the full list of open PRs in markdown"], "md", "is:open"),
        (["how many PRs are open?", "can I get that as a file?"], "csv", "is:open measure:count"),
        (["open PRs", "in json"], "json", "is:open"),
        (["open PRs", "only the drafts, as json"], "json", "is:open is:draft"),
        (["is:open limit:3", "as markdown"], "md", "is:open limit:3"),
        (["is:open limit:3", "the whole list"], "csv", "is:open"),
    ],
)
def test_a_list_is_wanted_as_a_file(plan, turns, form, query):
    made = plan(*turns)
    assert (type(made), made.format, made.query) == (Export, form, parse(query))


@pytest.mark.parametrize("turns", [["as csv"], ["median:size as csv"], ["did tomas ack #130?", "the whole list"]])
def test_what_is_no_list_gets_no_file(plan, turns):
    assert plan(*turns) == Refusal("no list")


@pytest.mark.parametrize(
    "question", ["which PR began to write the logs as json?", "open PRs about markdown", "export metrics to prometheus"]
)
def test_a_format_may_be_the_subject(examples, question):
    answer = examples.answer(question)
    assert (answer.export, "A file holds" in answer.text) == (None, False)


def test_a_list_that_is_not_understood_gets_no_file(examples):
    declined = examples.answer("open PRs by people in Portugal as csv")
    assert (declined.export, 'understand "people in Portugal".' in declined.text) == (None, True)
    assert examples.answer("as csv", declined.context).export is None
