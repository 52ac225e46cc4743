"""One invented PR, as each kind of scraper would write its page."""

import time

import pytest

from prcite_index.model.text import squash
from prcite_index.sources.pages.marks import find_marks
from prcite_index.sources.parsing import as_json
from tests.builders import FOOT, comment, page, read, rest, write

PULL = "https://github.com/acme/relay/pull/12"
AVATAR = "![@dev-a](https://avatars.example/u/1)"
SUGGESTIONS = FOOT[FOOT.index("Add this") :]

HTML2TEXT = f"""[acme](../../acme.html) / **[relay](../relay.html) ** Public
#  Retry on read\\_timeout  #12
Merged
[rev-b](/rev-b) merged 1 commit into [main](../tree.html "acme/relay:main") from dev-a:retry May 3, 2024
[ Conversation 2 ](12.html) [ Commits 1 ](12/commits.html)
## Conversation
[ {AVATAR} ](https://github.com/dev-a)
Copy link Quote reply
Contributor Author
###  {AVATAR} **[dev-a](https://github.com/dev-a) ** commented May 1, 2024 •
edited
Send it again.
---
[ {AVATAR} ](https://github.com/dev-a)
` [Retry once](12/commits/1a2b3c4.html "Retry once") `
` [1a2b3c4](12/commits/1a2b3c4.html) `
**[rev-a](/rev-a) ** approved these changes May 2, 2024
### **[rev-b](/rev-b) ** commented May 2, 2024
Thanks!
👍 1 dev-a reacted with thumbs up emoji All reactions
Hide details View details [{AVATAR}](/rev-b) [rev-b](/rev-b) merged commit [`5d6e7f8`](/c) into  main May 3, 2024
{FOOT}
  * (C) 2024 GitHub, Inc.
  * [Terms](https://github.com/site/terms)
"""
MARKDOWNIFY = f"""# Retry on read\\_timeout #12
Merged
[Conversation]({PULL})[Commits 1]({PULL}/commits)
## Conversation
### @dev-a **[dev-a](/dev-a)** commented [May 1, 2024](#issue-1)
|  |
| --- |
| Send it again. |
Ada Okafor
added 1 commit
[May 1, 2024](#commits-pushed-1a2b3c4)
`Retry once`
`1a2b3c4`
**[rev-a](/rev-a)** approved these changes [May 2, 2024](#pullrequestreview-2)
### **[rev-b](/rev-b)** commented [May 2, 2024](#issuecomment-3)
|  |
| --- |
| Thanks! |
Merged via the queue into main with commit [`5d6e7f8`](/c) [May 3, 2024](#event-4)
{FOOT}
## Footer
"""
SIGNED_IN_COPY = """acme
/
relay
Code
Issues
Retry on read_timeout #12
 Merged\trev-b merged 1 commit into acme:main from dev-a:retry on May 3
 Conversation 2
 Commits 1
Conversation
@dev-a dev-a commented on May 1 •
Sorry, something went wrong.
Quote reply
Uh oh!
Send it again.
 @dev-a
Retry once
1a2b3c4
rev-a approved these changes on May 2
@rev-b
Member
rev-b commented on May 2
Thanks!
Write
Preview
The content you are editing has changed. Please try again.
Thanks!
Nothing to preview
Cancel Update comment
@rev-b rev-b merged commit 5d6e7f8 into acme:main on May 3
Pull request successfully merged and closed
You’re all set—the dev-a:retry branch can be safely deleted.
Leave a comment
© 2024 GitHub, Inc.
"""
TRAFILATURA_MARKDOWN = f"""source: {PULL}

# Retry on read_timeout - #12

Merged

## Conversation

Retry once

[dev-a](/dev-a)

[force-pushed](/compare)the retry branch from

[to](/commit)

`0f0f0f0`

`1a2b3c4`

[Compare](/compare)

May 1, 2024 21:05

[src/retry.py]({PULL}/files#diff-1)Outdated

**approved these changes**

[rev-a](/rev-a)May 2, 2024

###
**
**[rev-a](/rev-a)
left a comment

**left a comment**

[rev-a](/rev-a)
Collaborator

There was a problem hiding this comment.

Fine.

|
Thanks! |

[rev-b](/rev-b)merged commit [`5d6e7f8`](/c) into main

{SUGGESTIONS}
dev-acommented
Send it again."""


@pytest.mark.parametrize(
    "scrape",
    [HTML2TEXT, MARKDOWNIFY, SIGNED_IN_COPY, TRAFILATURA_MARKDOWN],
    ids=["html2text", "markdownify", "signed-in-copy", "trafilatura-markdown"],
)
def test_every_scraper_gives_the_same_record(one, scrape):
    pull = one(scrape)
    record = as_json(pull)
    expected = {
        "repo": "acme/relay",
        "number": 12,
        "title": "Retry on read_timeout",
        "author": "dev-a",
        "outcome": "merged",
        "merge_commit": "5d6e7f8",
        "base_branch": "main",
        "approvers": ["rev-a"],
        "description": "Send it again.",
    }
    assert {key: record[key] for key in expected} == expected
    assert [said["body"] for said in record["comments"]] == ["Thanks!"]
    assert [commit["message"] for commit in record["commits"]] == ["Retry once"]
    for fact in (pull.title, pull.author, pull.merge_commit, pull.state):
        assert squash(fact.quote) in squash(scrape)


def test_a_markdown_comment_keeps_its_link(one):
    assert one(MARKDOWNIFY).comments[0].anchor == "issuecomment-3"


def test_a_crawler_that_drops_names_names_nobody(one):
    record = as_json(
        one(
            "---\ntitle: 'Retry on timeout by dev-a · Pull Request #12\n  · acme/relay · GitHub'\n"
            f"source: {PULL}\n---\n## Conversation\n### \ncommented [May 1, 2024]({PULL}#issue-1)\n"
            "Copy link  Copy Markdown\nCollaborator\nSend it again.\n"
            f"### \ncommented [May 2, 2024]({PULL}#issuecomment-3)\nCollaborator Author\n|  Ready.  |\n| --- |\n"
            f"Outdated\napproved these changes  [ May 2, 2024 ]({PULL}#pullrequestreview-2)\n{FOOT}"
        )
    )
    assert (record["title"], record["author"], record["description"]) == ("Retry on timeout", "dev-a", "Send it again.")
    assert (record["approvers"], record["comments"]) == (None, [{"author": None, "at": "2024-05-02", "body": "Ready."}])


def test_an_extract_that_lost_its_title_is_known_by_its_url(one):
    pull = one(f"source: {PULL}\n\n## Conversation\n{SUGGESTIONS}Send it again.")
    assert (pull.name, pull.title, pull.description.value) == ("acme/relay#12", None, "Send it again.")


@pytest.mark.parametrize(
    "header",
    [
        "Retry#12Opendev-a wants to merge 1 commit intomainacme/relay:mainfrom fix/adev-a/relay:fix/aCopy head branch",
        "# Retry#12Edit title\nOpen\n[dev-a](/dev-a) wants to merge 1 commit into\n\n[main](/t)acme/relay:mainfrom\n\n"
        "[fix/a](/t)dev-a/relay:fix/aCopy head branch name to clipboard",
        "Retry\n#\n12\nOpen\ndev-a\nwants to merge 1 commit into\nmain\nacme/relay:main\nfrom\nfix/a\n"
        "dev-a/relay:fix/a\nCopy head branch name to clipboard",
    ],
)
def test_the_react_header_as_text(one, header):
    record = as_json(one(f"{header}\nConversation\n{FOOT}"))
    fields = ("title", "number", "outcome", "author", "base_branch", "head_branch")
    assert [record[key] for key in fields] == ["Retry", 12, "open", "dev-a", "main", "fix/a"]


@pytest.mark.parametrize(
    "tab",
    [
        "File filter\n0 / 1 files viewed\nretry.py\nleft | right |\nrev-a commented May 2, 2024\nWhy twice?",
        "Commits on May 1, 2024\nRetry once\ndev-a committed May 1, 2024\n1a2b3c4",
    ],
)
def test_another_tab_has_no_description_and_its_diff_is_no_comment(one, tab):
    header = "Retry #12\nMerged\nrev-b merged 1 commit into main from retry\nConversation\n2\nCommits\n1"
    pull = one(f"{header}\n{tab}\n{SUGGESTIONS}Viewed")
    assert (pull.outcome, pull.author, pull.description) == ("merged", None, None)
    assert {said.body for said in pull.remarks} <= {"Why twice?"}


def test_a_hash_inside_a_sentence_is_not_a_commit(one):
    opening = "dev-a commented May 1, 2024\nSend it again.\n"
    pull = one(page(f"{opening}rev-b commented May 2, 2024\nThanks!\nMerged in\nabc1234\n.", description=""))
    assert (pull.outcome, pull.merge_commit.value, pull.commits) == ("merged", "abc1234", ())


@pytest.mark.parametrize(
    ("event", "outcome"),
    [
        ("added\nMerged\nand removed\nmerging\nlabels", "merged"),
        ("added Merged and removed merging labels", "merged"),
        ("added\nReverted\nand removed\nMerged\nlabels", "closed"),
    ],
)
def test_a_removed_label_proves_nothing(one, event, outcome):
    assert one(page(f"acmemergebot {event} May 2, 2024")).outcome == outcome


@pytest.mark.parametrize(("words", "merger"), [("Merged via", None), ("rev-b\nmerged via", "rev-b")])
def test_the_merge_queue(one, words, merger):
    record = as_json(one(page(f"Thanks\n\n{words} the queue into\nmain\nwith commit\nabc1234", state="Merged")))
    assert (record["outcome"], record["merge_commit"], record["merged_by"]) == ("merged", "abc1234", merger)


def test_dr_ci_in_its_later_form(one):
    summary = "✅ No FailuresAs of commit 77aa01c with merge base 0f0f0f0 ():"
    pull = one(
        page(
            "🔗 Helpful Links🧪 See artifacts and rendered test results at hud.acme.example/pr/12\n"
            f"{summary}\nThis comment was automatically generated by Dr. CI and updates every 15 minutes. |"
        )
    )
    assert (pull.checks.value, pull.comments, pull.commits) == (summary, (), ())


@pytest.mark.parametrize(
    "unit", ["\n", " ", "[", "[](/) ", "![a](b)\n", "**\n", "<!--", "`", "#1 ", "a.", "a\nadded\n"]
)
@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: page(f"dev-a commented May 1, 2024\n{text}"),
        lambda text: page(description=f"Stack from ghstack:\n{text}"),
        lambda text: f"<html><title>Retry by dev-a · Pull Request #12 · acme/relay</title><p>{text}",
        lambda text: rest(state="closed", body=text, comment_regular_data=[comment("merge-bot", f"merged {text}")]),
    ],
    ids=["comment", "description", "html", "export"],
)
def test_repetitive_input_takes_linear_time(tmp_path, unit, wrap):
    path = write(tmp_path, "dump", wrap(unit * (40_000 // len(unit))))
    started = time.process_time()
    read(path)
    assert time.process_time() - started < 5  # a tenth of that when linear, and many times it when not


def test_an_event_is_found_from_the_top_of_the_tallest_byline():
    byline = "@lint\n\nContributor\n\nAuthor\n\nlint \n\nbot\n\ncommented May 1, 2024"
    text = f"Earlier words\n{byline}\nLooks fine"
    assert [(mark.kind, mark.found[0]) for mark in find_marks(text, 0, len(text))] == [("said", byline)]
