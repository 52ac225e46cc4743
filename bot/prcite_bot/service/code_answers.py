"""Join what git told to the rest of an answer: the plan's other reading, and what else was asked of the PR."""

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Aspect, Blame, CodePlan, Diff, Lookup, Plan, Search, Trace, by_key
from prcite_bot.present import lookups
from prcite_bot.present.model import Answer, Status
from prcite_bot.service.code_reading import Told
from prcite_index.model.record import PullRequest
from prcite_index.query.lookup import Match, look_up
from prcite_index.store.catalog import Catalog

CodeReader = Callable[[CodePlan, Catalog], Told]


def from_code(
    plan: CodePlan,
    scope: Catalog,
    git: CodeReader,
    answer_of: Callable[[Plan], Answer],
    not_one: Callable[[Match, Catalog], Answer],
) -> Answer:
    if isinstance(plan, Diff):
        if len((match := look_up(plan.pulls[0], scope)).likeliest) != 1:
            unclear = not_one(match, scope)
            waiting = structs.replace(unclear.context, plan=structs.replace(plan, pulls=(), otherwise=None))
            return lookups.dated(replace(unclear, context=waiting))
        plan = structs.replace(plan, pulls=by_key(match.likeliest[0].key))
    told = git(plan, scope)
    if not (answer := told.answer):
        assert not isinstance(plan, Blame) and plan.otherwise
        return _followed_by(told, answer_of(plan.otherwise), plan.otherwise)
    # To a follow-up, it is an answer about the PR that was found.
    about = Lookup(by_key(*answer.context.pulls), (Aspect(Intent.PURPOSE),))
    context = structs.replace(answer.context, plan=about if about.pulls else answer.context.code)
    if not isinstance(plan, Trace) and plan.asks and about.pulls:
        other = answer_of(structs.replace(about, asks=plan.asks))
        is_first = other.status is Status.ANSWERED and not isinstance(plan, Diff)  # "which release added `x`?"
        lines = (*other.lines[:1], *answer.lines) if is_first else (*answer.lines, *other.lines)
        answer = replace(answer, lines=lines)
    return lookups.dated(replace(answer, context=context))


def _followed_by(told: Told, answer: Answer, plan: Plan) -> Answer:
    """Only a search needs the excuse. Any other reading is an answer in its own right."""
    if not told.lines or not (isinstance(plan, Search) or answer.status is not Status.ANSWERED):
        return answer
    named = (part for line in told.lines for part in line.parts if isinstance(part, PullRequest))
    pulls = {(pull.project, pull.number): pull for pull in (*answer.pulls, *named)}
    return lookups.dated(replace(answer, lines=(*answer.lines, *told.lines), pulls=tuple(pulls.values())))
