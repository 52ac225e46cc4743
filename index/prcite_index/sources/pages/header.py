"""The top of a page: whether it is a PR's or an issue's, and its title, number, repository, state and branches."""

import re
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import yaml

from prcite_index.errors import NotAPullRequest
from prcite_index.model.record import Fact, Outcome
from prcite_index.model.text import LOGIN, NUMBER, PULL_URL, REPO, storable
from prcite_index.sources.dates import utc_time
from prcite_index.sources.pages.boilerplate import CONVERSATION, DATE, STATE, SUGGESTIONS, phrase
from prcite_index.sources.pages.issue_header import ISSUE_TITLE, read_issue_zone
from prcite_index.sources.pages.markup import Page

_TOP = 30_000  # characters; site navigation comes first
_ZONE = 1500  # characters after the title in which the state and the branches stand
_HEADINGS = 3  # that are tried; later ones are what the timeline mentions
_FRONT_MATTER = re.compile(r"\s*---\n(.{0,20000}?)\n---\n", re.S)
_NOTE = re.compile(
    r"""^(url|source_url|original_url|source|title|description): ('(?:[^']|''){0,2000}+'$|.{1,2000}$)""", re.M
)
_SOURCE_URL = re.compile(
    r"\A(?:[^\n]*\n){0,5}?(?:URL Source|URL|Source): (https?://\S+)$|\A\s*(https?://\S+)$", re.M | re.I
)
_WINDOW_TITLE = re.compile(
    rf"^(?:# |Title: )?(?P<title>[^\n]{{1,900}}) by (?P<author>{LOGIN})"
    rf" · Pull Request #(?P<number>{NUMBER}) · (?P<repo>{REPO})(?: · GitHub)?$",
    re.M,
)
_HEADING = re.compile(
    rf"^(?:# )?(?P<title>[^\n]{{0,400}}?\S)(?: -)?\s*+(?<!\\)\\?#\s?(?P<number>{NUMBER})"
    rf"(?:(?: ?Edit(?: title)?)?$|(?=(?:{STATE})\S+ (?:wants to merge|merged) \d))"
    r"(?!\n+#\s?\d+$)",
    re.M,
)
_ESCAPE = re.compile(r"\\([_*\[\]#.()`<>+!-])")
# Before 2021 no "Public" followed the name, and the spaces around the slash tell it from a path.
_BREADCRUMB = re.compile(
    r"^(?:# )?(?P<owner>[\w-]{1,39})(?:\s*/\s*(?=\S+\s+P(?:ublic|rivate))|\s+/\s+)(?P<name>[\w.-]{1,100})"
    r"(?:\s+(?P<kind>Public|Private)(?: archive| template)?$|$(?=[\s\S]{0,400}?^(?:\* )?Code$))",
    re.M,
)
_BRANCH = r"(?:[\w.-]{{1,39}}\s*:\s*)?`?(?P<{}>[^\s:`]{{1,255}}?)`?"
_SUMMARY = re.compile(
    rf"(?:^(?:#+ )?|(?<=\d)(?={STATE}))(?:(?P<state>{STATE})(?:\s+|(?<=\dOpen)|(?<=\dDraft)|(?<=\d(?:Closed|Merged))))?"
    rf"(?P<who>{LOGIN}?)(?:\s+[Bb]ot)?\s*(?P<verb>{phrase('wants to merge')}|merged)"
    + phrase(r" (?P<count>\d{1,6}) commits? into")
    + rf"(?:\s*{_BRANCH.format('base')}(?:\s+\S+/\S+:\S+|\s+[*_]?base:[*_]?(?:\s+\S+){{1,60}}?)?\s*from"
    + rf"(?:\s*(?!(?:{STATE}|Conversation)$){_BRANCH.format('head')}(?!\S)(?!\s*:))?(?:\s+{DATE}$)?)?",
    re.M,
)
# The React page follows each branch with its tooltip, "owner/name:branch", and a scrape glues the two.
_TOOLTIPS = re.compile(
    r"/[\w.-]++:(?P<base>[^\s:]+?)\s*from\s*(?:\S++\s+)?\S{0,400}/[\w.-]++:(?P<head>[^\s:]+?)\s*Copy head branch"
)
_STATE_LINE = re.compile(rf"^({STATE})$", re.M)
_SIZE = re.compile(r"^\+([0-9][0-9,]{0,12})\s+[−?-]([0-9][0-9,]{0,12})$", re.M)
_ZONE_END = re.compile(r"^(?:#{1,3} )?(?:Conversation|Comments|Activity)$|commented|opened this issue", re.M)
_ANY_HEADER = re.compile(
    rf"^(?:{STATE}|New issue|Comments|Activity)$|^(?:#+ )?Conversation$|commits?\s*into|^\+[\d,]+\b"
    r"|Add this suggestion|Sign up for free",
    re.M,
)
_RESOLVED = re.compile(rf"Pull Request resolved:\s*(?:https://github\.com/)?({REPO})(?:#|/pull/)({NUMBER})\b")
_OWN_LINK = re.compile(rf"\]\((?:https://github\.com)?/({REPO})/pull/({NUMBER})(?:/(?:commits|files|checks)|#event-)")


Titles = tuple[str | None, str | None]  # the window's, as the HTML and as a crawler's notes give it


@dataclass
class Header:
    start: int = 0  # below a crawler's notes
    end: int = 0
    excerpt: str | None = None  # the start of the description, as a crawler noted it
    fields: dict[str, Any] = field(default_factory=dict)


class _Names(NamedTuple):
    """The two places that give a page's title and number."""

    window: re.Match[str] | None
    heading: re.Match[str] | None


def read_header(page: Page, url: str | None, window_title: str | None = None) -> Header:
    top, header = page.text[:_TOP], Header()
    notes: dict[str, str] = {}
    if front := _FRONT_MATTER.match(top):
        notes, header = _crawler_notes(page.words(*front.span(1))), Header(front.end(), front.end())
    stated = _SOURCE_URL.search(top)
    noted = (notes.get(key, "") for key in ("url", "source_url", "original_url", "source"))
    url = url or next((link for link in noted if link.startswith("http")), stated and (stated[1] or stated[2]))
    linked = PULL_URL.match(url) if url else None
    if url and "github" in url and not linked:
        raise NotAPullRequest(f"it is a page, but not a pull request's: {url[:200]}")

    titles, kind = (window_title, notes.get("title")), linked["kind"] if linked else None
    names = _pull_names(page, header, linked, titles) if kind != "issues" else None
    if not names and kind in (None, "issues"):
        header = Header(header.start, header.start)
        names = _issue_names(page, header, linked, titles)
    if not names:
        raise NotAPullRequest("it holds no pull request: no PR or issue page's title and number were found")

    window, heading = names
    known = linked or window
    named = heading if heading and (not window or window["title"].endswith(f" - {heading['title']}")) else window
    proof = known or named
    assert proof
    number = header.fields["number"] = int(proof["number"])
    if named:
        words = page.words(*named.span("title")) if named is heading else named["title"]
        # A Markdown converter escapes signs in the title.
        title = _ESCAPE.sub(r"\1", named["title"]) if "](" in page.written else named["title"]
        header.fields["title"] = Fact(title, page.source, words if words != title else None)
    if window and "author" in window.groupdict():
        header.fields["author"] = Fact(window["author"], page.source)
    if linked:
        header.fields["host"] = linked["host"].lower()
    breadcrumb = _BREADCRUMB.search(top, 0, heading.start() if heading else _TOP)
    if breadcrumb and breadcrumb["kind"]:
        header.fields["private"] = breadcrumb["kind"] == "Private"
    header.fields["repo"] = (
        known["repo"]
        if known
        else f"{breadcrumb['owner']}/{breadcrumb['name']}"
        if breadcrumb
        else _resolved_repo(page, number)
    )
    excerpt = notes.get("description", "")
    if not re.search("· (?:Pull Request|Issue) #|by creating an account on GitHub", excerpt):
        header.excerpt = excerpt.removesuffix("...").strip() or None
    return header


def _window_title(form: re.Pattern[str], top: str, start: int, titles: Titles) -> re.Match[str] | None:
    found = [*(form.match(text or "") for text in titles), *form.finditer(top, start, start + 3000)]
    # The longer copy starts with the repository's own blurb.
    return min(filter(None, found), key=lambda one: len(one["title"]), default=None)


def _pull_names(page: Page, header: Header, linked: re.Match[str] | None, titles: Titles) -> _Names | None:
    """None unless the page is surely a PR's."""
    top = page.text[:_TOP]
    window = _window_title(_WINDOW_TITLE, top, header.start, titles)
    known = linked or window
    heading = _find_heading(top, header.start, known["number"] if known else None)
    summary = _read_zone(page, header, heading.end() if heading else None)
    furnished = summary or CONVERSATION.search(top) or SUGGESTIONS.search(page.text)
    is_sure = (
        (linked and (heading or window or furnished))
        or (window and (furnished or titles[0]))
        or (heading and _proves_pull(page, heading, header))
    )
    return _Names(window, heading) if is_sure else None


def _issue_names(page: Page, header: Header, linked: re.Match[str] | None, titles: Titles) -> _Names | None:
    """None unless the page is surely an issue's. An issue's address may lead on to a PR or a discussion."""
    top = page.text[:_TOP]
    window = _window_title(ISSUE_TITLE, top, header.start, titles)
    if linked and window and linked["number"] != window["number"]:  # it was transferred
        return None
    known = linked or window
    headings = _HEADING.finditer(top, header.start)
    for heading in islice((one for one in headings if not known or one["number"] == known["number"]), _HEADINGS):
        is_named = bool(window and window.string is not top)  # an article's text may quote a window's title
        if zone := read_issue_zone(page, heading, is_named):
            header.end, header.fields = zone
            return _Names(window, heading)
    return None


def _crawler_notes(front_matter: str) -> dict[str, str]:
    """Each key is parsed alone, since cleaning the page took YAML's indentation away."""
    notes = {}
    for key, value in _NOTE.findall(front_matter):
        try:
            parsed = yaml.load(value, yaml.BaseLoader) if value[0] in "'\"" else value
        except yaml.YAMLError:
            continue
        if isinstance(parsed, str):
            notes[key] = storable(parsed)
    return notes


def _find_heading(top: str, start: int, number: str | None) -> re.Match[str] | None:
    """The first "Title #N" with a page's header under it. Later ones are other PRs that the timeline mentions."""
    conversation = CONVERSATION.search(top, start)
    for found in _HEADING.finditer(top, start, conversation.start() if conversation else len(top)):
        if found["number"] == number or (not number and _ANY_HEADER.search(top, found.end(), found.end() + 200)):
            return found
    return None


def _read_zone(page: Page, header: Header, start: int | None) -> bool:
    """Read the state, branches and size under the title. Returns whether "wants to merge" or its like was there."""
    if start is None:
        return False
    limit = _ZONE_END.search(page.text, start, start + _ZONE)
    end, header.end = limit.start() if limit else start + _ZONE, start
    source, fields = page.source, header.fields
    summary, badge = _SUMMARY.search(page.text, start, end), _STATE_LINE.search(page.text, start, end)
    if word := badge[1] if badge else summary and summary["state"]:
        fields["state"] = Fact(Outcome(word.lower()), source, word)
    if size := _SIZE.search(page.text, start, end):
        for name, digits in zip(("additions", "deletions"), size.groups(), strict=True):
            fields[name] = Fact(int(digits.replace(",", "")), source, page.words_of(size))
    if not summary:
        return False
    words = page.words(summary.start("who"), summary.end())
    fields["commit_count"] = Fact(int(summary["count"]), source, words)
    branches = _TOOLTIPS.search(page.text, summary.start(), end) or summary
    for side in ("base", "head"):
        if branches[side]:
            fields[f"{side}_branch"] = Fact(branches[side], source, words if branches is summary else None)
    # Once a PR is merged, this line names who merged it and no longer who wrote it.
    fields["merged_by" if summary["verb"] == "merged" else "author"] = Fact(summary["who"], source, words)
    if summary["verb"] == "merged":
        fields.setdefault("state", Fact(Outcome.MERGED, source, words))
        if day := utc_time(summary["date"]):
            fields["merged_at"] = Fact(day, source, words)
    return True


def _proves_pull(page: Page, heading: re.Match[str], header: Header) -> bool:
    """An issue's page has a title, a number and a state too."""
    limit = _ZONE_END.search(page.text, heading.end(), heading.end() + _ZONE)
    state = header.fields.get("state")
    return bool(
        (limit and "Conversation" in limit[0])
        or header.fields.keys() & {"commit_count", "additions"}
        or SUGGESTIONS.search(page.text, heading.end())
        or (state and state.value in (Outcome.MERGED, Outcome.DRAFT) and re.search("GitHub|pull request", page.text))
    )


def _resolved_repo(page: Page, number: int) -> str | None:
    """A trailer or a tab's link proves the repository if it names this very PR. "pytorch#12" and forks don't."""
    named = _OWN_LINK.findall(page.written) + _RESOLVED.findall(page.text)
    repos = {repo.lower(): repo for repo, digits in named if int(digits) == number}
    return next(iter(repos.values())) if len(repos) == 1 else None
