import json

import pytest

from prcite_index import parse
from prcite_index.sources.parsing import as_json
from tests.builders import FIXTURES, FOOT, jsonl, page, read, write


def test_an_extract_gives_every_field():
    (record,) = parse(FIXTURES / "extract.txt")
    expected = {
        "repo": "acme/relay",
        "number": 4821,
        "title": "[net] Reuse idle sockets",
        "former_titles": ["Keep sockets"],
        "description": "Each request dialled a new socket, which doubled the café's latency."
        "This keeps idle ones for ten seconds.Differential Revision: D31415926",
        "author": None,  # who pushed is not who wrote
        "outcome": "merged",
        "merge_commit": "99cc03e",
        "merged_by": "noor-haddad",
        "merged_at": None,
        "approvers": ["ines-duarte"],
        "labels": ["CLA Signed"],
        "head_branch": "reuseSockets",
        "revision": "D31415926",
        "stack": [4821, 4820],
        "checks": "As of commit 77aa01c (more details on the Dr. CI page):\nci.acme.example: 2 failed",
        "pushes": [{"by": "oskar-brandt", "at": None, "from": "77aa01c", "to": "88bb02d"}],
        "files": None,
    }
    assert {key: record[key] for key in expected} == expected
    assert [(review["verdict"], review["at"], review["body"]) for review in record["reviews"]] == [
        ("changes_requested", "2021-03-03", "An idle socket is never closed here. Please add a deadline."),
        ("approved", "2021-03-05", None),
    ]
    trailers = record["commits"][-1]["trailers"]
    assert (trailers["reviewed by"], trailers["test plan"]) == ("inesd", "Ran the soak test overnight")


@pytest.mark.parametrize("name", ["extract.txt", "full_page.md", "saved_page.html"])
@pytest.mark.parametrize(
    "boilerplate",
    [
        "Sign up",
        "suggestion",
        "bidirectional",
        "hiding this",
        "ghstack-poisoned",
        "Collaborator",
        "All reactions",
        "automatically generated",
        "to preview",
        'never"',
    ],
)
def test_no_field_holds_boilerplate(name, boilerplate):
    assert boilerplate not in json.dumps(parse(FIXTURES / name))


def test_markdown_with_links():
    (record,) = parse(FIXTURES / "full_page.md")
    assert (record["repo"], record["number"], record["title"]) == ("acme/relay", 77, "Retry on timeout")
    assert (record["author"], record["merged_by"], record["merged_at"]) == ("oskar-brandt", "noor-haddad", "2024-06-05")
    assert (record["merge_commit"], record["approvers"], record["head_branch"]) == ("5d6e7f8", ["ines-duarte"], "retry")
    assert record["description"] in (FIXTURES / "full_page.md").read_text("utf-8")
    assert record["description"].endswith("Now it is **retried** twice.")
    assert [(said["author"], said["body"]) for said in record["comments"]] == [
        ("noor-haddad", "Thanks, this goes into 1.4.")
    ]


def test_saved_html():
    (pull,), _ = read(FIXTURES / "saved_page.html")
    record = as_json(pull)
    assert (record["title"], record["outcome"], record["created_at"]) == (
        "Cap the <queue>",
        "open",
        "2024-07-01T10:00:00Z",
    )
    assert "The queue grew without bound in the café." in record["description"]
    assert (record["approvers"], record["labels"]) == (
        ["ines-duarte"],
        ["bug"],
    )  # not the description's, nor the sidebar's
    assert [(said.body, said.anchor) for said in pull.comments] == [
        ("> without bound\n\nWhat is the limit?", "issuecomment-502")
    ]


def test_a_react_page_is_read_from_its_embedded_data(one):
    pull = {"number": 9, "title": "Trim logs", "state": "MERGED", "author": {"login": "dev-a"}, "baseBranch": "main",
            "mergedTime": "2026-03-01T08:00:00Z", "mergeCommitSha": "ab12" * 10}  # fmt: skip
    data = json.dumps({"payload": {"pullRequestsLayoutRoute": {"pullRequest": pull}}})
    record = as_json(
        one(
            "<!DOCTYPE html><html><head>"
            "<title>Trim logs by dev-a · Pull Request #9 · acme/relay · GitHub</title></head>"
            f'<body><script type="application/json" data-target="react-app.embeddedData">{data}</script></body></html>'
        )
    )
    assert (record["repo"], record["outcome"], record["merge_commit"], record["base_branch"]) == (
        "acme/relay",
        "merged",
        "ab12" * 10,
        "main",
    )


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("Retry on timeout #12", "Retry on timeout"),
        ("Retry on timeout#12", "Retry on timeout"),
        ("Retry on timeout\n#12", "Retry on timeout"),
        ("Retry on timeout - #12", "Retry on timeout"),
        ("Fix the fix for #7 #12", "Fix the fix for #7"),
        ("Fix the fix for #7\n#12", "Fix the fix for #7"),
        ("Join GitHub today\nSign up\n[a, b] Retry # 12", "[a, b] Retry"),
        ("{fmt} 11 #12", "{fmt} 11"),
    ],
)
def test_titles_glued_or_split(one, heading, title):
    pull = one(page(title=heading))
    assert (pull.number, pull.title.value) == (12, title)


@pytest.mark.parametrize(
    ("line", "author", "merger", "base", "head"),
    [
        ("dev-a wants to merge 1 commit intoacme:mainfrom", "dev-a", None, "main", None),
        (
            "dev-a\nwants to merge\n3\ncommits into\nacme\n:\nmain\nfrom\ndev-a\n:\nretry",
            "dev-a",
            None,
            "main",
            "retry",
        ),
        ("dev-b merged 2 commits into main from dev-a:retry", None, "dev-b", "main", "retry"),
    ],
)
def test_the_line_under_the_title_names_the_author_only_until_the_merge(one, line, author, merger, base, head):
    record = as_json(one(page(state=f"{'Merged' if merger else 'Open'}\n{line}")))
    assert [record[key] for key in ("author", "merged_by", "base_branch", "head_branch")] == [
        author,
        merger,
        base,
        head,
    ]


@pytest.mark.parametrize(
    ("message", "repo"),
    [
        ("Pull Request resolved: acme/relay#12", "acme/relay"),
        ("Pull Request resolved: https://github.com/acme/relay/pull/12", "acme/relay"),
        ("Pull Request resolved: acme#12", None),
        ("Pull Request resolved: acme/dock#120", None),
        ("See acme/dock#12", None),
        ("dev-a\npushed a commit\nto dev-a/relay\nthat referenced\nthis pull request\nMay 1, 2024\nRetry", None),
    ],
)
def test_a_repository_needs_proof(one, message, repo):
    assert one(page(message)).repo == repo


def test_a_byline_above_the_moved_description_names_the_author(one):
    record = as_json(
        one(
            page(
                "This comment has been minimized.\n| Thanks! |",
                description="dev-a commentedJan 24, 2019\nSend it again.",
            )
        )
    )
    assert (record["author"], record["created_at"], record["description"]) == ("dev-a", "2019-01-24", "Send it again.")
    assert record["comments"] == [{"author": None, "at": None, "body": "Thanks!"}]


def test_no_description_is_none(one):
    assert one(page(description="No description provided.")).description is None


def test_a_back_out_says_what_it_reverts(one):
    pull = one(
        page(
            title='Back out "Use a pool" #12',
            description="Original commit changeset: c0ffee123456\nOriginal Phabricator Diff: D2718281",
        )
    )
    assert [fact.value for fact in pull.reverts] == ["c0ffee123456", "D2718281", "Use a pool"]


def test_a_dismissed_review_on_a_page_is_no_approval(one):
    assert not one(
        page(
            "rev-a\napproved these changes\nMay 1, 2024\n"
            "dev-a\ndismissed\nrev-a’s stale review\nvia\nabc1234\nMay 2, 2024"
        )
    ).approvals


def test_a_date_without_a_year_is_not_guessed(one):
    assert [(review.author, review.at) for review in one(page("rev-a\napproved these changes\nMay 1")).approvals] == [
        ("rev-a", None)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Crash on start #12\nClosed\nComments\ndev-a\nmentioned this issue\nMay 1, 2024\nRetry on timeout #13\nMerged\n"
        + FOOT.partition("Add this")[0],
        "Pull requests\n2 Open\nRetry on timeout\n#12 opened May 1, 2024 by dev-a\n"
        "Cap the queue\n#13 opened May 2, 2024 by dev-b",
        "Release notes\nWe merged Retry on timeout #12\nand it works well. "
        "See https://github.com/acme/relay/pull/12 for more.",
        "---\ntitle: 'Retry on timeout · acme/relay@abc1234'\nurl: https://github.com/acme/relay/commit/abc1234\n"
        "---\nRetry on timeout #12\n+1\n−1",
        "<html><head><title>Crash · Issue #12 · acme/relay</title></head><body><h1>Crash #12</h1>Open</body></html>",
    ],
)
def test_other_pages_are_no_prs(tmp_path, text):
    pulls, (skip,) = read(write(tmp_path, "other.txt", text))
    assert not pulls
    assert skip.startswith("other.txt: ")
    assert "pull request" in skip


def test_a_crawl_dump_gives_its_pr_pages(tmp_path):
    rows = [
        {"url": "https://github.com/acme/relay/pull/12", "text": page()},
        {"url": "https://blog.example/post", "text": page(title="Quoted page #13")},
        {"url": "https://github.com/acme/relay/issues/14", "text": "Crash #14\nOpen\nComments"},
    ]
    pulls, skipped = read(write(tmp_path, "crawl.jsonl", jsonl(*rows)))
    assert [pull.name for pull in pulls] == ["acme/relay#12"]
    assert skipped
