from types import SimpleNamespace

import pytest

from tests.builders import rest, write
from tests.stand_in import discord_on_loopback


@pytest.fixture
async def host(tmp_path, examples):
    data, dumps = tmp_path / "data", tmp_path / "dumps"
    write(dumps, "first.json", rest(12))
    async with discord_on_loopback() as (discord, start):

        async def serve(**settings):
            return await start("serve", "--dumps", dumps, "--data", data, **{"PRCITE_REPORT_CHANNEL": "77"} | settings)

        async def command(*arguments, **settings):
            process = await start(*arguments, "--data", data, **settings)
            return await process.status(), process.log

        yield SimpleNamespace(discord=discord, serve=serve, command=command, data=data, dumps=dumps)
