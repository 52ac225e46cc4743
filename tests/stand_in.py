"""A stand-in for Discord's REST API and gateway on loopback, and `prcite serve` as a process that talks to it."""

import asyncio
import itertools
import json
import os
import socket
import sys
from contextlib import asynccontextmanager, suppress

import aiohttp
from aiohttp import web

TOKEN, GUILD, CHANNEL = "not-a-real-token", "2000", "3000"
BOT = {"id": "1000", "username": "prcite", "discriminator": "0", "avatar": None, "bot": True}
APPLICATION = {"id": "1000", "name": "prcite", "description": "", "icon": None, "bot_public": False, "flags": 0,
               "bot_require_code_grant": False, "owner": BOT, "verify_key": ""}  # fmt: skip
PATIENCE = 180  # seconds; only a failing test waits this long
_LAUNCHER = """
import sys, discord, yarl
from prcite_bot.faces.cli import main
discord.http.Route.BASE = f"http://{sys.argv[1]}"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{sys.argv[1]}/")
main(sys.argv[2:])
"""


async def until(holds):
    async with asyncio.timeout(PATIENCE):
        while not (result := await found if asyncio.iscoroutine(found := holds()) else found):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class StandIn:
    def __init__(self):
        self.address, self.socket = None, None
        self.posts, self.logins, self.resumes = [], 0, 0  # posts are the messages that reply to none
        self.accepts_resume, self.accepts_replies = asyncio.Event(), asyncio.Event()
        self.accepts_resume.set()
        self.accepts_replies.set()
        self.held_replies = 0
        self.resume_path, self.refusals = "/", 0  # of handshakes
        self._ids, self._asked = itertools.count(10_000), {}

    async def ask(self, text, user=None):
        """As a mention. Returns the text of the reply."""
        await until(lambda: self.socket is not None)
        author = {"id": str(user or next(self._ids)), "username": "alex", "discriminator": "0", "avatar": None}
        message = self._message(author, content=f"<@{BOT['id']}> {text}", mentions=[BOT], guild_id=GUILD)
        self._asked[message["id"]] = reply = asyncio.Future()
        await self._dispatch(self.socket, "MESSAGE_CREATE", message)
        return await asyncio.wait_for(reply, PATIENCE)

    async def comes_to_say(self, words, question, user=None):
        async def says():
            await asyncio.sleep(3.5 * bool(user))  # or one person would ask too fast
            return words in await self.ask(question, user)

        await until(says)

    async def drop_connection(self):
        dropped, self.socket = self.socket, None
        await dropped.close(code=4000)

    def _message(self, author, **fields):
        empty = {"content": "", "mentions": [], "mention_roles": [], "attachments": [], "embeds": []}
        flags = {"type": 0, "tts": False, "pinned": False, "mention_everyone": False, "edited_timestamp": None}
        return {"id": str(next(self._ids)), "channel_id": CHANNEL, "author": author} | empty | flags | fields

    async def _dispatch(self, socket, event, data):
        await socket.send_json({"op": 0, "s": next(self._ids), "t": event, "d": data})

    async def handle(self, request):
        if request.path == "/gone" or (request.path == "/" and self.refusals):
            self.refusals -= request.path == "/"
            return web.Response(status=503)
        if request.path == "/":
            return await self._gateway(request)
        body = {"/users/@me": BOT, "/oauth2/applications/@me": APPLICATION}.get(request.path, [])
        if "/members/" in request.path:
            body = {"user": BOT | {"id": request.path.rpartition("/")[2]}, "roles": [], "flags": 0}
        elif request.path == "/users/@me/channels":  # a direct channel has its person's id here
            person = str((await request.json())["recipient_id"])
            body = {"id": person, "type": 1, "recipients": [BOT | {"id": person}]}
        elif request.path.endswith("/messages"):
            body = await self._receive(request.path.split("/")[2], await request.json())
        status = 200 if request.headers["Authorization"] == f"Bot {TOKEN}" else 401
        return web.Response(status=status, body=json.dumps(body).encode(), headers={"Content-Type": "application/json"})

    async def _receive(self, channel, sent):
        text = "\n".join(sent["embeds"][0].get(part, "") for part in ("title", "description"))
        if reference := sent.get("message_reference"):
            self.held_replies += not self.accepts_replies.is_set()
            await self.accepts_replies.wait()
            self._asked.pop(str(reference["message_id"])).set_result(text)
        else:
            self.posts.append((channel, text.strip()))
        return self._message(BOT)

    async def _gateway(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 30_000}})
        async for frame in socket:
            match json.loads(frame.data)["op"]:
                case 1:
                    await socket.send_json({"op": 11})
                case 2:
                    self.logins += 1
                    session = {"session_id": "s", "resume_gateway_url": f"ws://{self.address}{self.resume_path}"}
                    await self._dispatch(
                        socket, "READY", session | {"user": BOT, "guilds": [], "application": APPLICATION}
                    )
                    channel = {"id": CHANNEL, "type": 0, "name": "dev", "position": 0}
                    await self._dispatch(socket, "GUILD_CREATE", {"id": GUILD, "name": "Acme", "channels": [channel]})
                    self.socket = socket
                case 6:
                    await self.accepts_resume.wait()
                    self.resumes += 1
                    await self._dispatch(socket, "RESUMED", {})
                    self.socket = socket
        self.socket = None if self.socket is socket else self.socket
        return socket


class Process:
    """A prcite command whose Discord is the stand-in."""

    def __init__(self, process, http):
        self.process, self.http, self.log = process, http, ""
        self._logging = asyncio.create_task(self._keep_log())

    async def _keep_log(self):
        async for line in self.process.stdout:
            self.log += line.decode()

    async def logs(self, words):
        await until(lambda: words in self.log or self._logging.done())
        assert words in self.log

    async def status(self):
        await asyncio.wait_for(self._logging, PATIENCE)
        return await self.process.wait()

    async def comes_to_show(self, metric):
        async def shows():
            return metric in (await self.get("/metrics"))[1]

        await until(shows)

    async def get(self, route):
        async with aiohttp.ClientSession() as session, session.get(f"http://{self.http}{route}") as response:
            return response.status, await response.text()


@asynccontextmanager
async def discord_on_loopback():
    """Yields the stand-in, and a function that starts a command."""
    discord, started = StandIn(), []
    await (runner := web.ServerRunner(web.Server(discord.handle, access_log=None), shutdown_timeout=0.1)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    discord.address = f"127.0.0.1:{runner.addresses[0][1]}"

    async def start(*arguments, **settings):
        http = f"127.0.0.1:{free_port()}"
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-c", _LAUNCHER, discord.address, *arguments),
            env=os.environ | {"DISCORD_TOKEN": TOKEN, "PRCITE_HTTP": http} | settings,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        started.append(Process(process, http))
        return started[-1]

    try:
        yield discord, start
    finally:
        for command in started:
            with suppress(ProcessLookupError):
                command.process.kill()
            await command.status()
        await runner.cleanup()
