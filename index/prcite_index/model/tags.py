"""A clone's tags, sorted into releases, pre-releases and tags that move."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from prcite_index.model.history import Ref
from prcite_index.model.versions import Order, Version, version_of


class Tag(NamedTuple):
    name: str
    sha: str
    at: str
    committed_at: str
    bit: int  # in a commit's reach
    version: Version | None  # None for one that moves, such as "nightly"

    @property
    def is_release(self) -> bool:
        return bool(self.version and self.version.is_final)


class Tags:
    def __init__(self, refs: Sequence[Ref], project: str, reach_of: Callable[[str], int]) -> None:
        placed = [(1 << place, ref) for place, ref in enumerate(refs)]
        self.branches = [_tag(ref, bit, None) for bit, ref in placed if ref.is_branch]
        versions = {bit: _own(version_of(ref.name), project) for bit, ref in placed if not ref.is_branch}
        # "v2" moves if it has been moved to v2.1 or past it. A release v2 came before v2.1.
        finer: dict[tuple[str, tuple[int, ...]], list[str]] = {}
        for bit, ref in placed:
            if (version := versions.get(bit)) and version.is_final:
                for length in range(1, len(version.numbers)):
                    finer.setdefault((version.family, version.numbers[:length]), []).append(ref.sha)
        for bit, version in versions.items():
            if version and version.is_final and any(reach_of(sha) & bit for sha in finer.get(version[:2], ())):
                versions[bit] = None
        tags = [_tag(ref, bit, versions[bit]) for bit, ref in placed if bit in versions]
        self.all = sorted(tags, key=lambda tag: (tag.at, order_of(tag)))
        self._families = Counter(tag.version.family for tag in tags if tag.version)

    @property
    def trunk(self) -> Tag:
        return self.branches[0]

    def families(self, paths: Iterable[str] = ()) -> list[str]:
        """The project's own series of versions first; in a monorepo, then those of the packages with these paths."""
        folders = {folder for path in paths for folder in path.lower().split("/")[:-1]}
        packages = [family for family, _ in self._families.most_common() if family and _package(family) in folders]
        own = [""] if "" in self._families else []
        return own + packages or [family for family, _ in self._families.most_common(1)] or [""]

    def series(self, family: str) -> list[Tag]:
        """Oldest first, pre-releases included."""
        return [tag for tag in self.all if tag.version and tag.version.family == family]

    def releases(self, family: str) -> list[Tag]:
        return [tag for tag in self.series(family) if tag.is_release]

    def latest(self, family: str) -> Tag | None:
        """The highest version, which may not be the newest: an old series can get a fix later."""
        return max(self.releases(family), key=order_of, default=None)

    def before(self, tag: Tag) -> Tag | None:
        """The release that `tag` followed."""
        releases = self.releases(tag.version.family if tag.version else self.families()[0])
        lower = (other for other in releases if not tag.version or order_of(other) < order_of(tag))
        return max((other for other in lower if other.at <= tag.at), key=order_of, default=None)

    def named(self, written: str, family: str) -> list[Tag]:
        """The tags that a person may mean, lowest first: "1.2" is v1.2.0 and the rest of its series."""
        name = written.lower()
        exact = [tag for tag in self.all if tag.name.lower() == name]
        version = version_of(re.sub(r"\.[x*]$", "", name))
        if not version or (exact and exact[0].version and version.suffix):
            return exact or [branch for branch in self.branches if branch.name.lower() == name]
        version = version._replace(family=version.family or family)
        if version.suffix:
            return [tag for tag in self.series(version.family) if tag.version and _is_same(tag.version, version)]
        # "1.2.0" is also v1.2, but not the series 1.2.
        within = [
            tag
            for tag in self.releases(version.family)
            if tag.version and (tag.version.is_within(version) or order_of(tag) == version.order)
        ]
        # One version may have been tagged twice, as v1.2.1 and as 1.2.1.
        distinct = {order_of(tag): tag for tag in sorted(within, key=exact.__contains__)}
        return sorted(distinct.values(), key=order_of) or exact


def _tag(ref: Ref, bit: int, version: Version | None) -> Tag:
    return Tag(ref.name, ref.sha, ref.at, ref.committed_at, bit, version)


def order_of(tag: Tag) -> Order:
    return tag.version.order if tag.version else ((), False, ())


def _package(family: str) -> str:
    return family.strip("@/-_ .").rpartition("/")[2]


def _own(version: Version | None, project: str) -> Version | None:
    """ "relay-1.2" is a version of relay itself."""
    return version._replace(family="") if version and _package(version.family) == project.lower() else version


def _is_same(one: Version, other: Version) -> bool:
    """People leave out a tag's punctuation: "2.0rc1" for v2.0.0-rc.1."""
    spellings = {re.sub(r"[\W_]", "", version.suffix) for version in (one, other)}
    return one.order[0] == other.order[0] and len(spellings) == 1
