from datetime import date

import pytest

from prcite_bot.plan.periods import find_periods

TODAY = date(2025, 7, 10)


def days(words, newest=TODAY):
    return ["..".join(str(end or "") for end in found[:2]) for found in find_periods(f"PRs {words}?", TODAY, newest)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("in 2023", "2023-01-01..2023-12-31"),
        ("last month", "2025-06-01..2025-06-30"),
        ("in the last 30 days", "2025-06-10..2025-07-10"),
        ("this week", "2025-07-07..2025-07-13"),
        ("since March", "2025-03-01.."),
        ("since September", "2024-09-01.."),
        ("before 2024-02-29", "..2024-02-28"),
        ("by the end of 2023", "..2023-12-31"),
        ("after 2023", "2024-01-01.."),
        ("on or after 2 May 2024", "2024-05-02.."),
        ("in 2022 or earlier", "..2022-12-31"),
        ("between May and July 2024", "2024-05-01..2024-07-31"),
        ("from November to February 2024", "2023-11-01..2024-02-29"),
        ("between 2024-04-03 and 2024-04-09", "2024-04-03..2024-04-09"),
        ("april 3-9 2024", "2024-04-03..2024-04-09"),
        ("3 to 9 April 2024", "2024-04-03..2024-04-09"),
        ("2019-2020", "2019-01-01..2020-12-31"),
        ("Q4 2024", "2024-10-01..2024-12-31"),
        ("in the second half of 2024", "2024-07-01..2024-12-31"),
        ("in the last quarter of 2023", "2023-10-01..2023-12-31"),
        ("on March 5th, 2025", "2025-03-05..2025-03-05"),
        ("more than two weeks ago", "..2025-06-26"),
    ],
)
def test_periods(words, expected):
    assert days(words) == [expected]


@pytest.mark.parametrize("words", ["may I see", "for v2024.1", "2024-02-31", "over 2000 lines", "by jan-novak"])
def test_not_periods(words):
    assert days(words) == []


def test_years_that_are_listed_are_no_range():
    assert days("in 2019 and 2022") == ["2019-01-01..2019-12-31", "2022-01-01..2022-12-31"]


def test_a_month_is_the_latest_one_that_the_data_has():
    assert days("in March", date(2023, 6, 7)) == ["2023-03-01..2023-03-31"]
