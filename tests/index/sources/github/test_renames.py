"""A renamed repository keeps its PRs, and one that takes its name gets none of them."""

import pytest

from prcite_index.errors import PrciteError
from prcite_index.store import repositories, syncs
from prcite_index.updates import forgetting, ingest
from tests.builders import rest
from tests.github_stand_in import NOT_FOUND

LATER = "2025-06-01T00:00:00Z"


def of(repository):
    """What a REST dump says of a PR's repository."""
    return {"base": {"repo": {"id": repository["databaseId"]}}}


@pytest.fixture
def renamed(github, relay, data):
    """acme/relay is synced, with a PR more in a dump, and then becomes acme/courier."""
    github.pull(relay, 1), github.pull(relay, 2)
    data.index(rest(9, "Dumped"))
    data.sync()
    github.rename(relay, "acme/courier")
    return {"acme/courier#1": "Change 1", "acme/courier#2": "Change 2", "acme/courier#9": "Dumped"}


@pytest.mark.parametrize("asked", ["acme/relay", "acme/courier"])
def test_stored_prs_move_to_the_new_name_and_are_not_fetched_again(github, data, renamed, asked):
    report = data.sync(asked)
    assert (report.repository, report.renamed_from, github.fetched) == ("acme/courier", ["acme/relay"], [])
    assert data.titles == renamed and data.pull(1).url == "https://github.com/acme/courier/pull/1"
    assert repositories.renamed(data.db) == {"github.com/acme/relay": "github.com/acme/courier"}
    assert data.status.name == "acme/courier" and not data.sync(asked).renamed_from
    ingest.rebuild(data.db)
    assert data.titles == renamed


def test_later_dumps_under_the_old_name_join_the_new_one(data, renamed):
    data.sync()
    rows = rest(1, "Retitled", updated_at=LATER), rest(10, "Late")
    assert data.index(*rows, name="late.jsonl").counts == {"updated": 1, "new": 1}
    assert data.index(*rows, name="other.jsonl").counts == {"unchanged": 2}
    data.index({"number": 11, "title": "Hinted"}, name="prs.jsonl", repo="acme/relay")
    late = {"acme/courier#1": "Retitled", "acme/courier#10": "Late", "acme/courier#11": "Hinted"}
    assert data.titles == renamed | late


@pytest.mark.parametrize(("asked", "with_id"), [("acme/relay", False), ("acme/courier", True)])
def test_dumps_from_before_the_first_sync_join_by_the_redirect_or_by_their_id(github, relay, data, asked, with_id):
    data.index(rest(9, "Dumped", **of(relay) if with_id else {}), rest(9, "Other", "acme/dock"))
    github.rename(relay, "acme/courier")
    assert data.sync(asked).renamed_from == ["acme/relay"]
    assert data.titles == {"acme/courier#9": "Dumped", "acme/dock#9": "Other"}


def test_renames_follow_each_other_and_may_be_taken_back(github, relay, data, renamed):
    for name, former in [
        ("acme/courier", ["relay"]),
        ("acme/post", ["relay", "courier"]),
        ("acme/relay", ["courier", "post"]),
    ]:
        github.rename(relay, name)
        data.sync()
        assert sorted(data.titles) == [f"{name}#{number}" for number in (1, 2, 9)]
        assert repositories.renamed(data.db) == {f"github.com/acme/{old}": f"github.com/{name}" for old in former}


def test_a_change_of_case_is_no_rename(github, relay, data):
    github.pull(relay, 1)
    data.sync()
    github.rename(relay, "Acme/Relay")
    assert not data.sync().renamed_from and not repositories.renamed(data.db)
    assert list(data.titles) == ["Acme/Relay#1"]


def test_forgotten_prs_stay_forgotten_under_both_names(github, relay, data, renamed):
    forgetting.forget(data.db, "acme/relay#1")
    relay["pullRequests"][0]["updatedAt"] = LATER
    data.sync()
    forgetting.forget(data.db, "acme/relay#2")
    data.index(*(rest(number, repo=repo) for number in (1, 2) for repo in ("acme/relay", "acme/courier")), name="b")
    assert data.numbers == [9]
    forgetting.allow_again(data.db, "acme/courier#1")
    assert data.sync().counts == {"new": 1}


def test_a_forgotten_repository_stays_forgotten_under_its_new_name(data, renamed):
    forgetting.forget(data.db, "acme/relay")
    with pytest.raises(PrciteError, match="prcite forget acme/courier --undo"):
        data.sync("acme/courier")
    forgetting.allow_again(data.db, "acme/courier")
    assert data.sync().counts == {"new": 2}


@pytest.mark.parametrize("is_rename_known", [True, False])
def test_a_new_repository_with_the_old_name_is_kept_apart(github, relay, data, renamed, is_rename_known):
    forgetting.forget(data.db, "acme/relay#2")
    del renamed["acme/courier#2"]
    if is_rename_known:
        data.sync()
    taker = github.repository("acme/relay", createdAt="2025-01-01T00:00:00Z")
    for number in (1, 2):
        github.pull(taker, number, title="Fresh start", updatedAt=LATER)
    assert data.sync().counts == {"new": 2}
    data.index(
        rest(20, "Old by id", updated_at=LATER, **of(relay)),
        rest(21, "New by id", **of(taker)),
        rest(22, "Old by time"),
        rest(23, "New by time", updated_at=LATER),
        name="both.jsonl",
    )
    assert data.titles == renamed | {
        "acme/relay#1": "Fresh start", "acme/relay#2": "Fresh start", "acme/courier#20": "Old by id",
        "acme/relay#21": "New by id", "acme/courier#22": "Old by time", "acme/relay#23": "New by time",
    }  # fmt: skip
    assert repositories.renamed(data.db) == {}
    assert [status.name for status in syncs.statuses(data.db)] == ["acme/courier", "acme/relay"]


def test_a_dump_of_a_new_repository_with_the_old_name_is_kept_apart_by_its_id(github, data, renamed):
    data.sync()
    data.index(rest(1, "Fresh start", **of(github.repository("acme/relay"))), name="new.jsonl")
    assert data.titles == renamed | {"acme/relay#1": "Fresh start"}
    assert repositories.renamed(data.db) == {}


def test_two_repositories_may_swap_names(github, relay, data):
    dock = github.repository("acme/dock")
    github.pull(relay, 1, title="Of the first"), github.pull(dock, 1, title="Of the second")
    data.sync(), data.sync("acme/dock")
    github.rename(relay, "acme/dock"), github.rename(dock, "acme/relay")
    for name in ("acme/relay", "acme/dock"):
        data.sync(name)
        assert (data.titles, github.fetched) == ({"acme/dock#1": "Of the first", "acme/relay#1": "Of the second"}, [])


def test_dumps_of_the_names_earlier_bearer_move_away_at_the_first_sync(github, relay, data):
    data.index(rest(1, "Dumped", node_id=github.pull(relay, 1)["id"], **of(relay)))
    github.rename(relay, "acme/courier")
    github.pull(github.repository("acme/relay"), 1)
    data.sync()
    assert data.titles == {"acme/courier#1": "Dumped", "acme/relay#1": "Change 1"}


def test_a_deleted_repositorys_prs_are_not_mixed_with_its_namesakes(github, relay, data):
    github.pull(relay, 1, title="Of the deleted")
    data.sync()
    relay["fails"] = NOT_FOUND
    github.pull(github.repository("acme/relay"), 1)
    with pytest.raises(PrciteError, match=r"those of another repository.*prcite forget acme/relay"):
        data.sync()
    assert data.titles == {"acme/relay#1": "Of the deleted"}
    forgetting.forget(data.db, "acme/relay")
    forgetting.allow_again(data.db, "acme/relay")
    data.sync()
    assert data.titles == {"acme/relay#1": "Change 1"}
