"""`/healthz` and `/metrics`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client.aiohttp import make_aiohttp_handler

from prcite_bot.service.metrics import Metrics
from prcite_bot.settings import Address
from prcite_index.errors import PrciteError


@asynccontextmanager
async def listening(address: Address, metrics: Metrics, trouble: Callable[[], str | None]) -> AsyncIterator[None]:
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
