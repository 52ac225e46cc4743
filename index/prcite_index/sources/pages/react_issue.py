"""The text of an issue's React page, whose bylines and events are worded and ordered unlike a PR's."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from prcite_index.model.record import Event, Fact, Outcome, PullRequest, Remark
from prcite_index.model.text import LOGIN, clean_markdown, is_bot
from prcite_index.sources.dates import utc_time
from prcite_index.sources.pages.boilerplate import ANY_DATE, DATE, FOOTER, NO_DESCRIPTION, ROLE, SIGN_UP
from prcite_index.sources.pages.header import Header
from prcite_index.sources.pages.issue_header import OPENING, byline_fields
from prcite_index.sources.pages.marks import BODY, CLOSED_THIS, MARKED_DUPLICATE
from prcite_index.sources.pages.markup import Page
from prcite_index.sources.pages.timeline import ANCHOR, CLOSING, Body, ending

_WHO = rf"^(?:\d{{1,4}}\. |[-*] )?(?:#{{1,4}} )?(?P<who>{LOGIN}?)(?P<badge>\s+bot)?(?P<gap>\s*+)"
_WHEN = rf"{DATE}(?:\s*{ANY_DATE})?"  # the page may hold it twice, in two forms
_UNTIL_NEXT = r"(?:(?!commented\s)[^\x01]){0,400}?"
# The name and the date come again under the heading, and then the button that precedes the text.
_COMMENT = re.compile(
    rf"{_WHO}commented\s*{_WHEN}(?:{_UNTIL_NEXT}More actions"
    rf"|(?:\s*+(?:(?:https://github\.com/)?(?P=who)|{ANY_DATE}|{ROLE})){{0,8}}$)",
    re.M,
)
_EVENT = re.compile(
    rf"{_WHO}(?:(?P<closing>{CLOSED_THIS})|(?P<reopening>reopened this)|(?P<marking>(?:un)?marked\s)"
    r"|(?:added|removed|mentioned this|changed the|(?:self-|un)?assigned|moved this|linked|(?:un)?locked|(?:un)?pinned"
    rf"|modified the|converted|transferred|deleted)\b){_UNTIL_NEXT}{_WHEN}$",
    re.M,
)
_DUPLICATE = re.compile(rf"(?<!un){MARKED_DUPLICATE}")
_AFTER_TEXT = re.compile(
    r"Reactions are currently unavailable|[^\w\s]{1,2}\s*React with [^\w\s]|^Reacted by |^(?:#+ )?\d+ remaining items?$"
    rf"|Activity(?=\S{{1,50}} commented on)|(?:#+ )?Metadata\s*(?:#+ )?Metadata|{SIGN_UP.pattern}|{FOOTER.pattern}",
    re.M,
)
_BEFORE_NEXT = re.compile(r"(?:#+ )?Activity|Next|@[\w-]{1,39}|[-*]|\d{1,4}\.|")  # a line that leads to the next item


def read_react_issue(page: Page, header: Header, bodies: Sequence[Body]) -> PullRequest | None:
    """None if the page has the older layout."""
    source = page.source
    if not (opening := OPENING.match(page.text, header.end)):
        return None
    fields = byline_fields(opening, page.words(*opening.span("byline")), source) if opening["byline"] else {}
    items = list(_items(page, opening.end()))
    ends = [*(item.start() for item in items), len(page.text)]
    description = clean_markdown(_text(page, opening.end(), ends[0], bodies).text)
    comments, events = [], []
    for item, end in zip(items, ends[1:], strict=True):
        who, at, words = item["who"], utc_time(item["date"]), page.words_of(item)
        if item.re is _COMMENT:
            body, linked = _text(page, item.end(), end, bodies), ANCHOR.search(words)
            anchor, bot = body.anchor or (linked[0] if linked else None), bool(item["badge"]) or is_bot(who)
            comments += [Remark(source, body.text, who, at, anchor, bot)] if body.text else []
        elif item["closing"]:
            values: dict[str, Any] = {"state": Outcome.CLOSED, "closed_by": who, "closed_at": at}
            fields |= {name: Fact(value, source, words) for name, value in values.items() if value}
            fields |= ending(item, words, source)
            events.append(Event("closed", source, words, who, at, after=item["sha"]))
        elif item["reopening"]:
            fields = {name: fact for name, fact in fields.items() if name not in CLOSING}
            events.append(Event("reopened", source, words, who, at))
        elif item["marking"] and (marked := _DUPLICATE.search(item[0])):
            fields |= ending(marked, words, source)
    return PullRequest(
        **fields | header.fields,
        description=Fact(description, source) if description and not NO_DESCRIPTION.fullmatch(description) else None,
        complete=frozenset({"description"} if description else ()),
        comments=tuple(comments),
        events=tuple(events),
    )


def _items(page: Page, start: int) -> Iterator[re.Match[str]]:
    """Comments and events in page order. "We added it on May 1" is prose: an event's name is a link, or a line."""
    comments = list(_COMMENT.finditer(page.text, start))
    for comment in (*comments, None):
        for event in _EVENT.finditer(page.text, start, comment.start() if comment else len(page.text)):
            is_set_apart = "\n" in event["gap"] or page.words(*event.span("who")).startswith("[")
            if is_set_apart or event["reason"] is not None or event["reopening"]:
                yield event
        if comment:
            yield comment
            start = comment.end()


def _text(page: Page, start: int, end: int, bodies: Sequence[Body]) -> Body:
    """What someone wrote, from `start` to the reactions, the next item or the page's foot."""
    if exact := re.compile(rf"^{BODY}(\d+)$", re.M).search(page.text, start, end):
        return bodies[int(exact[1])]
    after = _AFTER_TEXT.search(page.text, start, end)
    lines = page.text[start : after.start() if after else end].split("\n")
    while lines and _BEFORE_NEXT.fullmatch(lines[-1].strip()):
        lines.pop()
    written = "\n".join(lines)
    return Body(page.words(start, start + len(written)) if written.strip() else "", None)
