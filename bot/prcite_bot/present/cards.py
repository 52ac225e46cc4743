"""A PR at a glance, for someone who asked nothing of it in particular."""

from collections.abc import Sequence

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.question import Context, Question
from prcite_bot.present import facts, outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.answerer import dated, newest
from prcite_bot.present.dispatch import from_record
from prcite_bot.present.model import Answer, Claim, Heading, Line, Part, Status, evidence_in
from prcite_bot.present.phrasing import cite, on_day, short, titled
from prcite_index.model.record import PullRequest
from prcite_index.store.catalog import Catalog, Entry


def card(entry: Entry, catalog: Catalog) -> Answer:
    pull = entry.pull
    lines: list[Line] = [Claim(pull, " was ", *opened, ".")] if (opened := _opened(pull)) else []
    told = lines_on(pull, Intent.PURPOSE, catalog)
    only_title = [cited.field for cited in evidence_in(told[0].parts)] == ["title"]  # which the heading has
    lines += told[1:] if only_title and lines else told
    for intent in (Intent.SIZE, *[Intent.LABELS] * bool(pull.labels)):
        if (found := facts.state_fact(pull, intent)).status is Status.ANSWERED:
            lines.append(Claim("It", *found.lines[0].parts[1:]))
    return answer_about([entry], lines)


def glance(entries: Sequence[Entry], catalog: Catalog) -> Answer:
    """A line each, since nobody asked."""
    lines: list[Line] = []
    for pull in (entry.pull for entry in entries):
        opened, standing = _opened(pull), outcomes.standing(pull, detailed=False)
        subject = titled(pull) if len(entries) > 1 or not (opened or standing) else [pull]
        told = [
            *([" was ", *opened] if opened else []),
            *([", and " if opened else " ", *standing] if standing else []),
        ]
        lines += [Claim(*subject, *told, "."), *aftermath(pull, catalog, also=())]
    return answer_about(entries, lines)


def lines_on(pull: PullRequest, intent: Intent, catalog: Catalog) -> list[Line]:
    return from_record(pull, intent, Question("", (intent,)), catalog).lines


def _opened(pull: PullRequest) -> list[Part]:
    by: list[Part] = [f" by {short(pull.author.value, 45)}", cite(pull, "author", pull.author)] if pull.author else []
    on: list[Part] = (
        [on_day(pull.created_at.value), cite(pull, "created_at", pull.created_at)] if pull.created_at else []
    )
    return ["opened", *by, *on] if by or on else []


def answer_about(entries: Sequence[Entry], lines: list[Line]) -> Answer:
    pulls = tuple(entry.pull for entry in entries)
    context = Context(tuple(entry.key for entry in entries), (Intent.PURPOSE,), choosing=len(entries) > 1)
    lines = [*lines, *(Heading(pull, " is titled", *titled(pull)[1:], ".") for pull in pulls if len(pulls) == 1)]
    first = next(line for line in lines if isinstance(line, Claim))
    ordered = (first, *(line for line in lines if line is not first))
    return dated(Answer(Status.ANSWERED, ordered, pulls, as_of=newest(pulls), context=context))
