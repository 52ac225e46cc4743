"""Why a PR was closed: what was said as it closed, and what stood against it by then."""

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Line, Part, not_recorded
from prcite_bot.present.phrasing import silent_on, voiced
from prcite_bot.present.stands import role_of
from prcite_index.model.record import PullRequest, value_of
from prcite_index.threads.ending import closing_words, ending
from prcite_index.threads.stands import stands
from prcite_index.threads.thread import Thread


def reasons(pull: PullRequest, sure: bool = False) -> list[list[Part]]:
    return [voiced(pull, excerpt) for excerpt in closing_words(Thread(pull), sure)]


def why_closed(pull: PullRequest) -> Finding:
    thread = Thread(pull)
    everyone = stands(thread)
    found = ending(thread, everyone)
    context: list[Line] = [
        *(Claim(*voiced(pull, one, role_of(one, everyone))) for one in found.objections),
        *(Claim(*voiced(pull, one, "asked for last")) for one in found.requests),
    ]
    if not found.closing:
        last = [Claim("In its last comment, ", *voiced(pull, one)) for one in found.last_words]
        if found.objections:
            first = Claim(pull, " ", *outcomes.standing(pull), ". Nobody said why, but it had met with objections.")
            return Finding([first, *context, *last])
        return not_recorded(silent_on(pull, "why", "was closed"), *outcomes.status(pull).lines[:2], *context, *last)
    best, *others = found.closing
    is_later = (best.remark.at or "")[:10] > (value_of(pull.closed_at) or "9")[:10]
    first = Claim("After " if is_later else "Before ", pull, " was closed, ", *voiced(pull, best))
    return Finding([first, *(Claim(*voiced(pull, one)) for one in others), *context, *outcomes.outcome_line(pull)])
