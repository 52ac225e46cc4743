"""The one line, given unasked, on what became of a PR. A fix that was taken out again is never offered without it."""

from collections.abc import Collection

from prcite_bot.present.links import done_to, named, quoted
from prcite_bot.present.model import Claim, Line, Part
from prcite_bot.present.outcomes import which_clause
from prcite_bot.present.phrasing import cite, evidence, on_day, series
from prcite_index.model.history import iso_time
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.links import Link, landed_reverts, links_to, namesake, with_relands
from prcite_index.query.releases import How, presence_of
from prcite_index.store.catalog import Catalog

WARNINGS = frozenset({Kind.BLAME})
NEWS = frozenset({Kind.BLAME, Kind.FOLLOW_UP})
_NAMED = 3


def aftermath(pull: PullRequest, catalog: Catalog, also: Collection[Kind] = WARNINGS) -> list[Line]:
    """A revert or a successor is always told. Failing those, so are the kinds of link in `also`."""
    links = with_relands(links_to(pull, catalog), catalog)
    if pushed := pushed_revert(pull, links, catalog):
        return pushed
    if parts := fate(pull, links, catalog):
        return [Claim("It ", *parts, ".")]
    told = [link for link in links if link.kind in also and link.actor and link.actor.outcome is not Outcome.CLOSED]
    if blame := [link for link in told if link.kind is Kind.BLAME]:
        ending: list[Part] = [", which says: " if len(blame) == 1 else "; the first says: ", quoted(blame[0])]
        actors = _actors(blame) if len(blame) > 1 else named(blame[0], blame[0].actor)[:1]
        return [Claim("It was later blamed for a problem by ", *actors, *ending)]
    if follow_ups := [link for link in told if link.kind is Kind.FOLLOW_UP and link.landed]:
        return [Claim("It was followed up by ", *_actors(follow_ups), ".")]
    return []


def fate(pull: PullRequest, links: list[Link], catalog: Catalog) -> list[Part]:
    """The predicate of "It ..." for a PR that was reverted, relanded or superseded."""
    reverts = [link for link in links if link.kind is Kind.REVERT and link.landed]
    again = [link for link in links if link.kind is Kind.RELAND and link.landed]
    if reverts:
        # The most telling is a whole revert on its own branch, and of those the first.
        revert = min(reverts, key=lambda link: (bool(link.branch), link.partial, not link.actor))
        landing = pull.merged_at or (pull.closed_at if pull.outcome is Outcome.MERGED else None)
        if landing and not revert.statement.other and revert.at and revert.at < landing.value:
            landed = cite(pull, "merged_at" if pull.merged_at else "closed_at", landing)
            return [*done_to(revert), on_day(revert.at), f", and landed again{on_day(landing.value)}", landed]
        parts = done_to(revert, "was later ")
        since = [link for link in again if not (link.at and revert.at) or link.at >= revert.at]
        return [*parts, ", and relanded by ", *_relanded(since[-1], catalog)] if since else parts
    if again:
        return ["was presumably reverted, since it was later relanded by ", *_relanded(again[-1], catalog)]
    successor = _successor_of(pull, links)
    if not (successor and successor.landed) and (again_as := same_work(pull, catalog)):
        return again_as
    return [*done_to(successor), *(which_clause(successor.actor) if successor.actor else [])] if successor else []


def same_work(pull: PullRequest, catalog: Catalog) -> list[Part]:
    """Nobody stated this link, so the predicate gives its grounds."""
    other = namesake(pull, catalog)
    if not (other and other.title and other.author):
        return []
    title, author = cite(other, "title", other.title), cite(other, "author", other.author)
    return ["was followed by ", other, ", with the same title", title, " and author", author, *which_clause(other)]


def pushed_revert(pull: PullRequest, links: list[Link], catalog: Catalog) -> list[Line]:
    """A revert that only a clone knows of, since it was pushed without a PR."""
    last = [link for link in links if link.kind in (Kind.REVERT, Kind.RELAND) and link.landed and not link.branch][-1:]
    return [] if last and last[0].kind is Kind.REVERT else _reverted_by_commit(pull, catalog)


def _reverted_by_commit(pull: PullRequest, catalog: Catalog) -> list[Line]:
    """Where the default branch has lost the PR to a revert that is no PR itself."""
    presence = presence_of(pull, catalog)
    step = presence.last_step(presence.history.tags.trunk) if presence else None
    if not (presence and step and step.how is How.REVERT) or presence.history.pull_of(step.node):
        return []
    proof = evidence(pull, "revert", step.node.sha, presence.history.summary.source)
    day = iso_time(step.node.gist.at)[:10]
    return [Claim(pull, f" was reverted on {day} by the commit {step.node.sha[:7]}", proof, ", which names no PR.")]


def _successor_of(pull: PullRequest, links: list[Link]) -> Link | None:
    """The one that landed, if any did. Only for a closed PR is one that hasn't landed, or an alternative, news."""
    is_closed = pull.outcome is Outcome.CLOSED
    found = [
        link
        for link in links
        if (link.kind is Kind.SUCCESSOR and (is_closed or link.landed))
        or (link.kind is Kind.ALTERNATIVE and link.landed and pull.outcome is not Outcome.MERGED)
    ]
    return min(found, key=lambda link: (link.kind is not Kind.SUCCESSOR, not link.landed), default=None)


def _relanded(link: Link, catalog: Catalog) -> list[Part]:
    undone = landed_reverts(link.actor, catalog)[-1:] if link.actor else []
    return [*named(link, link.actor), *(part for last in undone for part in (", which in turn ", *done_to(last)))]


def _actors(links: list[Link]) -> list[Part]:
    return series([named(link, link.actor) for link in links], length=_NAMED * 28)
