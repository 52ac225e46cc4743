"""Issues, in each export that holds them."""

import csv
import io
import tarfile

import pytest

from prcite_index import parse
from prcite_index.sources.parsing import as_json
from prcite_index.store.terms import texts_of
from tests.builders import comment, issue, jsonl, merged, read, write

RELAY = "https://github.com/acme/relay"
URL, TITLE = f"{RELAY}/issues/7", "Messages get lost"
CLOSED = issue(state="closed", state_reason="not_planned", closed_by={"login": "rev-a"}, labels=[{"name": "bug"}])
SAID = comment("rev-a", "Seen here too.")
BARE = {"number": 7, "title": TITLE}
GITLAB = "https://gitlab.test/acme/net/relay/-"


def as_csv(row):
    writer = csv.DictWriter(text := io.StringIO(), row)
    writer.writeheader()
    writer.writerow(row)
    return text.getvalue()


@pytest.fixture
def one_issue(tmp_path):
    def parse_one(content, name="dump"):
        (found,), skipped = read(write(tmp_path, name, content), issues=True)
        assert found.is_issue
        assert not skipped
        return found

    return parse_one


@pytest.mark.parametrize(
    "content",
    [
        pytest.param([CLOSED | {"comment_data": [SAID], "comments": 1, "pull_request": None}], id="backup"),
        pytest.param({"total_count": 1, "items": [CLOSED | {"comments": [SAID]}]}, id="search"),
        pytest.param({"type": "issue", "issue": CLOSED, "events": [SAID | {"event": "commented"}]}, id="metadata"),
        pytest.param({"action": "created", "issue": CLOSED, "comment": SAID}, id="webhook"),
        pytest.param(
            jsonl(
                {"type": "IssuesEvent", "payload": {"action": "opened", "issue": issue(updated_at="2024-01-02")}},
                {"type": "IssueCommentEvent", "payload": {"action": "created", "issue": CLOSED, "comment": SAID}},
            ),
            id="archive",
        ),
        pytest.param(
            BARE
            | {"url": URL, "state": "CLOSED", "stateReason": "NOT_PLANNED", "closedBy": "rev-a", "labels": ["bug"]}
            | {"comments": [{"author": {"login": "rev-a"}, "body": "Seen here too."}]},
            id="gh",
        ),
        pytest.param(as_csv(CLOSED | {"comments": [SAID]}), id="pandas"),
    ],
)
def test_an_export_gives_the_issue_and_its_conversation(one_issue, content):
    record = as_json(one_issue(content))
    keys = ("url", "title", "outcome", "close_reason", "closed_by", "labels", "code_comments")
    assert [record[key] for key in keys] == [URL, TITLE, "closed", "not_planned", "rev-a", ["bug"], None]
    assert [(said["author"], said["body"]) for said in record["comments"]] == [("rev-a", "Seen here too.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("issues.json", [BARE]),
        ("dump", [BARE | {"id": "I_kwDOAAAAAQ"}]),
        ("dump", [BARE | {"stateReason": ""}]),
        ("dump", {"data": {"repository": {"issues": {"nodes": [BARE]}}}}),
        ("dump", jsonl(*[{"data": {"repository": {"issues": {"edges": [{"node": BARE}]}}}}] * 2)),
        ("dump", as_csv({"Issue Number": 7, "Issue Title": TITLE})),
        ("dump", as_csv(BARE | {"Type": "Issue"})),
        ("dump", as_csv(BARE | {"is_pull_request": False})),
        ("dump", as_csv({"Title": TITLE, "Issue ID": 7, "URL": f"{GITLAB}/work_items/7"})),
        ("dump", f"7\tOPEN\t{TITLE}\t\t2025-03-13T09:00:00Z\n"),
        (
            "dump",
            f"Showing 1 of 1 open issue in acme/relay\n\nID  TITLE  LABELS  UPDATED\n#7  {TITLE}   about 1 day ago\n",
        ),
    ],
)
def test_a_thin_row_is_an_issue_on_some_evidence(one_issue, name, content):
    found = one_issue(content, name)
    assert (found.number, found.title.value) == (7, TITLE)


@pytest.mark.parametrize(
    "row",
    [
        BARE | {"open_issues": 3, "due_on": None},
        BARE | {"html_url": f"{RELAY}/milestone/7"},
        BARE | {"html_url": f"{RELAY}/discussions/7", "state_reason": "resolved"},
        BARE | {"__typename": "Discussion"},
        BARE | {"id": "PVT_kwDOAAAAAQ"},
        BARE | {"Issue key": "NET-7"},
        {"key": "NET-7", "fields": {"summary": TITLE}},
        {"iid": 7, "title": TITLE, "web_url": f"{GITLAB}/issues/7", "confidential": True},
        SAID | {"html_url": f"{URL}#issuecomment-5"},
        {"issue_number": 7, "issue_title": TITLE, "comment_body": "Seen here too."},
    ],
)
def test_other_things_stay_skipped_whatever_the_file_is_called(tmp_path, row):
    found, skipped = read(write(tmp_path, "issues.json", [row]), issues=True)
    assert (found, len(skipped)) == ([], 1)


def test_a_spoilt_issue_number_is_reported_with_its_line(tmp_path):
    _, skipped = read(write(tmp_path, "dump", "Issue Number,Title\n7,Crash\n#REF!,Hang\n"), issues=True)
    assert skipped == ["dump, line 3: the row's number is '#REF!', not a whole number"]


def test_parse_gives_issues_only_when_asked(tmp_path):
    path, skips = write(tmp_path, "dump", [issue(), merged()]), []
    assert [record["number"] for record in parse(path, skips.append)] == [12]
    assert "--issues" in skips[0]
    assert [(record["number"], "is_issue" in record) for record in parse(path, issues=True)] == [(7, True), (12, False)]


def test_an_issue_never_lands_or_closes_anything(one_issue):
    landing = comment("rev-a", "Merged in abc1234.", author_association="MEMBER")
    row = CLOSED | {
        "state": "CLOSED",
        "title": 'Revert "Retry"',
        "body": "Fixes #3. Reverts #12.",
        "labels": ["Merged"],
    }
    record = as_json(one_issue(row | {"comment_data": [landing]}))
    assert [record[key] for key in ("outcome", "landed", "merge_commit", "closes", "reverts")] == [
        "closed",
        *[None] * 4,
    ]


def node(kind, number, repo="acme/relay"):
    return {"__typename": kind, "number": number, "repository": {"nameWithOwner": repo}}


def event(kind, **fields):
    return {"__typename": f"{kind}Event", **fields}


@pytest.mark.parametrize(
    ("fields", "timeline", "closers", "original"),
    [
        ({"closedByPullRequestsReferences": [{"number": 12, "url": f"{RELAY}/pull/12"}]}, [], ["#12"], None),
        ({}, [event("Closed", closer=node("PullRequest", 3, "acme/dock"))], ["acme/dock#3"], None),
        ({}, [event("Closed", closer={"__typename": "Commit", "oid": "ab12" * 10})], [], None),
        ({}, [event("Closed", closer={"__typename": "ProjectV2", "number": 2})], [], None),
        ({}, [event("Closed", closer=node("PullRequest", 12)), event("Reopened"), event("Closed")], [], None),
        ({"duplicateOf": node("Issue", 5)}, [], [], "#5"),
        ({}, [event("MarkedAsDuplicate", canonical=node("Issue", 5))], [], "#5"),
        ({}, [event("MarkedAsDuplicate", canonical=node("Issue", 7))], [], None),
        ({}, [event("MarkedAsDuplicate", canonical=node("Issue", 5)), event("UnmarkedAsDuplicate")], [], None),
    ],
)
def test_graphql_tells_what_closed_it(one_issue, fields, timeline, closers, original):
    row = BARE | {"url": URL, "state": "CLOSED", "timelineItems": {"nodes": timeline}} | fields
    found = one_issue({"data": {"repository": {"issue": row}}})
    assert ([fact.value for fact in found.closers], as_json(found)["duplicate_of"]) == (closers, original)


def test_a_reopened_issue_keeps_no_reason(one_issue):
    record = as_json(one_issue([CLOSED, issue(updated_at="2024-03-01T00:00:00Z", state_reason="reopened")]))
    assert (record["outcome"], record["close_reason"], record["closed_by"]) == ("open", None, None)


@pytest.mark.parametrize("order", [1, -1])
def test_a_pr_wins_over_a_row_that_was_taken_for_an_issue(tmp_path, order):
    rows = [merged(), issue(12, updated_at="2024-09-01T00:00:00Z", repository={"private": True})][::order]
    (pull,), _ = read(write(tmp_path, "dump", rows), issues=True)
    assert (pull.is_issue, pull.title.value, pull.outcome, pull.private) == (False, "Retry on timeout", "merged", True)


@pytest.mark.parametrize(
    ("url", "repo"),
    [(f"{GITLAB}/issues/7", "acme/net/relay"), ("https://tea.test/git/acme/relay/issues/7", "acme/relay")],
)
def test_another_hosts_issue_keeps_its_link(one_issue, url, repo):
    found = one_issue(BARE | {"html_url": url})
    assert (found.url, found.repo) == (url, repo)


def test_gitlab_names_the_original(one_issue):
    links = {"closed_as_duplicate_of": "https://gitlab.test/api/v4/projects/9/issues/5"}
    row = {"iid": 7, "title": TITLE, "web_url": f"{GITLAB}/issues/7", "state": "closed", "_links": links}
    assert one_issue(row | {"project_id": 9}).duplicate_of.value == "#5"
    assert one_issue(row | {"project_id": 8}).duplicate_of is None


@pytest.mark.parametrize(
    "text",
    [
        f"title:\t{TITLE}\nstate:\tOPEN\nauthor:\tbo\nlabels:\tbug, net\ncomments:\t0\nnumber:\t7\n--\nIt is lost.\n",
        f"{TITLE} acme/relay#7\nOpen • bo opened 1 day ago • 0 comments\nLabels: bug, net\n\n\n  It is lost.\n\n\n"
        f"View this issue on GitHub: {URL}\n",
        f"# [\\#7 Issue]({URL}) `open`: {TITLE}\n**Labels**: `bug`, `net`\n\n\n"
        f"#### [bo](https://github.com/bo) opened issue at [2025-03-13 09:00]({URL}):\n\nIt is lost.\n",
    ],
    ids=["piped", "terminal", "gh2md"],
)
def test_a_printed_issue_is_read(one_issue, text):
    record = as_json(one_issue(text))
    keys = ("number", "title", "author", "outcome", "labels", "description")
    assert [record[key] for key in keys] == [7, TITLE, "bo", "open", ["bug", "net"], "It is lost."]


def test_a_migration_archive_of_issues_alone_tells_of_its_privacy(tmp_path):
    files = {
        "issues": {"type": "issue", "url": URL, "title": TITLE, "created_at": "2024-01-02", "closed_at": None},
        "issue_comments": SAID | {"type": "issue_comment", "url": f"{URL}#issuecomment-5", "issue": URL},
        "repositories": {"url": RELAY, "private": True},
    }
    with tarfile.open(tmp_path / "archive.tar", "w") as archive:
        for name, row in files.items():
            archive.add(write(tmp_path, f"{name}_000001.json", [row]), f"{name}_000001.json")
    (found,), _ = read(tmp_path / "archive.tar", issues=True)
    assert (found.is_issue, found.private, found.outcome) == (True, True, "open")
    assert [said.anchor for said in found.comments] == ["issuecomment-5"]


@pytest.mark.parametrize(
    ("body", "gist"),
    [
        (
            "### Version\n\n1.2\n\n### Steps to reproduce\n\nSend one.\n```\n# in a shell\n```\n### Problem\n\n"
            "After a timeout the second message never arrives.\n\n### Anything else\n\n_No response_",
            "After a timeout the second message never arrives. Send one.",
        ),
        ("- Operating system: Linux\n- Cause: a race\n\n**Actual behaviour**\nIt hangs.", "- Cause: a race It hangs."),
        ("### Problem\n\n```\npanic: queue closed\n```\n### Terminal\n\nfoot", "panic: queue closed"),
    ],
)
def test_the_problem_is_embedded_without_its_form(one_issue, body, gist):
    assert texts_of(one_issue(issue(body=body))).gist == f"{TITLE}. {gist}"
