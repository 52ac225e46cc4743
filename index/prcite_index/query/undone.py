"""Which of some merged PRs were reverted, and whether that was within the span that they were chosen from."""

from collections.abc import Iterable
from typing import NamedTuple

from prcite_index.derive.links.statements import own_commits
from prcite_index.derive.links.titles import is_revert
from prcite_index.model.history import Tie
from prcite_index.model.links import Kind
from prcite_index.model.record import PullRequest, value_of
from prcite_index.query.execute import check
from prcite_index.query.expr import Between, Expr, all_of, atoms, conjuncts
from prcite_index.query.links import Link, landed_reverts, links_from
from prcite_index.query.releases import How, presence_of
from prcite_index.query.spans import Resolved
from prcite_index.store.catalog import Catalog, Entry

# These say when and where PRs landed. A revert counts whatever its labels or its author are.
_SPAN_FIELDS = frozenset({"release", "milestone", "base", "is:on-trunk", "merged", "closed", "created"})
_UNDOING = (Kind.REVERT, Kind.RELAND)


class Commit(NamedTuple):
    """A revert that was pushed with no PR."""

    sha: str
    source: str


class Undone(NamedTuple):
    pull: PullRequest
    by: Link | Commit


class Reverts:
    def __init__(self, where: Expr, spans: Iterable[Resolved], catalog: Catalog) -> None:
        self._span = [part for part in conjuncts(where) if all(atom.field in _SPAN_FIELDS for atom in atoms(part))]
        self._releases, self._catalog = list(spans), catalog
        self._standing: dict[int, list[Link]] = {}

    def of(self, entry: Entry) -> Undone | None:
        """Its revert in the span, unless that was itself reverted there."""
        by = next((link for link in self._within(entry) if not link.partial), None) or self._pushed(entry.pull)
        return Undone(entry.pull, by) if by else None

    def others(self, entry: Entry) -> list[Link]:
        """The reverts that leave it in: those of a part of it, and those after the span."""
        inside = self._within(entry)
        return [link for link in self._landed(entry.pull) if link in inside or not self._is_within(link)]

    def cancels_out(self, pull: PullRequest, left_out: list[PullRequest]) -> bool:
        """It does nothing but revert PRs that are left out. To revert a revert, a title may say "Reapply"."""
        undone = [link.subject for link in links_from(pull, self._catalog, [Kind.REVERT])]
        known = [subject for subject in undone if subject and subject in left_out]
        return bool(known) and known == undone and (is_revert(pull) or all(map(is_revert, known)))

    def is_untraced(self, pull: PullRequest) -> bool:
        """As in "revert: use the old watcher", with no number or commit."""
        return is_revert(pull) and not any(link.subject for link in links_from(pull, self._catalog, _UNDOING))

    def _landed(self, pull: PullRequest) -> list[Link]:
        """A revert on another branch leaves this one as it was, and a PR can land again after a bot's revert."""
        landed = value_of(pull.merged_at) or ""
        links = landed_reverts(pull, self._catalog)
        return [link for link in links if not link.branch and (link.actor or (link.at or "9") > landed)]

    def _within(self, entry: Entry) -> list[Link]:
        if entry.id not in self._standing:
            self._standing[entry.id] = []  # in case two PRs claim to revert each other
            inside = filter(self._is_within, self._landed(entry.pull))
            self._standing[entry.id] = [
                link for link in inside if not (link.actor and self.of(self._entry(link.actor)))
            ]
        return self._standing[entry.id]

    def _entry(self, pull: PullRequest) -> Entry:
        return next(entry for entry in self._catalog.by_number(pull.number, pull.repo_key.__eq__) if entry.pull == pull)

    def _is_within(self, link: Link) -> bool:
        if link.actor:
            return bool(check(all_of(self._span), self._entry(link.actor), self._catalog).holds)
        day = (link.at or "9")[:10]  # a notice in the thread has only its date
        return all(isinstance(part, Between) and day <= str(part.high or "9") for part in self._span)

    def _pushed(self, pull: PullRequest) -> Commit | None:
        shas = [sha for sha in (value_of(pull.merge_commit), *(commit.sha for commit in own_commits(pull))) if sha]
        for span in self._releases:
            presence = presence_of(pull, self._catalog) if span.history.tied(Tie.REVERTS, shas) else None
            step = presence.last_step(span.stop) if presence else None
            if step and step.how is How.REVERT and not span.history.pull_of(step.node):
                return Commit(step.node.sha, span.history.summary.source)
        return None
