"""What an answer admits while the models are being prepared."""

from dataclasses import replace

from prcite_bot.plan.plans import Lookup, Plan, Refusal, Search, Several, Similar
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer, Note, Status

_TOO_UNSURE, _SURE = 0.25, 0.8
_STILL = "I'm still preparing my models"
_AGAIN = "Ask again in a few minutes."


def hedged(answer: Answer, plan: Plan, certainty: float, skimmed: bool, by_words: bool) -> Answer:
    """`certainty` is that of the plan. A list or a figure needs no hedge, since it accounts for every word."""
    is_guess = isinstance(plan, Lookup | Several) or (isinstance(plan, Refusal) and not plan.details)
    if is_guess and certainty < _TOO_UNSURE and not skimmed:
        why = f"{_STILL}, and can't tell yet what that asks. Ask again in a few minutes, or in plainer words."
        return replace(refuse(why), context=answer.context)
    if skimmed and isinstance(plan, Lookup) and answer.status is Status.NOT_RECORDED:
        return replace(refuse(f"{_STILL}, and can't read that thread closely yet. {_AGAIN}"), context=answer.context)
    if skimmed or (by_words and isinstance(plan, Search | Similar)):
        note = Note(f"{_STILL}, so I went by the words alone and may have missed something.")
    elif is_guess and certainty < _SURE:
        note = Note(f"{_STILL}, so I may have misread the question.")
    else:
        return answer
    return replace(answer, lines=(*answer.lines, note))
