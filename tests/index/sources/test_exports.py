import csv
import io
import json

import pytest

from prcite_index.sources.parsing import as_json
from tests.builders import comment, jsonl, merged, read, rest, review, write

SHA = "ab12" * 10
GH = {
    "number": 12,
    "title": "Retry on timeout",
    "url": "https://github.com/acme/relay/pull/12",
    "author": {"login": "dev-a"},
    "state": "MERGED",
    "mergedAt": "2024-02-01T00:00:00Z",
    "mergeCommit": {"oid": SHA},
}
REST = merged(merge_commit_sha=SHA)
ISSUE = {"number": 13, "title": "Crash", "html_url": "https://github.com/acme/relay/issues/13", "pull_request": None,
         "milestone": {"number": 3, "title": "v1"}}  # fmt: skip
REPOSITORY = {"full_name": "acme/relay"}
BARE = {key: value for key, value in GH.items() if key != "url"}
EVENT = {"type": "PullRequestEvent", "payload": {"number": 12, "pull_request": REST}}
BIGQUERY = EVENT | {"payload": json.dumps(EVENT["payload"])}
NAN = float("nan")


def as_csv(*rows):
    writer = csv.DictWriter(text := io.StringIO(), dict.fromkeys(key for row in rows for key in row))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(REST, id="rest"),
        pytest.param(json.dumps(REST, indent=2), id="indented"),
        pytest.param([ISSUE, REST], id="issues-list"),
        pytest.param(jsonl(ISSUE, REST), id="jsonl"),
        pytest.param(f"[\n{json.dumps(ISSUE)},\n{json.dumps(REST)}\n]", id="array-with-a-row-a-line"),
        pytest.param(json.dumps([ISSUE]) + json.dumps([REST]), id="paginate"),
        pytest.param([[ISSUE], [REST]], id="slurp"),
        pytest.param({"total_count": 1, "items": [REST]}, id="search"),
        pytest.param([GH], id="gh"),
        pytest.param(
            {"data": {"repository": {"nameWithOwner": "acme/relay", "pullRequests": {"edges": [{"node": BARE}]}}}},
            id="graphql",
        ),
        pytest.param({"data": {"repository": {"pullRequest": GH}}}, id="graphql-one"),
        pytest.param({"action": "closed", "number": 12, "pull_request": REST, "repository": REPOSITORY}, id="webhook"),
        pytest.param(jsonl({"type": "PushEvent", "payload": {}}, EVENT), id="gharchive"),
        pytest.param({"type": "pull", "pull": REST, "events": [], "comments": []}, id="metadata-backup"),
        pytest.param(
            f"PR Number,Title,Author,State,Repo,Merge Commit\n12,Retry on timeout,dev-a,merged,acme/relay,{SHA}\n",
            id="csv",
        ),
        pytest.param(
            "html_url,title,user.login,state,merged_at,merge_commit_sha\n"
            f"{GH['url']},Retry on timeout,dev-a,closed,2024-02-01 00:00:00+00:00,{SHA}\n",
            id="flattened-csv",
        ),
        pytest.param(jsonl(BIGQUERY, BIGQUERY), id="bigquery"),
        pytest.param(as_csv(BIGQUERY), id="bigquery-csv"),
        pytest.param(as_csv(ISSUE, REST), id="pandas-csv"),
        pytest.param([ISSUE | {"pull_request": NAN}, REST | {"milestone": NAN}], id="pandas-nan"),
        pytest.param(jsonl(ISSUE | {"pull_request": NAN}, REST | {"milestone": NAN}), id="pandas-nan-lines"),
        pytest.param({key: {"0": ISSUE.get(key), "1": value} for key, value in REST.items()}, id="pandas-columns"),
        pytest.param({"columns": list(REST), "index": [0], "data": [list(REST.values())]}, id="pandas-split"),
        pytest.param(jsonl(ISSUE, REST).replace("\n", ",\n"), id="lines-cut-from-an-array"),
    ],
)
def test_every_spelling_gives_the_same_record(tmp_path, content):
    (pull,), _ = read(write(tmp_path, "dump", content))
    record = as_json(pull)
    found = [record[key] for key in ("repo", "number", "title", "author", "outcome", "merge_commit")]
    assert found == ["acme/relay", 12, "Retry on timeout", "dev-a", "merged", SHA]


def test_the_parts_of_a_graphql_pr(one):
    said = {"author": {"login": "rev-a"}, "body": "Why twice?", "createdAt": "2024-01-04T00:00:00Z"}
    pull = one(
        GH
        | {
            "labels": {"nodes": [{"name": "bug"}, None], "totalCount": 9},
            "milestone": {"title": "v1"},
            "files": {"nodes": [{"path": "net/retry.go"}], "pageInfo": {"hasNextPage": False}},
            "commits": {"nodes": [{"commit": {"oid": "cd34" * 10, "message": "Retry"}}]},
            "comments": {"nodes": [said | {"url": f"{GH['url']}#issuecomment-5"}]},
            "reviewThreads": {"nodes": [{"comments": {"nodes": [said | {"path": "net/retry.go"}]}}]},
            "reviews": {"nodes": [said | {"state": "APPROVED"}, said | {"state": "PENDING"}]},
            "closingIssuesReferences": {"nodes": [{"number": 7, "url": "https://github.com/acme/dock/issues/7"}]},
        }
    )
    record = as_json(pull)
    assert (record["labels"], record["milestone"], record["files"], record["closes"]) == (
        ["bug"],
        "v1",
        ["net/retry.go"],
        ["acme/dock#7"],
    )
    assert (record["commits"][0]["sha"], record["code_comments"][0]["path"], len(record["reviews"])) == (
        "cd34" * 10,
        "net/retry.go",
        1,
    )
    assert pull.comments[0].anchor == "issuecomment-5"
    assert pull.complete & {"labels", "files"} == {"files"}


def test_a_webhooks_comment_and_review_join_their_pr(one):
    events = [
        {"pull_request": rest(), "review": review("rev-a", "approved")},
        {"pull_request": rest(), "comment": comment("rev-b", "Typo.", path="a.go")},
    ]
    record = as_json(one(jsonl(*events)))
    assert (record["approvers"], record["code_comments"][0]["body"]) == (["rev-a"], "Typo.")


def test_a_trimmed_event_adds_the_merge_and_blanks_nothing(one):
    trimmed = {
        "url": "https://api.github.com/repos/acme/relay/pulls/12",
        "number": 12,
        "head": {"ref": "retry"},
        "base": {"ref": "main"},
    }
    event = {
        "type": "PullRequestEvent",
        "created_at": "2025-11-01T00:00:00Z",
        "payload": {"action": "merged", "number": 12, "pull_request": trimmed},
    }
    record = as_json(one(jsonl(rest(), event)))
    assert (record["title"], record["author"], record["outcome"]) == ("Retry on timeout", "dev-a", "merged")


def test_none_is_told_from_not_carried(one):
    assert as_json(one(rest()))["approvers"] is None
    assert as_json(one(rest(review_data=[])))["approvers"] == []


def test_thin_rows_in_a_file_of_issues_are_no_prs(tmp_path):
    rows = [{"number": 1, "title": "Crash", "labels": []}]
    assert not read(write(tmp_path, "issues.json", rows))[0]
    assert read(write(tmp_path, "prs.json", rows))[0]


def test_nuls_surrogates_and_line_separators(one):
    assert (
        one(jsonl(rest(title="a\0b \ud83d c\u2028d"), rest(title="a\0b \ud83d c\u2028d"))).title.value
        == "ab \ufffd c\u2028d"
    )


@pytest.mark.parametrize(
    ("body", "description", "closes"),
    [
        ("<!-- Say why. Fixes #34 -->\r\nRetry on timeout.", "Retry on timeout.", None),
        ("<!-- Say why. -->\n<!-- Unclosed", None, None),
        ("```html\n<!-- kept -->\n```", "```html\n<!-- kept -->\n```", None),
        ("Fixes #34, closes acme/dock#5", "Fixes #34, closes acme/dock#5", ["#34", "acme/dock#5"]),
        ("fixes issue #34", "fixes issue #34", ["#34"]),
        (
            "Resolves https://github.com/acme/relay/issues/34",
            "Resolves https://github.com/acme/relay/issues/34",
            ["#34"],
        ),
        ("> Fixes #34\n\nNo it doesn't.", "> Fixes #34\n\nNo it doesn't.", None),
    ],
)
def test_template_comments_and_closing_keywords(one, body, description, closes):
    record = as_json(one(rest(body=body)))
    assert (record["description"], record["closes"]) == (description, closes)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("reviews", "approvers", "standing"),
    [
        (
            [
                ("rev-a", "CHANGES_REQUESTED"),
                ("rev-a", "APPROVED"),
                ("rev-a", "COMMENTED"),
                ("rev-b", "APPROVED"),
                ("rev-b", "CHANGES_REQUESTED"),
            ],
            ["rev-a"],
            2,
        ),
        ([("rev-c", "DISMISSED"), ("rev-d", "APPROVED"), ("rev-d", "DISMISSED")], [], 0),
    ],
)
def test_only_the_latest_verdict_stands(one, reviews, approvers, standing, reverse):
    rows = [review(login, state, day) for day, (login, state) in enumerate(reviews, start=4)]
    pull = one(rest(review_data=rows[::-1] if reverse else rows))
    assert (as_json(pull)["approvers"], len(pull.verdicts)) == (approvers, standing)


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("2024-03-02T23:30:00-02:00", "2024-03-03T01:30:00Z"),
        (1709337600000, "2024-03-02T00:00:00Z"),
        ("13/03/2024", "2024-03-13"),
        ("02/03/2024", None),
        ("0001-01-01T00:00:00Z", None),
        ("soon", None),
    ],
)
def test_times_are_utc_and_never_guessed(one, written, time):
    assert as_json(one(rest(created_at=written)))["created_at"] == time


def test_text_that_looks_like_nan_or_an_object_is_left_alone(one):
    body = 'The log shows {"rate": NaN, "peak": Infinity}'
    assert one([rest(body=body, milestone=NAN)]).description.value == body
    assert one(as_csv(rest(title='["a"]'))).title.value == '["a"]'


def test_a_nan_on_the_edge_of_a_chunk(tmp_path):
    bare = json.dumps([rest(body="", milestone=NAN)])
    for shift in range(-4, 5):
        padding = "a" * ((1 << 20) - bare.index("NaN") + shift)
        pulls, skipped = read(write(tmp_path, "dump", [rest(body=padding, milestone=NAN)]))
        assert (len(pulls), skipped) == (1, [])


def test_a_pr_whose_title_was_not_exported_is_kept(one):
    assert one([{key: GH[key] for key in ("number", "url", "state")}]).outcome == "merged"


def test_a_spoilt_number_is_named(tmp_path):
    pulls, skipped = read(write(tmp_path, "dump", "Number,Title\n#REF!,Retry\n13,Cap\n"))
    assert [pull.number for pull in pulls] == [13]
    assert skipped == ["dump, line 2: the row's number is '#REF!', not a whole number"]


def envelope(before, after):
    listed = {"pullRequests": {"nodes": [BARE | {"number": 11}, BARE]}}
    return {"data": {"repository": {"nameWithOwner": "acme/relay"} | before | listed | after}}


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(REST | {"base": {"repo": {"private": True}}}, id="rest"),
        pytest.param(REST | {"base": {"repo": {"private": False, "visibility": "internal"}}}, id="internal"),
        pytest.param(GH | {"repository": {"visibility": "PRIVATE"}}, id="graphql-node"),
        pytest.param(envelope({"isPrivate": True}, {}), id="envelope"),
        pytest.param(envelope({}, {"visibility": "PRIVATE"}), id="envelope-that-says-so-last"),
        pytest.param(jsonl(*[envelope({}, {"isPrivate": True})] * 2), id="envelopes-a-line"),
        pytest.param({"data": {"repository": {"pullRequest": GH, "isPrivate": True}}}, id="envelope-of-one"),
        pytest.param({"pulls": [REST], "repository": REPOSITORY | {"private": True}}, id="repository-beside"),
        pytest.param({"pull_request": REST, "repository": REPOSITORY | {"private": True}}, id="webhook"),
        pytest.param(jsonl(EVENT | {"public": False}), id="event"),
        pytest.param(as_csv(BIGQUERY | {"public": "false"}), id="event-in-a-table"),
        pytest.param("Number,Title,Repo,Visibility\n12,Retry on timeout,acme/relay,Private\n", id="csv"),
    ],
)
def test_privacy_is_seen_wherever_it_is_stated(tmp_path, content):
    pulls, skipped = read(write(tmp_path, "dump", content))
    assert pulls and not skipped
    assert {(pull.repo, pull.title.value, pull.private) for pull in pulls} == {("acme/relay", "Retry on timeout", True)}


def test_one_private_envelope_does_not_hide_its_neighbours(tmp_path):
    def repository(name, private):
        return {"nameWithOwner": name, "pullRequests": {"nodes": [BARE]}, "isPrivate": private}

    listed = [repository("acme/dock", False), repository("acme/relay", True), repository("acme/pier", False)]
    pulls, _ = read(write(tmp_path, "dump", {"data": {"repositories": {"nodes": listed}}}))
    assert [pull.repo for pull in pulls if pull.private] == ["acme/relay"] and len(pulls) == 3


def test_privacy_is_unknown_unless_stated(one):
    assert (one(REST).private, one(jsonl(EVENT | {"public": True})).private) == (None, False)


@pytest.mark.parametrize(
    "files",
    [
        {"nodes": [{"path": "a"}, None], "pageInfo": {"hasNextPage": False}},
        {"nodes": [{"path": "a"}], "totalCount": 3001, "pageInfo": {"hasNextPage": False}},
    ],
)
def test_a_list_with_a_null_or_cut_at_a_cap_is_not_complete(one, files):
    pull = one(GH | {"files": files})
    assert len(pull.files) == 1 and "files" not in pull.complete
