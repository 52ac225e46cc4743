"""Saved pages of issues, in the older layout and in the React one."""

import json
import time

import pytest

from prcite_index.model.record import PullRequest, value_of
from prcite_index.sources.parsing import parse_path
from tests.builders import FOOT, jsonl, page, write

URL = "https://github.com/acme/relay/issues/7"
WINDOW = "Frames are lost · Issue #7 · acme/relay · GitHub"
SIGN_UP = FOOT.partition("Add this")[0]
PROBLEM, REPLY = "Every tenth frame is lost.", "A retry should mend it."


@pytest.fixture
def records(tmp_path):
    def parse(content):
        items = parse_path(write(tmp_path, "saved", content), issues=True)
        return [item for item in items if isinstance(item, PullRequest)]

    return parse


def older(ending="closed this as completed in #12", state="Closed"):
    return (
        f"acme / relay Public\nFrames are lost #7\n{state}\nuser-a opened this issue Apr 30, 2024 · 1 comment\n"
        f"Comments\nuser-a commented Apr 30, 2024\n{PROBLEM}\nAll reactions\n"
        f"dev-b added the bug label May 1, 2024\ndev-b commented May 2, 2024\n{REPLY}\nAll reactions\n"
        f"dev-b {ending} May 3, 2024\n{SIGN_UP}Assignees\nNo one assigned\n"
    )


def older_html():
    def comment(who, day, text, anchor):
        when = f'<relative-time datetime="{day}T10:00:00Z">then</relative-time>'
        return f'<div id="{anchor}"><h3><a>{who}</a> commented {when}</h3><div class="comment-body">{text}</div></div>'

    return (
        f'<html><head><title>{WINDOW}</title></head><body><h1><span class="js-issue-title">Frames are lost</span>'
        "<span>#7</span></h1><span>Closed</span><a>user-a</a> opened this issue<h2>Comments</h2>"
        f"{comment('user-a', '2024-04-30', PROBLEM, 'issue-1')}"
        f"{comment('dev-b', '2024-05-02', REPLY, 'issuecomment-5')}"
        "<div><a>dev-b</a> closed this as <a>completed</a> in <a>#12</a> <span>May 3, 2024</span></div>"
        '<div id="partial-discussion-sidebar"><a class="IssueLabel">bug</a></div></body></html>'
    )


def react(ending=f"closed this as [completed]({URL})in [#12]({URL})", state="Closed"):
    def link(who):
        return f"[{who}](https://github.com/{who})"

    return (
        f"[acme](/acme)/ **[relay](/acme/relay)** Public\n\n# Frames are lost\\#7\n\nNew issue\n\nCopy link\n\n"
        f"{state}\n\n{state}\n\n[Frames are lost]({URL}#top)#7\n\nLabels\n\n"
        "[bugIt is broken](https://github.com/acme/relay/issues?q=state%3Aopen%20label%3A%22bug%22) It is broken\n\n"
        f"## Description\n\n{link('user-a')}\n\nopened [on Apr 30, 2024on Apr 30, 2024]({URL}#issue-1)\n\n"
        f"Issue body actions\n\n{PROBLEM}\n\n👍React with 👍2\n\n## Activity\n\n"
        f"### dev-b commented on May 2, 2024on May 2, 2024\n\n{link('dev-b')}\n\n"
        f"[on May 2, 2024]({URL}#issuecomment-5) · edited by {link('dev-b')}\n\nOwner\n\nMore actions\n\n{REPLY}\n\n"
        f"{link('dev-b')}\n\nmentioned this [on May 2, 2024]({URL}#event-1)\n\n- [Release notes #9]({URL})\n\n"
        f"{link('dev-b')}\n\n{ending}[on May 3, 2024]({URL}#event-2)\n\n{SIGN_UP}\n## Metadata\n\n## Metadata\n"
    )


def react_html(window=WINDOW, has_more=False):
    said = {"__typename": "IssueComment", "author": {"login": "dev-b"}, "createdAt": "2024-05-02T10:00:00Z"}
    closing = {"__typename": "ClosedEvent", "actor": {"login": "dev-b"}, "createdAt": "2024-05-03T10:00:00Z"}
    items = [
        said | {"id": "C1", "body": REPLY, "url": f"{URL}#issuecomment-5", "isHidden": False},
        said | {"id": "C2", "body": "Buy shoes.", "url": f"{URL}#issuecomment-6", "isHidden": True},
        closing | {"id": "E1", "closer": {"__typename": "PullRequest", "number": 12}},
    ]
    issue = {
        "number": 7, "url": URL, "title": "Frames are lost", "body": PROBLEM, "author": {"login": "user-a"},
        "state": "CLOSED", "stateReason": "COMPLETED", "createdAt": "2024-04-30T10:00:00Z",
        "labels": {"edges": [{"node": {"name": "bug"}}]}, "repository": {"nameWithOwner": "acme/relay"},
        "frontTimelineItems": {"pageInfo": {"hasNextPage": has_more}, "edges": [{"node": one} for one in items[:2]]},
        "backTimelineItems": {"edges": [{"node": one} for one in items]},
    }  # fmt: skip
    data = json.dumps({"payload": {"preloadedQueries": [{"result": {"data": {"repository": {"issue": issue}}}}]}})
    script = f'<script type="application/json" data-target="react-app.embeddedData">{data}</script>'
    return f"<html><head><title>{window}</title></head><body>{script}</body></html>"


@pytest.mark.parametrize("layout", [older, older_html, react, react_html])
def test_each_layout_gives_the_same_issue(records, layout):
    (issue,) = records(layout())
    assert (issue.is_issue, issue.url, issue.title.value, issue.description.value) == (
        True,
        URL,
        "Frames are lost",
        PROBLEM,
    )
    assert (issue.author.value, issue.created_at.value[:10], issue.closed_by.value) == ("user-a", "2024-04-30", "dev-b")
    assert (issue.outcome, issue.close_reason.value, issue.landed) == ("closed", "completed", None)
    assert [fact.value for fact in (*issue.labels, *issue.closers)] == ["bug", "#12"]
    assert [(said.author, said.at[:10], said.body) for said in issue.comments] == [("dev-b", "2024-05-02", REPLY)]
    assert issue.comments[0].anchor == (None if layout is older else "issuecomment-5")


@pytest.mark.parametrize("layout", [older, react])
@pytest.mark.parametrize(
    ("ending", "state", "reason", "original"),
    [
        ("closed this ", "Closed", None, None),
        ("closed this as not planned Won't fix, can't repro, duplicate, stale ", "Closed", "not_planned", None),
        ("closed this as a duplicate of Frames vanish #5 ", "Closed", "duplicate", "#5"),
        ("marked this as a duplicate of acme/dock#5 ", "Closed", None, "acme/dock#5"),
        ("mentioned this issue ", "Closed as not planned", "not_planned", None),
        ("mentioned this issue ", "Closed as duplicate of#5", "duplicate", "#5"),
        ("closed this as completed in #12 May 2, 2024\ndev-b reopened this ", "Open", None, None),
    ],
)
def test_how_it_ended_is_only_what_the_page_says(records, layout, ending, state, reason, original):
    (issue,) = records(text := layout(ending, state))
    assert (value_of(issue.close_reason), value_of(issue.duplicate_of), issue.closers) == (reason, original, ())
    assert (issue.outcome, [said.body for said in issue.comments]) == (state.split()[0].lower(), [REPLY])
    for fact in filter(None, (issue.close_reason, issue.duplicate_of, issue.author, issue.description)):
        assert " ".join(fact.quote.split()) in " ".join(text.split())


def test_an_extract_has_its_description_once_and_no_names(records):
    notice = "The text was updated successfully, but these errors were encountered:"
    (issue,) = records(
        f"Frames are lost #7\nOpen\nComments\n| {PROBLEM} |\n| {notice} |\n| Same here. |\n"
        f"{SIGN_UP}user-a commentedApr 30, 2024\n{PROBLEM}\n{notice}"
    )
    assert (issue.is_issue, issue.repo, issue.author.value, issue.description.value) == (True, None, "user-a", PROBLEM)
    assert [(said.author, said.body) for said in issue.comments] == [(None, "Same here.")]


@pytest.mark.parametrize(
    ("text", "author"),
    [
        (f"# Frames are lost #7\n\nNew issueCopy linkClosedClosed[Frames are lost](#top)#7Copy link## Description\n\n"
         f"[user-a](/user-a)opened [on Apr 30, 2024]({URL})Issue body actions{PROBLEM}"
         "Reactions are currently unavailable## Metadata", "user-a"),
        (f"# Frames are lost\nCopy link\nClosed\nClosed\n[Frames are lost]({URL}#top)#7\nCopy link\n## Description\n"
         f"opened [on Apr 30, 2024]({URL})\nLast edited by dev-b\nIssue body actions\n{PROBLEM}\n## Activity\n"
         f"{SIGN_UP}", None),
    ],
)  # fmt: skip
def test_a_scraper_may_glue_or_drop_parts_of_the_react_page(records, text, author):
    (issue,) = records(text)
    assert (issue.title.value, issue.outcome, issue.description.value) == ("Frames are lost", "closed", PROBLEM)
    assert (value_of(issue.author), issue.created_at.value) == (author, "2024-04-30")


def test_a_sentence_that_reads_like_an_event_stays_in_its_comment(records):
    (issue,) = records(react().replace(REPLY, prose := f"{REPLY}\nWe added one on May 1, 2024"))
    assert issue.comments[0].body == prose


def test_a_long_timelines_comments_are_not_taken_for_all(records):
    assert ["comments" in records(react_html(has_more=more))[0].complete for more in (False, True)] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        react_html("Sockets leak · Issue #8 · acme/relay"),  # the JSON is that of the page before
        react_html("Issues · acme/relay"),
        "Issues\n2 Open\nFrames are lost\n#7 opened Apr 30, 2024 by user-a\nSockets leak\n#8 opened May 1 by user-b",
        f"Our week\n{WINDOW}\nWe looked at Frames are lost #7\nand then had lunch.",
        "How to file a bug #7\nOpen the page and click Issue body actions.",
        f"Frames are lost #7\nClosed\nuser-a started this conversation in Ideas\nReplies: 1 comment\n{SIGN_UP}",
        f"Retry #12\nClosed\nComments\ndev-a mentioned this pull request May 1, 2024\n{SIGN_UP}",
        jsonl({"url": URL, "text": "Page not found"}, {"url": URL, "text": page(title="Retry on timeout #7")}),
    ],
)
def test_what_is_not_surely_an_issues_page_is_skipped(records, text):
    assert records(text) == []


@pytest.mark.parametrize("filler", ["dev-b\nadded x\n", "dev-b commented on May 2, 2024\n", "Description opened "])
def test_a_page_made_of_bylines_is_read_in_time(records, filler):
    began = time.process_time()
    assert records(react().replace(REPLY, filler * 10_000))
    assert time.process_time() - began < 10
