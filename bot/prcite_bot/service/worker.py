"""Answers for the event loop. SQLite and the models live in one worker thread, so the loop never waits for them."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple, TypeVar
from weakref import WeakValueDictionary

from prcite_bot.plan.plans import Await, Context, Earlier, Export, Glance, More, Pick, Plan, Search, Similar, by_key
from prcite_bot.present.cards import News
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer, Note, Status
from prcite_bot.service.access import scope_at
from prcite_bot.service.children import run_child
from prcite_bot.service.code_answers import CodeReader
from prcite_bot.service.conversations import Conversations, Exchange, Place
from prcite_bot.service.digesting import QUERIES, Edition, landings
from prcite_bot.service.digests import Digest, Digests, Topic
from prcite_bot.service.engine import Engine, Question, ScopeRule
from prcite_bot.service.feedback import Feedback
from prcite_bot.service.git_threads import GitThreads
from prcite_bot.service.logins import Logins
from prcite_bot.service.optional import assistant_for
from prcite_bot.service.servers import Servers
from prcite_bot.service.watches import Watch, Watches
from prcite_bot.settings import Settings
from prcite_index.errors import EmptyIndex
from prcite_index.model.record import PullRequest
from prcite_index.store.catalog import EVERY_REPOSITORY, Entry, Repository

log = logging.getLogger(__name__)

T = TypeVar("T")

NOT_STORED = "I can't store that change right now. My host's log has the details."

_TIDY_EVERY = 600  # seconds
_DIRECT = Place(0, 0)
_TRIAL = "which PR fixed the flaky test?"  # it needs the model, the vectors, the keywords and the records


class Asking(NamedTuple):
    asked: str | Plan
    place: Place
    message: tuple[int, str] | None = None  # the id and the digest of the message that asks, if one does
    earlier: Exchange | None = None  # if the question is an edit
    obstacle: str | None = None  # why the message cannot be read

    @property
    def is_glance(self) -> bool:
        """Nobody asked: a message happened to name a PR."""
        return isinstance(self.asked, Glance)

    @property
    def is_post(self) -> bool:
        """Nobody asked: it opens a thread in a support forum."""
        return isinstance(self.asked, Search) and self.asked.is_unasked

    @property
    def is_question(self) -> bool:
        """Someone's own words were understood, well or badly."""
        return isinstance(self.asked, str | Search | Pick) and self.asked != ""

    def words(self, context: Context) -> str:
        """A pick has none of its own: they are those of the question that it settles."""
        if isinstance(self.asked, Search):
            return self.asked.wanted.words
        return self.asked if isinstance(self.asked, str) else context.text


class Reply(NamedTuple):
    answer: Answer
    context: Context  # the one that it was asked in
    takes_feedback: bool = False
    is_watchable: bool = False  # its first PR

    @classmethod
    def notice(cls, words: str, context: Context | None = None, status: Status = Status.UNSUPPORTED) -> "Reply":
        """The question was not even looked at."""
        return cls(refuse(words, status), context or Context())


def first_named(answer: Answer) -> PullRequest:
    """The PR or the issue that a watch is on."""
    return answer.subject or (*answer.pulls, *answer.issues)[0]


class Worker:
    """Everything that Discord shows of the index passes here, and gets its place's scope."""

    def __init__(
        self, make_engine: Callable[[], Engine], settings: Settings, is_reading: Callable[[], bool] = lambda: False
    ) -> None:
        self._make_engine, self._settings = make_engine, settings
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="answers")
        self._long_work = ThreadPoolExecutor(1, thread_name_prefix="files")  # which no answer should wait for
        self._git = GitThreads(lambda scope: self._engine.reading_aside(scope))
        self._opened = ExitStack()
        self.is_reading = is_reading  # while dumps are being stored, a count or a "no" may yet change
        self.servers = Servers(settings.data)
        self.digests = Digests(settings.data)
        self.assistant = assistant_for(settings)
        self.is_warm = False  # questions are answered without a wait, if need be by what stands in for the models
        self.failures = 0  # of questions
        self._turns = WeakValueDictionary[int, asyncio.Lock]()
        self._busy_since: float | None = None

    @property
    def busy_seconds(self) -> float:
        """How long the thread has been at its present piece of work."""
        return time.monotonic() - since if (since := self._busy_since) else 0

    @cached_property
    def _engine(self) -> Engine:
        return self._opened.enter_context(closing(self._make_engine()))

    @cached_property
    def _conversations(self) -> Conversations:
        return self._opened.enter_context(closing(Conversations(self._settings.data)))

    @cached_property
    def _feedback(self) -> Feedback:
        return Feedback(self._conversations.db, self._settings.feedback_days)

    @cached_property
    def _watches(self) -> Watches:
        return Watches(self._conversations.db)

    @cached_property
    def _logins(self) -> Logins:
        return Logins(self._conversations.db)

    async def _run(self, work: Callable[[], T]) -> T:
        def timed() -> T:
            self._busy_since = time.monotonic()
            try:
                return work()
            finally:
                self._busy_since = None

        return await asyncio.get_running_loop().run_in_executor(self._thread, timed)

    async def _run_aside(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._long_work, work)

    async def _run_in_turn(self, user: int, work: Callable[[], T]) -> T:
        """Each person has one piece of work in the thread's queue at most, so people take turns."""
        async with self._turns.setdefault(user, asyncio.Lock()):
            return await self._run(work)

    async def open(self) -> None:
        """Refuse or migrate the data folder now, before anything else touches it."""
        await self._run(lambda: (self._engine, self._conversations))
        await self.servers.load()

    async def warm_up(self) -> None:
        """Returns once the models are in use. What takes long is done aside, while questions are answered."""
        if await self._run(lambda: self._engine.models.defer()):
            self.is_warm = True
            log.info("Preparing the models. Until they are ready, answers go by the words alone.")
            await run_child("prepare the models", "prcite_bot.service.jobs:prepare_models", self._settings.tokenless)
            await self._run_aside(self._engine.models.load)
        await self._run(lambda: self._engine.warm_up())
        self.is_warm = True

    async def keep_tidy(self) -> None:
        """What is kept for a stated time goes then, even if nobody asks anything."""
        while True:
            await self._run(lambda: self._conversations.expire())
            await self._run(lambda: self._feedback.expire())
            await self._run(lambda: self._watches.expire())
            await asyncio.sleep(_TIDY_EVERY)

    def _scope_rule(self, place: Place) -> ScopeRule:
        return partial(scope_at, self._settings, place.ids)

    def _home(self, place: Place) -> str | None:
        return self.servers.of(place.guild).home_at(place)

    async def ask(self, asking: Asking) -> Reply:
        @cache  # the conversation may go on while git works
        def context() -> Context:
            earlier = asking.earlier
            return earlier.context if earlier else self._conversations.context_at(asking.place) or Context()

        user = asking.place.user
        try:
            reply = await self._git.serve(
                user, lambda git: self._run_in_turn(user, lambda: self._ask(asking, context(), git))
            )
            reply = reply._replace(answer=await self._assisted(asking, reply))
            return reply._replace(answer=await self._with_file(reply.answer, asking.place))
        except Exception:
            self.failures += 1
            raise

    async def _assisted(self, asking: Asking, reply: Reply) -> Answer:
        """While the model writes, the thread answers others. A notice takes no feedback, and no help either."""
        text, place, assistant = asking.asked, asking.place, self.assistant
        if not (assistant and isinstance(text, str) and reply.takes_feedback):
            return reply.answer

        def question() -> Question:
            return Question(
                text, reply.context, self._scope_rule(place), self._home(place), self._logins.of(place.user)
            )

        try:
            task = await self._run_in_turn(
                place.user, lambda: assistant.task_for(question(), reply.answer, self._engine)
            )
            if not task or not (written := await assistant.reply_to(task, place.user)):
                return reply.answer
            answer = await self._run_in_turn(place.user, lambda: task.finish(written))
        except Exception:
            log.exception("The language model's help failed, so the ordinary answer stands.")
            return reply.answer
        if answer.context != reply.answer.context:
            await self._run(lambda: self._conversations.note_question(place, answer.context))
        return answer

    async def _with_file(self, answer: Answer, place: Place) -> Answer:
        if not answer.export:
            return answer
        return await self._run_aside(lambda: self._engine.attach(answer, self._scope_rule(place)))

    async def edition(self, digest: Digest, place: Place, now: float) -> Edition:
        """Under the place's rules as they are now. Nothing is kept of it."""
        scope, home, acks = self._scope_rule(place), self._home(place), self.servers.of(place.guild).acks

        def landed() -> Edition:
            with self._engine.reading_aside(scope) as catalog:
                return landings(digest, now, home, catalog)

        if digest.topic is Topic.LANDED:
            return await self._run_aside(landed)
        asked = QUERIES.get(digest.topic, digest.question)
        try:
            answer = await self._git.serve(
                0, lambda git: self._run(lambda: self._engine.answer(asked, None, scope, home, acks, git=git))
            )
        except EmptyIndex:
            return Edition(None, ())
        return Edition(await self._with_file(answer, place), ())

    async def forget_login(self, user: int) -> bool:
        return await self._run_in_turn(user, lambda: self._logins.keep(user, ""))

    async def try_answering(self) -> None:
        """Go the way of a question, and raise what it would. Nothing is kept of it."""

        def trial() -> None:
            self._conversations.context_at(_DIRECT)
            with suppress(EmptyIndex):
                self._engine.answer(_TRIAL, None, EVERY_REPOSITORY)

        await self._run(trial)

    def _ask(self, asking: Asking, context: Context, git: CodeReader) -> Reply:
        asked, place = asking.asked, asking.place
        reading = self.is_reading()
        login = self._logins.of(place.user)
        try:
            acks = self.servers.of(place.guild).acks
            answer = self._engine.answer(asked, context, self._scope_rule(place), self._home(place), acks, login, git)
        except EmptyIndex:
            why = (
                "I'm still reading the dumps; ask again in a moment." if reading else "I have no PRs yet to show here."
            )
            return Reply.notice(why, context, Status.NO_MATCH)
        if answer.login not in (None, login) and not self._logins.keep(place.user, answer.login or ""):
            return Reply.notice(NOT_STORED, context)
        # Asides don't change "it", and nothing is kept of a post that gets no suggestion.
        if not (isinstance(asked, More | Similar | Earlier | Glance | Export) or asking.is_post):
            self._conversations.note_question(place, answer.context)
        hindrance = self._hindrance(first_named(answer)) if answer.pulls or answer.issues else None
        if isinstance(answer, News) and not answer.is_due:
            promise = hindrance or self._watches.add(
                place.user, answer.key, answer.awaited, first_named(answer).is_issue
            )
            answer = replace(answer, lines=(*answer.lines, Note(promise)))
        if reading and (answer.total is not None or answer.status is Status.NO_MATCH):
            answer = replace(answer, lines=(*answer.lines, Note("I'm still reading dumps, so this may change.")))
        return Reply(answer, context, asking.is_question, not hindrance)

    def _hindrance(self, pull: PullRequest) -> str | None:
        if not pull.repo:  # its key would change with its next dump
            return "I can't watch it: its dump names no repository, so I would not know it again."
        if pull.repo_key not in (repository.key for repository in self._engine.repositories(self._scope_rule(_DIRECT))):
            return "I can't watch it: my host keeps this repository out of direct messages."
        return None

    async def news(self, watch: Watch) -> News | None:
        """As a direct message may tell it. None if the PR is gone, or is not to be shown there."""

        def look() -> News | None:
            with suppress(EmptyIndex):
                answer = self._engine.answer(Await(by_key(watch.pull), watch.awaited), None, self._scope_rule(_DIRECT))
                if isinstance(answer, News):
                    if answer.key != watch.pull:  # another repository may take the former name
                        self._watches.move(watch.pull, answer.key)
                    return answer
            return None

        return await self._run(look)

    async def watches(self, user: int | None = None) -> list[Watch]:
        return await self._run(lambda: self._watches.of(user))

    async def unwatch(self, user: int, ids: list[int]) -> None:
        await self._run(lambda: self._watches.drop(user, ids))

    async def version(self) -> int:
        return await self._run(lambda: self._engine.version())

    async def remember(self, message_id: int, asking: Asking, reply: Reply) -> None:
        def note() -> None:
            answer = reply.answer
            self._conversations.note_answer(message_id, answer.context)
            if asking.message:
                question_id, digest = asking.message
                self._conversations.note_exchange(Exchange(question_id, message_id, digest, reply.context))
            if reply.takes_feedback:
                self._feedback.note(message_id, asking.words(reply.context), answer)

        await self._run(note)

    async def exchange(self, question: int) -> Exchange | None:
        return await self._run(lambda: self._conversations.exchange(question))

    async def withdraw(self, exchange: Exchange, channel: int) -> None:
        await self._run(lambda: self._conversations.withdraw(exchange, channel))
        await self._run(lambda: self._feedback.drop(exchange.answer))

    async def vote(self, message_id: int, user: int, liked: bool) -> bool:
        return await self._run(lambda: self._feedback.vote(message_id, user, liked))

    async def complete(self, typed: str, limit: int, place: Place) -> list[Entry]:
        return await self._run_in_turn(
            place.user, lambda: self._engine.complete(typed, limit, self._scope_rule(place), self._home(place))
        )

    async def repositories(self, place: Place | None) -> list[Repository]:
        """With no place, all of them: that is for the host's log alone."""
        return await self._run(
            lambda: self._engine.repositories(self._scope_rule(place) if place else EVERY_REPOSITORY)
        )

    async def close(self) -> None:
        """Returns once the work that was handed in is done."""
        await asyncio.to_thread(self._git.close)
        await self._run(self._opened.close)
        self._thread.shutdown()
        await asyncio.to_thread(self._long_work.shutdown, cancel_futures=True)
