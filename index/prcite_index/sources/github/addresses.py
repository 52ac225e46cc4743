"""Where the token may go, and which repository is meant."""

import ipaddress
import re
from contextlib import suppress
from typing import NamedTuple

import httpx

from prcite_index.errors import PrciteError
from prcite_index.model.text import REPO

_REPOSITORY = re.compile(
    rf"(?:(?:https?://)?(?:www\.)?(?P<host>[a-z0-9-]+(?:\.[a-z0-9-]+)+|(?<=/)[a-z0-9-]+)(?::\d+)?/)?"
    rf"(?P<name>{REPO}?)(?:\.git)?(?(host)(?:[/?#].*)?|/?)",
    re.I,
)


class Named(NamedTuple):
    name: str
    host: str | None  # where a URL was given


def repository_named(text: str) -> Named:
    """OWNER/NAME, or the URL of any of the repository's pages."""
    if not (found := _REPOSITORY.fullmatch(text.strip())):
        raise PrciteError("Write the repository as OWNER/NAME, such as acme/relay, or give its URL.")
    return Named(found["name"], found["host"] and found["host"].lower())


def graphql_endpoint(base: str) -> httpx.URL:
    """The setting is never repeated whole in an error, since it may hold a password."""
    try:
        url = httpx.URL(base.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise PrciteError("PRCITE_GITHUB_API must be a plain URL, such as https://github.example.com/api.")
    if url.scheme == "http" and not _is_loopback(url):
        raise PrciteError(f"The token would go to {url.host} unencrypted. Start PRCITE_GITHUB_API with https://.")
    # Enterprise Server's REST base and the endpoint itself are what people have at hand.
    return url.copy_with(path=re.sub("/(?:v3|graphql)$", "", url.path.rstrip("/")) + "/graphql", fragment=None)


def _is_loopback(url: httpx.URL) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(url.host).is_loopback
    return url.host == "localhost"


def refuse_other_host(named: Named, endpoint: httpx.URL) -> None:
    """Call it before any request, so that no token goes to the wrong host. A tunnel may lead to any host."""
    if named.host and not _is_loopback(endpoint) and endpoint.host not in (named.host, f"api.{named.host}"):
        in_cloud = named.host == "github.com" or named.host.endswith(".ghe.com")
        base = f"https://api.{named.host}" if in_cloud else f"https://{named.host}/api"
        raise PrciteError(
            f"{named.name} is on {named.host}, but prcite is set to ask {endpoint.host}."
            f" Set PRCITE_GITHUB_API={base}, and GITHUB_TOKEN to a token of that host."
        )
