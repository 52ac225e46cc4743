"""The words for tags, and for the commits that carry a PR's change into them or take it out."""

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Evidence, Line, Note, Part
from prcite_bot.present.phrasing import evidence, series, short
from prcite_index.model.record import PullRequest
from prcite_index.model.tags import Tag
from prcite_index.query.releases import How, Presence, Release, Step

_SHOWN = 3
_BY_PULL = {How.COPY: "its backport ", How.REVERT: "its revert ", How.RELAND: "its reland "}
_BY_COMMIT = {How.OWN: "its commit ", How.COPY: "its cherry-pick "} | {
    how: _BY_PULL[how] for how in (How.REVERT, How.RELAND)
}


def cite_release(pull: PullRequest, found: Release) -> Evidence:
    return evidence(pull, "release", found.tag.name, found.source)


class ReleaseWording:
    def __init__(self, presence: Presence) -> None:
        self._presence, self._pull, self._history = presence, presence.pull, presence.history
        self._source, self._tags = presence.history.summary.source, presence.history.tags
        self._releases = self._tags.releases(presence.families[0])

    def tag(self, tag: Tag) -> list[Part]:
        field: str = "branch" if tag in self._tags.branches else "release"
        return [short(tag.name, 60), evidence(self._pull, field, tag.name, self._source)]

    def step(self, step: Step) -> list[Part]:
        """Such as "its backport #15"."""
        sha, entry = step.node.sha, self._history.pull_of(step.node)
        if entry and entry.pull.number != self._pull.number and step.how in _BY_PULL:
            return [_BY_PULL[step.how], entry.pull, evidence(entry.pull, "commit", sha, self._source)]
        return [f"{_BY_COMMIT[step.how]}{sha[:7]}", evidence(self._pull, "commit", sha, self._source)]

    def by_way_of(self, step: Step) -> list[Part]:
        return [] if step.how is How.OWN else [", through ", *self.step(step)]

    def backports(self) -> list[Release]:
        """For each copy, the first release that has the change through it."""
        first: dict[str, Release] = {}
        for found in self._presence.releases:
            if found.step.how is How.COPY:
                first.setdefault(found.step.node.sha, found)
        return list(first.values())

    def backport_lines(self) -> list[Line]:
        """The first line has told of the earliest release."""
        later = [found for found in self.backports() if found is not self._presence.releases[0]]
        return [Claim(*self.tag(found.tag), " has ", *self.step(found.step), ".") for found in later[:_SHOWN]]

    def waiting_backports(self) -> list[Line]:
        released = sum(tag.bit for tag in self._releases)
        waiting = [step for step in self._presence.steps if step.how is How.COPY and not step.reach & released]
        found = [found for found in self._presence.holding(self._tags.branches) if found.step in waiting]
        return [
            Claim("The branch ", *self.tag(branch), " has ", *self.step(step), ", which is not released yet.")
            for branch, _, step in found[:_SHOWN]
        ]

    def _reverted_in(self) -> tuple[Tag, Step] | None:
        steps = ((tag, self._presence.last_step(tag)) for tag in self._releases)
        return next(((tag, step) for tag, step in steps if step and step.how is How.REVERT), None)

    def reverted_before_release(self) -> list[Part]:
        """Where the first release to hold the PR's commit holds its revert too."""
        presence = self._presence
        own = [step for step in presence.steps if step.how is How.OWN]
        tag = next((tag for tag in self._releases if any(step.reach & tag.bit for step in own)), None)
        if not tag or not (step := presence.last_step(tag)) or step.how is not How.REVERT:
            return []
        parts: list[Part] = ["The first release with the commit of ", self._pull, " is ", *self.tag(tag)]
        parts += [", but that has ", *self.step(step), " too"]
        if not presence.releases:
            return [*parts, ", so no release has the change"]
        first = presence.releases[0]
        return [*parts, "; the change was first released in ", *self.tag(first.tag), *self.by_way_of(first.step)]

    def later_revert(self) -> list[Part]:
        trunk = self._presence.last_step(self._tags.trunk)
        if not (reverted := self._reverted_in()):
            is_out = trunk and trunk.how is How.REVERT
            return ["; ", *self.step(trunk), " is not released yet"] if trunk and is_out else []
        tag, step = reverted
        again = next((found for found in self._presence.releases if _is_return(found, step)), None)
        back = [", and ", *self.tag(again.tag), " has it again"] if again else []
        return ["; ", *self.step(step), " took it out of ", *self.tag(tag), *back]

    def standing(self) -> Line:
        """Where a PR that no release has is to be found."""
        presence = self._presence
        if (step := presence.last_step(self._tags.trunk)) and step.how is How.REVERT:
            return Claim("The branch ", *self.tag(self._tags.trunk), " has it, but also ", *self.step(step), ".")
        branches = [self.tag(found.tag) for found in presence.holding(self._tags.branches)]
        on = [", and is on ", *series(branches[:_SHOWN])] if branches else []
        parts = outcomes.standing(self._pull, detailed=False)
        return Claim("It ", *parts, *on, ".") if parts else Note("It has landed.")

    def earlier_previews(self) -> list[Line]:
        presence = self._presence
        held = presence.holding(self._tags.series(presence.families[0]))
        if not held or held[0].tag.is_release:
            return []
        opening = "Before that, it was" if presence.releases else "It is"
        return [Claim(f"{opening} in the pre-release ", *self.tag(held[0].tag), ".")]

    def packages(self) -> list[Line]:
        """In a monorepo, the packages whose files it touches have releases of their own."""
        firsts = (self._presence.holding(self._tags.releases(family))[:1] for family in self._presence.families[1:])
        named = [self.tag(found.tag) for first in firsts for found in first]
        return (
            [Claim("Among the releases of the packages that it touches, it is first in ", *series(named), ".")]
            if named
            else []
        )


def _is_return(found: Release, revert: Step) -> bool:
    return found.step.how is not How.COPY and bool(revert.reach & found.tag.bit)
