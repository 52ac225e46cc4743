"""A language model's reading of a question, restated for the asker to confirm. It gives no figure."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from prcite_bot.plan.plans import NotUnderstood, Plan, Proposed, Search
from prcite_bot.present.figures import measure_of
from prcite_bot.present.lists import extremes_of
from prcite_bot.present.model import Answer, Note, Status
from prcite_bot.present.restating import describe, phrase
from prcite_index.query import syntax
from prcite_index.query.expr import Query
from prcite_index.query.fields import FIELDS, Type


def with_proposal(answer: Answer, plan: Plan | None, query: Query, question: str) -> Answer:
    """`plan` is our own. A search keeps its guesses, since the question may have been one after all."""
    reading = ", ".join(_restated(query))
    proposal = (
        Note(f"A language model read your question as: {reading} (", syntax.show(query), ")."),
        Note('It may have misread you. If that is what you meant, say "go ahead".'),
    )
    context = structs.replace(answer.context, plan=Proposed(query), more=0, text=question)
    if isinstance(plan, Search) and answer.status is not Status.UNSUPPORTED:
        first, *rest = answer.lines
        return replace(answer, lines=(first, *proposal, *rest), offer=reading, context=context)
    first = answer.lines[0] if isinstance(plan, NotUnderstood) else Note("I didn't understand that myself.")
    return Answer(Status.UNSUPPORTED, (first, *proposal), offer=reading, context=context)


def _restated(query: Query) -> Iterator[str]:
    is_figure = query.measure not in ("list", "notes") or query.sides or (query.by and query.measure == "list")
    among = describe(query.where)
    if query.measure == "notes":
        yield f"release notes for {among}"
    elif query.measure in ("list", "count"):
        yield f"the number of {among}" if is_figure else among
    else:
        yield f"the {measure_of(query)}, over {among}"
    if query.sides:
        yield " against ".join(f"those {phrase(side)}" for side in query.sides)
    elif query.by == "open-on":
        yield f"as open at the end of each {query.step or 'period'}"
    elif query.by and FIELDS[query.by].type is Type.DATE:
        yield f"by the {query.step or 'date'} {query.by}"
    elif query.by:
        yield f"by {query.by}, the {'lowest' if query.ascending else 'highest'} first"
    elif query.sort:
        yield f"from the {extremes_of(query.sort)[query.ascending]}"
    if query.limit:
        yield f"only the first {query.limit}"
