"""`prcite serve` as a process, with a stand-in for Discord on loopback."""

import asyncio
import json
import os
import signal
import sys

import pytest
from aiohttp import web

from tests.builders import ROOT

TOKEN = "not-a-real-token"
BOT = {"id": "1000", "username": "prcite", "discriminator": "0", "avatar": None, "bot": True}
APPLICATION = {"id": "1000", "name": "prcite", "description": "", "icon": None, "bot_public": False, "flags": 0,
               "bot_require_code_grant": False, "owner": BOT, "verify_key": ""}  # fmt: skip
LAUNCHER = """
import sys, discord, yarl
from prcite_bot.cli import main
discord.http.Route.BASE = f"http://{sys.argv[1]}"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{sys.argv[1]}/")
main(sys.argv[2:])
"""


async def stand_in(request):
    if request.path == "/":
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 600_000}})
        async for _ in socket:
            pass
        return socket
    body = {"/users/@me": BOT, "/oauth2/applications/@me": APPLICATION}.get(request.path, [])
    status = 200 if request.headers["Authorization"] == f"Bot {TOKEN}" else 401
    return web.Response(status=status, body=json.dumps(body).encode(), headers={"Content-Type": "application/json"})


@pytest.fixture
async def serve(tmp_path, examples):
    await (runner := web.ServerRunner(web.Server(stand_in))).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    started = []

    async def start(token):
        arguments = [f"127.0.0.1:{runner.addresses[0][1]}", "serve", "--dumps", ROOT / "examples", "--data", tmp_path]
        environment = os.environ | {"DISCORD_TOKEN": token, "PRCITE_LOG_LEVEL": "debug"}
        started.append(
            await asyncio.create_subprocess_exec(
                sys.executable, "-c", LAUNCHER, *arguments, env=environment, stderr=asyncio.subprocess.PIPE
            )
        )
        return started[-1]

    yield start
    for process in started:
        if process.returncode is None:
            process.kill()
    await runner.cleanup()


async def test_it_indexes_logs_the_invite_and_stops_on_sigterm(serve):
    process, log = await serve(TOKEN), ""
    async with asyncio.timeout(300):
        while "Embedded 32 texts" not in log:
            log += (line := (await process.stderr.readline()).decode())
            assert line, log
        process.send_signal(signal.SIGTERM)
        log += (await process.stderr.read()).decode()
        assert await process.wait() == 0
    assert "client_id=1000&scope=bot+applications.commands&permissions=274877991936" in log
    assert TOKEN not in log
    assert "Traceback" not in log


async def test_a_bad_token_ends_it_with_the_cause(serve):
    process = await serve("mistaken-token")
    async with asyncio.timeout(300):
        log = (await process.stderr.read()).decode()
        assert await process.wait() == 1
    assert "Discord refused the token" in log
    assert "mistaken-token" not in log
    assert "Traceback" not in log
