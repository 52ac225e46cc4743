"""A renamed repository answers to both names, and keeps the rules and the conversations of its former one."""

from contextlib import closing
from datetime import UTC, date, datetime
from functools import partial

import pytest

from prcite_bot.plan.plans import Context
from prcite_bot.service.access import access_notes, scope_at
from prcite_bot.settings import Settings
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from prcite_index.updates.sync import sync
from tests.builders import index, rest, write
from tests.github_stand_in import GitHub


@pytest.fixture
def engine(tmp_path, make_engine, examples):
    github = GitHub()
    github.pull(repository := github.repository("acme/relay"), 12, author={"login": "dev-b"})
    index(tmp_path, write(tmp_path, "dock.json", rest(12, repo="acme/dock")))
    with writing(tmp_path) as db:
        sync(db, "acme/relay", github.api())
        github.rename(repository, "beta/courier")
        sync(db, "acme/relay", github.api())
    with closing(make_engine(tmp_path)) as opened:
        yield opened


@pytest.mark.parametrize(
    "named",
    ["beta/courier#12", "acme/relay#12", "Relay#12", "https://github.com/acme/relay/pull/12", "#12 in relay"],
)
def test_both_names_lead_to_the_pr(engine, named):
    answer = engine.answer(f"who wrote {named}?")
    assert ("dev-b" in answer.text, answer.pulls[0].repo) == (True, "beta/courier")


def test_what_was_kept_under_the_former_name_holds(engine):
    assert engine.answer("how many PRs in acme/relay?").text.startswith("1 PR in beta/courier")
    assert "dev-b" in engine.answer("who wrote it?", Context(("github.com/acme/relay#12",), ("purpose",))).text
    assert "dev-b" in engine.answer("who wrote #12?", home="github.com/acme/relay").text
    hidden = engine.answer(
        "who wrote acme/relay#12?", scope=partial(scope_at, Settings(access={"acme/relay": [1]}), [2])
    )
    assert ("dev-b" in hidden.text, "courier" in hidden.text) == (False, False)


def test_synced_data_is_as_of_the_sync(engine):
    answer = engine.answer("how many PRs were merged in courier in 2025?")
    assert answer.text.startswith("0 PRs")
    assert (datetime.now(UTC).date() - datetime.fromisoformat(answer.as_of).date()).days in (0, 1)


def test_a_rule_still_holds_when_another_repository_takes_the_name(tmp_path):
    github, settings = GitHub(), Settings(access={"acme/vault": [1]})
    github.pull(first := github.repository("acme/vault"), 12)
    with writing(tmp_path) as db:
        sync(db, "acme/vault", github.api())
        github.rename(first, "acme/vault-old")
        sync(db, "acme/vault", github.api())
        github.pull(github.repository("acme/vault"), 13)
        sync(db, "acme/vault", github.api())
        repositories = Catalog(db, EVERY_REPOSITORY).repositories()
    assert (len(repositories), scope_at(settings, [2], repositories)) == (2, frozenset())
    assert ["now acme/vault-old" in note for note in access_notes(settings, repositories)] == [True]


def test_a_count_says_what_the_sync_left_out(tmp_path, make_engine, examples):
    github = GitHub()
    github.pull(github.repository(), 60)
    with writing(tmp_path) as db:
        sync(db, "acme/relay", github.api(), date(2024, 1, 2))
    with closing(make_engine(tmp_path)) as engine:
        told = [
            "before 2024-01-02" in engine.answer(f"how many PRs were merged in {year}?").text for year in (2023, 2025)
        ]
    assert told == [True, False]
