"""The text of `gh pr view` and `gh pr list`, and gh2md's Markdown."""

import pytest

from prcite_index.sources.parsing import as_json
from tests.builders import read, write

RELAY = "https://github.com/acme/relay"


def view(number=12, state="MERGED", reviewers="bo-tran (Approved), cy-ruiz (Changes requested), di-oh (Requested)"):
    return (
        f"title:\tRetry, then give up\nstate:\t{state}\nauthor:\tana-voss (Ana Voss)\nlabels:\tbug, area: net\n"
        f"assignees:\t\nreviewers:\t{reviewers}\nprojects:\t\nmilestone:\t1.4\nnumber:\t{number}\n"
        f"url:\t{RELAY}/pull/{number}\nadditions:\t9\ndeletions:\t2\nauto-merge:\tdisabled\n"
        "--\nSend it again.\n\nFixes #3\n"
    )


def byline(user, verb, link):
    return (
        f'#### <img src="https://avatars.test/1" width="50">[A Name]({user}) {verb} at [2025-03-13 09:00]({link}):\n\n'
    )


def gh2md(number, kind, state, rest=""):
    url = f"{RELAY}/{'pull' if kind == 'PR' else 'issues'}/{number}"
    opening = byline("https://github.com/ana-voss", "opened issue", url)
    return (
        f"# [\\#{number} {kind}]({url}) `{state}`: Retry `send`\n**Labels**: `bug`, `good first issue`\n\n\n"
        f"{opening}Send it again.\n\n{rest}\n\n\n{'-' * 79}\n\n"
    )


@pytest.mark.parametrize(
    "save",
    [str, lambda text: text.replace("\n", "\r\n").encode("utf-16"), lambda text: f"$ gh pr view 12 | cat\n{text}"],
)
def test_gh_pr_view(one, save):
    pull = one(save(view()))
    expected = {
        "repo": "acme/relay", "title": "Retry, then give up", "author": "ana-voss", "outcome": "merged",
        "labels": ["bug", "area: net"], "milestone": "1.4", "additions": 9, "approvers": ["bo-tran"], "closes": ["#3"],
        "description": "Send it again.\n\nFixes #3", "comments": None, "merged_at": None,
    }  # fmt: skip
    assert as_json(pull).items() >= expected.items()
    assert [review.verdict for review in pull.verdicts] == ["approved", "changes_requested"]
    assert [fact.value for fact in pull.requested_reviewers] == ["di-oh"]


def test_several_views_with_their_comments(tmp_path):
    said = "author:\tbo-tran\nassociation:\tmember\nedited:\tfalse\nstatus:\tnone\n--\nWhy twice?\n--\n"
    (first, second), skipped = read(write(tmp_path, "dump", view() + said + view(13, "DRAFT", "")))
    assert [(remark.author, remark.body) for remark in first.comments] == [("bo-tran", "Why twice?")]
    assert (first.description.value, second.outcome, skipped) == ("Send it again.\n\nFixes #3", "draft", [])


def test_a_view_copied_from_a_terminal(one):
    shown = (
        "Retry on timeout acme/relay#12\nMerged • ana-voss wants to merge 2 commits into main from retry • 1 day ago\n"
        "+9 -2 • ✓ Checks passing\nReviewers: bo-tran (Approved)\nLabels: bug\n\n\n  Send it again.\n\n\n"
        f"bo-tran approved (Member) • 1d\n\n  Good.\n\nView this pull request on GitHub: {RELAY}/pull/12\n"
    )
    expected = {
        "url": f"{RELAY}/pull/12", "title": "Retry on timeout", "author": "ana-voss", "outcome": "merged",
        "description": "Send it again.", "base_branch": "main", "deletions": 2, "approvers": ["bo-tran"],
        "labels": ["bug"], "created_at": None,
    }  # fmt: skip
    assert as_json(one(shown)).items() >= expected.items()


def test_gh_pr_list(tmp_path):
    listed = (
        '14\tSay "no", twice\tbo-tran:no\tDRAFT\t2025-03-14 09:00:00 +0000 UTC\n'
        "13\tTrim names\ttrim\tCLOSED\t2025-03-13T09:00:00Z\n12\tRetry\tretry\tMERGED\n11\tCut sh"
    )
    pulls, (skip,) = read(write(tmp_path, "dump", listed))
    assert [[as_json(pull)[key] for key in ("title", "head_branch", "outcome", "created_at")] for pull in pulls] == [
        ['Say "no", twice', "no", "draft", "2025-03-14T09:00:00Z"],
        ["Trim names", "trim", "closed", "2025-03-13T09:00:00Z"],
        ["Retry", "retry", "merged", None],
    ]
    assert "line 4" in skip


def test_a_list_copied_from_a_terminal_keeps_no_cut_title(tmp_path):
    shown = (
        "\nShowing 2 of 2 open pull requests in acme/relay\n\nID   TITLE           BRANCH  CREATED AT\n"
        "#13  Trim names      trim    about 1 day ago\n#12  Retry when ...  retry   about 2 days ago\n"
    )
    pulls, _ = read(write(tmp_path, "dump", shown))
    assert [(pull.name, as_json(pull)["title"], pull.outcome, pull.created_at) for pull in pulls] == [
        ("acme/relay#13", "Trim names", "open", None),
        ("acme/relay#12", None, "open", None),
    ]


def test_a_table_with_a_header_is_not_taken_for_a_list(one):
    record = as_json(one("number\ttitle\tauthor\tstate\n12\tRetry\tana-voss\tOPEN\n"))
    assert (record["author"], record["head_branch"]) == ("ana-voss", None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3\tOPEN\tCrash\tbug\t2025-03-13T09:00:00Z\n", "only issues"),
        ("title:\tCrash\nstate:\tOPEN\nauthor:\tbo-tran\ncomments:\t0\nnumber:\t3\n--\nIt crashes.\n", "only issues"),
        ("author:\tbo-tran\nassociation:\tnone\nedited:\tfalse\nstatus:\tnone\n--\nWhy?\n--\n", "don't name their PR"),
        (gh2md(3, "Issue", "open"), "only issues"),
    ],
)
def test_what_is_no_pr_is_refused_for_its_cause(tmp_path, text, cause):
    pulls, (skip,) = read(write(tmp_path, "dump", text))
    assert not pulls and cause in skip


def test_gh2md(tmp_path):
    said = byline("https://github.com/apps/tidy", "commented", f"{RELAY}/pull/12#issuecomment-5") + "Tidied.\n\n"
    said += byline("(unknown)", "commented", f"{RELAY}/pull/12#issuecomment-6") + "Thanks."
    text = f"Export of Github issues for [acme/relay]({RELAY}).\n\n"
    text += gh2md(12, "PR", "merged", said) + gh2md(3, "Issue", "open") + gh2md(2, "PR", "closed")
    (first, second), _ = read(write(tmp_path, "dump", text))
    expected = {
        "title": "Retry `send`", "author": "ana-voss", "outcome": "merged", "description": "Send it again.",
        "labels": ["bug", "good first issue"], "created_at": "2025-03-13T09:00:00Z",
    }  # fmt: skip
    assert as_json(first).items() >= expected.items()
    assert [(remark.author, remark.body, remark.anchor) for remark in first.comments] == [
        ("tidy[bot]", "Tidied.", "issuecomment-5"),
        (None, "Thanks.", "issuecomment-6"),
    ]
    assert (second.outcome, second.landed) == ("closed", None)  # older versions call a merged PR closed
