"""Check a set-up, and give the remedy for whatever is wrong. The data folder is only read."""

import asyncio
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

import aiohttp
import discord
from sqlite_utils import Database

from prcite_bot.faces.cli.console import pulls_and_issues
from prcite_bot.faces.discord.connecting import BAD_TOKEN
from prcite_bot.plan.for_model import query_in
from prcite_bot.present.prompts import to_plan
from prcite_bot.service.backups import DATABASES
from prcite_bot.service.failures import abandoned
from prcite_bot.service.state import STATE_FILE
from prcite_bot.settings import LOOPBACK, Settings
from prcite_index.errors import PrciteError
from prcite_index.query import syntax
from prcite_index.search.models import loading, probes
from prcite_index.search.models.spec import ModelSpec
from prcite_index.store import erasure
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import INDEX_FILE, damage_in, refuse_newer

_MB = 1_000_000
_LEAST_FREE = 100 * _MB
_LOGIN_SECONDS = 10
_FOREIGN, _MEANT = "Wie viele PRs sind offen?", "is:open measure:count"
_IF_DAMAGED = {
    INDEX_FILE: "Stop the bot, move the data folder away, and run `prcite restore BACKUP`, or index the dumps again.",
    STATE_FILE: "Stop the bot and delete it; follow-ups, servers' settings, feedback and watches are lost.",
}


class Finding(NamedTuple):
    level: Literal["ok", "warning", "failed"]
    subject: str
    text: str


def examine(settings: Settings) -> Iterator[Finding]:
    yield asyncio.run(_token(settings))
    yield _dumps(settings.dumps)
    yield _disk(settings.data)
    for name in DATABASES:
        yield from _database(settings, name)
    yield _model(settings.model_spec)
    yield _model(settings.reranker_spec)
    if settings.llm_url:
        yield asyncio.run(_language_model(settings, settings.llm_url))


async def _language_model(settings: Settings, url: str) -> Finding:
    """With an invented question, and the real prompt, whose length is what a small server finds hard."""
    from prcite_bot.service.endpoint import Endpoint, NoReply  # only a host who has one needs an HTTP client

    began, address = time.monotonic(), urlsplit(url)
    try:
        reply = await Endpoint(settings).complete(to_plan(_FOREIGN, datetime.now(UTC).date()))
    except NoReply as error:
        return Finding("failed", "llm", f"{url} gave no reply. {error}")
    answered = f"{settings.llm_model} at {url} answered in {time.monotonic() - began:.1f} s"
    if query_in(reply, _FOREIGN) != syntax.parse(_MEANT):
        return Finding("warning", "llm", f"{answered}, but misread a simple question. Try a larger model.")
    if settings.llm_key and address.scheme == "http" and address.hostname not in LOOPBACK:
        return Finding("warning", "llm", f"{answered}, but its key travels unencrypted. Use https.")
    return Finding("ok", "llm", f"{answered}.")


async def _token(settings: Settings) -> Finding:
    """It asks who the bot is, which doesn't count among the day's logins."""
    if not settings.discord_token:
        return Finding("warning", "token", "Not set, so only the terminal works. Set DISCORD_TOKEN: docs/discord.md.")
    try:
        async with discord.Client(intents=discord.Intents.none()) as client, asyncio.timeout(_LOGIN_SECONDS):
            await client.login(settings.discord_token.get_secret_value())
            return Finding("ok", "token", f"Discord knows it as {client.user}.")
    except (discord.LoginFailure, ValueError):
        return Finding("failed", "token", BAD_TOKEN)
    except (OSError, aiohttp.ClientError, discord.HTTPException) as error:
        cause = str(error) or "no answer"
        return Finding("failed", "token", f"Cannot reach Discord to try it ({cause}). Check the network.")


def _dumps(folder: Path | None) -> Finding:
    if not folder:
        return Finding("ok", "dumps", "No folder is set; `serve --dumps DIR` or PRCITE_DUMPS names one to watch.")
    if not os.access(folder, os.R_OK):
        remedy = "Let this user read it" if folder.exists() else "Create it, or set PRCITE_DUMPS to another"
        return Finding("failed", "dumps", f"Cannot read {folder}. {remedy}.")
    return Finding("ok", "dumps", f"{folder} can be read.")


def _disk(data: Path) -> Finding:
    nearest = next(folder for folder in (data.absolute(), *data.absolute().parents) if os.access(folder, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("failed", "disk", f"Cannot write in {nearest}. Let this user, or name another with --data.")
    free = shutil.disk_usage(nearest).free
    needed = (data / INDEX_FILE).stat().st_size if os.access(data / INDEX_FILE, os.F_OK) else 0
    room = f"{free // _MB:,} MB are free in {nearest}."
    if free < _LEAST_FREE:
        return Finding("failed", "disk", f"{room} Make room, or imports will stall.")
    if free < 2 * needed:
        return Finding("warning", "disk", f"{room} Make room: a rebuild or an upgrade needs {2 * needed // _MB:,} MB.")
    return Finding("ok", "disk", room)


def _database(settings: Settings, name: str) -> Iterator[Finding]:
    path = settings.data / name
    if not os.access(path, os.F_OK):
        if name == INDEX_FILE:
            yield Finding("warning", name, f"There is none in {settings.data} yet. Run `prcite index PATH`.")
        return
    try:
        with closing(Database(path)) as db:
            if damage := damage_in(db):
                raise sqlite3.DatabaseError(damage)
            refuse_newer(db, path, DATABASES[name])
            if DATABASES[name].pending(db):
                yield Finding("ok", name, "Sound. It is of an older release, and the next command upgrades it.")
            elif name == INDEX_FILE:
                yield _contents(db, settings)
                if erasure.is_unfinished(db):
                    yield Finding("warning", name, erasure.UNFINISHED)
            else:
                yield Finding("ok", name, "Sound.")
                for dump, cause in abandoned(settings.data).items():
                    yield Finding("warning", "dumps", f"{cause} Run `prcite parse` on {dump}, or replace it.")
    except PrciteError as error:
        yield Finding("failed", name, str(error))
    except sqlite3.OperationalError as error:
        yield Finding("failed", name, f"Cannot open {path} ({error}). Check the disk's room, and be the bot's user.")
    except sqlite3.DatabaseError as error:
        yield Finding("failed", name, f"{path} is damaged ({error}). {_IF_DAMAGED[name]}")


def _contents(db: Database, settings: Settings) -> Finding:
    with db.atomic():
        counts = {db.table(table).count for table in ("pulls", "records", "texts", "texts_fts_docsize")}
        catalog = Catalog(db, EVERY_REPOSITORY, hides_issues=not settings.issues)
        held = pulls_and_issues(catalog.size(), catalog.issues.size())
        lacking = catalog.both.size() - catalog.both.embedded(settings.model_spec.vector_name())
    if len(counts) > 1:
        return Finding("failed", INDEX_FILE, "Its tables are out of step. Run `prcite rebuild`.")
    if lacking:
        remedy = "`prcite serve` or `prcite index` adds them."
        return Finding("warning", INDEX_FILE, f"Sound, but {lacking:,} of {held} have no vector yet. {remedy}")
    return Finding("ok", INDEX_FILE, f"Sound, with {held}.")


def _model(spec: ModelSpec) -> Finding:
    subject = "model" if spec.is_embedder else "reranker"
    try:
        probes.outputs(loading.load(spec), spec)
    except PrciteError as error:
        return Finding("failed", subject, str(error))
    manifest = loading.prepare(spec)
    if manifest.failure:
        return Finding(
            "warning", subject, f"{spec.name} won't export to int8, so it runs slowly. Unset {spec.setting}."
        )
    return Finding("ok", subject, f"{spec.name} runs as {manifest.backend}.")
