"""Answers to questions about a PR's links: its reverts, backports, successors, follow-ups, regressions and bases."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Direction
from prcite_bot.present import closing, facts, outcomes
from prcite_bot.present.aftermath import aftermath, pushed_revert, same_work
from prcite_bot.present.links import details, done_by, done_to, one_for_each_pull, testimony
from prcite_bot.present.model import Claim, Finding, Line, Note, not_recorded
from prcite_bot.present.phrasing import cite, quote, said, short
from prcite_bot.present.purpose import explanation
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.query.links import Link, links_from, links_to, mentioning, with_relands
from prcite_index.store.catalog import Catalog
from prcite_index.threads.sentences import sentences, within_reach

_SHOWN = 5
_VERSION = re.compile(r"\d+\.(?:\d+|x)")
_MUST_LAND = frozenset({Kind.REVERT, Kind.RELAND, Kind.BACKPORT})
_NEEDS_ITS_WORDS = frozenset({Kind.BLAME, Kind.SUCCESSOR, Kind.FAILED_BACKPORT, Kind.DEPENDENCY})


class _Topic(NamedTuple):
    kinds: tuple[Kind, ...]  # the one asked for, then those that are worth telling with it
    none_to: str  # "The data shows ... #12."
    none_from: str  # "The data doesn't say that #12 ..."


_RELANDS = _Topic((Kind.RELAND, Kind.REVERT), "no reland of", "relands anything")
_TOPICS = {
    Intent.REVERTS: _Topic((Kind.REVERT, Kind.RELAND), "no revert of", "reverts anything"),
    Intent.BACKPORTS: _Topic((Kind.BACKPORT, Kind.FAILED_BACKPORT), "no backport of", "is a backport"),
    Intent.SUCCESSORS: _Topic(
        (Kind.SUCCESSOR, Kind.RELAND, Kind.ALTERNATIVE, Kind.SPLIT), "no successor to", "replaces another PR"
    ),
    Intent.FOLLOW_UPS: _Topic(
        (Kind.FOLLOW_UP, Kind.BLAME, Kind.RELAND, Kind.REVERT), "no follow-up to", "is a follow-up"
    ),
    Intent.REGRESSIONS: _Topic((Kind.BLAME, Kind.REVERT), "nothing that is blamed on", "blames another PR"),
    Intent.DEPENDENCIES: _Topic((Kind.DEPENDENCY, Kind.STACK), "no PR that builds on", "depends on another PR"),
    Intent.STACK: _Topic((Kind.STACK, Kind.DEPENDENCY), "no PR that is stacked on", "is part of a stack"),
    Intent.RELATED: _Topic(tuple(Kind), "no PR that is linked to", "is linked to another PR"),
}
# By the kind that was asked for and the kind that was found.
_CAVEATS = {
    (Kind.BACKPORT, Kind.FAILED_BACKPORT): "The data shows no backport made by hand since.",
    (Kind.REVERT, Kind.RELAND): "So it was presumably reverted first, although the data doesn't hold that revert.",
}


def relations(pull: PullRequest, aspect: Aspect, catalog: Catalog) -> Finding:
    intent, topic = aspect.intent, _RELANDS if aspect.wants_reland else _TOPICS[aspect.intent]
    every = with_relands(links_to(pull, catalog), catalog)
    received, given = _in_order(every, topic), _in_order(links_from(pull, catalog), topic)
    version = aspect.versions[0] if intent is Intent.BACKPORTS and aspect.versions else None
    fitting = [link for link in received if not version or _is_for(link, version)]
    if aspect.wants_reland and not any(link.kind is Kind.RELAND for link in fitting):
        fitting = []
    if aspect.direction is Direction.FROM or (aspect.direction is None and given and not fitting):
        return _given(pull, aspect, topic, given, received)

    besides = [link for link in received if link not in fitting] + given[: _SHOWN if intent is Intent.RELATED else 1]
    rest = _lines(pull, besides, leading=False)
    if intent is Intent.RELATED:
        rest += _mentions(pull, every + given, catalog)
    if intent is Intent.REVERTS and not aspect.wants_reland and (pushed := pushed_revert(pull, every, catalog)):
        first = pushed[0].answering(True) if aspect.is_polar else pushed[0]
        return Finding([first, *_lines(pull, fitting, leading=False), *rest])
    if fitting:
        return Finding([*_received(pull, aspect, topic, fitting), *rest])
    if intent in (Intent.SUCCESSORS, Intent.RELATED) and (again := same_work(pull, catalog)):
        return Finding([Claim(pull, " ", *again, "."), *rest])
    if rest and intent is Intent.RELATED:
        return Finding(rest)
    if version and aspect.is_polar and any(link.kind is Kind.BACKPORT for link in received):
        first = Claim(f"No, not to {version}: ", *rest[0].parts)
        return Finding([first, *rest[1:]])
    silence = Note(f"The data shows {topic.none_to} ", pull, f" to {version}." if version else ".")
    return not_recorded(silence, *(rest or _nearest(pull, intent, every, catalog)))


def _given(pull: PullRequest, aspect: Aspect, topic: _Topic, given: list[Link], received: list[Link]) -> Finding:
    other_way = _lines(pull, received[:1], leading=False)
    if not given:
        return not_recorded(Note("The data doesn't say that ", pull, f" {topic.none_from}."), *other_way)
    first, *more = _lines(pull, given)
    is_yes = aspect.is_polar and aspect.direction is Direction.FROM and given[0].kind is topic.kinds[0]
    return Finding([first.answering(True) if is_yes else first, *more, *other_way])


def _received(pull: PullRequest, aspect: Aspect, topic: _Topic, links: list[Link]) -> list[Line]:
    link, (first, *more) = links[0], _lines(pull, links)
    caveat = _CAVEATS.get((topic.kinds[0], link.kind)) if link.landed or not link.actor else None
    who = facts.state_fact(link.actor, Intent.AUTHOR).lines if aspect.wants_person and link.actor else []
    if aspect.is_polar and link.kind is topic.kinds[0] and not link.partial:
        # A revert or a backport that is only proposed has not happened.
        is_undone = link.kind in _MUST_LAND and link.actor and not link.landed
        first = first.answering(not is_undone)
    return [first, *who, *more, *([Note(caveat)] if caveat else [])]


def _in_order(links: list[Link], topic: _Topic) -> list[Link]:
    """The kind asked for first; within a kind what took effect, and then what is on the PR's own branch."""
    done = {link.branch for link in links if link.kind is Kind.BACKPORT and link.landed}
    found = [
        link
        for link in links
        if link.kind in topic.kinds and (link.kind is not Kind.FAILED_BACKPORT or link.branch not in done)
    ]
    found.sort(key=lambda link: (topic.kinds.index(link.kind), not link.landed, not link.actor, bool(link.branch)))
    return one_for_each_pull(found)


def _is_for(link: Link, version: str) -> bool:
    """ "0.11" fits `release-0.11` and `0.11.x`; "24.1" fits `24.x`. A branch that is unknown may be the one."""
    theirs = _VERSION.search(link.branch or "")
    if not theirs:
        return True
    pairs = zip(version.split("."), theirs[0].split("."), strict=True)
    return all(one == other or "x" in (one, other) for one, other in pairs)


def _lines(pull: PullRequest, links: list[Link], leading: bool = True) -> list[Line]:
    """A line for each. Those that lead the answer get the first one's reason, or its words."""
    lines: list[Line] = []
    for link in links[:_SHOWN]:
        leads, is_subject = leading and link is links[0], link.actor is not pull
        predicate = done_to(link) if is_subject else done_by(link)
        if leads or link.statement.other:
            lines.append(Claim(pull, " ", *predicate, *details(link, link.actor if is_subject else link.subject), "."))
        if leads and link.kind is Kind.REVERT and link.actor and is_subject:
            lines += [Claim(link.actor, " says why: ", words) for _, words in explanation(link.actor)[:1]]
        elif not link.statement.other or link.kind is Kind.BLAME or (leads and link.kind in _NEEDS_ITS_WORDS):
            lines.append(Claim(*testimony(link)))
        if leads and is_subject and link.actor and not link.statement.passive:
            lines += _last_words(pull, rf"\b{link.actor.number}\b", value_of(pull.closed_at) or "9")[:1]
    return [*lines, Note(f"There are {len(links) - _SHOWN} more.")] if len(links) > _SHOWN else lines


def _nearest(pull: PullRequest, intent: Intent, links: list[Link], catalog: Catalog) -> list[Line]:
    """What bears on the question, where no link answers it."""
    if intent is Intent.BACKPORTS and (talk := list(_talk_of_backports(pull))):
        return talk[:2]
    if pull.outcome is not Outcome.MERGED:
        closed = closing.reasons(pull)[:1] if intent is Intent.SUCCESSORS and pull.outcome is Outcome.CLOSED else []
        why = [Claim("Before that, ", *reason) for reason in closed]
        return [*outcomes.outcome_line(pull), *why, *aftermath(pull, catalog)]
    if intent in (Intent.FOLLOW_UPS, Intent.SUCCESSORS):
        return _mentions(pull, links, catalog, only_later=True)
    return aftermath(pull, catalog)


def _talk_of_backports(pull: PullRequest) -> Iterator[Line]:
    for label in pull.labels:
        if re.search("back.?port|cherry", label.value, re.I):
            yield Claim(f"It is labelled {short(label.value, 50)}", cite(pull, "labels", label), ".")
    yield from _last_words(pull, "[Bb]ack-?port")


def _last_words(pull: PullRequest, pattern: str, since: str = "") -> list[Line]:
    """The sentences in its thread that match, the latest first."""
    lines: list[Line] = []
    for remark in within_reach(remark for remark in reversed(pull.comments) if re.search(pattern, remark.body)):
        if not remark.bot and (remark.at or "") >= since[:10]:
            stating = [found.text for found in sentences(remark.body) if re.search(pattern, found.text)]
            lines += [Claim("On ", pull, ", ", *said(pull, remark, words)) for words in stating[:1]]
    return lines


def _mentions(pull: PullRequest, links: list[Link], catalog: Catalog, only_later: bool = False) -> list[Line]:
    linked = {other.name for link in links for other in (link.actor, link.subject) if other}
    found: list[Line] = [
        Claim(other, " only mentions ", pull, ": ", quote(other, "description", words.value, words.source, limit=220))
        for other, words in mentioning(pull, catalog)
        if other.name not in linked and (other.number > pull.number or not only_later)
    ]
    return [*found[:3], Note(f"So do {len(found) - 3} more.")] if len(found) > 3 else found
