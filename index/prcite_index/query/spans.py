"""The PRs between two versions, or the reason that they cannot be told."""

from typing import Literal, NamedTuple

from prcite_index.errors import PrciteError
from prcite_index.model.tags import Tag
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import StoredHistory, histories

LATEST = "latest"


class Span(NamedTuple):
    """What one version has and another hasn't. As the value of `release:` it is `v1.3`, `v1.2..v1.3` or `v1.2..`."""

    start: str | None  # None is the release before `stop`
    stop: str | None  # None is the default branch

    def __str__(self) -> str:
        return f"{self.start}..{self.stop or ''}" if self.start else self.stop or ""


class Resolved(NamedTuple):
    ids: list[int]
    asked: Span
    start: Tag | None
    stop: Tag
    history: StoredHistory
    unnamed: int  # commits that name no PR


class UnknownSpan(PrciteError):
    def __init__(
        self, cause: Literal["no clone", "no tag", "several", "shallow"], names: list[str], clones: list[StoredHistory]
    ) -> None:
        super().__init__(cause)
        self.cause, self.names, self.clones = cause, names, clones


def tags_named(written: str, history: StoredHistory, family: str | None = None) -> list[Tag]:
    """Lowest first. `family` is the series that a bare number is of."""
    tags = history.tags
    family = tags.families()[0] if family is None else family
    return [*filter(None, [tags.latest(family)])] if written == LATEST else tags.named(written, family)


def resolve(written: str, scope: Catalog) -> Resolved:
    start, _, stop = written.rpartition("..")
    span = Span(start or None, stop or None if start else stop or LATEST)
    ends = [end for end in span if end]
    if not (cloned := histories(scope)):
        raise UnknownSpan("no clone", ends, [])
    if not (fitting := [history for history in cloned if all(tags_named(end, history) for end in ends)]):
        raise UnknownSpan("no tag", [end for end in ends if not tags_named(end, cloned[0])], cloned)
    if len({history.name for history in fitting}) > 1:
        raise UnknownSpan("several", ends, fitting)
    return _between(span, next((history for history in fitting if not history.summary.is_shallow), fitting[0]))


def _between(span: Span, history: StoredHistory) -> Resolved:
    tags = history.tags
    named = [tags_named(end, history) if end else [] for end in span]
    # "Since 1.2" starts at 1.2.0, and "in 1.2.x" takes in the whole series.
    stop = named[1][-1 if (span.stop or "").lower().endswith(".x") else 0] if named[1] else tags.trunk
    start = named[0][0] if named[0] else tags.before(named[1][0])
    if start and start.version and stop.version and start.version.order > stop.version.order:
        start, stop = stop, start
    if history.summary.is_shallow and not (start and history.reaches(stop, start)):
        raise UnknownSpan("shallow", [stop.name], [history])
    ids, unnamed = history.pulls_between(start.bit if start else 0, stop.bit)
    return Resolved(ids, span, start, stop, history, unnamed)
