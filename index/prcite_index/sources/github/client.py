"""Send GraphQL queries one at a time, within GitHub's limits, and say in one line why one cannot be answered."""

import itertools
import json
import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx
import msgspec

from prcite_index.child_process import note_progress
from prcite_index.errors import PrciteError
from prcite_index.model.text import squash
from prcite_index.sources.github.addresses import graphql_endpoint

log = logging.getLogger(__name__)

_TIMEOUT = httpx.Timeout(30, connect=10)  # GitHub gives up on a query after 10 s
_PAUSES = (1, 3)  # seconds before each new try after an outage
_LIMITS_IN_A_ROW = 6
_SECONDARY_WAIT = 60  # seconds, doubled each time, where GitHub names none
_GROWS_AFTER = 10  # pages in a row that came through
_RATE_LIMITED = re.compile("rate.limit|abuse detection", re.I)
_TOO_HEAVY = re.compile("RESOURCE_LIMITS_EXCEEDED|MAX_NODE_LIMIT_EXCEEDED")
_GAVE_UP = re.compile("something went wrong|timed? ?out", re.I)
_CHECK_THE_URL = "Check PRCITE_GITHUB_API: for Enterprise Server it is https://HOST/api."


@dataclass(frozen=True)
class Api:
    url: str
    token: str | None = field(repr=False)
    longest_wait: float = 3700  # seconds to sit out a rate limit, which lasts an hour at most; a longer one fails
    transport: httpx.BaseTransport | None = None
    sleep: Callable[[float], None] = time.sleep


class GraphQLError(msgspec.Struct):
    message: str
    type: str | None = None
    path: list[int | str] | None = None


class _Response(msgspec.Struct):
    data: dict[str, Any] | None = None
    errors: list[GraphQLError] | None = None


class Reply(NamedTuple):
    data: dict[str, Any]  # without the fields that failed, whose null would read as "there is none"
    errors: list[GraphQLError]


class TooHeavy(PrciteError):
    """GitHub gave up on a query. A smaller one may pass."""


class Denied(PrciteError):
    """The token may not read what a query asks for."""


class Refused(PrciteError):
    """GitHub does not take a query as it is written."""


class _Outage(PrciteError):
    """The same query may pass in a moment."""


class _Limited(Exception):
    def __init__(self, headers: httpx.Headers, is_primary: bool) -> None:
        self.seconds: float | None = None
        if (after := headers.get("retry-after", "")).isdecimal():
            self.seconds = int(after)
        elif is_primary and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
            self.seconds = int(reset) + 1 - time.time()


class PageSize:
    """Halves when GitHub gives up on a page, and grows back slowly, since one heavy PR may have been the cause."""

    def __init__(self, largest: int) -> None:
        self.size = self._largest = largest
        self._passed = 0

    def shrink(self, failed: int) -> None:
        self.size, self._passed = max(1, failed // 2), 0

    def passed(self) -> None:
        self._passed += 1
        if self._passed % _GROWS_AFTER == 0:
            self.size = min(self._largest, self.size * 2)


class Client:
    def __init__(self, api: Api, endpoint: httpx.URL, token: str, http: httpx.Client) -> None:
        self._api, self._endpoint, self._token, self._http = api, endpoint, token, http
        self.host = endpoint.host

    def page(self, query: str, size: PageSize, variables: Callable[[int], dict[str, Any]]) -> Reply:
        """Ask for `size` items, or for as many as GitHub manages."""
        while True:
            try:
                reply = self.query(query, variables(size.size), is_smallest=size.size == 1)
            except TooHeavy:
                if size.size == 1:
                    raise
                size.shrink(size.size)
                log.debug("GitHub gave up on a query; asking for %d at a time.", size.size)
                self._api.sleep(_PAUSES[0])
            else:
                size.passed()
                return reply

    def query(self, query: str, variables: dict[str, Any], is_smallest: bool = True) -> Reply:
        pauses, limits = iter(_PAUSES), itertools.count()
        while True:
            note_progress()
            try:
                return self._reply(self._post(query, variables))
            except _Limited as limit:
                self._sit_out(limit, next(limits))
            except (_Outage, TooHeavy) as error:
                if (isinstance(error, TooHeavy) and not is_smallest) or not (pause := next(pauses, None)):
                    raise
                self._api.sleep(pause)

    def quoted(self, said: object) -> str:
        """The server's or the network's own words, fit for one line of a log."""
        printable = "".join(letter if letter.isprintable() else " " for letter in str(said))
        return squash(printable.replace(self._token, "[token]"))[:200].rstrip(".")

    def not_github(self) -> PrciteError:
        return PrciteError(f"{self._endpoint} does not answer as GitHub's GraphQL API does. {_CHECK_THE_URL}")

    def _sit_out(self, limit: _Limited, earlier: int) -> None:
        # A reset that has passed and still holds means that the two clocks differ.
        seconds = max(limit.seconds, 4**earlier) if limit.seconds is not None else _SECONDARY_WAIT * 2**earlier
        until = time.strftime("%H:%M:%S UTC", time.gmtime(time.time() + min(seconds, 86_400)))
        if seconds > self._api.longest_wait or earlier >= _LIMITS_IN_A_ROW:
            raise PrciteError(f"GitHub's rate limit for GITHUB_TOKEN is used up. Sync again after {until}, to go on.")
        log.warning("Waiting until %s, for GitHub's rate limit.", until)
        self._api.sleep(seconds)

    def _post(self, query: str, variables: dict[str, Any]) -> httpx.Response:
        try:
            return self._http.post(self._endpoint, json={"query": query, "variables": variables})
        except httpx.HTTPError as error:
            cause = self.quoted(error) or type(error).__name__
            if isinstance(error, httpx.ReadTimeout | httpx.RemoteProtocolError):
                raise TooHeavy(f"{self.host} gave no whole answer ({cause}). Sync again later, to go on.") from None
            remedy = (
                "Set SSL_CERT_FILE to its CA" if "CERTIFICATE" in cause else "Check the network and PRCITE_GITHUB_API"
            )
            raise _Outage(f"Cannot reach {self.host} ({cause}). {remedy}, and sync again.") from None

    def _reply(self, response: httpx.Response) -> Reply:
        body: Any = None
        with suppress(ValueError, RecursionError):
            body = json.loads(response.content)  # msgspec's parser refuses a lone surrogate
        if not response.is_success:
            raise self._refusal(response, self.quoted(body.get("message", "")) if isinstance(body, dict) else "")
        if body is None and "json" in response.headers.get("content-type", ""):
            raise TooHeavy(f"The answer of {self.host} was cut short. Sync again later, to go on.")
        try:
            parsed = msgspec.convert(body, _Response)
        except msgspec.ValidationError:
            raise self.not_github() from None
        errors = parsed.errors or []
        # "Not found" repeats the name that was asked for, which may be any word.
        said = " ".join(f"{error.type} {error.message}" for error in errors if error.type != "NOT_FOUND")
        if _RATE_LIMITED.search(said):
            raise _Limited(response.headers, is_primary=not re.search("secondary|abuse", said))
        if _TOO_HEAVY.search(said) or (_GAVE_UP.search(said) and not any((parsed.data or {}).values())):
            raise TooHeavy(f"{self.host} gave up on a query ({self.quoted(errors[0].message)}). Sync again later.")
        if parsed.data is None:
            raise self.failure(errors)
        for error in errors:
            _remove_null(parsed.data, error.path or [])
        return Reply(parsed.data, errors)

    def failure(self, errors: Sequence[GraphQLError]) -> PrciteError:
        """The exception to raise when a reply holds errors and no usable data."""
        if not errors:
            return self.not_github()
        said = self.quoted(errors[0].message)
        if is_denied(errors[0]):
            return _denied(said)
        return Refused(f"{self.host} refused a query ({said}). Sync again later; if it stays, upgrade prcite.")

    def _refusal(self, response: httpx.Response, said: str) -> Exception:
        status, headers = response.status_code, response.headers
        is_spent = headers.get("x-ratelimit-remaining") == "0"
        if status == 429 or (status == 403 and ("retry-after" in headers or is_spent or _RATE_LIMITED.search(said))):
            return _Limited(headers, is_spent)
        if status == 401:
            return PrciteError(f"{self.host} refused the token, which is wrong or has expired. Set a new GITHUB_TOKEN.")
        if status == 403:
            return _denied(said or "HTTP 403")
        if response.is_redirect:
            target = self.quoted(headers.get("location", "elsewhere").partition("?")[0])
            return PrciteError(f"{self._endpoint} redirects to {target}, where the token is not sent. {_CHECK_THE_URL}")
        if response.is_server_error:
            kind = TooHeavy if status in (502, 504) else _Outage
            return kind(f"{self.host} is failing (HTTP {status}). Sync again later, to go on.")
        return self.not_github()


def is_denied(error: GraphQLError) -> bool:
    return error.type in ("FORBIDDEN", "INSUFFICIENT_SCOPES")


def _denied(said: str) -> PrciteError:
    return Denied(f"GitHub denied access ({said}). Let GITHUB_TOKEN read the repository and its pull requests.")


def _remove_null(holder: Any, path: Sequence[int | str]) -> None:
    """An error blanks the nearest place on its path that may be null. In a list, the null stays to mark the gap."""
    with suppress(LookupError, TypeError):
        for step in path:
            if holder[step] is None and isinstance(holder, dict):
                del holder[step]
            holder = holder[step]


@contextmanager
def connected(api: Api) -> Iterator[Client]:
    endpoint, token = graphql_endpoint(api.url), (api.token or "").strip()
    if not token:
        raise PrciteError("GitHub's API needs a token, even for a public repository. Set GITHUB_TOKEN to one.")
    if not re.fullmatch("[!-~]+", token):  # the HTTP library's own error would quote it
        raise PrciteError("GITHUB_TOKEN holds a space or another character that no token has. Copy it again.")
    try:
        http = httpx.Client(
            headers={"Authorization": f"Bearer {token}", "User-Agent": "prcite"},
            timeout=_TIMEOUT,
            transport=api.transport,
            follow_redirects=False,
            trust_env=endpoint.scheme == "https",  # a proxy could read plain HTTP
        )
    except (OSError, ValueError, ImportError, httpx.InvalidURL) as error:  # its words may hold a proxy's password
        remedy = "Check SSL_CERT_FILE, HTTPS_PROXY and ALL_PROXY; a SOCKS proxy needs the package socksio."
        raise PrciteError(f"Cannot set up the connection to GitHub ({type(error).__name__}). {remedy}") from None
    with http:
        yield Client(api, endpoint, token, http)
