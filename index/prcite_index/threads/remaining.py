"""What is left to do on an open PR, and whose turn it is."""

import re
from collections.abc import Iterator
from datetime import date
from enum import StrEnum, auto
from typing import NamedTuple

from prcite_index.derive.readiness import (
    THE_AUTHORS,
    Cause,
    Obstacle,
    current_acks,
    last_push,
    obstacles,
    owed_by_author,
)
from prcite_index.derive.stances import Position, stance_in, standing_stances
from prcite_index.model.links import Kind
from prcite_index.model.record import Fact, Outcome, PullRequest, Remark, Verdict
from prcite_index.model.text import own_words
from prcite_index.query.links import Link, links_from
from prcite_index.store.catalog import Catalog
from prcite_index.threads.cues import Cue, plain
from prcite_index.threads.stands import Lean, Stand, on_side, prominence
from prcite_index.threads.thread import Excerpt, Thread, Weights, varied

_TASK = re.compile(r"^[ \t]*[-*+] \[ \] +(?P<task>[^\s~].*)|^(?:#+ |\*\*)(?P<heading>.*)", re.M)
# A template's boxes are choices and pledges, which stay unticked for good.
_TEMPLATE_HEADING = re.compile(r"check ?list|type of|kind of|before submitting|requirements|categor|disclos", re.I)
_TEMPLATE_BOX = re.compile(r"(?:i|i've|my|this (?:pr|change)|yes|no|bug ?fix|new feature|breaking change)\b", re.I)
_ASKING: Weights = {
    Cue.REQUEST: 2, Cue.SUGGESTION: 1, Cue.BLOCKER: 2.5, Cue.QUESTION: 0.5, Cue.CONCERN: 0.5, Cue.WHOLE: 0.5
}  # fmt: skip
_ASKS = (Cue.REQUEST, Cue.SUGGESTION, Cue.BLOCKER, Cue.QUESTION)
_LAST_WORD: Weights = {Cue.PROMISE: 3, Cue.BLOCKER: 1, Cue.REQUEST: 0.5}
_LABELLED = (Cause.AUTHOR_LABEL, Cause.WAITING_LABEL)
_READ = 80  # of the latest remarks
_FORGOTTEN = 14  # days of the author's work on other things, after which a comment on code was probably dealt with
_OUTDATED = 45  # days before the newest request, after which one that the author has responded to is history
_LATELY = 6  # comments in the conversation
_FOR_UNANSWERED = 2.5


class Party(StrEnum):
    AUTHOR = auto()
    REVIEWERS = auto()
    MAINTAINERS = auto()  # it is ready by its reviews


class Request(NamedTuple):
    excerpt: Excerpt
    is_answered: bool  # a reply or a push has followed, which may or may not have met it


class Remaining(NamedTuple):
    turn: Party | None
    bases: list[Link]  # to the open PRs that it waits for
    holds: list[Obstacle]  # those in its fields, the author's first
    tasks: list[str]  # unticked, in the description
    unresolved: list[Remark]  # the first comment of each review thread that the source marks so
    requests: list[Request]  # the weightiest first
    awaited: Remark | None  # the last that asks for something since the author was heard from
    maintainers_word: Excerpt | None  # the last in the conversation, whether or not it asks
    last_word: Excerpt | None  # the author's, if it promises more or nobody has asked for anything since

    @property
    def unanswered(self) -> list[Excerpt]:
        return [one.excerpt for one in self.requests if not one.is_answered]

    @property
    def answered(self) -> list[Excerpt]:
        return [one.excerpt for one in self.requests if one.is_answered]


def remaining(thread: Thread, everyone: list[Stand], catalog: Catalog) -> Remaining:
    """It is the author's turn just where `is:waiting-on-author` holds, and the maintainers' only if `is:ready` does."""
    pull, pushed = thread.pull, last_push(thread.pull) or ""
    asked, owed = requests(thread, everyone), list(owed_by_author(pull))
    heard = max([pushed, *(remark.at or "" for remark in thread.remarks if thread.is_authors(remark))])
    since = [one.excerpt.remark for one in asked if not one.is_answered and (one.excerpt.remark.at or "") > heard]
    since += [found.proof for found in owed if isinstance(found.proof, Remark)]
    awaited = max(since, key=lambda remark: remark.at or "", default=None)
    last_word = authors_last_word(thread)
    is_promise = bool(last_word and last_word.does(Cue.PROMISE) and pushed <= (last_word.remark.at or ""))
    bases = [link for link in links_from(pull, catalog, [Kind.DEPENDENCY]) if link.subject and link.subject.is_open]
    turn = Party.AUTHOR if owed else None
    if not (owed or bases or any(obstacles(pull)) or pull.outcome is Outcome.DRAFT or awaited):
        is_pending = is_promise or any(not one.is_answered for one in asked) or on_side(everyone, [Lean.AGAINST])
        if current_acks(pull, standing_stances(pull)):
            turn = Party.MAINTAINERS
        elif not is_pending and _has_answered(thread, heard):
            turn = Party.REVIEWERS
    unresolved = [remark for remark in pull.code_comments if remark.resolved is False and not remark.thread]
    last_word = last_word if is_promise or not awaited else None
    tasks, word = list(_tasks(pull)), maintainers_word(thread)
    return Remaining(turn, bases, _holds(pull), tasks, unresolved, asked, awaited, word, last_word)


def maintainers_word(thread: Thread, until: str = "9") -> Excerpt | None:
    """Their last to the author that bears on the PR's fate, near the thread's end. Verdicts are told apart."""
    talk = [remark for remark in thread.remarks if not remark.path and (remark.at or "") <= until][-_LATELY:]
    said = [remark for remark in talk if thread.weight(remark) > 1 and not thread.is_authors(remark)]
    for remark in reversed(said):
        doing = [Cue.BLOCKER] if thread.is_for_another(remark, thread.author) else [*_ASKS, Cue.CONCERN, Cue.WHOLE]
        excerpt = thread.excerpt(remark, _ASKING, doing)
        if excerpt and excerpt.says_something and not stance_in(remark, remark.author or ""):
            return excerpt
    return None


def authors_last_word(thread: Thread) -> Excerpt | None:
    """In the conversation, since in a review thread "will fix" is about one line."""
    own = [remark for remark in thread.remarks if thread.is_authors(remark)][-3:]
    excerpts = (thread.excerpt(remark, _LAST_WORD) for remark in reversed(own) if not remark.path)
    last = next(excerpts, None)
    if last and last.says_something and (last.does(Cue.PROMISE) or not _is_to_a_bystander(last.remark, thread)):
        return last
    return None


def requests(thread: Thread, everyone: list[Stand]) -> list[Request]:
    """What reviewers last asked of the author. One fades with the days that the thread went on after it."""
    asking, pushed = _asking(thread, everyone), last_push(thread.pull) or ""
    newest = asking[-1].at if asking else None
    waiting = {id(remark) for remark in asking if thread.author and _is_unanswered(remark, thread, pushed)}

    def bonus(remark: Remark) -> float:
        standing = prominence(thread, remark) + thread.weight(remark) / 2 + _FOR_UNANSWERED * (id(remark) in waiting)
        return standing - min(days(remark.at, newest) / 20, 3)

    def is_live(remark: Remark) -> bool:
        """A comment on code is mostly done with once the author has replied to it, or the thread has moved on."""
        is_done = remark.path and (_has_reply(remark, thread) or days(remark.at, thread.remarks[-1].at) > _OUTDATED)
        return id(remark) in waiting or (days(remark.at, newest) < _OUTDATED and not is_done)

    ranked = thread.excerpts(filter(is_live, asking), _ASKING, bonus, _ASKS)
    # What the source marks as open is a request, in whatever words.
    marked = [remark for remark in asking if id(remark) in waiting and _is_marked_open(remark)]
    ranked += thread.excerpts(marked, _ASKING, bonus)
    ranked = [one for one in ranked if id(one.remark) in waiting or not one.does(Cue.MINOR)]
    return [Request(one, id(one.remark) not in waiting) for one in varied(ranked, 8, each=4)]


def last_request(asked: list[Request]) -> Excerpt | None:
    """The latest of the weightiest few that plainly ask for something."""
    plain_ones = [one.excerpt for one in asked if one.excerpt.does(Cue.REQUEST, Cue.BLOCKER)][:3]
    return max(plain_ones, key=lambda one: (one.remark.at or "")[:10], default=None)


def _is_marked_open(remark: Remark) -> bool:
    return remark.verdict is Verdict.CHANGES_REQUESTED or (remark.resolved is False and not remark.thread)


def _has_reply(request: Remark, thread: Thread) -> bool:
    topic = thread.topic(request)
    return any(thread.is_authors(remark) and thread.topic(remark) == topic for remark in thread.after(request))


def _asking(thread: Thread, everyone: list[Stand]) -> list[Remark]:
    """Those that ask for something, and whose writer has not let it go since, by an ACK or in words."""
    content = {
        stand.person: stand.now.remark.at or "9"
        for stand in everyone
        if stand.now.position in (Position.ACK, Position.APPROVED)
    }

    def is_let_go(remark: Remark) -> bool:
        if remark.resolved is not None:
            return remark.resolved
        is_approved = remark.author in content and (remark.at or "") <= content[remark.author]
        return is_approved or remark.verdict is Verdict.DISMISSED or _is_waived(remark, thread)

    # Whoever is against the idea argues, and asks for nothing.
    against = {stand.person for stand in on_side(everyone, [Lean.AGAINST])}
    sides = {
        id(turn.remark) for stand in everyone for turn in stand.turns if turn.lean in (Lean.AGAINST, Lean.DOUBTFUL)
    }
    said = [remark for remark in thread.remarks[-_READ:] if not (thread.is_authors(remark) or id(remark) in sides)]
    said = [remark for remark in said if remark.path or remark.author not in against]
    return [remark for remark in said if _asks(remark, thread) and not is_let_go(remark)]


def _asks(remark: Remark, thread: Thread) -> bool:
    if _is_marked_open(remark):
        return True
    words, weight = plain(own_words(remark.body)[:2000]), thread.weight(remark)
    if not weight:
        return False
    if weight > 1 and Cue.BLOCKER.search(words):
        return True
    if thread.is_for_another(remark, thread.author):
        return False
    # Those who only join a discussion have opinions, which ask nothing of the author.
    is_reviewing = (remark.path and not remark.thread) or remark.verdict or (weight > 1 and not remark.path)
    is_heeded = is_reviewing or weight > 1 or any(one.author == remark.author for one in thread.pull.code_comments)
    is_suggested = is_reviewing and ("?" in words or ((remark.path or remark.verdict) and Cue.SUGGESTION.search(words)))
    return bool(is_suggested or (Cue.REQUEST.search(words) and (is_heeded or "you" in words.split())))


def _holds(pull: PullRequest) -> list[Obstacle]:
    """Conflicts are told once, though both a label and a field show them."""
    found = [hold for hold in obstacles(pull) if isinstance(hold.proof, Fact)]
    found.sort(key=lambda hold: hold.cause not in THE_AUTHORS)
    return list({hold.proof if hold.cause in _LABELLED else hold.cause: hold for hold in found}.values())


def _is_to_a_bystander(remark: Remark, thread: Thread) -> bool:
    """It follows the comment of someone who takes no part in the review."""
    earlier = [one for one in thread.remarks[: -len(thread.after(remark)) - 1] if not one.path][-1:]
    return any(not thread.weight(one) and not thread.is_authors(one) for one in earlier) and not remark.path


def _is_waived(remark: Remark, thread: Thread) -> bool:
    topic = thread.topic(remark)
    own = [one for one in thread.after(remark) if topic and thread.topic(one) == topic and one.author == remark.author]
    return bool(own) and Cue.WAIVER.is_in(own_words(own[-1].body))


def _is_unanswered(request: Remark, thread: Thread, pushed: str) -> bool:
    later = [remark for remark in thread.after(request) if thread.is_authors(remark)]
    topic = thread.topic(request)
    if request.resolved is False:
        return not _has_reply(request, thread)
    if pushed > (request.at or "9"):
        return False
    later = [one for one in later if f"@{request.author}" in one.body or not _is_to_a_bystander(one, thread)]
    return not any(
        not topic or thread.topic(remark) in (topic, None) or days(request.at, remark.at) > _FORGOTTEN
        for remark in later
    )


def _has_answered(thread: Thread, heard: str) -> bool:
    """Nobody has reviewed it, or the author has spoken or pushed since they last did."""
    responses = [remark for remark in thread.pull.responses if thread.weight(remark)]
    if not thread.author or not (responses or "comments" in thread.pull.complete):
        return False
    return all((remark.at or "9") < heard for remark in responses)


def _tasks(pull: PullRequest) -> Iterator[str]:
    heading = ""
    for found in _TASK.finditer(own_words(pull.description.value) if pull.description else ""):
        heading = found["heading"] or heading
        if found["task"] and not (_TEMPLATE_HEADING.search(heading) or _TEMPLATE_BOX.match(found["task"])):
            yield found["task"].strip()


def days(start: str | None, end: str | None) -> int:
    return (date.fromisoformat(end[:10]) - date.fromisoformat(start[:10])).days if start and end else 0
