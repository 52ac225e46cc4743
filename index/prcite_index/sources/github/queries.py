"""What is asked of GitHub. A list of changes is cheap, so whole PRs and issues are asked for only by id."""

from collections.abc import Collection
from typing import NamedTuple

_REPOSITORY = "fragment repository on Repository { id databaseId nameWithOwner url isPrivate visibility createdAt }"

REPOSITORY_BY_NAME = f"""
query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ ...repository }} }} {_REPOSITORY}"""

REPOSITORY_OF_NODE = f"""
query($id: ID!) {{
  node(id: $id) {{
    ...repository
    ... on PullRequest {{ repository {{ ...repository }} }}
    ... on Issue {{ repository {{ ...repository }} }}
  }}
}} {_REPOSITORY}"""

# Apart from the PRs, since naming a team's fields fails the whole query for a token without `read:org`.
TEAMS = """
query($requests: [ID!]!) {
  nodes(ids: $requests) { ... on ReviewRequest { requestedReviewer { ... on Team { combinedSlug } } } }
}"""

MERGEABILITY = "query($pulls: [ID!]!) { nodes(ids: $pulls) { ... on PullRequest { mergeable } } }"


class Connection(NamedTuple):
    """A list inside a PR or an issue. Its first page comes with its owner, and each further one by the owner's id."""

    owner: str
    field: str
    nodes: str
    arguments: str = ""
    is_counted: bool = False  # GitHub ends the list at a cap, which only its count betrays

    def selection(self, bounds: str = "first: $first") -> str:
        count = "totalCount" if self.is_counted else ""
        page = f"{count} pageInfo {{ hasNextPage endCursor }} nodes {{ {self.nodes} }}"
        return f"{self.field}({bounds} {self.arguments}) {{ {page} }}"

    @property
    def next_page(self) -> str:
        owner = f"... on {self.owner} {{ {self.selection('first: $first, after: $after')} }}"
        return f"query($id: ID!, $first: Int!, $after: String) {{ node(id: $id) {{ {owner} }} }}"


class Kind(NamedTuple):
    """PRs or issues: how to list them, and how to ask for them whole."""

    noun: str
    field: str  # of the repository
    whole: str
    lists: tuple[Connection, ...]
    at_once: int

    @property
    def listing(self) -> str:
        return f"""
query($id: ID!, $first: Int!, $after: String) {{
  node(id: $id) {{
    ...repository
    ... on Repository {{
      hasIssuesEnabled
      {self.field}(first: $first, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
        totalCount pageInfo {{ hasNextPage endCursor }} nodes {{ id number updatedAt }}
      }}
    }}
  }}
}} {_REPOSITORY}"""


_WHO = "{ __typename login }"
_REMARK = f"url body author {_WHO} authorAssociation"
_REVIEWER = "__typename ... on User { login } ... on Bot { login } ... on Mannequin { login }"
_EVENTS = {
    "HEAD_REF_FORCE_PUSHED_EVENT": "beforeCommit { oid } afterCommit { oid }",
    "RENAMED_TITLE_EVENT": "previousTitle currentTitle",
    "CLOSED_EVENT": "closer { ... on Commit { oid } }",
    "REOPENED_EVENT": "",
    "UNLABELED_EVENT": "label { name }",
}
_EITHER = "{ ... on Issue { number url } ... on PullRequest { number url } }"
_ISSUE_EVENTS = {kind: _EVENTS[kind] for kind in ("RENAMED_TITLE_EVENT", "REOPENED_EVENT", "UNLABELED_EVENT")} | {
    "CLOSED_EVENT": "closer { __typename ... on Commit { oid } ... on PullRequest { number url } }",
    "MARKED_AS_DUPLICATE_EVENT": f"canonical {_EITHER}",
    "UNMARKED_AS_DUPLICATE_EVENT": f"canonical {_EITHER}",
}


def _timeline(owner: str, events: dict[str, str]) -> Connection:
    nodes = " ".join(
        f"... on {kind.title().replace('_', '')} {{ createdAt actor {_WHO} {fields} }}"
        for kind, fields in events.items()
    )
    return Connection(owner, "timelineItems", f"__typename {nodes}", f"itemTypes: [{', '.join(events)}]")


def _common_lists(owner: str) -> tuple[Connection, ...]:
    return (
        Connection(owner, "labels", "name"),
        Connection(owner, "assignees", "login"),
        Connection(owner, "comments", f"{_REMARK} createdAt isMinimized"),
    )


THREAD_COMMENTS = Connection(
    "PullRequestReviewThread", "comments", f"{_REMARK} createdAt path line originalLine state isMinimized"
)
THREADS = Connection("PullRequest", "reviewThreads", f"id isResolved {THREAD_COMMENTS.selection('first: 20')}")
CHECKS = Connection(
    "StatusCheckRollup",
    "contexts",
    "... on CheckRun { name status conclusion startedAt } ... on StatusContext { context state createdAt }",
)
_PULL_LISTS = (
    *_common_lists("PullRequest"),
    Connection("PullRequest", "reviewRequests", f"id requestedReviewer {{ {_REVIEWER} }}"),
    Connection("PullRequest", "files", "path", is_counted=True),
    Connection("PullRequest", "closingIssuesReferences", "number url"),
    Connection(
        "PullRequest",
        "reviews",
        f"{_REMARK} submittedAt isMinimized state commit {{ oid }}",
        "states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]",  # a pending one is the token owner's draft
    ),
    Connection(
        "PullRequest", "commits", "commit { oid message committedDate author { user { login } } }", is_counted=True
    ),
    _timeline("PullRequest", _EVENTS),
)
_COMMON = (
    f"id number url title body state author {_WHO} authorAssociation milestone {{ title }} createdAt updatedAt closedAt"
)

# Each thread asked for costs as much as a whole list, hence `$threads`. The checks are reached through the last
# commit, since older Enterprise Servers don't offer them on the PR.
_WHOLE_PULLS = f"""
query($ids: [ID!]!, $first: Int!, $threads: Int!) {{
  nodes(ids: $ids) {{
    ... on PullRequest {{
      {_COMMON} isDraft mergeable mergedAt mergedBy {_WHO} mergeCommit {{ oid }}
      baseRefName headRefName headRefOid additions deletions changedFiles
      {" ".join(connection.selection() for connection in _PULL_LISTS)}
      {THREADS.selection("first: $threads")}
      lastCommit: commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ id state {CHECKS.selection()} }} }} }} }}
    }}
  }}
}}"""

PULLS = Kind("PR", "pullRequests", _WHOLE_PULLS, (*_PULL_LISTS, THREADS), at_once=20)

# What a server may lack. A refusal of the argument names its field too, so the argument comes first.
OPTIONAL = ("enableDuplicate", "stateReason", "closedByPullRequestsReferences")


def issues(lacking: Collection[str] = ()) -> Kind:
    """Without those of `OPTIONAL` that the server is known to lack."""
    closers = Connection("Issue", "closedByPullRequestsReferences", "number url", "includeClosedPrs: true")
    wanted = (*_common_lists("Issue"), _timeline("Issue", _ISSUE_EVENTS), closers)
    lists = tuple(connection for connection in wanted if connection.field not in lacking)
    reason = "stateReason" if "enableDuplicate" in lacking else "stateReason(enableDuplicate: true)"
    fields = [_COMMON, "" if "stateReason" in lacking else reason, *(connection.selection() for connection in lists)]
    issue = f"... on Issue {{ __typename {' '.join(fields)} }}"
    whole = f"query($ids: [ID!]!, $first: Int!) {{ nodes(ids: $ids) {{ {issue} }} }}"
    return Kind("issue", "issues", whole, lists, at_once=40)
