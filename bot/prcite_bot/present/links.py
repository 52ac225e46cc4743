"""Putting one link between PRs into words, with its evidence."""

import re
from typing import NamedTuple

from prcite_bot.present.model import Evidence, Part, Quoted
from prcite_bot.present.outcomes import which_clause
from prcite_bot.present.phrasing import cite, quote, said, short, titled
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.links import Link

_HEADING = re.compile(r"\A#+ [^\n#]*\n\s*(?=\w)")  # above a sentence; above a list, it says what the items are


class _Wording(NamedTuple):
    done: str  # of the subject, once the actor has landed
    proposed: str  # before that
    does: str  # of the actor


_WORDINGS = {
    Kind.REVERT: _Wording("was {partly}reverted{on} by", "has a {proposed}revert{on} in", "{partly}reverts"),
    Kind.RELAND: _Wording("was relanded by", "has a {proposed}reland in", "relands"),
    Kind.BACKPORT: _Wording("was {partly}backported{to} in", "has a {proposed}backport{to} in", "is a backport of"),
    Kind.SUCCESSOR: _Wording("was superseded by", "has a {proposed}replacement in", "supersedes"),
    Kind.ALTERNATIVE: _Wording("has an alternative in", "has an alternative in", "is an alternative to"),
    Kind.SPLIT: _Wording("had a part split off into", "had a part split off into", "was split from"),
    Kind.FOLLOW_UP: _Wording("was followed up by", "has a follow-up in", "is a follow-up to"),
    Kind.BLAME: _Wording("was blamed for a problem by", "was blamed for a problem by", "blames a problem on"),
    Kind.DEPENDENCY: _Wording("is the base of", "is the base of", "builds on"),
    Kind.STACK: _Wording("is in the stack of", "is in the stack of", "is in a stack with"),
}
_UNATTRIBUTED = {
    Kind.REVERT: "was reverted",
    Kind.BLAME: "was reported to break something",
    Kind.FAILED_BACKPORT: "could not be backported{to} automatically",
}
_TITLE_REPEATS = frozenset({Kind.REVERT, Kind.RELAND, Kind.BACKPORT})
_TITLE_LENGTH = 90


def proof(link: Link) -> Evidence:
    return cite(link.holder, _field(link), link.statement.words)


def testimony(link: Link) -> list[Part]:
    """Who states the link, and in what words."""
    statement = link.statement
    if statement.remark:
        return said(link.holder, statement.remark, statement.words.quote)
    return [link.holder, " says: ", quoted(link)]


def quoted(link: Link) -> Quoted:
    words = link.statement.words
    return quote(link.holder, _field(link), _HEADING.sub("", words.quote), words.source, words.anchor)


def done_to(link: Link, auxiliary: str = "was ") -> list[Part]:
    """The predicate of the subject: "was reverted by #13", "was later reverted by #13", or just "reverted by #13"."""
    if not link.statement.other:
        return [_filled(_UNATTRIBUTED[link.kind], link).replace("was ", auxiliary, 1), proof(link)]
    wording = _WORDINGS[link.kind]
    # A closed PR has given way to its successor, whatever became of that.
    gave_way = link.kind is Kind.SUCCESSOR and link.subject and link.subject.outcome is Outcome.CLOSED
    phrase = _filled(wording.done if link.landed or gave_way else wording.proposed, link)
    return [phrase.replace("was ", auxiliary, 1), " ", *named(link, link.actor)]


def done_by(link: Link) -> list[Part]:
    """The predicate of the actor: "reverts #12"."""
    is_waiting = link.kind is Kind.DEPENDENCY and link.subject and link.subject.outcome is not Outcome.MERGED
    return ["depends on " if is_waiting else f"{_filled(_WORDINGS[link.kind].does, link)} ", *named(link, link.subject)]


def named(link: Link, other: PullRequest | None) -> list[Part]:
    name = link.statement.other
    if other or not name:
        return [other or "a commit", proof(link)]
    written = {"commit": f"the commit {name.value[:7]}", "title": f'"{short(name.value, _TITLE_LENGTH)}"'}
    return [written.get(name.by, str(name)), proof(link)]


def details(link: Link, other: PullRequest | None) -> list[Part]:
    """To follow the other PR's number: what it is, and what became of it."""
    name = link.statement.other
    if not other:
        return [f", which is {'not' if name.by == 'number' else 'of no PR'} in the data"] if name else []
    is_new = other.title and (link.kind not in _TITLE_REPEATS or other is link.subject)
    return [*([",", *titled(other, _TITLE_LENGTH)[1:]] if is_new else []), *which_clause(other)]


def one_for_each_pull(links: list[Link]) -> list[Link]:
    """A successor that also calls itself an alternative is told once, by the link that comes first."""
    first: dict[object, Link] = {}
    for link in links:
        pair = (link.actor.name, link.subject.name) if link.actor and link.subject else id(link)
        first.setdefault(pair, link)
    return list(first.values())


def _filled(phrase: str, link: Link) -> str:
    branch = short(link.branch, 50) if link.branch else ""
    return phrase.format(
        partly="partly " if link.partial else "",
        proposed="proposed " if link.actor else "",
        to=branch and f" to {branch}",
        on=branch and f" on the branch {branch}",
    )


def _field(link: Link) -> str:
    place = link.statement.place
    return "revert" if link.kind is Kind.REVERT and place != "comment" else place
