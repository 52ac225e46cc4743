"""The optional language model: what it is asked, how often, and what is made of its reply.

The ordinary answer comes first. The model is awaited outside the engine's thread, and whatever goes wrong leaves that
answer as it is.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from limits import RateLimitItemPerDay
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from prcite_bot.plan import for_model
from prcite_bot.plan.listing import last_query
from prcite_bot.plan.plans import NotUnderstood, Plan
from prcite_bot.present import paraphrase, prompts
from prcite_bot.present.model import Answer, Status
from prcite_bot.present.proposals import with_proposal
from prcite_bot.service.access import kept_from_model
from prcite_bot.service.code_reading import Told
from prcite_bot.service.endpoint import Endpoint, NoReply
from prcite_bot.service.engine import Engine, Question
from prcite_bot.settings import Settings
from prcite_index.model.text import storable
from prcite_index.store.catalog import EVERY_REPOSITORY

log = logging.getLogger(__name__)

_AT_ONCE = 2  # calls; a further question gets the ordinary answer, and doesn't queue
_FAILURES_IN_A_ROW, _REST = 3, 60  # seconds


class Task(NamedTuple):
    prompt: prompts.Prompt
    finish: Callable[[str], Answer]  # takes the model's reply, in the engine's thread


class Assistant:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._endpoint = settings, Endpoint(settings)
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._calls: set[asyncio.Task[str]] = set()
        self._failures, self._rests_until = 0, 0.0

    def task_for(self, question: Question, answer: Answer, engine: Engine) -> Task | None:
        """In the engine's thread. None where the model has nothing to add, or may not see what it would need."""
        if answer.context.code and answer.context is not question.context:  # code is never sent
            return None
        text = storable(question.text)
        plan = None if answer.context is question.context else answer.context.plan
        if answer.status is Status.ANSWERED and (intent := for_model.to_be_worded(text, plan)):
            sources = paraphrase.numbered_quotes(answer)
            spoken_of = {pull.repo_key for pull in (*answer.pulls, *answer.issues)}
            spoken_of |= {cited.pull.repo_key for cited in answer.markers}
            if not sources or spoken_of & self._withheld(engine):
                return None
            prompt = prompts.to_word({number: source.words for number, source in sources.items()}, intent)
            return Task(prompt, partial(paraphrase.with_paraphrase, answer, sources=sources))
        is_open = answer.status in (Status.UNSUPPORTED, Status.NO_MATCH) or answer.sure is False
        if not (is_open and for_model.is_unread(text, plan)):
            return None
        # A question may speak of any repository that its asker can see.
        if self._withheld(engine) & {repository.key for repository in engine.repositories(question.scope)}:
            return None
        if isinstance(plan, NotUnderstood) and last_query(question.context):
            alone = engine.answer(
                text, None, question.scope, question.home, login=question.login, git=lambda *_: Told()
            )
            if alone.context.plan != plan:  # it goes on from a list that the model would not know of
                return None
        prompt = prompts.to_plan(text, datetime.now(UTC).date())
        return Task(prompt, partial(_proposing, question._replace(text=text), plan, answer, engine))

    def assisted(self, question: Question, answer: Answer, engine: Engine) -> Answer:
        """For a caller who has nothing else to do meanwhile. It may be inside an event loop of its own."""
        if not (task := self.task_for(question, answer, engine)):
            return answer
        with ThreadPoolExecutor(1) as thread:
            return task.finish(thread.submit(asyncio.run, self.reply_to(task, None)).result())

    def _withheld(self, engine: Engine) -> set[str]:
        return kept_from_model(self._settings, engine.repositories(EVERY_REPOSITORY))

    async def reply_to(self, task: Task, person: Hashable | None) -> str:
        """Empty if there is none. `person` is None for the host, who has only the day's cap."""
        if len(self._calls) >= _AT_ONCE or time.monotonic() < self._rests_until or not self._may_call(person):
            return ""
        self._calls.add(call := asyncio.create_task(self._complete(task.prompt)))
        try:
            await asyncio.wait([call])
        finally:
            call.cancel()
            self._calls.discard(call)
        return "" if call.cancelled() else call.result()

    async def _complete(self, prompt: prompts.Prompt) -> str:
        try:
            reply = await self._endpoint.complete(prompt)
        except NoReply as error:
            log.warning("The language model gave no reply. %s", error)
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW:
                self._rests_until = time.monotonic() + _REST
            return ""
        self._failures = 0
        return reply

    def _may_call(self, person: Hashable | None) -> bool:
        caps = {"all": RateLimitItemPerDay(self._settings.llm_calls_per_day)}
        if person is not None:
            caps[f"person {person}"] = RateLimitItemPerDay(self._settings.llm_calls_per_person)
        # One cap's refusal must not use up the other.
        has_room = all(self._limiter.test(cap, key) for key, cap in caps.items())
        return has_room and all(self._limiter.hit(cap, key) for key, cap in caps.items())

    def stop(self) -> None:
        """Those who wait for the model get their ordinary answers now."""
        self._rests_until = float("inf")
        for call in self._calls:
            call.cancel()


def _proposing(question: Question, plan: Plan | None, answer: Answer, engine: Engine, reply: str) -> Answer:
    written = for_model.query_in(reply, question.text)
    query = written and engine.vetted(written, question.scope, question.home, question.login)
    if not query or (isinstance(plan, NotUnderstood) and for_model.adds_nothing(query, plan.partial)):
        return answer
    return with_proposal(answer, plan, query, question.text)
