"""What became of an issue: the original that it duplicates, and the PRs that fix it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import Enum, auto
from typing import Literal, NamedTuple

from prcite_index.derive.links.referrals import Referral, Role, apart, referrals
from prcite_index.model.links import Kind, Name
from prcite_index.model.record import CloseReason, Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.query.links import entry_named, is_beside, links_from, links_to, with_relands
from prcite_index.query.releases import How, presence_of
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term

_LONGEST_CHAIN = 8
_MOST_NAMING = 100


class State(Enum):
    FIXED = auto()
    PROBABLY_FIXED = auto()  # only a hedged word ties the PR to it
    REVERTED = auto()  # its fix landed, and was taken out again
    OPEN_AFTER_FIX = auto()  # reopened, or fixed in part
    FIX_OPEN = auto()
    OPEN = auto()
    NOT_PLANNED = auto()
    CLOSED = auto()  # with no fix in the data
    UNKNOWN = auto()


class Duplicate(NamedTuple):
    issue: PullRequest
    original: PullRequest | None  # None where the data lacks it
    referral: Referral

    @property
    def is_certain(self) -> bool:
        """It is called a duplicate, and with no hedge."""
        return self.referral.role is Role.ORIGINAL and not self.referral.is_hedged


class Tie(NamedTuple):
    """The words that call a PR the fix of an issue."""

    holder: PullRequest
    field: Literal["closes", "closers", "comment"]
    words: Fact[str]
    remark: Remark | None = None
    is_hedged: bool = False


class Fix(NamedTuple):
    entry: Entry
    issue: PullRequest
    tie: Tie
    is_backport: bool
    is_reverted: bool

    @property
    def pull(self) -> PullRequest:
        return self.entry.pull

    @property
    def stands(self) -> bool:
        return self.pull.outcome is Outcome.MERGED and not self.is_reverted

    @property
    def settles(self) -> bool:
        """Not so where the issue outlived it: it is open, or was given up afterwards."""
        if not self.stands or self.issue.is_open:
            return False
        merged, closed = value_of(self.pull.merged_at), value_of(self.issue.closed_at)
        is_outlived = self.tie.field != "comment" and bool(merged and closed and merged[:10] < closed[:10])
        return not (is_outlived and value_of(self.issue.close_reason) not in (None, CloseReason.COMPLETED))


@dataclass(frozen=True)
class Fate:
    issue: PullRequest
    chain: tuple[Duplicate, ...]  # from the issue to its original
    candidates: tuple[Fix, ...]  # of every issue in the chain, best first
    absent: tuple[Referral, ...]  # the original's fixes that the data lacks

    @property
    def original(self) -> PullRequest:
        """The last issue of the chain that the data holds."""
        return next((step.original for step in reversed(self.chain) if step.original), self.issue)

    @property
    def fixes(self) -> list[Entry]:
        return [fix.entry for fix in self.candidates]

    @property
    def state(self) -> State:
        return self._verdict()[0]

    @property
    def fix(self) -> Fix | None:
        """The one that the state speaks of."""
        return self._verdict()[1]

    def _verdict(self) -> tuple[State, Fix | None]:
        original, fixes = self.original, self.candidates
        if fix := next((fix for fix in fixes if fix.settles), None):
            return State.PROBABLY_FIXED if fix.tie.is_hedged else State.FIXED, fix
        if original.is_open and (fix := next((fix for fix in fixes if fix.stands), None)):
            return State.OPEN_AFTER_FIX, fix
        if value_of(original.close_reason) is CloseReason.NOT_PLANNED and not (original.is_open or self.absent):
            return State.NOT_PLANNED, None
        if fix := next((fix for fix in fixes if fix.is_reverted), None):
            return State.REVERTED, fix
        if original.is_open:
            fix = next((fix for fix in fixes if fix.pull.is_open), None)
            return State.FIX_OPEN if fix else State.OPEN, fix
        return State.CLOSED if original.outcome else State.UNKNOWN, None


def fate(issue: PullRequest, catalog: Catalog) -> Fate:
    chain: list[Duplicate] = []
    fixes: list[Fix] = []
    current, seen = issue, [issue]
    while True:
        said = [*_in_fields(current), *referrals(current)]
        own, absent = _fixes(current, said, catalog)
        fixes += own
        step = _duplicate(current, said, catalog, is_fixed=any(fix.settles for fix in own))
        if not step or step.original in seen or len(chain) == _LONGEST_CHAIN:
            break
        chain.append(step)
        if not step.original:  # a PR may still say that it fixes it
            name = step.referral.name
            unseen = PullRequest(number=int(name.value), is_issue=True, repo=name.repo or current.repo, host=issue.host)
            fixes += [fix for fix in _fixes(unseen, [], catalog)[0] if fix.stands]
            break
        seen.append(current := step.original)
    best = {fix.entry.id: fix for fix in sorted(fixes, key=_rank, reverse=True)}
    return Fate(issue, tuple(chain), tuple(sorted(best.values(), key=_rank)), tuple(absent))


def duplicates_of(issue: PullRequest, catalog: Catalog) -> list[Duplicate]:
    """Those that were closed for it directly, oldest first."""
    steps = (fate(other, catalog).chain[:1] for other in _referring(issue, Term.DUPLICATE_OF, catalog))
    return [step for chain in steps for step in chain if step.original == issue]


def issues_fixed_by(pull: PullRequest, catalog: Catalog) -> list[tuple[PullRequest, Tie]]:
    """Those of the data's issues that it fixes, or is meant to: first those that it names, in its order."""
    names = ((fact, name_in(fact.value)) for fact in pull.closes)
    named = [(entry_named(name, pull, catalog.issues), fact) for fact, name in names if name]
    found = {entry.pull.name: (entry.pull, Tie(pull, "closes", fact)) for entry, fact in named if entry}
    for issue in _referring(pull, Term.CLOSERS, catalog):
        for fix in fate(issue, catalog).candidates:
            if fix.pull == pull and fix.issue is issue and not fix.tie.is_hedged:
                found.setdefault(issue.name, (issue, fix.tie))
    return list(found.values())


def _referring(named: PullRequest, term: Term, catalog: Catalog) -> list[PullRequest]:
    """The issues that may refer to it, by that field or in their threads."""
    names = f"#{named.number}", f"!{named.number}", named.name
    found = (catalog.issues.by_term(kind, *names, limit=_MOST_NAMING) for kind in (term, Term.REFERRED_TO))
    return sorted({entry.id: entry.pull for entries in found for entry in entries}.values(), key=lambda one: one.number)


def name_in(written: str) -> Name | None:
    """Of "#12" or "owner/name#12"."""
    repo, _, number = written.replace("!", "#").rpartition("#")
    return Name("number", number, repo or None) if number.isdecimal() else None


def _in_fields(issue: PullRequest) -> Iterator[Referral]:
    originals = [] if issue.is_open or not issue.duplicate_of else [issue.duplicate_of]
    for role, facts in ((Role.ORIGINAL, originals), (Role.FIX, list(issue.closers))):
        yield from (Referral(role, name, fact) for fact in facts if (name := name_in(fact.value)))


def _duplicate(issue: PullRequest, said: list[Referral], catalog: Catalog, is_fixed: bool) -> Duplicate | None:
    """Of an issue with a fix of its own, only the source's own mark makes a duplicate."""
    steps = []
    for referral in said:
        if referral.role is not Role.FIX and not (is_fixed and referral.remark):
            if original := entry_named(referral.name, issue, catalog.issues):
                steps.append(Duplicate(issue, original.pull, referral))
            elif not (referral.remark and entry_named(referral.name, issue, catalog.pulls)):
                steps.append(Duplicate(issue, None, referral))
    return min(steps, key=lambda step: (bool(step.referral.remark), step.referral.role.value), default=None)


def _fixes(issue: PullRequest, said: list[Referral], catalog: Catalog) -> tuple[list[Fix], list[Referral]]:
    ties: dict[int, tuple[Entry, Tie]] = {entry.id: (entry, tie) for entry, tie in _closing(issue, catalog.pulls)}
    absent = []
    for referral in (referral for referral in said if referral.role is Role.FIX):
        if entry := entry_named(referral.name, issue, catalog.pulls):
            field: Literal["comment", "closers"] = "comment" if referral.remark else "closers"
            if entry.id not in ties or ties[entry.id][1].is_hedged:
                ties[entry.id] = entry, Tie(issue, field, referral.words, referral.remark, referral.is_hedged)
        elif not (referral.remark and entry_named(referral.name, issue, catalog.issues)):
            absent.append(referral)
    pulls = [entry.pull for entry, _ in ties.values()]
    fixes = []
    for entry, tie in ties.values():
        links = links_from(entry.pull, catalog.pulls, [Kind.BACKPORT, Kind.REVERT])
        # The revert of a fix repeats its words.
        if not any(link.kind is Kind.REVERT and link.subject in pulls for link in links):
            is_backport = any(link.kind is Kind.BACKPORT for link in links)
            fixes.append(Fix(entry, issue, tie, is_backport, _is_reverted(entry.pull, catalog.pulls)))
    # A backport is not taken for the fix once its original is out again.
    if any(fix.is_reverted for fix in fixes if not fix.is_backport):
        fixes = [fix for fix in fixes if not fix.is_backport]
    return fixes, absent


def _closing(issue: PullRequest, pulls: Catalog) -> Iterator[tuple[Entry, Tie]]:
    """Another project may "fix" an issue by working around it, so its word alone is not certain."""
    own, full = f"#{issue.number}", issue.name.lower()
    for entry in pulls.by_term(Term.CLOSES, own, issue.name, limit=_MOST_NAMING):
        is_own = is_beside(entry.pull, issue)
        names = {own, full} if is_own else {full} - {own} if entry.pull.host == issue.host else set()
        if fact := next((fact for fact in entry.pull.closes if fact.value.lower() in names), None):
            yield entry, Tie(entry.pull, "closes", fact, is_hedged=not is_own)


def _is_reverted(pull: PullRequest, pulls: Catalog) -> bool:
    """Wholly, on its own branch, and not put back."""
    if pull.outcome is not Outcome.MERGED:
        return False
    presence = presence_of(pull, pulls)
    if presence and (step := presence.last_step(presence.history.tags.trunk)) and step.how is How.REVERT:
        return True
    links = with_relands(links_to(pull, pulls, [Kind.REVERT, Kind.RELAND]), pulls)
    landed = value_of(pull.merged_at) or ""
    whole = [link for link in links if link.landed and not (link.branch or link.partial)]
    since = [link for link in whole if link.actor or (link.at or "9") > landed]
    return bool(since) and since[-1].kind is Kind.REVERT


def _rank(fix: Fix) -> tuple[object, ...]:
    """Of several that landed, the one that closed the issue finished the job."""
    merged, closed = value_of(fix.pull.merged_at), value_of(fix.issue.closed_at)
    distance = apart(merged, closed) if merged and closed else timedelta.max
    standing = not fix.settles, not fix.stands, not fix.pull.is_open, not fix.is_reverted
    return *standing, fix.tie.is_hedged, fix.is_backport, distance, -fix.pull.number
