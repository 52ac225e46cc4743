"""Walk a page's timeline for comments, reviews, commits and events. A name is kept only where the page gives it."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from prcite_index.derive.conventions import TRAILER
from prcite_index.model.record import CloseReason, Commit, Event, Fact, Outcome, Remark, Verdict
from prcite_index.model.text import is_bot
from prcite_index.sources.dates import utc_time
from prcite_index.sources.pages import blocks
from prcite_index.sources.pages.marks import BODY, Mark, find_marks
from prcite_index.sources.pages.markup import Page

ANCHOR = re.compile(r"(?:issuecomment-|discussion_r|pullrequestreview-)[0-9]{1,20}")
# An extract drops the names of bots with everyone else's, but their notices are always worded alike.
_BOT_NOTICE = re.compile(r"This pull request (?:has been merged|was exported)|@\S+ (?:merged|has imported) this pull")
_OPENS_COMMENT = ("said", "review_body", "hiding", "signed")
ENDING = ("close_reason", "duplicate_of", "closers")  # the fields that only an issue has
CLOSING = ("state", "closed_by", "closed_at", *ENDING)  # which a reopening undoes
_VERDICTS = {
    "app": Verdict.APPROVED,
    "req": Verdict.CHANGES_REQUESTED,
    "sug": Verdict.CHANGES_REQUESTED,
    "rev": Verdict.COMMENTED,
}

_time_of = lru_cache(4096)(utc_time)  # parsing a date costs more than the rest of an event, and a page repeats its days


class Body(NamedTuple):
    """A comment whose bounds and link the HTML gave."""

    text: str
    anchor: str | None


class Layout(NamedTuple):
    headed: bool  # the timeline starts at a heading, so what stands before its first mark belongs to it
    description_moved: bool  # such extracts put comments in cells, so their loose text is commit messages
    other_tab: bool  # "Files changed" or "Commits": no description, and the loose text is a diff


def actor(found: re.Match[str]) -> str | None:
    who: str | None = found.groupdict().get("who")
    # A scrape glues the "bot" badge on: "github-actionsbot".
    return who.removesuffix("bot") if who and is_bot(who.removesuffix("bot")) else who


def ending(found: re.Match[str], words: str, source: str) -> dict[str, Any]:
    """What a badge or an event says of why an issue was closed, by which PR, and as a duplicate of what."""
    groups = found.groupdict()
    fields: dict[str, Any] = {}
    if (reason := groups.get("reason")) is not None:  # a duplicate's is empty
        named = re.sub(r"^not\s*", "not_", reason) or CloseReason.DUPLICATE
        fields["close_reason"] = Fact(CloseReason(named), source, words)
    if original := groups.get("original"):
        fields["duplicate_of"] = Fact(original, source, words)
    if closer := groups.get("closer"):
        fields["closers"] = (Fact(closer, source, words),)
    return fields


class Timeline:
    def __init__(self, page: Page, start: int, end: int, bodies: Sequence[Body], layout: Layout) -> None:
        self._page, self._source, self._bodies, self._layout = page, page.source, bodies, layout
        self.fields: dict[str, Any] = {}
        self.comments: list[Remark] = []
        self.code_comments: list[Remark] = []
        self.reviews: list[Remark] = []
        self.commits: list[Commit] = []
        self.events: list[Event] = []
        self.labels: dict[str, Fact[str]] = {}
        self.opening: tuple[re.Match[str], Remark] | None = None  # a comment that nothing precedes
        self._speaker: Mark | None = None
        self._judged: dict[str, int] = {}  # where each reviewer's latest verdict is in `reviews`

        marks = find_marks(page.text, start, end)
        edges = [start, *(edge for mark in marks for edge in mark.found.span()), end]
        gaps = [blocks.lines_between(page, *gap) for gap in zip(edges[::2], edges[1::2], strict=True)]
        # A full page gives each commit's hash, and has no cells; an extract has cells, and no hashes.
        self._is_full = bool(bodies) or (
            not layout.description_moved and any(blocks.is_hash(line) for gap in gaps for line in gap)
        )
        if not layout.other_tab:
            self._read_loose(None, [line for line in gaps[0] if layout.headed or "|" in line.text])
        first = next((mark for mark in marks if mark.kind not in ("bidirectional", "suggestions")), None)
        for mark, lines in zip(marks, gaps[1:], strict=True):
            if mark.kind in _OPENS_COMMENT:
                lines = self._read_comment(mark, lines, is_first=mark is first and not layout.other_tab)
            else:
                self._speaker = None
                self._read_event(mark)
            if not layout.other_tab:
                self._read_loose(mark, lines)

    def _read_comment(self, mark: Mark, lines: list[blocks.Line], is_first: bool) -> list[blocks.Line]:
        """Returns the lines after the comment."""
        speaker = self._speaker = self._speaker if mark.kind == "hiding" and self._speaker else mark
        byline = self._page.words_of(speaker.found)
        linked = ANCHOR.search(byline)
        is_first = "#issue-" in byline or (is_first and not self.comments and not linked)
        if exact := next((line for line in lines if line.text.startswith(BODY)), None):
            body, rest = self._bodies[int(exact.text[1:])], lines[lines.index(exact) + 1 :]
        else:
            written, rest = self._split_comment(lines)
            if not written:
                return rest
            body = Body(blocks.words(self._page, written), linked and linked[0])
        remark = self._add_remark(body)
        if is_first and speaker.kind == "said" and not self.opening:
            self.opening = speaker.found, remark
        return rest

    def _split_comment(self, lines: list[blocks.Line]) -> tuple[list[blocks.Line], list[blocks.Line]]:
        written, rest = blocks.take_body(lines)
        cell, after = blocks.take_cell(written)
        if cell:
            return cell, after + rest
        if self._is_full:
            return written, rest
        # In an extract a cell is the next comment, which has lost its byline.
        end = next((at for at, line in enumerate(written) if line.text.startswith("|")), len(written))
        return written[:end], written[end:] + rest

    def _add_remark(self, body: Body) -> Remark:
        speaker, self._speaker = self._speaker, None
        kind, groups = (speaker.kind, speaker.found.groupdict()) if speaker else ("said", {})
        who = actor(speaker.found) if speaker else None
        bot = bool(groups.get("badge")) or is_bot(who) or bool(not who and _BOT_NOTICE.match(body.text))
        remark = Remark(self._source, body.text, who, _time_of(groups.get("date")), body.anchor, bot)
        if kind == "review_body" and self.reviews and self.reviews[-1].author == who and not self.reviews[-1].body:
            self.reviews[-1] = replace(self.reviews[-1], body=body.text, anchor=body.anchor)
        elif (
            kind in ("signed", "hiding")
            or "discussion" in (body.anchor or "")
            or (speaker and "a note" in speaker.found[0])
        ):
            self.code_comments.append(remark)
        else:
            self.comments.append(remark)
        return remark

    def _read_loose(self, mark: Mark | None, lines: list[blocks.Line]) -> None:
        """Read the lines after a mark that are not part of its comment."""
        kind, groups = (mark.kind, mark.found.groupdict()) if mark else ("", {})
        commit = Commit(self._source)
        if mark and kind == "commit":
            place: Any = "elsewhere" if groups["repo"] else "repository"
            commit = Commit(self._source, at=_time_of(groups["date"]), pusher=actor(mark.found), place=place)
        if self._is_full:
            self._read_loose_in_full_page(mark, commit, lines)
        else:
            self._read_loose_in_extract(kind, commit, lines)

    def _read_loose_in_full_page(self, mark: Mark | None, commit: Commit, lines: list[blocks.Line]) -> None:
        for line in lines:
            if line.text.startswith(BODY):
                self._add_remark(self._bodies[int(line.text[1:])])
        for sha, message in blocks.hashed_commits(self._page, [line for line in lines if BODY not in line.text]):
            self.commits.append(replace(commit, sha=sha, message=message))
            commit = commit if mark and re.search(r"\d\s*commits", mark.found[0]) else Commit(self._source)

    def _read_loose_in_extract(self, kind: str, commit: Commit, lines: list[blocks.Line]) -> None:
        for is_cell, run in blocks.split_cells(lines):
            if is_cell and run:
                self._add_remark(Body(blocks.words(self._page, run), None))
                continue
            if kind == "mention":
                run = blocks.after_mentions(run)
            elif kind == "undated":  # the rest of an event that no pattern knows, a word or two on each line
                run = [line for line in run if line.text.count(" ") > 2]
            if commit.place != "own" and len(run) > 1 and "Pull Request resolved" in run[0].text:
                self.commits.append(replace(commit, message=blocks.loose_message(self._page, run[:1])))
                commit, run = Commit(self._source), run[1:]
            if not (message := blocks.loose_message(self._page, run)):
                continue
            if self._layout.description_moved or kind in ("commit", "commits") or TRAILER.search(message):
                self.commits.append(replace(commit, message=message))
            else:
                self.comments.append(Remark(self._source, message))

    def _read_event(self, mark: Mark) -> None:
        found, source = mark.found, self._source
        groups, who, words = found.groupdict(), actor(found), self._page.words_of(found)
        at = _time_of(groups.get("date"))
        state = partial(self._set_fields, words)
        self.fields |= ending(found, words, source)

        match mark.kind:
            case "review" | "review_reversed" if who:
                self._add_review(who, at, words, groups)
            case "dismissed":
                self._dismiss(re.findall(r"[\w-]+", groups["whose"] or who or ""))
            case "merged" | "merged_by_queue":
                state(state=Outcome.MERGED, merge_commit=groups["sha"], base_branch=groups["branch"])
                state(merged_by=who, merged_at=at)
            case "closed":
                state(state=None if "merge_commit" in self.fields else Outcome.CLOSED, closed_by=who, closed_at=at)
                self.events.append(Event("closed", source, words, who, at, after=groups["sha"]))
            case "reopened":
                self.fields = {name: fact for name, fact in self.fields.items() if name not in CLOSING}
                self.events.append(Event("reopened", source, words, who, at))
            case "push":
                state(head_branch=groups["branch"])
                self.events.append(Event("push", source, words, who, at, groups["before"], groups["after"]))
            case "title":
                before, _, after = groups["titles"].partition("\n")
                self.events.append(Event("title", source, words, who, at, before, after.strip() or None))
            case "label" | "labels":
                self._read_labels(mark.kind, who, at, words, groups)
            case "milestone":
                state(milestone=groups["milestone"])
            case "deleted":
                state(head_branch=groups["branch"])
            case "checks" | "check_count":
                self.fields["checks"] = Fact(self._page.words(*found.span("summary")), source)

    def _set_fields(self, words: str, **values: Any) -> None:
        self.fields |= {name: Fact(value, self._source, words) for name, value in values.items() if value}

    def _add_review(self, who: str, at: str | None, words: str, groups: dict[str, Any]) -> None:
        bot = bool(groups["badge"]) or is_bot(who)
        verdict = Verdict.DISMISSED if groups["stale"] else _VERDICTS[groups["verdict"][:3]]
        if verdict is not Verdict.COMMENTED:
            self._judged[who] = len(self.reviews)
        self.reviews.append(Remark(self._source, "", who, at, bot=bot, verdict=verdict, verdict_words=words))

    def _read_labels(self, kind: str, who: str | None, at: str | None, words: str, groups: dict[str, Any]) -> None:
        if kind == "labels":
            # Names and their descriptions alternate unevenly here, so only the one that matters is taken.
            if "Merged" in groups["labels"].split("\n" if "\n" in groups["labels"] else " "):
                self.labels["Merged"] = Fact("Merged", self._source, words)
        elif groups["verb"] == "added":
            self.labels[groups["label"]] = Fact(groups["label"], self._source, words)
        else:
            self.labels.pop(groups["label"], None)
            self.events.append(Event("unlabeled", self._source, words, who, at, after=groups["label"]))

    def _dismiss(self, logins: list[str]) -> None:
        for login in logins:
            if (at := self._judged.get(login)) is not None:
                self.reviews[at] = replace(self.reviews[at], verdict=Verdict.DISMISSED)
