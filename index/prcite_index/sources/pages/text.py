"""A page scraped as text or Markdown becomes a record."""

from collections.abc import Iterator, Sequence
from typing import Any

from prcite_index.model.record import Event, Fact, Outcome, PullRequest, Remark
from prcite_index.model.text import clean_markdown, fingerprint
from prcite_index.sources.dates import utc_time
from prcite_index.sources.pages import boilerplate
from prcite_index.sources.pages.header import read_header
from prcite_index.sources.pages.marks import BODY, BYLINE, SAID
from prcite_index.sources.pages.markup import Page
from prcite_index.sources.pages.react_issue import read_react_issue
from prcite_index.sources.pages.timeline import ENDING, Body, Layout, Timeline, actor

_COMPARED = 100  # characters; the two copies differ in their pictures and lists


def read_text(scraped: str, source: str, url: str | None = None) -> PullRequest:
    return read_page(Page(scraped.replace(BODY, ""), source), url)


def read_page(page: Page, url: str | None, window_title: str | None = None, bodies: Sequence[Body] = ()) -> PullRequest:
    header = read_header(page, url, window_title)
    is_issue = "is_issue" in header.fields
    if is_issue and (issue := read_react_issue(page, header, bodies)):
        return issue
    heading = None if is_issue else _timeline_heading(page.text, header.end)
    start = heading or header.end
    footer = boilerplate.FOOTER.search(page.text, _last_foot(page.text, start))
    bottom = footer.start() if footer else len(page.text)
    end, tail = _timeline_end(page.text[:bottom], start)
    other_tab = not (heading or is_issue) and bool(
        boilerplate.OTHER_TAB.search(page.text, header.end, header.end + 3000)
    )
    tail = None if other_tab else tail
    timeline = Timeline(page, start, end, bodies, Layout(heading is not None, tail is not None, other_tab))
    fields: dict[str, Any] = timeline.fields | header.fields
    fields |= {name: fact for name, fact in timeline.fields.items() if name == "merged_at"}

    byline, description = None, None
    if tail is not None and not bodies:
        byline = BYLINE.match(page.text, tail)
        description = page.words(byline.end() if byline else tail, bottom).removesuffix(boilerplate.EDIT_FAILED)
    elif timeline.opening:
        found, remark = timeline.opening
        # An extractor may have dropped the description, and then the first comment is someone else's.
        author = fields["author"].value.removesuffix("[bot]") if "author" in fields else None
        if author in (None, remark.author, found["who"]) or "#issue-" in page.words_of(found):
            byline, description = found, remark.body
            timeline.comments = [comment for comment in timeline.comments if comment is not remark]
    if byline:
        first = byline.start("who") if byline["who"] else byline.start()
        words = page.words(first, byline.end("date") if byline["date"] else byline.end())
        if who := actor(byline):
            fields.setdefault("author", Fact(who, page.source, words))
        if created := utc_time(byline["date"]):
            fields["created_at"] = Fact(created, page.source, words)
    text = clean_markdown(header.excerpt or "" if description is None else description)
    labels = {label.value: label for label in fields.pop("labels", ())} or timeline.labels
    if is_issue:
        timeline.comments = [remark for remark in timeline.comments if not _is_of_the_opening(remark, text)]
    else:
        fields = {name: fact for name, fact in fields.items() if name not in ENDING}
        if state := fields.get("state"):
            fields["landed"] = Fact(state.value is Outcome.MERGED, page.source, state.words)
    return PullRequest(
        **fields,
        complete=frozenset() if description is None else frozenset({"description"}),
        description=Fact(text, page.source) if text and not boilerplate.NO_DESCRIPTION.fullmatch(text) else None,
        former_titles=tuple(_former_titles(timeline.events, fields["title"].value)) if "title" in fields else (),
        labels=tuple(labels.values()),
        comments=tuple(timeline.comments),
        code_comments=_shown_once(timeline.code_comments, timeline.comments),
        reviews=tuple(timeline.reviews),
        commits=tuple(dict.fromkeys(timeline.commits)),
        events=tuple(timeline.events),
    )


def _is_of_the_opening(remark: Remark, description: str) -> bool:
    """An extractor that moves an issue's description leaves a copy in a cell, and a hidden notice in the next."""
    is_copy = fingerprint(remark.body)[:_COMPARED] == fingerprint(description)[:_COMPARED]
    return not remark.author and (is_copy or bool(boilerplate.CLOSER.fullmatch(remark.body)))


def _shown_once(code_comments: list[Remark], comments: list[Remark]) -> tuple[Remark, ...]:
    """Some layouts carry a second, hidden copy of each comment. The later copy has the link."""
    distinct = {(remark.author, remark.at, remark.body): remark for remark in code_comments}
    for remark in comments:
        distinct.pop((remark.author, remark.at, remark.body), None)
    return tuple(distinct.values())


def _last_foot(text: str, start: int) -> int:
    """A comment may have a heading "Footer" too, so the site's is looked for below the timeline if that has an end."""
    return max(start, text.rfind("Suggestions cannot be applied"), text.rfind("Sign up for free"))


def _timeline_heading(text: str, header_end: int) -> int | None:
    """The end of the "Conversation" heading, which a tab of the same name may precede."""
    first_comment = SAID.search(text, header_end)
    limit = first_comment.start() if first_comment else len(text)
    ends = [found.end() for found in boilerplate.CONVERSATION.finditer(text, header_end, limit)]
    ends = [end for end in ends if not boilerplate.TAB.match(text, end)]
    return max((end for end in ends if end - ends[0] < 200), default=None)


def _timeline_end(text: str, start: int) -> tuple[int, int | None]:
    """Where the timeline ends, and where the description starts if an extractor moved it below the page's foot."""
    sign_ups = list(boilerplate.SIGN_UP.finditer(text, start))
    feet = sign_ups[-1:] + list(boilerplate.SUGGESTIONS.finditer(text, start))[-1:]
    # The merge box counts only below the last comment, since a comment may quote it.
    said = max((found.end() for found in SAID.finditer(text, start)), default=start)
    if not sign_ups and (box := boilerplate.MERGE_BOX.search(text, said)):
        return box.start(), None
    if not feet:
        # With no foot, the moved description is known by its byline: the only one with its date glued on.
        glued = [
            found for found in SAID.finditer(text, start) if found["who"] and not (found["gap"] or found["heading"])
        ]
        moved = len(glued) == 1 and not SAID.search(text, glued[0].end())
        return (glued[0].start(), glued[0].start()) if moved else (len(text), None)
    end, tail = min(foot.start() for foot in feet), _skip_space(text, max(foot.end() for foot in feet))
    if notice := boilerplate.BIDIRECTIONAL.match(text, tail):
        tail = _skip_space(text, notice.end())
    if boilerplate.SIDEBAR.match(text, tail):
        participants = boilerplate.PARTICIPANTS.search(text, tail, tail + 1000)
        tail = _skip_space(text, participants.end()) if participants else len(text)
    return end, None if tail == len(text) or boilerplate.SIDEBAR.match(text, tail) else tail


def _skip_space(text: str, position: int) -> int:
    return len(text) - len(text[position:].lstrip())


def _former_titles(events: list[Event], title: str) -> Iterator[Fact[str]]:
    """An extractor drops the struck-out title, and a browser's copy puts both on one line."""
    renames = [event for event in events if event.kind == "title" and event.before]
    for event in renames:
        former = event.before or ""
        if not event.after:
            former = former.partition(title)[0].strip(" ~") if title in former and event is renames[-1] else ""
        if former and fingerprint(former) != fingerprint(title):
            yield Fact(former, event.source)
