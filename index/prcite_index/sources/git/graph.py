"""The shape of a history: which tips hold each commit, and which PR brought it in."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from prcite_index.model.history import Gist, Marker, Tie

Parents = Mapping[str, Sequence[str]]  # children come before their parents

_LEAST_AGAINST_A_REMOTE = 5  # commits that name another repository, before that is taken for a former name
_NEIGHBOURS = 5
_LEAST_SLACK, _SLACK = 20, 0.5  # how far a PR's number may lie from those that landed around the same time
_RUN = 20  # landings on each side of a fall in the numbers, for it to be no chance


def first_parents(parents: Parents, tip: str, until: Mapping[str, object]) -> Iterator[str]:
    sha: str | None = tip
    while sha and sha in parents and sha not in until:
        yield sha
        sha = next(iter(parents[sha]), None)


def reach_of(parents: Parents, tips: Sequence[str]) -> dict[str, int]:
    """For each commit that a tip holds, a number with bit i set if `tips[i]` does."""
    reach: dict[str, int] = {}
    for place, sha in enumerate(tips):
        reach[sha] = reach.get(sha, 0) | 1 << place
    shared: dict[int, int] = {}  # a million commits have a few thousand sets of tags between them
    for sha, above in parents.items():
        if own := reach.get(sha):
            for parent in above:
                if (other := reach.setdefault(parent, own)) is not own:
                    reach[parent] = shared.setdefault(both := other | own, both)
    return reach


@dataclass
class Landings:
    """Which commits land PRs, and the commits that came in with each."""

    by_number: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))  # oldest first
    brought: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    owners: dict[str, str | None] = field(default_factory=dict)  # every commit's landing
    lines: dict[str, int] = field(default_factory=dict)  # the first tip whose first parents lead to a commit


class Tracer:
    def __init__(self, parents: Parents, gists: Mapping[str, Gist], tips: Sequence[str], repo: str | None) -> None:
        self._parents, self._gists, self._tips = parents, gists, tips
        self._found = Landings()
        lines = self._found.lines
        for place, tip in enumerate(tips):
            lines |= dict.fromkeys(list(first_parents(parents, tip, lines)), place)
        marked = [gists[sha] for sha in lines if gists[sha].marker]
        self.usual_repo = _usual_repo(marked, _LEAST_AGAINST_A_REMOTE if repo else 1)
        self._names = {name.rpartition("/")[2].lower() for name in (repo, self.usual_repo) if name}
        self._timeline = sorted((gist.at, gist.number) for gist in marked if self._is_ours(gist))
        self._taken = {number for _, number in self._timeline}
        trunk = [sha for sha, line in lines.items() if line == 0 and gists[sha].marker and self._is_ours(gists[sha])]
        self._superseded = _before_a_restart({sha: gists[sha].number for sha in reversed(trunk)})
        self._by_prefix = {sha[:7]: sha for sha in parents}

    def landings(self) -> Landings:
        found = self._found
        for tip in self._tips:
            stack = [self._follow(tip, None)]  # merges nest deeper than Python's calls may
            while stack:
                if side := next(stack[-1], None):
                    stack.append(self._follow(*side))
                else:
                    stack.pop()
        return found

    def _follow(self, tip: str, landing: str | None) -> Iterator[tuple[str, str | None]]:
        """Give each new commit of a line to its PR, oldest first. Yields each line that is merged into it."""
        found = self._found
        for sha in reversed(list(first_parents(self._parents, tip, found.owners))):
            lands = self._lands(sha, inside_pull=landing is not None)
            owner = sha if lands else landing
            yield from ((side, owner) for side in self._parents[sha][1:])
            found.owners[sha] = owner
            if lands:
                found.by_number[self._gists[sha].number].append(sha)
            elif owner:
                found.brought[owner].append(sha)

    def _lands(self, sha: str, inside_pull: bool) -> bool:
        gist = self._gists[sha]
        if not gist.marker or not self._is_ours(gist) or sha in self._superseded:
            return False
        if any(self._gists[other].number == gist.number for other in self._resolved(gist.reverts)):
            return False  # "Revert the retries (#12)" names the PR that it takes out
        if sha in self._found.lines:
            return True
        # On a side line, "#3" may be a PR of someone's fork, and "(#12)" an issue.
        is_sure = not inside_pull or gist.marker >= Marker.SQUASH
        return is_sure and gist.number not in self._taken and self._is_timely(gist)

    def _is_ours(self, gist: Gist) -> bool:
        """Projects take in other repositories' commits, trailers and all."""
        return not gist.repo or not self._names or gist.repo.rpartition("/")[2].lower() in self._names

    def _is_timely(self, gist: Gist) -> bool:
        place = bisect.bisect(self._timeline, (gist.at, gist.number))
        if not (near := self._timeline[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]):
            return True
        usual = median(number for _, number in near)
        return abs(gist.number - usual) <= max(_LEAST_SLACK, _SLACK * usual)

    def _resolved(self, names: Sequence[str]) -> Iterator[str]:
        for name in names:
            if name in self._parents:
                yield name
            elif (sha := self._by_prefix.get(name[:7], "")).startswith(name):
                yield sha

    def ties(self, reach: Mapping[str, int]) -> Iterator[tuple[str, Tie, str]]:
        """Only what the default branch lacks can be a cherry-pick of what it has, unless the message says so."""
        gists = self._gists
        originals = {gist.change: sha for sha, gist in gists.items() if reach[sha] & 1}
        for number, shas in self._found.by_number.items():
            yield from ((sha, Tie.LANDS, f"#{number}") for sha in shas)
        for sha, gist in gists.items():
            if gist.picks or gist.reverts:
                yield from ((sha, Tie.PICKS, other) for other in self._resolved(gist.picks))
                yield from ((sha, Tie.REVERTS, other) for other in self._resolved(gist.reverts))
            if not reach[sha] & 1:
                yield from ((sha, Tie.PICKS, name) for name in gist.picks if name.startswith("#"))
                if gist.change in originals:
                    yield sha, Tie.PICKS, originals[gist.change]


def _before_a_restart(landed: Mapping[str, int]) -> set[str]:
    """A history that moved to a new repository counts from 1 again. A number on both sides is the later PR's."""
    numbers = list(landed.values())
    falls = [
        at
        for at in range(_RUN, len(numbers) - _RUN + 1)
        if numbers[at] * 2 < numbers[at - 1] and median(numbers[at : at + _RUN]) * 2 < median(numbers[at - _RUN : at])
    ]
    if not falls:
        return set()
    again = set(numbers[falls[-1] :])
    return {sha for sha in list(landed)[: falls[-1]] if landed[sha] in again}


def _usual_repo(marked: Sequence[Gist], least: int) -> str | None:
    """The repository that the messages themselves name, if they do so as a rule."""
    named = Counter(gist.repo for gist in marked if gist.repo).most_common(1)
    return named[0][0] if named and named[0][1] >= max(least, len(marked) / 3) else None
