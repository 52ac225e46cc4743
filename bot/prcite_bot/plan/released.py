"""Storage formats 1 and 2 kept a conversation's last words and intents, and no plan. This makes the plan."""

from collections.abc import Callable

from msgspec.structs import replace

from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_ONE_PULL, LISTS, SEARCHES, Intent
from prcite_bot.plan.plans import Await, Card, Context, Event, Lookup, Plan, Search, Similar
from prcite_bot.plan.searches import wanted_by

_REQUESTS: dict[str, Plan] = {
    "similar": Similar(),
    "card": Card(),
    "landing": Await(event=Event.LANDING),
    "releasing": Await(event=Event.RELEASING),
}


def upgraded(context: Context, read_list: Callable[[str, Context], Plan | None]) -> Context:
    if context.plan or not context.intents:
        return context
    first = context.intents[0]
    plan: Plan | None = _REQUESTS.get(first)
    if first in LISTS:
        for turn in context.text.split("\n"):
            plan = read_list(turn, Context(plan=plan)) or plan
    elif first in SEARCHES:
        plan = Search(wanted_by(context.text, attempts=first == Intent.TRIED))
    asks = tuple(aspect_of(Intent(name), context.text) for name in context.intents if name in ABOUT_ONE_PULL)
    return replace(context, plan=plan or Lookup(asks=asks), intents=())
