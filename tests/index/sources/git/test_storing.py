"""Clones in the index: beside dumps, read again, and gone."""

import shutil
from itertools import permutations

import pytest

from prcite_index.query.releases import presence_of
from prcite_index.sources.git import clone
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from prcite_index.store.histories import histories
from prcite_index.updates import forgetting, ingest
from tests.builders import index, jsonl, merged, page, rest, write
from tests.repos import Repo


def first_release(pull, catalog):
    presence = presence_of(pull, catalog)
    return presence.releases[0] if presence and presence.releases else None


@pytest.fixture
def released(stored, catalog):
    """The first release of each PR."""
    return lambda: {n: (found := first_release(pull, catalog)) and found.tag.name for n, pull in stored().items()}


def counts(report):
    return dict(+report.counts)


@pytest.mark.parametrize("body", ["The real description.", None])
def test_a_clone_adds_to_an_export_and_displaces_nothing(repo, tmp_path, data, stored, catalog, body):
    sha = repo.squash("fix: retry (#12)\n\n* wip", "src/retry.c", login="old-login")
    export = merged(merge_commit_sha=sha, body=body, merged_at="2024-01-09T00:00:00Z", updated_at="2024-01-09")
    index(data, write(tmp_path, "pulls.json", export))
    before, embedded = stored()[12], catalog.select("text_hash", [])
    assert counts(index(data, repo.path)) == {"updated": 1}
    after = stored()[12]
    assert [(file.value, file.source) for file in after.files] == [("src/retry.c", "relay")]
    for name in ("title", "former_titles", "description", "author", "merged_at", "merge_commit", "state"):
        assert getattr(after, name) == getattr(before, name)
    assert catalog.select("text_hash", []) == embedded


def test_the_order_does_not_matter(repo, tmp_path):
    repo.squash("Retry on timeout (#12)")
    stale = repo.clone(tmp_path / "stale", "--depth=1")
    repo.squash("Close the pool (#13)")
    sources = [repo.path, stale.path, write(tmp_path, "a.json", rest(13)), write(tmp_path, "page.txt", page())]
    results = []
    for place, order in enumerate(list(permutations(sources))[::3]):
        for source in order:
            index(tmp_path / f"data{place}", source)
        with writing(tmp_path / f"data{place}") as db:
            results.append(
                [entry.pull for number in (12, 13) for entry in Catalog(db, EVERY_REPOSITORY).by_number(number)]
            )
    assert results == results[:1] * len(results)
    assert [(pull.name, pull.outcome, len(pull.files)) for pull in results[0]] == [
        ("acme/relay#12", "merged", 1),
        ("acme/relay#13", "merged", 1),
    ]


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [({}, "merged"), ({"state": "closed"}, "merged"), ({"updated_at": "2024-03-01T00:00:00Z"}, "open")],
    ids=["an older dump", "landed by a bot", "reverted and reopened"],
)
def test_the_outcome(repo, tmp_path, data, stored, fields, outcome):
    sha = repo.squash("Retry on timeout (#12)")
    index(data, repo.path, write(tmp_path, "pulls.json", rest(**fields)))
    pull = stored()[12]
    assert pull.outcome == outcome
    assert (pull.merge_commit and pull.merge_commit.value) == (sha if outcome == "merged" else None)


def test_an_export_says_which_rebased_commit_is_whose(repo, tmp_path, data, released):
    sha = repo.commit("Retry on timeout")
    repo.tag("v1.0")
    index(data, repo.path, write(tmp_path, "pulls.json", merged(merge_commit_sha=sha)))
    assert released() == {12: "v1.0"}


@pytest.mark.parametrize("url", ["https://github.com/acme/relay", None])
def test_a_later_run_reads_only_what_is_new(tmp_path, data, monkeypatch, released, url):
    repo = Repo.new(tmp_path / "relay", url)
    repo.squash("Retry on timeout (#12)")
    assert counts(index(data, repo.path)) == {"new": 1}
    asked, messages_of = [], clone.messages_of
    monkeypatch.setattr(clone, "messages_of", lambda git, shas: asked.extend(new := [*shas]) or messages_of(git, new))
    assert (counts(index(data, repo.path)), asked) == ({"unchanged": 1}, [])
    repo.tag("v1.0")
    sha = repo.squash("Close the pool (#13)")
    assert (counts(index(data, repo.path)), set(asked)) == ({"unchanged": 1, "new": 1}, {sha})
    assert released() == {12: "v1.0", 13: None}


def test_rewritten_history(repo, tmp_path, data, stored):
    for number in (11, 12, 13, 14):
        repo.squash(f"Something (#{number})")
    index(data, repo.path, write(tmp_path, "pulls.json", rest(14)))
    repo.git("reset", "--hard", "HEAD~3")
    sha = repo.squash("Something else (#12)")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    report = index(data, repo.path)
    assert (counts(report), report.withdrawn) == ({"unchanged": 1, "updated": 1}, 2)
    assert {number: pull.outcome for number, pull in stored().items()} == {11: "merged", 12: "merged", 14: "open"}
    assert (stored()[12].merge_commit.value, stored()[12].title.value) == (sha, "Something else")


def test_tags_that_move_and_go(repo, data, released):
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    repo.squash("Close the pool (#13)")
    for change, expected in [
        (["tag", "--force", "v1.0"], {12: "v1.0", 13: "v1.0"}),
        (["tag", "--delete", "v1.0"], {12: None, 13: None}),
    ]:
        index(data, repo.path)
        repo.git(*change)
        index(data, repo.path)
        assert released() == expected


@pytest.mark.parametrize(("subject", "first"), [("Retry (#12) (#15)", "v1.1"), ("Revert retry (#12) (#15)", None)])
def test_a_second_number_on_a_release_branch(repo, data, released, subject, first):
    repo.branch_off(subject, name="1.x")
    repo.tag("v1.1", "1.x")
    repo.squash("Retry on timeout (#12)")
    index(data, repo.path)
    assert released()[12] == first


def test_a_tag_that_was_made_late_is_still_the_first(repo, data, released):
    sha = repo.squash("Retry on timeout (#12)")
    repo.squash("Close the pool (#13)")
    repo.tag("v1.1")
    repo.tag("v1.0", sha)
    index(data, repo.path)
    assert released() == {12: "v1.0", 13: "v1.1"}


def test_another_clone_at_the_same_path_loses_nothing(repo, tmp_path, data, stored):
    for number in (11, 12, 13):
        repo.squash(f"Something (#{number})")
    for options in ([], ["--depth=1"]):
        index(data, repo.clone(tmp_path / "work", *options).path)
        shutil.rmtree(tmp_path / "work")
    Repo.new(tmp_path / "work", "https://github.com/acme/dock").squash("Moor it (#1)")
    index(data, tmp_path / "work")
    assert {number: len(pull.files) for number, pull in stored().items()} == {1: 1, 11: 1, 12: 1, 13: 1}


@pytest.mark.parametrize(
    ("url", "name"),
    [(None, "acme/relay"), ("https://github.com/dev-a/relay", "acme/relay"), ("https://github.com/a/dock", "a/dock")],
)
def test_a_hint_names_a_clone_or_its_fork_and_is_remembered(tmp_path, data, catalog, url, name):
    repo = Repo.new(tmp_path / "relay", url)
    repo.squash("Retry on timeout (#12)")
    index(data, repo.path)
    index(data, repo.path, repo="acme/relay")
    repo.squash("Close the pool (#13)")
    index(data, repo.path)
    assert [(known.name, known.pull_requests) for known in catalog.repositories()] == [(name, 2)]
    assert [history.name for history in histories(catalog)] == [name]


@pytest.mark.parametrize("options", [[], ["--bare"]])
def test_what_only_a_fork_has_never_passes_for_upstreams(repo, tmp_path, data, stored, catalog, options):
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    private = repo.clone(tmp_path / "private")
    private.squash("Fix the overflow (#77)")
    private.tag("v1.1")
    fork = private.clone(tmp_path / "fork", *options, url="https://github.com/acme/relay-private")
    fork.git("remote", "add", "upstream", "https://github.com/acme/relay")
    index(data, fork.path)
    assert sorted(pull.name for pull in stored().values()) == ["acme/relay-private#12", "acme/relay-private#77"]
    fork.git("fetch", repo.path, "main:refs/remotes/upstream/main")
    index(data, fork.path)
    assert [pull.name for pull in stored().values()] == ["acme/relay#12"]
    assert [[tag.name for tag in history.tags.all] for history in histories(catalog)] == [["v1.0"]]


def test_a_run_that_was_cut_short_is_finished_by_the_next(repo, data, monkeypatch, released):
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(clone.Reading, "history", lambda _: 1 / 0)
        index(data, repo.path)
    assert released() == {12: None}
    index(data, repo.path)
    assert released() == {12: "v1.0"}


def test_a_rebuild_needs_no_clone(repo, data, stored, released):
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    index(data, repo.path)
    before = stored()
    shutil.rmtree(repo.path)
    with writing(data) as db:
        ingest.rebuild(db)
    assert (stored(), released()) == (before, {12: "v1.0"})


@pytest.mark.parametrize(("target", "left"), [("12", [13, 34]), ("acme/relay", []), ("relay", [34])])
def test_forgetting(repo, tmp_path, data, stored, catalog, target, left):
    repo.squash("Leak the hunter2 (#12)", "hunter2.c")
    repo.squash("Close the pool (#13)")
    repo.tag("v1.0")
    index(data, repo.path, write(tmp_path, "pulls.jsonl", jsonl(rest(34))))
    with writing(data) as db:
        forgetting.forget(db, target)
    repo.commit("Meanwhile")
    assert index(data, repo.path).forgotten
    assert (sorted(stored()), len(histories(catalog))) == (left, target == "12")
    assert not [file for file in data.iterdir() if b"hunter2" in file.read_bytes()]
    with writing(data) as db:
        forgetting.allow_again(db, target)
    index(data, repo.path)
    assert first_release(stored()[12], catalog).tag.name == "v1.0"


def test_a_scope_hides_a_clone(repo, data, catalog):
    repo.squash("Retry on timeout (#12)")
    index(data, repo.path)
    scopes = [frozenset({"github.com/acme/relay"}), frozenset({"github.com/acme/dock", ""})]
    assert [len(histories(Catalog(catalog.db, scope))) for scope in scopes] == [1, 0]
