"""A PR's checks, tests, commits, titles and link: the fields that need more than one phrase."""

import re

from prcite_bot.present.model import Claim, Finding, Line, not_recorded
from prcite_bot.present.phrasing import (
    authored_texts,
    cite,
    cite_start,
    identity,
    on_day,
    quote,
    short,
    silent_on,
    speaker,
)
from prcite_bot.present.wording import plural
from prcite_index.derive.conventions import trailers
from prcite_index.model.record import PullRequest
from prcite_index.threads.sentences import QUOTE_LENGTH, run_from, sentences

_SHOWN = 5
_TEST_SECTION = re.compile(r"\btest(?:ing|ed|s)?\b|verif")
_TESTED = re.compile(r"\b(?:tested|verified|to test|(?:added|adds|add|new) (?:an? |\w+ ){0,2}tests?)\b", re.I)


def checks(pull: PullRequest) -> Finding:
    if not pull.checks:
        return not_recorded(silent_on(pull, "how the checks on", "went"))
    if pull.checks.words:
        return Finding([Claim("On ", pull, f", {pull.checks.value}", cite(pull, "checks", pull.checks), ".")])
    return Finding([Claim(pull, "'s CI summary says: ", quote(pull, "checks", pull.checks.value, pull.checks.source))])


def test_plan(pull: PullRequest) -> Finding:
    texts = authored_texts(pull)
    for field, text, source in texts:
        for name, value, _ in trailers(text):
            if name == "test plan":
                plan = quote(pull, field, value.partition("\n\n")[0], source)
                return Finding([Claim(pull, "'s test plan is: ", plan)])
    for field, text, source in texts:
        found = sentences(text)
        for sentence in found:
            if _TEST_SECTION.search(sentence.section) or _TESTED.search(sentence.text):
                words = quote(pull, field, run_from(sentence, found, QUOTE_LENGTH), source)
                return Finding([Claim("On testing, ", pull, " says: ", words)])
    return not_recorded(silent_on(pull, "how", "was tested"))


def commits(pull: PullRequest) -> Finding:
    lines: list[Line] = []
    if pull.commit_count:
        lines.append(
            Claim(pull, f" has {plural(pull.commit_count.value, 'commit')}", cite(pull, "size", pull.commit_count), ".")
        )
    if pull.head_commit:
        lines.append(
            Claim(pull, f"'s latest push is {pull.head_commit.value[:7]}", cite(pull, "commit", pull.head_commit), ".")
        )
    if pushes := [event for event in pull.events if event.kind == "push"]:
        last = pushes[-1]
        pusher, head = f" by {last.actor}" if last.actor else "", f", to {last.after[:7]}" if last.after else ""
        details = f"{pusher}{on_day(last.at)}{head}"
        lines.append(Claim(pull, f" was last force-pushed{details}", cite(pull, "event", last.fact), "."))
    for commit in [commit for commit in pull.commits if commit.place in ("own", "history") and commit.message][:_SHOWN]:
        subject = quote(pull, "commit", commit.message.partition("\n")[0], commit.source, limit=140)
        lines.append(Claim(pull, f" has the commit {commit.sha[:7] + ' ' if commit.sha else ''}", subject))
    return Finding(lines) if lines else not_recorded(silent_on(pull, "which commits", "has"))


def comment_count(pull: PullRequest) -> Finding:
    remarks = pull.comments + pull.code_comments
    if not remarks and "comments" not in pull.complete:
        return not_recorded(silent_on(pull, "how many comments", "has"))
    last = max(remarks, key=lambda remark: remark.at or "", default=None)
    if not last:
        return Finding([Claim(pull, " has no comments", identity(pull), ".")])
    amount = f"{'' if 'comments' in pull.complete else 'at least '}{plural(len(remarks), 'comment')}"
    on_code = f", {len(pull.code_comments):,} of them on code" if pull.code_comments else ""
    latest = f"; the latest is by {speaker(last)}{on_day(last.at)}"
    return Finding([Claim(pull, f" has {amount}{on_code}{latest}", cite_start(pull, last), ".")])


def title(pull: PullRequest) -> Finding:
    if not pull.title:
        return not_recorded(silent_on(pull, "what", "is titled"))
    current = quote(
        pull, "title", pull.title.quote, pull.title.source, limit=170 if pull.former_titles else QUOTE_LENGTH
    )
    if pull.former_titles:
        former = [quote(pull, "event", fact.quote, fact.source, limit=170) for fact in pull.former_titles[:_SHOWN]]
        others = [Claim("It was also once ", earlier, ".") for earlier in former[1:]]
        return Finding([Claim(pull, " is titled ", current, ", and was once ", former[0], "."), *others])
    renames = [cite(pull, "event", event.fact) for event in pull.events if event.kind == "title"]
    renamed = [Claim("It was renamed", rename, ", but the dump doesn't keep the old title.") for rename in renames[:1]]
    return Finding([Claim(pull, " is titled ", current, "."), *renamed])


def link(pull: PullRequest) -> Finding:
    if not pull.url:
        return not_recorded(silent_on(pull, "which repository", "is in, so I have no link to it"))
    return Finding([Claim(pull, f" is in {pull.repo}", identity(pull), f": {short(pull.url, 200)}")])
