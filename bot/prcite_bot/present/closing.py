"""Why a PR was closed, as far as its thread says."""

import re

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Part, not_recorded
from prcite_bot.present.phrasing import QUOTE_LENGTH, said, silent_on
from prcite_bot.present.sentences import opening, run_from, sentences, substance
from prcite_index.model.record import PullRequest, Remark, value_of

_CLOSING = re.compile(r"\bclos(?:e|ed|ing)\b|supersed|in favou?r of|replaced by|up for grabs|abandon|withdraw", re.I)
_REASON = re.compile(
    r"duplicate|no longer|won['’]?t|not going to|obsolete|NACK|already|out of scope|don['’]t (?:think|want)|not worth"
    r"|(?:fixed|done|included|addressed) (?:by|in)|not needed|unnecessary|instead",
    re.I,
)
_LOOKED_BACK = 6


def reasons(pull: PullRequest, sure: bool = False) -> list[list[Part]]:
    """The comments at its closing that read like a reason, or were made on that day, the likeliest first.

    With `sure`, only those that are both: nobody asked, so a guess would be noise.
    """
    closed = (value_of(pull.closed_at) or "9")[:10]
    before = [remark for remark in pull.remarks if not remark.bot and (remark.at or "")[:10] <= closed]
    weighed = []
    for distance, remark in enumerate(reversed(before[-_LOOKED_BACK:])):
        cue, words = _reason_in(remark)
        same_day = (remark.at or "")[:10] == closed and not remark.path
        if words and ((cue and same_day) if sure else (cue or (same_day and substance(words) > 2))):
            weighed.append((cue + same_day + 3 * (substance(words) > 2) - distance / 3, said(pull, remark, words)))
    return [parts for _, parts in sorted(weighed, key=lambda pair: -pair[0])]


def _reason_in(remark: Remark) -> tuple[int, str | None]:
    found = sentences(remark.body)
    for cue, pattern in ((2, _CLOSING), (1, _REASON)):
        if telling := next((sentence for sentence in found if pattern.search(sentence.text)), None):
            # "Closing." gives no reason; the sentences before it do.
            earlier = (other for other in found if other.block is telling.block and other.start <= telling.start)
            first = next((other for other in earlier if len(other.through(telling)) <= QUOTE_LENGTH), telling)
            words = run_from(first, found, QUOTE_LENGTH)
            return cue, words if substance(words) > 2 else opening(remark.body, QUOTE_LENGTH)
    return 0, opening(remark.body, QUOTE_LENGTH)


def why_closed(pull: PullRequest) -> Finding:
    if found := reasons(pull):
        others = [Claim(*parts) for parts in found[1:3]]
        return Finding([Claim("Before ", pull, " was closed, ", *found[0]), *others, *outcomes.outcome_line(pull)])
    spoken = [(remark, opening(remark.body, QUOTE_LENGTH)) for remark in pull.remarks[-3:] if not remark.bot]
    last = [Claim("In its last comment, ", *said(pull, remark, words)) for remark, words in spoken if words][-1:]
    return not_recorded(silent_on(pull, "why", "was closed"), *outcomes.status(pull).lines[:2], *last)
