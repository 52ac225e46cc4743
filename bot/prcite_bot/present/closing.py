"""Why a PR was closed: what was said as it closed, and what stood against it by then."""

from prcite_bot.present import outcomes
from prcite_bot.present.aftermath import fate
from prcite_bot.present.model import Claim, Finding, Line, Part, not_recorded
from prcite_bot.present.phrasing import asked_last, silent_on, voiced
from prcite_bot.present.stands import role_of
from prcite_index.model.record import PullRequest, value_of
from prcite_index.query.links import links_to
from prcite_index.store.catalog import Catalog
from prcite_index.threads.ending import closing_words, ending, is_a_reason
from prcite_index.threads.stands import stands
from prcite_index.threads.thread import Thread


def reasons(pull: PullRequest) -> list[list[Part]]:
    return [voiced(pull, excerpt) for excerpt in closing_words(Thread(pull))]


def background(pull: PullRequest) -> list[Line]:
    """What stood against it, for an answer that has given its closing."""
    thread = Thread(pull)
    everyone = stands(thread)
    return [Claim(*voiced(pull, one, role_of(one, everyone))) for one in ending(thread, everyone).objections]


def why_closed(pull: PullRequest, catalog: Catalog, as_news: bool = False) -> Finding:
    """`as_news` is for someone who takes it to be open, and so must first hear that it is not."""
    thread = Thread(pull)
    everyone = stands(thread)
    found = ending(thread, everyone)
    context: list[Line] = [
        *(Claim(*voiced(pull, one, role_of(one, everyone))) for one in found.objections),
        *(Claim(*asked_last(pull, one)) for one in found.requests),
        *(Claim(*voiced(pull, one, "its author" if thread.is_authors(one.remark) else "")) for one in found.last_words),
    ]
    closing = [Claim(*voiced(pull, one)) for one in found.closing]
    if as_news:
        status = outcomes.status(pull)
        return status._replace(lines=[*status.lines, *closing, *context])
    is_explained = closing and is_a_reason(found.closing[0], thread)
    if not is_explained and (gave_way := fate(pull, links_to(pull, catalog), catalog)):
        return Finding([Claim(pull, " ", *outcomes.standing(pull), ". It ", *gave_way, "."), *closing, *context])
    if not (closing or found.objections or found.requests):
        return not_recorded(silent_on(pull, "why", "was closed"), *outcomes.status(pull).lines[:2], *context)
    if not is_explained:
        first = Claim(pull, " ", *outcomes.standing(pull), ". I found no stated reason, but this was said:")
        return Finding([first, *closing, *context])
    is_later = (found.closing[0].remark.at or "")[:10] > (value_of(pull.closed_at) or "9")[:10]
    first = Claim("After " if is_later else "Before ", pull, " was closed, ", *closing[0].parts)
    return Finding([first, *closing[1:], *context, *outcomes.outcome_line(pull)])
