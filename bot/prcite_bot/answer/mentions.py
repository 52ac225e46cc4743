"""What other PRs, and a PR's own thread, say of its backports, successors and regressions. The words are quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from prcite_bot.answer.model import Claim, Finding, Line, Note, Quoted, not_recorded
from prcite_bot.answer.outcomes import which_clause
from prcite_bot.answer.phrasing import quote, said
from prcite_bot.answer.sentences import sentences
from prcite_index.record import PullRequest
from prcite_index.store.catalog import Catalog

_SHOWN = 3
_MOST_READ = 50
_ANY_PULL = r"(?:#|/pull/)\d+"


class Tie(NamedTuple):
    noun: str
    asked: str  # in the question
    stated: str  # in a later PR, with PULL for the reference to this one
    noted: str | None  # in this PR's own comments


_TIES = [
    Tie("backport of", "back.?p[ro]|cherry", r"back-?port.*PULL|PULL.*back-?port|Github-Pull: PULL", "back-?port"),
    Tie(
        "successor to",
        "replac|superse|succes|took over|take over|picked|became|become|reland|continu",
        r"(?:supersed|replac|alternative|continu|pick|reviv|re-?land|re-?open|rebase|rework|t[ao]+ke?s? over)\w*"
        r"(?: \w+){0,3}:? PULL",
        rf"(?:supersed|replac|in favou?r of|continu|picked up|moved to|t[ao]+ke?n? (?:\w+ )?over|reopened)"
        rf".{{0,80}}{_ANY_PULL}",
    ),
    Tie(
        "regression blamed on",
        "br[eo]a?k|regres|blame|fallout|cause",
        r"(?:regress\w*|broken?|breakage|bug|crash\w*)(?: \w+){0,2} (?:from|by|in|after|since) (?:PR )?PULL"
        r"|PULL (?:\w+ )?(?:broke|caused|introduced an? (?:\w+ )?(?:bug|regression))",
        None,
    ),
    Tie(
        "follow-up to",
        "follow",
        r"follow.?ups?\b.{0,40}PULL|PULL.{0,20}follow.?up",
        rf"follow.?up.{{0,80}}{_ANY_PULL}",
    ),
]
_MENTION = Tie("later PR that mentions", "", "PULL", None)
_SUCCESSOR = _TIES[1]


def related(pull: PullRequest, question: str, catalog: Catalog) -> Finding:
    tie = next((tie for tie in _TIES if re.search(tie.asked, question, re.I)), _MENTION)
    lines = [*list(_in_later_pulls(pull, tie, catalog))[:_SHOWN], *list(_in_own_thread(pull, tie))[:_SHOWN]]
    if not lines:
        return not_recorded(Note(f"I found no {tie.noun} ", pull, " in the data."))
    return Finding(lines[: _SHOWN + 1])


def successor_lines(pull: PullRequest, catalog: Catalog) -> list[Line]:
    """For a closed PR: where its work went on."""
    return [*_in_later_pulls(pull, _SUCCESSOR, catalog), *_in_own_thread(pull, _SUCCESSOR)][:1]


def _in_later_pulls(pull: PullRequest, tie: Tie, catalog: Catalog) -> Iterator[Line]:
    if not pull.repo:
        return
    reference = rf"(?:(?<![\w/])#|(?:https://\S+/)?{re.escape(pull.repo)}(?:#|/pull/)){pull.number}\b"
    pattern = re.compile(tie.stated.replace("PULL", reference), re.I | re.S)
    for entry in catalog.by_ids(catalog.holding([str(pull.number)])[:_MOST_READ]):
        other = entry.pull
        if other.repo_key == pull.repo_key and other.number > pull.number and (words := _stating(other, pattern)):
            yield Claim("The later ", other, *which_clause(other), f"{',' * bool(other.outcome)} says: ", words)


def _stating(pull: PullRequest, pattern: re.Pattern[str]) -> Quoted | None:
    texts = (
        [(sentence.text, pull.description) for sentence in sentences(pull.description.value)]
        if pull.description
        else []
    )
    for text, fact in texts + ([(pull.title.quote, pull.title)] if pull.title else []):
        if found := pattern.search(text[:1000]):
            start = text.find(" ", found.start() - 100) + 1 if found.start() > 100 else 0
            words = quote(pull, "title" if fact is pull.title else "description", text[start:], fact.source, limit=220)
            return words._replace(starts_late=start > 0)
    return None


def _in_own_thread(pull: PullRequest, tie: Tie) -> Iterator[Line]:
    """Latest first. Bots count here, since it is they who report backports."""
    for remark in reversed(pull.comments) if tie.noted else ():
        stating = (
            found.text for found in sentences(remark.body) if re.search(tie.noted or "", found.text, re.I | re.S)
        )
        if words := next(stating, None):
            yield Claim("On ", pull, ", ", *said(pull, remark, words))
