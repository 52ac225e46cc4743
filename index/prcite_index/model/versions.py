"""Tags as versions: which are releases, which only lead up to one, and which move."""

import re
from typing import NamedTuple

_LONE = re.compile(r"(?P<prefix>\D*)(?P<numbers>\d{1,14})(?P<suffix>(?:[-+._~].*|(?:a|b|rc|alpha|beta)\d*)?)")
_DOTTED = re.compile(r"(?P<prefix>.*?)(?P<numbers>\d{1,14}(?:[._]\d{1,14}){1,5})(?P<suffix>.*)")
_PLAIN_PREFIX = re.compile(r"(?:(?:releases?|rel|version|ver|stable)[-_/ .]?)?[vr]?\.?")
_OF_BUILDS = re.compile(r"nightly|canary|snapshot|daily|weekly|preview|(?<![a-z])(?:ci|dev|test|build|tmp|pr)(?![a-z])")
_FINAL_SUFFIX = re.compile(r"[-._]?(?:final|release|stable|ga|lts|(?:post|p|patch|pl|hotfix)[-._]?\d+)?(?:\+.*)?")

Order = tuple[tuple[int, ...], bool, tuple[int, ...]]


class Version(NamedTuple):
    family: str  # "" for the project's own tags; in a monorepo, "create-app@" for that package's
    numbers: tuple[int, ...]
    suffix: str

    @property
    def is_final(self) -> bool:
        return bool(_FINAL_SUFFIX.fullmatch(self.suffix)) and not _OF_BUILDS.search(self.family)

    @property
    def order(self) -> Order:
        """1.2 and 1.2.0 are the same version, and come after their release candidates."""
        padded = self.numbers + (0,) * (6 - len(self.numbers))
        return padded, self.is_final, tuple(int(run[:14]) for run in re.findall(r"\d+", self.suffix))

    def is_within(self, series: "Version") -> bool:
        """1.2.3 is within 1.2."""
        return self.family == series.family and self.numbers[: len(series.numbers)] == series.numbers


def version_of(tag: str) -> Version | None:
    """A lone number is a version only after a plain prefix: "v7" is one, "ciflow/trunk/7" is not."""
    name = tag.lower()
    found = _DOTTED.fullmatch(name) or _LONE.fullmatch(name)
    if not found:
        return None
    is_plain = _PLAIN_PREFIX.fullmatch(found["prefix"])
    if not is_plain and found.re is _LONE:
        return None
    family = "" if is_plain else re.sub(r"(?<![a-z])v$", "", found["prefix"])
    return Version(family, tuple(map(int, re.split("[._]", found["numbers"]))), found["suffix"])
