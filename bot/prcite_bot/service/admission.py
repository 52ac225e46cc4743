"""Which questions are taken on. A question counts until its answer is sent, since Discord is the slower part."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from enum import StrEnum, auto

from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from prcite_bot.service.metrics import Metrics

QUEUE_LIMIT = 64
_REFUSALS_LIMIT = 500  # on their way to Discord
_POSTS_LIMIT = 32  # that wait for a lull
_LULL_AWAITED = 120  # seconds; by then a person may have answered

_COMPLETIONS = RateLimitItemPerMinute(120)  # Discord asks at each pause in typing


class Refusal(StrEnum):
    BUSY = auto()
    TOO_FAST = auto()
    STOPPING = auto()
    DROPPED = auto()  # not even told, since that would only add to the flood


class Admission:
    def __init__(self, questions_per_minute: int, metrics: Metrics) -> None:
        # The moving window would keep a key for each person who ever asked.
        self._limiter, self._metrics = FixedWindowRateLimiter(MemoryStorage()), metrics
        self._allowance, self._once = RateLimitItemPerMinute(questions_per_minute), RateLimitItemPerMinute(1)
        self._in_flight = Counter[str]()
        self._one_post = asyncio.Lock()
        self.is_stopping = False
        metrics.waiting.set_function(lambda: self._in_flight["admitted"])

    @contextmanager
    def ticket(self, user: int) -> Iterator[Refusal | None]:
        if refusal := self._refusal(str(user)):
            self._metrics.questions.labels(refusal).inc()
        kind = "refused" if refusal else "admitted"
        self._in_flight[kind] += 1
        try:
            yield refusal
        finally:
            self._in_flight[kind] -= 1

    @asynccontextmanager
    async def lull(self, user: int) -> AsyncIterator[bool]:
        """A turn for a post that nobody put to the bot: one at a time, once no question is in flight.

        Gives False if there is none. Posts have an allowance and a queue of their own, so they cost nobody a question.
        """
        if self._in_flight["posts"] >= _POSTS_LIMIT or not self._limiter.hit(self._allowance, "posted", str(user)):
            yield False
            return
        deadline = time.monotonic() + _LULL_AWAITED
        self._in_flight["posts"] += 1
        try:
            async with self._one_post:
                while self._in_flight["admitted"] and not self.is_stopping and time.monotonic() < deadline:  # noqa: ASYNC110
                    await asyncio.sleep(0.02)
                yield not (self._in_flight["admitted"] or self.is_stopping)
        finally:
            self._in_flight["posts"] -= 1

    def may_complete(self, user: int) -> bool:
        return self._limiter.hit(_COMPLETIONS, "typed", str(user))

    def _refusal(self, user: str) -> Refusal | None:
        if not self._limiter.hit(self._allowance, "asked", user):
            refusal = Refusal.TOO_FAST if self._limiter.hit(self._once, "told", user) else Refusal.DROPPED
        elif self.is_stopping:
            refusal = Refusal.STOPPING
        elif self._in_flight["admitted"] >= QUEUE_LIMIT:
            refusal = Refusal.BUSY
        else:
            return None
        return refusal if self._in_flight["refused"] < _REFUSALS_LIMIT else Refusal.DROPPED

    async def drain(self) -> None:
        """Take no more questions, and wait for those in flight."""
        self.is_stopping = True
        while self._in_flight["admitted"] or self._in_flight["posts"]:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
