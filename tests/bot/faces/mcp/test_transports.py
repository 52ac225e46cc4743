"""`prcite mcp` as a process, on stdio and over HTTP on loopback."""

import asyncio
import os
import re
import socket
import sys

import httpx2
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from prcite_bot.faces.cli import main
from tests.builders import index, jsonl, rest, write

TOKEN = "an-invented-token-for-tests"
COMMAND = ["-m", "prcite_bot", "mcp", "--data"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mcp")
    private = [
        rest(number, repo=repo, base={"repo": {"full_name": repo, "private": True}})
        for number, repo in ((2, "acme/vault"), (3, "acme/named"))
    ]
    index(folder / "data", write(folder, "pulls.jsonl", jsonl(rest(1), *private, rest(4, repo="acme/restricted"))))
    return folder / "data"


async def listed(client):
    result = await client.call_tool("query", {"query": "is:open"})
    return {row["repo"].removeprefix("acme/") for row in result.structured_content["pull_requests"]}


@pytest.mark.slow
async def test_stdio_shows_everything(data):
    process = StdioServerParameters(command=sys.executable, args=[*COMMAND, str(data)], env=dict(os.environ))
    async with Client(process) as client:
        assert await listed(client) == {"relay", "vault", "named", "restricted"}


@pytest.mark.slow
async def test_http_wants_its_token_and_shows_only_what_the_host_allows(data):
    given = {"PRCITE_MCP_TOKEN": TOKEN, "PRCITE_MCP_REPOS": "Acme/Named", "PRCITE_ACCESS": '{"acme/restricted": [1]}'}
    server = await asyncio.create_subprocess_exec(
        sys.executable, *COMMAND, data, "--http", "127.0.0.1:0", env=os.environ | given, stderr=asyncio.subprocess.PIPE
    )
    try:
        url = re.search(r"http://\S+", (await server.stderr.readline()).decode())[0]
        async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
            for refused in ({}, {"Authorization": f"Bearer {TOKEN}x"}):
                assert (await http.post(url, json={}, headers=refused)).status_code == 401
            http.headers["Authorization"] = f"Bearer {TOKEN}"
            async with Client(streamable_http_client(url, http_client=http)) as client:
                assert await listed(client) == {"relay", "named"}
                hidden, unknown = [
                    (await client.call_tool("get", {"reference": f"acme/{name}#2"})).content[0].text
                    for name in ("vault", "nothing")
                ]
                assert hidden.replace("vault", "nothing") == unknown
    finally:
        server.terminate()
        _, logged = await server.communicate()
    assert (server.returncode, logged) == (0, b"")


@pytest.mark.parametrize(
    ("host", "token", "why"),
    [("0.0.0.0", "", "PRCITE_MCP_TOKEN"), ("127.0.0.1", "short", "16 characters"), ("127.0.0.1", "", "Cannot listen")],
)
def test_http_does_not_start_unguarded_or_on_a_taken_port(data, monkeypatch, host, token, why):
    monkeypatch.setattr("logging.root.handlers", [])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        arguments = ["mcp", "--data", str(data), "--http", f"{host}:{taken.getsockname()[1]}"]
        result = CliRunner().invoke(main, arguments, env={"PRCITE_MCP_TOKEN": token})
    assert result.exit_code == 1
    assert why in result.stderr
