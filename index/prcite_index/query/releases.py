"""Which tags hold a PR's change: through its own commit, a cherry-pick or a backport, unless it was reverted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, reduce
from operator import and_, or_
from typing import NamedTuple

from prcite_index.model.history import Node, Tie
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.model.tags import Tag
from prcite_index.query.links import links_to
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import StoredHistory, histories

_MOST_STEPS = 200


class How(Enum):
    OWN = auto()
    COPY = auto()  # a cherry-pick, or a backport
    REVERT = auto()
    RELAND = auto()


class Step(NamedTuple):
    """A commit that puts the change in, or takes it out."""

    how: How
    node: Node
    reach: int
    reverts: int = 0  # how many lie between the PR and it: a revert of a revert has two

    def then(self, node: Node, is_revert: bool, reach: int | None = None) -> "Step":
        reverts = self.reverts + is_revert
        how = How.REVERT if reverts % 2 else How.RELAND if reverts else How.COPY
        return Step(how, node, node.reach if reach is None else reach, reverts)


class Release(NamedTuple):
    tag: Tag
    source: str
    step: Step


@dataclass(frozen=True)
class Presence:
    """One PR in one clone."""

    pull: PullRequest
    history: StoredHistory
    steps: tuple[Step, ...] = ()  # oldest first; none if the clone lacks the PR
    in_part: int = 0  # the reach of cherry-picks of only some of it

    @cached_property
    def families(self) -> list[str]:
        return self.history.tags.families(file.value for file in self.pull.files)

    def last_step(self, tag: Tag) -> Step | None:
        """A copy decides nothing where the PR itself is too."""
        held = [step for step in self.steps if step.reach & tag.bit]
        own = next((step for step in held if step.how is How.OWN), None)
        return None if not held else own if own and all(step.how is not How.REVERT for step in held) else held[-1]

    def holds(self, tag: Tag) -> bool:
        return bool((step := self.last_step(tag)) and step.how is not How.REVERT)

    def holding(self, tags: Iterable[Tag]) -> list[Release]:
        source, anywhere = self.history.summary.source, reduce(or_, (step.reach for step in self.steps), 0)
        steps = ((tag, self.last_step(tag)) for tag in tags if tag.bit & anywhere)
        return [Release(tag, source, step) for tag, step in steps if step and step.how is not How.REVERT]

    @cached_property
    def releases(self) -> list[Release]:
        """Oldest first."""
        return self.holding(self.history.tags.releases(self.families[0]))


def presence_of(pull: PullRequest, catalog: Catalog) -> Presence | None:
    """In the best clone that has the PR, or else in the best of its repository."""
    lacking = None
    for history in histories(catalog):
        # A clone that names no repository is known by the commits that it holds.
        if history.is_of(pull) or not history.repo_key:
            if own := _own_steps(pull, history):
                return _Follower(Presence(pull, history), catalog).follow(own)
            lacking = lacking or (Presence(pull, history) if history.is_of(pull) else None)
    return lacking


def _own_steps(pull: PullRequest, history: StoredHistory) -> list[Step]:
    if pull.outcome is not Outcome.MERGED:
        return []
    merge = history.commit(value_of(pull.merge_commit) or "")
    named = [node for _, node in history.tied(Tie.LANDS, [f"#{pull.number}"])] if history.is_of(pull) else []
    surest = max((node.gist.marker for node in named if node.reach & 1), default=0)
    named = [node for node in named if node != merge and (not node.reach & 1 or node.gist.marker == surest)]
    steps = [Step(How.OWN if node.reach & 1 else How.COPY, node, node.reach) for node in named]
    return [Step(How.OWN, merge, merge.reach), *steps] if merge else steps


class _Follower:
    """From a PR's own commits to all that copy or revert them, as git and as the PRs' texts tell it."""

    def __init__(self, presence: Presence, catalog: Catalog) -> None:
        self._presence, self._history, self._catalog = presence, presence.history, catalog
        self._in_part = 0

    def follow(self, own: list[Step]) -> Presence:
        found: dict[str, Step] = {}
        waiting, followed = list(own), set()
        while waiting and len(found) < _MOST_STEPS:
            if (step := waiting.pop(0)).node.sha in found:
                continue
            found[step.node.sha] = step
            for kind in (Tie.PICKS, Tie.REVERTS):
                tied = self._history.tied(kind, [step.node.sha])
                waiting += [step.then(node, kind is Tie.REVERTS) for _, node in tied]
            pull = self._presence.pull if step in own else self._landed_by(step.node)
            if pull and pull.number not in followed:
                followed.add(pull.number)
                waiting += [*self._by_commits(pull, step), *self._by_links(pull, step)]
        steps = sorted(found.values(), key=lambda step: (step.node.gist.at, step.reverts))
        return replace(self._presence, steps=tuple(steps), in_part=self._in_part)

    def _landed_by(self, node: Node) -> PullRequest | None:
        """A commit that is only one of a PR's says nothing of what happens to the others."""
        entry = self._history.pull_of(node)
        return entry.pull if entry and node.sha.startswith(value_of(entry.pull.merge_commit) or "-") else None

    def _by_commits(self, pull: PullRequest, step: Step) -> Iterator[Step]:
        """A PR that came in by a merge commit is copied commit by commit, and is there once all of them are."""
        history = self._history
        parts = [node for node in history.commits_of(pull.number) if not node.is_merge] if step.node.is_merge else []
        if not parts:
            yield from (step.then(node, False) for _, node in history.tied(Tie.PICKS, [f"#{pull.number}"]))
        for kind in (Tie.PICKS, Tie.REVERTS) if parts else ():
            tied = history.tied(kind, [part.sha for part in parts])
            reaches = dict.fromkeys((part.sha for part in parts), 0)
            for target, node in tied:
                reaches[target] |= node.reach
            whole = reduce(and_, reaches.values())
            yield from (step.then(node, kind is Tie.REVERTS, node.reach & whole) for _, node in tied[::-1] if whole)
            if kind is Tie.PICKS and not step.reverts:
                self._in_part |= reduce(or_, reaches.values()) & ~whole

    def _by_links(self, pull: PullRequest, step: Step) -> Iterator[Step]:
        flips = {Kind.BACKPORT: 0, Kind.REVERT: 1, Kind.RELAND: 2}
        for link in links_to(pull, self._catalog, flips):
            for other in _own_steps(link.actor, self._history) if link.actor else ():
                if not link.partial:
                    before = step._replace(reverts=step.reverts + flips[link.kind] // 2)
                    yield before.then(other.node, link.kind is not Kind.BACKPORT)
                elif link.kind is Kind.BACKPORT and not step.reverts:
                    self._in_part |= other.reach
