from contextlib import closing
from datetime import date

import pytest

from prcite_bot.plan.periods import find_periods
from prcite_bot.plan.tallies import read_tally
from prcite_bot.present.restating import restate
from prcite_index.store.catalog import Catalog
from prcite_index.store.database import open_index

TODAY = date(2025, 7, 10)


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("in 2023", "2023-01-01", "2024-01-01"),
        ("last month", "2025-06-01", "2025-07-01"),
        ("in the last 30 days", "2025-06-10", "2025-07-11"),
        ("this week", "2025-07-07", "2025-07-14"),
        ("since March", "2025-03-01", None),
        ("since September", "2024-09-01", None),
        ("before 2024-02-29", None, "2024-02-29"),
        ("after 2023", "2024-01-01", None),
        ("between May and July 2024", "2024-05-01", "2024-08-01"),
        ("in 2019 or 2020", "2019-01-01", "2021-01-01"),
        ("Q4 2024", "2024-10-01", "2025-01-01"),
        ("on March 5th, 2025", "2025-03-05", "2025-03-06"),
        ("older than two weeks", None, "2025-06-26"),
    ],
)
def test_periods(words, start, end):
    assert [
        (found.start and str(found.start), found.end and str(found.end))
        for found in find_periods(f"PRs {words}?", TODAY, TODAY)
    ] == [(start, end)]


@pytest.mark.parametrize("words", ["may I see the PRs", "PRs for v2024.1", "2024-02-31", "in 2019 and 2022"])
def test_not_periods(words):
    assert not list(find_periods(words, TODAY, TODAY))


@pytest.mark.parametrize(
    ("question", "restated"),
    [
        ("how many PRs are there?", "PRs in the index"),
        ("opn-ish question aside, how many oepn prs", "open PRs"),
        ("how many did Jun-Takeda open", "PRs by jun-takeda"),
        ("jun-takeda's merged PRs in 2025", "PRs by jun-takeda merged in 2025"),
        ("merged PRs opened since March", "merged PRs opened since 2025-03-01"),
        ("what did mira-okafor merge", "PRs merged by mira-okafor"),
        ("PRs by hana-novak reviewed by mira-okafor", "PRs by hana-novak reviewed by mira-okafor"),
        ("open PRs not by jun-takeda", "open PRs not by jun-takeda"),
        ("PRs by hana-novak or jun-takeda, open or closed", "PRs by hana-novak or jun-takeda"),
        ("PRs labelled bug or security", "PRs labelled bug or security"),
        ('PRs without the "breaking change" label', "PRs not labelled breaking change"),
        ("open PRs excluding drafts", "open, non-draft PRs"),
        ("PRs that don't touch internal/", "PRs not touching internal/"),
        ("PRs by hana or lucas", "PRs by hana-novak or lucas-abara"),
        ("what's left for v1.6", "open PRs in the milestone v1.6"),
        ("open PRs that aren't drafts", "open, non-draft PRs"),
        ("PRs into the release-1.4 branch", "PRs targeting release-1.4"),
        ("open bug PRs", "open PRs labelled bug"),
        ("PRs labelled unicorn", "PRs labelled unicorn"),
        ("PRs by nobody-known", "PRs by nobody-known"),
        ("PRs against release-1.4", "PRs targeting release-1.4"),
        ("drafts in milestone v1.6", "draft PRs in the milestone v1.6"),
        ("closed without merging in acme/relay", "closed PRs in acme/relay with no merge recorded"),
        ("PRs touching internal/pool/", "PRs touching internal/pool/"),
        ("open PRs about idempotency", 'open PRs that mention "idempotency"'),
    ],
)
def test_conditions_are_understood(examples_data, question, restated):
    with closing(open_index(examples_data)) as db:
        tally = read_tally(question, Catalog(db), TODAY)
        assert (restate(tally, 2, Catalog(db)), tally.ignored) == (restated, ())


def test_a_month_is_the_latest_one_that_the_data_has():
    assert [found.start for found in find_periods("in March", TODAY, date(2023, 6, 7))] == [date(2023, 3, 1)]


@pytest.mark.parametrize(
    "question",
    [
        "how many PRs have no milestone?",
        "how many merged PRs without any approval?",
        "how many PRs have over 100 comments?",
        "how many contributors?",
    ],
)
def test_a_condition_that_cannot_be_applied_gives_no_total(examples, question):
    answer = examples.answer(question)
    assert (answer.status, answer.total) == ("unsupported", None)
    assert answer.text.startswith("I can't filter by")
