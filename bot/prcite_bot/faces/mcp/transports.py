"""Serve the tools on stdio, to whoever can read the data folder, or over HTTP, to whoever the host lets in."""

import hmac
import logging
import socket
from contextlib import closing
from functools import partial
from importlib.metadata import version
from typing import Any

import uvicorn
from mcp.server import MCPServer
from mcp.server.auth.provider import AccessToken
from mcp.server.auth.settings import AuthSettings
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import AnyHttpUrl

from prcite_bot.faces.mcp.tools import INSTRUCTIONS, Tools
from prcite_bot.service.access import scope_over_http
from prcite_bot.service.engine import Engine
from prcite_bot.settings import LOOPBACK, Address, Settings
from prcite_index.errors import PrciteError
from prcite_index.store.catalog import EVERY_REPOSITORY

log = logging.getLogger(__name__)

_SHORTEST_TOKEN = 16
_STOP_SECONDS = 5


class _OneToken:
    def __init__(self, token: str) -> None:
        self._token = token.encode()

    async def verify_token(self, token: str) -> AccessToken | None:
        is_right = hmac.compare_digest(token.encode(), self._token)
        return AccessToken(token=token, client_id="assistant", scopes=[]) if is_right else None


def server_of(tools: Tools, **guard: Any) -> MCPServer:
    server = MCPServer("prcite", instructions=INSTRUCTIONS, version=version("prcite"), log_level=None, **guard)
    tools.add_to(server)
    return server


def serve_stdio(settings: Settings) -> None:
    with closing(Tools(partial(Engine, settings), EVERY_REPOSITORY)) as tools:
        server_of(tools).run("stdio")


def serve_http(settings: Settings, address: Address) -> None:
    token = _token_for(address, settings)
    with _listening(address) as listener:
        host = f"[{address.host}]" if ":" in address.host else address.host
        url = f"http://{host}:{listener.getsockname()[1]}/mcp"
        # The SDK wants an issuer, and tells nobody of it.
        auth = AuthSettings(issuer_url=AnyHttpUrl(url), resource_server_url=None)
        guard = {"auth": auth, "token_verifier": _OneToken(token)} if token else {}
        # A rebound page has no token, and a proxy in front passes on its own host name.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False) if token else None
        with closing(Tools(partial(Engine, settings), partial(scope_over_http, settings))) as tools:
            app = server_of(tools, **guard).streamable_http_app(
                json_response=True, stateless_http=True, host=address.host, transport_security=any_host
            )
            log.info("Serving MCP at %s", url)
            config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=_STOP_SECONDS)
            uvicorn.Server(config).run([listener])


def _token_for(address: Address, settings: Settings) -> str:
    token = settings.mcp_token.get_secret_value().strip() if settings.mcp_token else ""
    if (token or address.host not in LOOPBACK) and len(token) < _SHORTEST_TOKEN:
        raise PrciteError(
            f"Set PRCITE_MCP_TOKEN to a secret of at least {_SHORTEST_TOKEN} characters, which clients send as a bearer"
            " token. Only 127.0.0.1, ::1 and localhost are served without one."
        )
    return token


def _listening(address: Address) -> socket.socket:
    try:
        return socket.create_server(address, family=socket.AF_INET6 if ":" in address.host else socket.AF_INET)
    except OSError as error:
        raise PrciteError(f"Cannot listen on {address.host}:{address.port}: {error.strerror}.") from error
