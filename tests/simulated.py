"""The real discord.py client in a server that simcord simulates."""

import json

import discord

from prcite_bot.faces.discord.client import PrciteClient
from prcite_bot.service.admission import Admission
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.worker import Worker
from prcite_bot.settings import Settings

GUILD = 424242424242424242


def said(message):
    return message.embeds[0].description


def labels(message):
    """Of the buttons and menus."""
    rows = getattr(message, "message", message).components
    return [
        getattr(item, "placeholder", None) or item.label or str(item.emoji) for row in rows for item in row.children
    ]


class Bot:
    def __init__(self, make_engine, state, settings):
        self._make_engine, self._settings = make_engine, {"data": state, "questions_per_minute": 1000} | settings
        self.worker = None

    async def prepare(self, **changes):
        """A new client and worker, as a new process has them."""
        if self.worker:
            await self.worker.close()
        self._settings |= changes
        self.settings, self.metrics = Settings(**self._settings), Metrics()
        self.worker = Worker(self._make_engine, self.settings)
        await self.worker.open()
        admission = Admission(self.settings.questions_per_minute, self.metrics)
        self.client = PrciteClient(self.worker, self.settings, admission, self.metrics)
        return self.client

    def join(self, env):
        self.env, self.guild = env, env.create_guild(id=GUILD)
        self.channel, self.member = self.guild.create_text_channel("dev"), self.person("alex")

    async def restart(self, **changes):
        await self.env.restart_bot(await self.prepare(**changes))

    def person(self, name, **permissions):
        roles = [self.guild.create_role(name, permissions=discord.Permissions(**permissions))] if permissions else []
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    def addressed(self, text):
        return f"{self.client.user.mention} {text}"

    async def mention(self, text, where=None, who=None, **options):
        """Returns the channel's last message, which is the answer if there is one."""
        where = where or self.channel
        self.question = await (who or self.member).send(where, self.addressed(text), **options)
        return where.last_message

    async def slash(self, command, /, where=None, who=None, **options):
        return (await (who or self.member).slash(where or self.channel, command, **options)).response

    async def press(self, message, label, who=None):
        """Returns the interaction's result."""
        rows = getattr(message, "message", message).components
        buttons = [item for row in rows for item in row.children if isinstance(item, discord.Button)]
        (button,) = [item for item in buttons if label in (item.label, str(item.emoji))]
        return await (who or self.member).click(message, custom_id=button.custom_id)

    async def follow_up(self, message, question, who=None):
        form = await self.press(message, "Ask a follow-up", who)
        return (await (who or self.member).submit_modal(form, {"question": question})).response

    async def thread_from(self, message, where=None):
        where = where or self.channel
        await self.client.get_channel(where.id).get_partial_message(message.id).create_thread(name="talk")
        await self.env.settle()
        return next(thread for thread in where.threads if thread.id == message.id)

    async def post(self, forum, title, text, who=None):
        """Opens a thread in a forum, and returns it. simcord's own posts are the bot's, and lack their thread's id."""
        backend, author = self.env.backend, (who or self.member).id
        first = backend.prepare_message(forum.id, author, text[:2000])
        thread = backend.create_thread(forum.id, title, author, message_id=first.id, broadcast=False)
        first.channel_id, first.content = thread.id, text  # a subscriber's message may be twice as long
        backend.announce_thread_create(thread)
        backend.commit_message(first)
        await self.env.settle()
        return next(handle for handle in forum.threads if handle.id == thread.id)

    def answers(self, where=None):
        return [message for message in (where or self.channel).history() if message.author.id == self.client.user.id]

    def file_of(self, message):
        """The name and the text of its one attachment."""
        (file,) = message.attachments
        return file.filename, self.env.backend.cdn.get(file.url).decode("utf-8-sig")

    def denying(self, **permissions):
        """A channel in which the bot lacks these."""
        overwrite = discord.PermissionOverwrite(**dict.fromkeys(permissions, False))
        return self.guild.create_text_channel("strict", overwrites={self.client.user: overwrite})

    def sent_since(self, start):
        """All that went to Discord, as text."""
        return json.dumps([request.json for request in self.env.http_requests[start:]], default=str)
