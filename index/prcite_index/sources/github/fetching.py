"""Repositories, lists of changes and whole PRs and issues, with every nested page followed."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, NamedTuple, TypeVar

import msgspec

from prcite_index.errors import PrciteError
from prcite_index.model.record import Known
from prcite_index.model.text import PULL_URL
from prcite_index.sources.github import queries
from prcite_index.sources.github.client import Client, Denied, GraphQLError, PageSize, Refused, TooHeavy, is_denied

log = logging.getLogger(__name__)

T = TypeVar("T")

_LARGEST_PAGE = 100  # GitHub's limit
_FULL, _LEAN = {"first": _LARGEST_PAGE, "threads": 30}, {"first": 10, "threads": 3}
_REMEDIES = {
    "checks": "A fine-grained token cannot be given check runs: to see them, set GITHUB_TOKEN to a classic token with"
    " the scope repo. The rest is synced",
    "teams": "To see them, give GITHUB_TOKEN the scope read:org or, if it is fine-grained, read access to Members",
}


class Listed(msgspec.Struct, rename="camel", frozen=True):
    id: str
    number: int
    updated_at: str = ""


class _PageInfo(msgspec.Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None = None


class _Listing(msgspec.Struct, rename="camel"):
    total_count: int
    page_info: _PageInfo
    nodes: list[Listed | None]


class _Repository(msgspec.Struct, rename="camel"):
    id: str
    name_with_owner: str
    url: str
    is_private: bool
    visibility: str
    created_at: str
    database_id: int | None = None


class Page(NamedTuple):
    repository: Known
    total: int
    pulls: list[Listed]
    has_blanks: bool
    has_issues: bool  # the repository has them turned on


@dataclass
class Fetched:
    listed: Listed
    pull: dict[str, Any] | None
    errors: list[GraphQLError] = field(default_factory=list)

    @property
    def is_gone(self) -> bool:
        return not self.pull and any(error.type == "NOT_FOUND" for error in self.errors)

    @property
    def may_come_whole(self) -> bool:
        """Whether asking again could give more. What the token may not read stays so."""
        return not all(map(is_denied, self.errors))


class Fetcher:
    """Of PRs, unless it is given another kind."""

    def __init__(self, client: Client, kind: queries.Kind = queries.PULLS) -> None:
        self._client, self.kind = client, kind
        self._listed, self._nested, self._whole = map(PageSize, (_LARGEST_PAGE, _LARGEST_PAGE, kind.at_once))
        self._warned: set[str] = set()
        self._may_read_teams = True

    def repository(self, name: str) -> Known:
        """GitHub answers to a former name too, until another repository takes it."""
        owner, _, short = name.partition("/")
        data, errors = self._client.query(queries.REPOSITORY_BY_NAME, {"owner": owner, "name": short})
        return self._known(self._present(data.get("repository"), errors, name))

    def repository_of(self, node_id: str) -> Known | None:
        """Where a repository or a PR is now; None if it is deleted or out of the token's reach."""
        data, errors = self._client.query(queries.REPOSITORY_OF_NODE, {"id": node_id})
        if node := data.get("node"):
            return self._known(node.get("repository", node))
        if all(error.type == "NOT_FOUND" or is_denied(error) for error in errors):
            return None
        raise self._client.failure(errors)

    def listing(self, repository: Known) -> Iterator[Page]:
        """The last updated first. By id, so that a rename on the way changes nothing."""
        place: dict[str, str | None] = {"id": repository.node_id, "after": None}
        while True:
            data, errors = self._client.page(self.kind.listing, self._listed, lambda size: place | {"first": size})
            node = self._present(data.get("node"), errors, repository.name)
            listing = self._checked(self._present(node.get(self.kind.field), errors, repository.name), _Listing)
            pulls = [pull for pull in listing.nodes if pull]
            has_blanks, has_issues = len(pulls) < len(listing.nodes), bool(node.get("hasIssuesEnabled"))
            yield Page(self._known(node), listing.total_count, pulls, has_blanks, has_issues)
            if not listing.page_info.has_next_page:
                return
            if listing.page_info.end_cursor in (None, place["after"]):
                raise self._client.not_github()
            place["after"] = listing.page_info.end_cursor

    def pulls(self, wanted: Sequence[Listed]) -> Iterator[list[Fetched]]:
        """In batches of as many as GitHub manages."""
        done = 0
        while batch := wanted[done : done + self._whole.size]:
            try:
                fetched = self._batch(batch, _FULL)
            except TooHeavy:
                self._whole.shrink(len(batch))
                if len(batch) > 1:
                    continue
                fetched = self._heavy(batch[0])
            else:
                self._whole.passed()
            done += len(batch)
            fetched = [self._completed(one) for one in fetched]
            self._name_teams(fetched)
            yield fetched

    def worked_out(self, undecided: Sequence[Listed]) -> Iterator[Listed]:
        """Those of the PRs for which GitHub now knows whether they conflict. Asking is what makes it find out."""
        for start in range(0, len(undecided), _LARGEST_PAGE):
            batch = undecided[start : start + _LARGEST_PAGE]
            try:
                data, _ = self._client.query(queries.MERGEABILITY, {"pulls": [listed.id for listed in batch]})
            except TooHeavy:
                continue  # the next run asks again
            for listed, node in zip(batch, data.get("nodes") or [], strict=False):
                if node and node.get("mergeable") in ("MERGEABLE", "CONFLICTING"):
                    yield listed

    def _name_teams(self, batch: list[Fetched]) -> None:
        requests = [
            (fetched, request)
            for fetched in batch
            for request in _nodes((fetched.pull or {}).get("reviewRequests"))
            if (request.get("requestedReviewer") or {}).get("__typename") == "Team"
        ]
        for start in range(0, len(requests), _LARGEST_PAGE):
            some = requests[start : start + _LARGEST_PAGE]
            nodes, errors = self._teams([request["id"] for _, request in some])
            for (fetched, request), node in zip_longest(some, nodes[: len(some)]):
                request["requestedReviewer"] |= (node or {}).get("requestedReviewer") or {}
                fetched.errors += [] if "combinedSlug" in request["requestedReviewer"] else errors

    def _teams(self, requests: list[str]) -> tuple[list[Any], list[GraphQLError]]:
        """The nodes, and the errors that may pass."""
        if not self._may_read_teams:
            return [], []
        try:
            data, errors = self._client.query(queries.TEAMS, {"requests": requests})
        except TooHeavy as error:
            return [], [GraphQLError(str(error))]
        except Denied as error:
            data, errors, self._may_read_teams = {}, [GraphQLError(str(error), "FORBIDDEN")], False
        if any(map(is_denied, errors)) and "teams" not in self._warned:
            self._warned.add("teams")
            log.warning("GitHub left out the names of the teams that are asked to review. %s.", _REMEDIES["teams"])
        return data.get("nodes") or [], [error for error in errors if not is_denied(error)]

    def _heavy(self, listed: Listed) -> list[Fetched]:
        try:
            return self._batch([listed], _LEAN)
        except TooHeavy as error:
            return [Fetched(listed, None, [GraphQLError(message=str(error))])]

    def _batch(self, batch: Sequence[Listed], sizes: dict[str, int]) -> list[Fetched]:
        declared = {name: size for name, size in sizes.items() if f"${name}" in self.kind.whole}
        variables = {"ids": [listed.id for listed in batch], **declared}
        data, errors = self._client.query(self.kind.whole, variables, is_smallest=sizes is _LEAN)
        if not isinstance(nodes := data.get("nodes"), list) or len(nodes) != len(batch):
            raise self._client.failure(errors)
        return [
            Fetched(listed, node, [error for error in errors if (error.path or [])[1:2] in ([], [place])])
            for place, (listed, node) in enumerate(zip(batch, nodes, strict=True))
        ]

    def _completed(self, fetched: Fetched) -> Fetched:
        if not (pull := fetched.pull):
            return fetched
        for connection in self.kind.lists:
            self._follow(pull, connection, fetched)
        for thread in _nodes(pull.get("reviewThreads")):
            self._follow(thread, queries.THREAD_COMMENTS, fetched)
        for last in _nodes(pull.pop("lastCommit", None)):
            if rollup := last["commit"].get("statusCheckRollup"):
                self._follow(rollup, queries.CHECKS, fetched)
                pull["statusCheckRollup"] = rollup
        _tidy(pull)
        for error in fetched.errors:
            self._warn_once(error, fetched.listed)
        return fetched

    def _follow(self, owner: dict[str, Any], connection: queries.Connection, fetched: Fetched) -> None:
        """A list whose rest cannot be had keeps its `hasNextPage`, so that it never counts as complete."""
        listed = owner.get(connection.field)
        while listed and listed["pageInfo"]["hasNextPage"] and "nodes" in listed:
            place = {"id": owner["id"], "after": listed["pageInfo"]["endCursor"]}
            try:
                data, errors = self._client.page(connection.next_page, self._nested, lambda n: place | {"first": n})  # noqa: B023
            except TooHeavy as error:
                data, errors = {}, [GraphQLError(message=str(error))]
            fetched.errors += errors
            more = (data.get("node") or {}).get(connection.field)
            if not more or "nodes" not in more or more["pageInfo"]["endCursor"] == place["after"]:
                fetched.errors += [] if errors else [GraphQLError(message="The list breaks off")]
                return
            listed |= more | {"nodes": [*(listed["nodes"] or []), *(more["nodes"] or [])]}

    def _warn_once(self, error: GraphQLError, listed: Listed) -> None:
        steps = [step for step in (error.path or [])[1:] if isinstance(step, str)]
        part = "checks" if {"lastCommit", "contexts"} & set(steps) else next(iter(steps), "data")
        part = "teams" if is_denied(error) and "requestedReviewer" in steps else part
        if part not in self._warned:
            self._warned.add(part)
            remedy = (
                _REMEDIES.get(part, "Let GITHUB_TOKEN read them") if is_denied(error) else "A later sync asks again"
            )
            said = self._client.quoted(error.message)
            log.warning("GitHub left out %s of #%d, and maybe of others (%s). %s.", part, listed.number, said, remedy)

    def _present(self, value: Any, errors: list[GraphQLError], name: str) -> Any:
        if value:
            return value
        if any(error.type == "NOT_FOUND" for error in errors):
            raise PrciteError(
                f"{name} was not found on {self._client.host}. Check its spelling and, if it is private, that"
                " GITHUB_TOKEN may read it."
            )
        raise self._client.failure(errors)

    def _checked(self, value: Any, kind: type[T]) -> T:
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError:
            raise self._client.not_github() from None

    def _known(self, node: Any) -> Known:
        said = self._checked(node, _Repository)
        # The host is the one in the PRs' links, which an API's own address need not show.
        if not (linked := PULL_URL.match(f"{said.url}/pull/1")):
            raise self._client.not_github()
        private = said.is_private or said.visibility != "PUBLIC"
        return Known(linked["host"].lower(), said.name_with_owner, said.id, said.database_id, private, said.created_at)


class IssueFetcher(Fetcher):
    """It does without the fields that an older Enterprise Server refuses."""

    def __init__(self, client: Client) -> None:
        super().__init__(client, queries.issues())
        self._lacking: set[str] = set()

    def _batch(self, batch: Sequence[Listed], sizes: dict[str, int]) -> list[Fetched]:
        while True:
            try:
                fetched = super()._batch(batch, sizes)
            except Refused as error:
                unknown = (name for name in queries.OPTIONAL if name in str(error) and name not in self._lacking)
                if not (name := next(unknown, None)):
                    raise
                log.debug("%s has no %s; asking without it.", self._client.host, name)
                self._lacking.add(name)
                self.kind = queries.issues(self._lacking)
            else:
                if all(not one.pull and one.errors and not one.may_come_whole for one in fetched):
                    raise self._client.failure(fetched[0].errors)
                return fetched


def _nodes(connection: dict[str, Any] | None) -> list[dict[str, Any]]:
    return [node for node in (connection or {}).get("nodes") or [] if node]


def _tidy(value: Any) -> None:
    """Leave out cursors and the token owner's unsent comments, and spell bots' logins as GitHub's pages and REST do."""
    if isinstance(value, list):
        value[:] = [item for item in value if not (item and "body" in item and item.get("state") == "PENDING")]
        for item in value:
            _tidy(item)
    elif isinstance(value, dict):
        value.pop("endCursor", None)
        if value.get("__typename") == "Bot":
            value["login"] = value["login"].removesuffix("[bot]") + "[bot]"
        for inner in value.values():
            _tidy(inner)
