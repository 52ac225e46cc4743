"""Outages of Discord's gateway, with the real client and a stand-in on loopback."""

import asyncio

import pytest
import yarl
from discord import backoff, gateway, http

from prcite_bot.faces.discord import connecting
from prcite_bot.faces.discord.client import PrciteClient
from prcite_bot.service.admission import Admission
from prcite_bot.service.metrics import Metrics
from prcite_bot.service.worker import Worker
from prcite_bot.settings import Settings
from tests.stand_in import TOKEN, discord_on_loopback, until


@pytest.fixture
async def discord(monkeypatch):
    monkeypatch.setattr(backoff.ExponentialBackoff, "delay", lambda _: 0.01)
    monkeypatch.setattr(connecting, "_FIRST_RETRY", 0.01)
    monkeypatch.setattr(connecting, "_LOOK_EVERY", 0.01)
    async with discord_on_loopback() as (stand_in, _):
        monkeypatch.setattr(http.Route, "BASE", f"http://{stand_in.address}")
        monkeypatch.setattr(gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"ws://{stand_in.address}/"))
        yield stand_in


@pytest.fixture
async def connect(discord):
    settings, metrics, started = Settings(), Metrics(), []
    client = PrciteClient(Worker(None, settings), settings, Admission(1, metrics), metrics)

    async def start():
        started.append(task := asyncio.create_task(connecting.connect(client, TOKEN)))
        await until(lambda: client.is_connected or task.done())
        assert not task.done()
        return client

    yield start
    started[0].cancel()
    await asyncio.wait(started)
    await client.close()


async def test_failed_first_handshakes_are_tried_again(discord, connect):
    discord.refusals = 3
    await connect()
    assert (discord.refusals, discord.logins) == (0, 1)


async def test_a_resume_host_that_stays_down_is_given_up_for_a_fresh_login(discord, connect, monkeypatch):
    discord.resume_path = "/gone"
    client = await connect()
    discord.refusals = 1  # the main gateway falters too
    await discord.drop_connection()
    await until(lambda: not client.is_connected)
    monkeypatch.setattr(connecting, "_LONGEST_RESUMING", 0.5)
    await until(lambda: client.is_connected)
    assert (discord.logins > 1, discord.resumes) == (True, 0)


def test_fresh_logins_come_within_three_minutes_and_stay_under_discords_daily_limit():
    assert 24 * 3600 / 1000 < connecting._LONGEST_RESUMING <= 180 - connecting._LONGEST_RETRY
