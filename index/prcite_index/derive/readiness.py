"""Whether an open PR could be merged, and what stands against that, each with its evidence."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from prcite_index.derive.conventions import check_outcome
from prcite_index.derive.stances import Position, Stance, standing_stances
from prcite_index.model.record import Fact, PullRequest, Remark, value_of

_CONFLICTS = dict.fromkeys(("dirty", "conflicting", "conflict", "cannot_be_merged"), True) | dict.fromkeys(
    ("clean", "mergeable", "blocked", "behind", "unstable", "has_hooks", "can_be_merged"), False
)
_UNFINISHED = re.compile(r"^\W*(?:wip|rfc|poc|dnm|do ?n[o']?t merge)\b|[\[(](?:wip|dnm|do not merge)[\])]", re.I)


class Cause(Enum):
    NACK = auto()
    CHANGES_REQUESTED = auto()
    CONFLICTS = auto()
    FAILING_CHECKS = auto()
    AUTHOR_LABEL = auto()  # it asks the author for something
    WAITING_LABEL = auto()  # it waits for anything else
    UNFINISHED = auto()  # by its title
    REVIEW_COMMENTS = auto()


# The first that fits a label. One that asks for a review, a backport or a note holds nothing up.
_LABELS = {
    None: r"review|backport|cherry|release.?note|changelog|triage|merge$(?<!not.merge)(?<!n't.merge)",
    Cause.CONFLICTS: r"rebase|conflict",
    Cause.FAILING_CHECKS: r"\b(?:ci|tests?|checks?)\W+fail|failing",
    Cause.AUTHOR_LABEL: r"(?:waiting|pending|needs?)\W(?:.*\W)?(?:author|response|reply|changes?|work|tests?)\b",
    Cause.WAITING_LABEL: r"^(?:status\W+|S-)?(?:needs?|waiting|awaiting|blocked|on hold|do.not.merge|stale|wip)\b",
}
_OBJECTIONS = {Position.NACK: Cause.NACK, Position.CHANGES_REQUESTED: Cause.CHANGES_REQUESTED}
THE_AUTHORS = (Cause.CONFLICTS, Cause.FAILING_CHECKS, Cause.AUTHOR_LABEL)


class Obstacle(NamedTuple):
    cause: Cause
    field: str  # as citations name it
    proof: Fact[str] | Stance | Remark


def has_conflicts(pull: PullRequest) -> bool | None:
    return _CONFLICTS.get((value_of(pull.mergeable) or "").lower())


def last_push(pull: PullRequest) -> str | None:
    """A commit's date is no later than its push, and is all that most sources give."""
    times = [event.at for event in pull.events if event.kind == "push"]
    return max(filter(None, times + [commit.at for commit in pull.commits if commit.place == "own"]), default=None)


def current_acks(pull: PullRequest, held: list[Stance]) -> list[Stance] | None:
    """Each person's ACK or approval of the latest push. None where there are some, and none can be dated to a push."""
    given = [stance for stance in held if stance.position in (Position.ACK, Position.APPROVED)]
    pushed = last_push(pull) if given else None

    def is_current(stance: Stance) -> bool | None:
        by_time = stance.remark.at > pushed if pushed and stance.remark.at else None
        return by_time if (by_commit := stance.is_current(pull)) is None else by_commit

    if given and all(is_current(stance) is None for stance in given):
        return None
    return list({stance.author: stance for stance in given if is_current(stance)}.values())


def obstacles(pull: PullRequest) -> Iterator[Obstacle]:
    for stance in standing_stances(pull):
        if stance.position in _OBJECTIONS:
            yield Obstacle(_OBJECTIONS[stance.position], "review", stance)
    if pull.mergeable and has_conflicts(pull):
        yield Obstacle(Cause.CONFLICTS, "mergeable", pull.mergeable)
    if pull.checks and check_outcome(pull) == "failure":
        yield Obstacle(Cause.FAILING_CHECKS, "checks", pull.checks)
    for label in pull.labels:
        if cause := next((cause for cause, words in _LABELS.items() if re.search(words, label.value, re.I)), None):
            yield Obstacle(cause, "labels", label)
    if pull.title and _UNFINISHED.search(pull.title.value):
        yield Obstacle(Cause.UNFINISHED, "title", pull.title)


def owed_by_author(pull: PullRequest) -> Iterator[Obstacle]:
    """What only the author can move. A request counts until they have pushed or replied."""
    author = value_of(pull.author)
    replies = [remark.at for remark in pull.comments + pull.code_comments + pull.reviews if remark.author == author]
    acted = max(filter(None, [last_push(pull), *replies]), default="")
    for found in obstacles(pull):
        is_new = isinstance(found.proof, Stance) and (found.proof.remark.at or "") > acted
        if found.cause in THE_AUTHORS or (found.cause is Cause.CHANGES_REQUESTED and is_new):
            yield found
    # Whoever approves has left only nits.
    content = {stance.author for stance in current_acks(pull, standing_stances(pull)) or ()} | {author}
    asking = [one for one in pull.code_comments if not one.bot and one.author not in content and (one.at or "") > acted]
    if asking:
        yield Obstacle(Cause.REVIEW_COMMENTS, "comment", max(asking, key=lambda remark: remark.at or ""))
