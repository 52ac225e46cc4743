"""Answers for the event loop. SQLite and the models live in one worker thread, so the loop never waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from prcite_bot.answer.declining import refuse
from prcite_bot.answer.model import Answer, Note, Status
from prcite_bot.engine import Engine
from prcite_bot.service.conversations import Conversations, Place
from prcite_index.errors import EmptyIndex

T = TypeVar("T")


class Desk:
    def __init__(
        self, make_engine: Callable[[], Engine], data: Path, is_reading: Callable[[], bool] = lambda: False
    ) -> None:
        self._make_engine, self._data = make_engine, data
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="answers")
        self._opened = ExitStack()
        self._is_reading = is_reading  # while dumps are being stored, a count or a "no" may yet change
        self.is_warm = False

    @cached_property
    def _engine(self) -> Engine:
        return self._opened.enter_context(closing(self._make_engine()))

    @cached_property
    def _conversations(self) -> Conversations:
        return self._opened.enter_context(closing(Conversations(self._data)))

    async def _run(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._worker, work)

    async def open(self) -> None:
        """Refuse or migrate the data folder now, before anything else touches it."""
        await self._run(lambda: (self._engine, self._conversations))

    async def require_data(self) -> None:
        await self._run(lambda: self._engine.require_data())

    async def warm_up(self) -> None:
        await self._run(lambda: self._engine.warm_up())
        self.is_warm = True

    async def ask(self, text: str, place: Place) -> Answer:
        return await self._run(lambda: self._ask(text, place))

    async def remember(self, message_id: int, answer: Answer) -> None:
        await self._run(lambda: self._conversations.note_answer(message_id, answer.context))

    def _ask(self, text: str, place: Place) -> Answer:
        reading = self._is_reading()
        try:
            answer = self._engine.answer(text, self._conversations.context_at(place))
        except EmptyIndex:
            why = (
                "I'm still reading the dumps; ask again in a moment." if reading else "My host has given me no PRs yet."
            )
            return refuse(why, Status.NO_MATCH)
        self._conversations.note_question(place, answer.context)
        if reading and (answer.total is not None or answer.status is Status.NO_MATCH):
            return replace(answer, lines=(*answer.lines, Note("I'm still reading dumps, so this may change.")))
        return answer

    async def close(self) -> None:
        """Returns once the work that was handed in is done."""
        await self._run(self._opened.close)
        self._worker.shutdown()
