"""Git runs on threads of its own, so that the one which answers never waits for it."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import TypeVar
from weakref import WeakValueDictionary

from prcite_bot.plan.plans import CodePlan
from prcite_bot.service.code_answers import CodeReader
from prcite_bot.service.code_reading import Told, read_code
from prcite_index.store.catalog import Catalog, Scope

T = TypeVar("T")

_THREADS = 8  # they only wait for git, and each person takes one at most


class _NotRead(Exception):
    def __init__(self, plan: CodePlan, scope: Scope) -> None:
        self.wanted = plan, scope


class GitThreads:
    def __init__(self, reading: Callable[[Scope], AbstractContextManager[Catalog]]) -> None:
        self._reading, self._stop = reading, threading.Event()
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="git")
        self._turns = WeakValueDictionary[Hashable, asyncio.Lock]()

    async def serve(self, user: Hashable, answer: Callable[[CodeReader], Awaitable[T]]) -> T:
        """`answer` is broken off where it needs git, and begun again once git has told.

        What git told counts only under the scope that it was read in, so access is checked again after the wait.
        """
        told: dict[tuple[CodePlan, Scope], Told] = {}

        def git(plan: CodePlan, catalog: Catalog) -> Told:
            if (plan, catalog.scope) not in told:
                raise _NotRead(plan, catalog.scope)
            return told[plan, catalog.scope]

        while True:
            try:
                return await answer(git)
            except _NotRead as unread:
                wanted = unread.wanted
            async with self._turns.setdefault(user, asyncio.Lock()):
                told[wanted] = await asyncio.get_running_loop().run_in_executor(self._threads, self._read, *wanted)

    def _read(self, plan: CodePlan, scope: Scope) -> Told:
        with self._reading(scope) as catalog:
            return read_code(plan, catalog, self._stop)

    def close(self) -> None:
        """Stops whatever git is doing."""
        self._stop.set()
        self._threads.shutdown()
