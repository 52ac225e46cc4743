"""The bot's metrics, and the server for `/metrics` and `/healthz`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.aiohttp import make_aiohttp_handler

from prcite_bot.settings import Address
from prcite_index.errors import PrciteError

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    """No label holds a user, a question or a repository."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.connected = self._gauge("connected", "1 while connected to Discord")
        self.waiting = self._gauge("questions_in_flight", "Questions taken on and not yet answered")
        self.questions = self._counter("questions", "Questions, by their answer's status or why they got none")
        self.votes = self._counter("votes", "Thumbs, up or down")
        self.watches = self._counter("watches", "Watches that came due: sent, or closed to DMs, or an outsider's")
        self.digests = self._counter("digests", "Digests that came due: posted, empty, unanswered or blocked")
        self.answer_seconds = Histogram(
            "prcite_answer_seconds", "From a question to its answer", buckets=_SECONDS, registry=self.registry
        )
        self.pull_requests = self._gauge("pull_requests", "PRs in the index")
        self.vectors = self._gauge("vectors", "PRs that have a vector")
        self.issues = self._gauge("issues", "Issues in the index")
        self.imports = self._counter("imports", "Imports: read, read with something skipped, or abandoned")
        self.last_import = self._gauge("last_import_timestamp_seconds", "When an import last ended")
        self.stalled = self._gauge("stalled", "Above 0 while reading, embedding, a sync or a fetch keeps failing")
        self.refreshes = self._counter("refreshes", "Syncs and fetches: done or failed")
        self.last_refresh = self._gauge("last_refresh_timestamp_seconds", "When all of them last succeeded")

    def _gauge(self, name: str, meaning: str) -> Gauge:
        return Gauge(f"prcite_{name}", meaning, registry=self.registry)

    def _counter(self, name: str, meaning: str) -> Counter:
        return Counter(f"prcite_{name}", meaning, ["outcome"], registry=self.registry)


@asynccontextmanager
async def serving_http(address: Address, metrics: Metrics, trouble: Callable[[], str | None]) -> AsyncIterator[None]:
    async def healthz(_request: web.Request) -> web.Response:
        why = trouble()
        return web.Response(status=503 if why else 200, text=f"{why or 'ok'}\n")

    application = web.Application()
    application.add_routes([web.get("/healthz", healthz), web.get("/metrics", make_aiohttp_handler(metrics.registry))])
    runner = web.AppRunner(application, access_log=None, shutdown_timeout=0.5)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, address.host, address.port).start()
        except OSError as error:
            raise PrciteError(
                f"Cannot listen on {address.host}:{address.port}: {error.strerror}. Set PRCITE_HTTP to another address."
            ) from error
        yield
    finally:
        await runner.cleanup()
