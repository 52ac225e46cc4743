"""`mcp`."""

import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import click

from prcite_bot.faces.cli.console import index_options, start
from prcite_bot.service.logs import log_one_line_each
from prcite_bot.settings import Address, split_address
from prcite_index.errors import PrciteError
from prcite_index.store.database import require_index


@click.command(short_help="Serve coding assistants over MCP.")
@click.option("--http", type=split_address, metavar="HOST:PORT", help="Serve streamable HTTP, and not stdio.")
@index_options
def mcp(http: Address | None, data: Path | None, config: Path | None) -> None:
    """Serve the read-only tools ask, query, search and get over the Model Context Protocol.

    HTTP shows only the repositories that are shown everywhere, and those in PRCITE_MCP_REPOS. Beyond loopback it needs
    a bearer token, in PRCITE_MCP_TOKEN.
    """
    if not find_spec("mcp"):
        raise PrciteError('This needs the extra "mcp". In prcite\'s folder, run: pip install ".[mcp]"')
    settings = start(config, data=data)
    require_index(settings.data)
    from prcite_bot.faces.mcp import transports  # only now, since it is an extra

    log_one_line_each(settings)
    with suppress(KeyboardInterrupt):
        if http:
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn stops, and then passes it on
            transports.serve_http(settings, http)
        else:
            transports.serve_stdio(settings)
