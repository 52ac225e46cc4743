"""A stand-in for GitHub's GraphQL API, as a mock transport or on loopback. It gives only what a query selects."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import graphql
import httpx

from prcite_index.sources.github.client import Api

TOKEN = "not-a-real-github-token"
URL = "http://127.0.0.1:9"  # never dialled: the transport answers
_PULL_LISTS = ("labels", "assignees", "reviewRequests", "files", "closingIssuesReferences", "comments", "reviews",
               "reviewThreads", "commits", "timelineItems")  # fmt: skip
_ISSUE_LISTS = ("labels", "assignees", "comments", "timelineItems", "closedByPullRequestsReferences")


class Fails:
    """In the place of a value: GitHub gives a null and an error."""

    def __init__(self, kind="SERVICE_UNAVAILABLE", message="Try again."):
        self.error = {"type": kind, "message": message}


NOT_FOUND = Fails("NOT_FOUND", "Could not resolve to a node.")


def user(login, kind="User"):
    return login and {"__typename": kind, "login": login}


def remark(login, body, anchor="issuecomment-1", at="2024-01-04T00:00:00Z", **fields):
    said = {"author": user(login), "body": body, "createdAt": at, "submittedAt": at, "authorAssociation": "MEMBER"}
    return said | {"url": f"https://github.com/acme/relay/pull/1#{anchor}"} | fields


def hour(count):
    return f"2024-01-{1 + count // 24:02}T{count % 24:02}:00:00Z"


class GitHub:
    def __init__(self):
        self.nodes, self.names = {}, {}
        self.requests, self.sleeps = [], []  # the body of each request; the seconds of each wait
        self.fault = lambda variables: None  # may return a response, raise, or change the data

    def api(self, url=URL, token=TOKEN, **options):
        return Api(url, token, transport=httpx.MockTransport(self.respond), sleep=self.sleeps.append, **options)

    def node(self, kind, **fields):
        node = {"__typename": kind, "id": f"{kind}_{len(self.nodes)}"} | fields
        self.nodes[node["id"]] = node
        return node

    def repository(self, name="acme/relay", host="github.com", **fields):
        known = {"databaseId": 500 + len(self.nodes), "isPrivate": False, "visibility": "PUBLIC", "host": host}
        known |= {"createdAt": "2020-01-01T00:00:00Z", "hasIssuesEnabled": True, "pullRequests": [], "issues": []}
        repository = self.node("Repository", **known | fields)
        self.rename(repository, name)
        return repository

    def rename(self, repository, name):
        """The old name leads to it until another repository takes that."""
        self.names[name.lower()] = repository
        repository.update(nameWithOwner=name, url=f"https://{repository['host']}/{name}")
        for field, path in (("pullRequests", "pull"), ("issues", "issues")):
            for item in repository[field]:
                item["url"] = f"{repository['url']}/{path}/{item['number']}"

    def pull(self, repository, number, **fields):
        """A higher number was updated later."""
        values = {
            "number": number, "url": f"{repository['url']}/pull/{number}", "title": f"Change {number}",
            "body": "Send it again.", "state": "OPEN", "isDraft": False, "author": user("dev-a"),
            "createdAt": hour(0), "updatedAt": hour(number), "repository": repository,
        }  # fmt: skip
        pull = self.node("PullRequest", **values | {name: [] for name in _PULL_LISTS} | fields)
        repository["pullRequests"].append(pull)
        return pull

    def issue(self, repository, number, **fields):
        values = {
            "number": number, "url": f"{repository['url']}/issues/{number}", "title": f"Problem {number}",
            "body": "A message is lost.", "state": "OPEN", "author": user("user-a"),
            "createdAt": hour(0), "updatedAt": hour(number), "repository": repository,
        }  # fmt: skip
        issue = self.node("Issue", **values | {name: [] for name in _ISSUE_LISTS} | fields)
        repository["issues"].append(issue)
        return issue

    @property
    def fetched(self):
        """The numbers of the PRs and issues that were asked for whole, in order."""
        return [self.nodes[node]["number"] for sent in self.requests for node in sent["variables"].get("ids", ())]

    def respond(self, request):
        if request.headers.get("authorization", "").split()[-1:] != [TOKEN]:
            return httpx.Response(401, json={"message": "Bad credentials"})
        self.requests.append(sent := json.loads(request.content) | {"url": str(request.url)})
        if response := self.fault(sent["variables"]):
            return response
        root = {
            "repository": lambda owner, name: self.names.get(f"{owner}/{name}".lower(), NOT_FOUND),
            "node": lambda id: self._visible(id),
            "nodes": lambda ids: [self._visible(node) for node in ids],
        }
        query = _Query(sent["query"], sent["variables"])
        body = {"data": query.select(root, query.operation, [])} | ({"errors": query.errors} if query.errors else {})
        return httpx.Response(200, text=json.dumps(body), headers={"content-type": "application/json"})

    def _visible(self, node):
        return self.nodes[node].get("fails") or self.nodes[node]

    @contextmanager
    def on_loopback(self):
        """Yields the base URL."""
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                sent = self.rfile.read(int(self.headers["content-length"]))
                response = respond(httpx.Request("POST", URL + self.path, headers=self.headers.items(), content=sent))
                self.send_response_only(response.status_code)
                for header in response.headers.items():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(response.content)

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()


class _Query:
    def __init__(self, text, variables):
        self.operation, *fragments = graphql.parse(text).definitions
        self._fragments = {fragment.name.value: fragment for fragment in fragments}
        self._variables, self.errors = variables, []

    def select(self, value, parent, path):
        if isinstance(value, Fails):
            return self.errors.append(value.error | {"path": path})
        if isinstance(value, list):
            return [self.select(item, parent, [*path, place]) for place, item in enumerate(value)]
        if value is None or not parent.selection_set:
            return value
        selected = {}
        for part in parent.selection_set.selections:
            if part.kind == "field":
                key = (part.alias or part.name).value
                selected[key] = self.select(self._field(value, part), part, [*path, key])
            else:
                fragment = self._fragments[part.name.value] if part.kind == "fragment_spread" else part
                if fragment.type_condition.name.value == value["__typename"]:
                    selected |= self.select(value, fragment, path)
        return selected

    def _field(self, holder, field):
        given = {a.name.value: graphql.value_from_ast_untyped(a.value, self._variables) for a in field.arguments or ()}
        value = holder.get(field.name.value)
        if callable(value):
            return value(**given)
        return _page(value, **given) if given and isinstance(value, list) else value


def _page(items, first=None, last=None, after=None, orderBy=None, states=None, itemTypes=None, includeClosedPrs=None):
    """A cursor of PRs holds their time, so one that is updated meanwhile moves behind it."""
    assert 1 <= (first or last) <= 100
    rows = [([0, place], item) for place, item in enumerate(items) if not states or item["state"] in states]
    if orderBy:
        assert orderBy == {"field": "UPDATED_AT", "direction": "DESC"}
        times = (-int("".join(filter(str.isdigit, item["updatedAt"]))) for item in items)
        rows = sorted(
            ([time, place], item.get("blank") or item) for time, ((_, place), item) in zip(times, rows, strict=True)
        )
    rest = [row for row in rows if not after or row[0] > json.loads(after)]
    shown = rest[:first] if first else rest[-last:]
    info = {"hasNextPage": bool(first) and len(rest) > first, "endCursor": json.dumps(shown[-1][0]) if shown else None}
    return {"totalCount": len(rows), "pageInfo": info, "nodes": [item for _, item in shown]}
