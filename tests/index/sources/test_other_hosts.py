"""GitLab's and Gitea's JSON, GitHub's migration archives, and tools that wrap a PR."""

import io
import json
import tarfile

import pytest

from prcite_index.derive.links.statements import made
from prcite_index.sources.parsing import as_json
from tests.builders import jsonl, read, rest, review, write

SHA = "ab12" * 10
RELAY = "https://github.com/acme/relay"
PULL = f"{RELAY}/pull/12"


def merge_request(url="https://gitlab.test/acme/net/relay/-/merge_requests/12", **fields):
    return {
        "id": 900, "iid": 12, "project_id": 7, "title": "Retry", "description": "Send it again.", "state": "opened",
        "author": {"username": "ana.voss", "name": "Ana Voss"}, "source_branch": "retry", "target_branch": "main",
        "web_url": url,
    } | fields  # fmt: skip


def test_a_merge_request(one):
    notes = [
        {"id": 5, "body": "Why twice?", "author": {"username": "bo"}, "system": False},
        {"id": 6, "body": "added 1 commit", "author": {"username": "bo"}, "system": True},
        {"id": 7, "body": "For members only.", "author": {"username": "bo"}, "system": False, "internal": True},
    ]
    pull = one([merge_request(
        state="merged", merge_user={"username": "cy"}, merge_commit_sha=None, squash_commit_sha=SHA, labels=["bug"],
        milestone={"iid": 2, "title": "1.4"}, discussions=[{"notes": notes}],
        reviewers=[{"username": "di", "name": "Di"}],
        approved_by=[{"user": {"username": "bo"}}], head_pipeline={"status": "failed"},
    )])  # fmt: skip
    expected = {
        "repo": "acme/net/relay", "number": 12, "author": "ana.voss", "outcome": "merged", "merged_by": "cy",
        "merge_commit": SHA, "labels": ["bug"], "milestone": "1.4", "approvers": ["bo"], "checks": "failed",
    }  # fmt: skip
    assert as_json(pull).items() >= expected.items()
    assert [(remark.body, remark.anchor) for remark in pull.comments] == [("Why twice?", "note_5")]
    assert [fact.value for fact in pull.requested_reviewers] == ["di"]


@pytest.mark.parametrize(
    ("fields", "outcome"), [({"work_in_progress": True}, "draft"), ({"state": "closed"}, "closed")]
)
def test_gitlabs_states(one, fields, outcome):
    pull = one(merge_request(**fields))
    assert (pull.outcome, pull.landed.value) == (outcome, False)


def test_gitlab_numbers_its_issues_apart(one, tmp_path):
    pull = one(merge_request(description="Closes #12. Follow-up to #8.\n\nThis reverts merge request !9"))
    assert as_json(pull)["closes"] == ["#12"]
    assert [(said.kind, str(said.other)) for said in made(pull)] == [("revert", "#9")]
    issue = {"iid": 12, "title": "Crash", "web_url": "https://gitlab.test/acme/net/relay/-/issues/12"}
    assert not read(write(tmp_path, "export", [issue]))[0]


@pytest.mark.parametrize(
    ("written", "repo", "link"),
    [
        ("https://gitlab.test/acme/relay/merge_requests/12", "acme/relay", None),
        ("https://gitlab.test/acme.io/net/relay/-/merge_requests/12", "acme.io/net/relay", None),
        ("https://gitea.test/acme/relay/pulls/12", "acme/relay", None),
        ("http://gitea.test:3000/git/acme/relay/pulls/12", "acme/relay", None),
        ("https://api.github.com/repos/acme/relay/pulls/12", "acme/relay", PULL),
        ("https://git.test/api/v3/repos/acme/relay/pulls/12", "acme/relay", "https://git.test/acme/relay/pull/12"),
    ],
)
def test_links_work_on_their_own_host(one, written, repo, link):
    pull = one(rest(html_url=written))
    assert (pull.repo, pull.url) == (repo, link or written)


def test_giteas_reviews(one):
    reviews = [review("bo", "APPROVED"), review("cy", "REQUEST_CHANGES"), review("di", "APPROVED", dismissed=True)]
    pull = one(rest(html_url="https://gitea.test/acme/relay/pulls/12", reviews=reviews))
    assert [(one.author, one.verdict) for one in pull.verdicts] == [("bo", "approved"), ("cy", "changes_requested")]


def migrated(**fields):
    return {
        "type": "pull_request", "url": PULL, "user": "https://github.com/ana-voss", "repository": RELAY,
        "title": "Retry", "body": "Send it again.", "base": {"ref": "main", "repo": RELAY}, "head": {"ref": "retry"},
        "labels": [f"{RELAY}/labels/good%20first%20issue"], "milestone": f"{RELAY}/milestones/1",
        "assignees": ["https://github.com/bo"],
        "review_requests": [{"reviewer": "https://github.com/orgs/acme/teams/net"}],
        "created_at": "2025-01-01T00:00:00Z", "merged_at": None, "closed_at": None,
    } | fields  # fmt: skip


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [({}, "open"), ({"work_in_progress": True}, "draft"), ({"closed_at": "2025-01-02T00:00:00Z"}, "closed")],
)
def test_a_migrated_pr_names_things_by_url(one, fields, outcome):
    pull = one([row := migrated(**fields)])
    named = [pull.author, *pull.labels, *pull.assignees, *pull.requested_reviewers]
    assert [fact.value for fact in named] == ["ana-voss", "good first issue", "bo", "acme/net"]
    assert (pull.outcome, pull.milestone, "milestone" in pull.complete) == (outcome, None, False)
    assert all(fact.quote in json.dumps(row) for fact in [*named, pull.state])


@pytest.mark.parametrize("is_packed", [True, False])
def test_a_migration_archives_files_are_joined(tmp_path, is_packed):
    def part(kind, fragment, **fields):
        who = {"user": "https://github.com/bo", "created_at": "2025-01-02T00:00:00Z"}
        return [{"type": kind, "url": PULL + fragment, "pull_request": PULL} | who | fields]

    files = {
        "issue_comments": part("issue_comment", "#issuecomment-5", body="Why twice?"),
        "issue_events": part("issue_event", "#event-8", event="merged", actor="https://github.com/cy", commit_id=SHA),
        "pull_request_review_comments": part(
            "pull_request_review_comment", "/files#r6", body="Typo.", path="a", state=1
        ),
        "pull_request_reviews": part("pull_request_review", "/files#pullrequestreview-7", body="", state=40),
        "pull_requests": [migrated(merged_at="2025-01-02T00:00:00Z")],
        "repositories": [{"type": "repository", "url": RELAY, "private": True}],
        "users": [{"type": "user", "login": "bo"}],
    }
    paths = [write(tmp_path, f"unpacked/{name}_000001.json", rows) for name, rows in files.items()]
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for path in paths:
            archive.add(path, path.name)
    (pull,), skipped = read(write(tmp_path, "archive", packed.getvalue()) if is_packed else tmp_path / "unpacked")
    assert [as_json(pull)[key] for key in ("title", "approvers", "merged_by", "merge_commit")] == [
        "Retry",
        ["bo"],
        "cy",
        SHA,
    ]
    assert [remark.anchor for remark in pull.remarks] == ["issuecomment-5", "discussion_r6"]
    assert pull.private and len(skipped) == (0 if is_packed else 2)


def test_an_archive_that_breaks_off_before_its_repositories_stays_private(tmp_path):
    files = {"pull_requests": [migrated()], "repositories": [{"url": RELAY, "private": True, "about": "x" * 50_000}]}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, rows in files.items():
            archive.add(write(tmp_path, f"{name}_000001.json", rows), f"{name}_000001.json")
    (pull,), skipped = read(write(tmp_path, "archive.tar", packed.getvalue()[:30_000]))
    assert pull.private and skipped


def test_a_dump_named_for_its_month_is_no_part_of_a_migration(one):
    assert one([rest()], "issues_202503.json").number == 12


def test_dangers_json_gives_the_pr_and_not_its_issue(one):
    github = {"issue": rest(pull_request={"url": PULL}), "pr": rest(additions=9), "reviews": [review("bo", "APPROVED")]}
    record = as_json(one({"danger": {"git": {}, "github": github}}))
    assert (record["additions"], record["approvers"]) == (9, ["bo"])


@pytest.mark.parametrize(
    ("actions", "outcome", "closed_on"),
    [("opened closed", "closed", "2025-12-02"), ("opened closed reopened labeled", "open", None)],
)
def test_trimmed_events_tell_a_prs_life(one, actions, outcome, closed_on):
    trimmed = {"url": "https://api.github.com/repos/acme/relay/pulls/12", "number": 12, "head": {"ref": "retry"}}
    record = as_json(one(jsonl(*(
        {"actor": {"login": f"dev-{day}"}, "created_at": f"2025-12-0{day}"}
        | {"payload": {"action": action, "pull_request": trimmed}}
        for day, action in enumerate(actions.split(), start=1)
    ))))  # fmt: skip
    assert [record[key] for key in ("outcome", "closed_at", "author")] == [outcome, closed_on, "dev-1"]
