"""An issue's life in the index: beside PRs, renamed, forgotten, turned off and read late."""

from contextlib import closing

import pytest

from prcite_index import PrciteError
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.store.terms import Term
from prcite_index.updates import forgetting, ingest
from tests.builders import index, issue, merged, rest, write

GITLAB = "https://gitlab.test/acme/relay/-"
SAME_NUMBER = [
    {"iid": 12, "title": "Retry", "web_url": f"{GITLAB}/merge_requests/12", "state": "merged"},
    {"iid": 12, "title": "Retry", "web_url": f"{GITLAB}/issues/12", "state": "opened"},
]


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


def stored(data):
    """The names of the PRs, and of the issues."""
    with closing(open_index(data)) as db:
        catalog = Catalog(db, EVERY_REPOSITORY)
        return tuple(sorted(one.pull.name for one in of.by_ids(of.ids())) for of in (catalog, catalog.issues))


def forget(data, target):
    with writing(data) as db:
        return forgetting.forget(db, target)


def read_unread(data):
    with writing(data) as db:
        return ingest.read_unread_issues(db).issue_counts.total()


def test_issues_are_counted_apart(tmp_path, data):
    dump = write(tmp_path, "dump.json", [merged(), issue(7), issue(8)])
    for change in ("new", "unchanged"):
        report = index(data, dump)
        assert (report.counts, len(report.ids), report.issue_counts) == ({change: 1}, 1, {change: 2})
    with writing(data) as db:
        assert ingest.rebuild(db) == 1


def test_what_only_the_files_name_told_outlasts_a_rebuild(tmp_path, data):
    index(data, write(tmp_path, "dump.json", {"issues": [{"number": 7, "title": "Crash"}]}), repo="acme/relay")
    with writing(data) as db:
        ingest.rebuild(db)
    assert stored(data) == ([], ["acme/relay#7"])


def test_an_issue_is_found_by_its_closer_and_its_original_but_links_no_prs(tmp_path, data):
    ending = {"closedByPullRequestsReferences": [{"number": 12}], "duplicateOf": {"number": 5}, "state": "closed"}
    index(data, write(tmp_path, "dump.json", [merged(), issue(body="Depends on #12.", **ending)]))
    with closing(open_index(data)) as db:
        catalog = Catalog(db, EVERY_REPOSITORY).both
        for term, value in ((Term.CLOSERS, "#12"), (Term.DUPLICATE_OF, "#5")):
            assert [entry.pull.number for entry in catalog.by_term(term, value)] == [7]
        assert not catalog.values(Term.NAMED) + catalog.values(Term.DEPENDS_ON)


@pytest.mark.parametrize("order", [1, -1])
def test_a_newer_row_taken_for_an_issue_never_displaces_its_pr(tmp_path, data, order):
    thin = {"number": 12, "title": "Retry on timeout", "html_url": rest()["html_url"]}
    for position, row in enumerate([thin, issue(12, "Retry on timeout")][::order]):
        index(data, write(tmp_path, f"{position}.json", row))
    with writing(data) as db:
        ingest.rebuild(db)
    assert stored(data) == (["acme/relay#12"], [])


def test_gitlabs_issue_and_merge_request_share_a_number(tmp_path, data):
    index(data, write(tmp_path, "a.json", SAME_NUMBER))
    report = index(data, write(tmp_path, "b.json", SAME_NUMBER))
    assert report.counts == report.issue_counts == {"unchanged": 1}
    with pytest.raises(PrciteError, match="acme/relay!12 or acme/relay#issue#12"):
        forget(data, "acme/relay#12")


@pytest.mark.parametrize(
    ("target", "left"),
    [
        ("relay!12", (0, 1)),
        (f"{GITLAB}/merge_requests/12", (0, 1)),
        ("relay#issue#12", (1, 0)),
        (f"{GITLAB}/issues/12", (1, 0)),
    ],
)
def test_each_of_those_is_forgotten_alone(tmp_path, data, target, left):
    index(data, dump := write(tmp_path, "dump.json", SAME_NUMBER))
    forget(data, target)
    assert index(data, dump).forgotten == 1
    assert tuple(map(len, stored(data))) == left
    with writing(data) as db:
        forgetting.allow_again(db, target)
    index(data, dump)
    assert tuple(map(len, stored(data))) == (1, 1)


@pytest.mark.parametrize("target", ["7", "https://github.com/acme/dock/issues/7", "acme/dock", "issues.json"])
def test_a_forgotten_issue_leaves_no_trace_and_stays_out(tmp_path, data, target):
    dumps = write(tmp_path, "pulls.json", merged()), write(tmp_path, "issues.json", issue(7, "Xyzzy", "acme/dock"))
    index(data, *dumps)
    plan = forget(data, target)
    index(data, *dumps)
    assert (plan.removed, plan.removed_issues, stored(data)) == ([], ["acme/dock#7"], (["acme/relay#12"], []))
    assert b"xyzzy" not in (data / "index.db").read_bytes().lower()


def test_issues_follow_a_rename(tmp_path, data):
    home = {"repository": {"id": 500}}
    index(data, write(tmp_path, "old.json", [issue(7, repo="acme/old", **home), issue(8, repo="acme/old", **home)]))
    forget(data, "8")
    newer = home | {"updated_at": "2024-06-01T00:00:00Z"}
    index(data, write(tmp_path, "new.json", [rest(**newer), issue(8, **newer)]))
    assert stored(data) == (["acme/relay#12"], ["acme/relay#7"])


def test_turned_on_again_the_dumps_are_read_under_their_repository(tmp_path, data):
    dump = write(tmp_path, "issues.json", [{"number": 7, "title": "Crash"}])
    for _ in range(2):
        assert index(data, dump, repo="acme/relay", issues=False).issues_left_out == 1
    assert stored(data) == ([], [])
    assert (read_unread(data), read_unread(data), stored(data)) == (1, 0, ([], ["acme/relay#7"]))


def test_naming_such_a_dump_reads_it_too(tmp_path, data):
    index(data, dump := write(tmp_path, "dump.json", [merged(), issue()]), issues=False)
    assert index(data, dump).issue_counts == {"new": 1}
    assert read_unread(data) == 0


@pytest.mark.parametrize("fate", ["replaced", "deleted", "forgotten"])
def test_only_the_dump_that_was_indexed_is_read_again(tmp_path, data, fate):
    index(data, dump := write(tmp_path, "dump.json", [merged(), issue()]), issues=False)
    if fate == "replaced":
        write(tmp_path, "dump.json", issue(repo="acme/vault"))
    elif fate == "deleted":
        dump.unlink()
    else:
        forget(data, "dump.json")
    assert (read_unread(data), stored(data)[1]) == (0, [])


@pytest.mark.parametrize("stores", [True, False])
def test_an_issue_marks_its_repository_private_even_while_they_are_off(tmp_path, data, stores):
    index(data, write(tmp_path, "dump.json", [merged(), issue(repository={"private": True})]), issues=stores)
    with closing(open_index(data)) as db:
        catalog = Catalog(db, EVERY_REPOSITORY, hides_issues=True)
        assert [(repo.is_private, repo.issues) for repo in catalog.repositories()] == [(True, 0)]
        assert (catalog.issues.size(), catalog.both.size()) == (0, 1)
