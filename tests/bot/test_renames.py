"""A renamed repository answers to both names, and keeps the rules and the conversations of its former one."""

from contextlib import closing
from datetime import UTC, datetime
from functools import partial

import pytest

from prcite_bot.access import scope_at
from prcite_bot.settings import Settings
from prcite_bot.understand.question import Context
from prcite_index.github.sync import sync
from prcite_index.store.database import writing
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
    assert engine.answer("how many PRs in acme/relay?").text.startswith("There is 1 PR in beta/courier")
    assert "dev-b" in engine.answer("who wrote it?", Context(("github.com/acme/relay#12",), ("purpose",))).text
    assert "dev-b" in engine.answer("who wrote #12?", home="github.com/acme/relay").text
    hidden = engine.answer(
        "who wrote acme/relay#12?", scope=partial(scope_at, Settings(access={"acme/relay": [1]}), [2])
    )
    assert ("dev-b" in hidden.text, "courier" in hidden.text) == (False, False)


def test_synced_data_is_as_of_the_sync(engine):
    answer = engine.answer("how many PRs were merged in courier in 2025?")
    assert answer.text.startswith("There are 0")
    assert (datetime.now(UTC).date() - datetime.fromisoformat(answer.as_of).date()).days in (0, 1)
