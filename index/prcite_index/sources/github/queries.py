"""What is asked of GitHub. A list of changes is cheap, so whole PRs are asked for only by id."""

from typing import NamedTuple

_REPOSITORY = "fragment repository on Repository { id databaseId nameWithOwner url isPrivate visibility createdAt }"

REPOSITORY_BY_NAME = f"""
query($owner: String!, $name: String!) {{ repository(owner: $owner, name: $name) {{ ...repository }} }} {_REPOSITORY}"""

REPOSITORY_OF_NODE = f"""
query($id: ID!) {{ node(id: $id) {{ ...repository ... on PullRequest {{ repository {{ ...repository }} }} }} }}
{_REPOSITORY}"""

LISTING = f"""
query($id: ID!, $first: Int!, $after: String) {{
  node(id: $id) {{
    ...repository
    ... on Repository {{
      pullRequests(first: $first, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
        totalCount pageInfo {{ hasNextPage endCursor }} nodes {{ id number updatedAt }}
      }}
    }}
  }}
}} {_REPOSITORY}"""

# Apart from the PRs, since naming a team's fields fails the whole query for a token without `read:org`.
TEAMS = """
query($requests: [ID!]!) {
  nodes(ids: $requests) { ... on ReviewRequest { requestedReviewer { ... on Team { combinedSlug } } } }
}"""

MERGEABILITY = "query($pulls: [ID!]!) { nodes(ids: $pulls) { ... on PullRequest { mergeable } } }"


class Connection(NamedTuple):
    """A list inside a PR. Its first page comes with its owner, and each further one by the owner's id."""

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
_EVENT = " ".join(
    f"... on {kind.title().replace('_', '')} {{ createdAt actor {_WHO} {fields} }}" for kind, fields in _EVENTS.items()
)

THREAD_COMMENTS = Connection("PullRequestReviewThread", "comments", f"{_REMARK} createdAt path state isMinimized")
THREADS = Connection("PullRequest", "reviewThreads", f"id isResolved {THREAD_COMMENTS.selection('first: 20')}")
CHECKS = Connection(
    "StatusCheckRollup",
    "contexts",
    "... on CheckRun { name status conclusion startedAt } ... on StatusContext { context state createdAt }",
)
LISTS = (
    Connection("PullRequest", "labels", "name"),
    Connection("PullRequest", "assignees", "login"),
    Connection("PullRequest", "reviewRequests", f"id requestedReviewer {{ {_REVIEWER} }}"),
    Connection("PullRequest", "files", "path", is_counted=True),
    Connection("PullRequest", "closingIssuesReferences", "number url"),
    Connection("PullRequest", "comments", f"{_REMARK} createdAt isMinimized"),
    Connection(
        "PullRequest",
        "reviews",
        f"{_REMARK} submittedAt isMinimized state commit {{ oid }}",
        "states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]",  # a pending one is the token owner's draft
    ),
    Connection(
        "PullRequest", "commits", "commit { oid message committedDate author { user { login } } }", is_counted=True
    ),
    Connection("PullRequest", "timelineItems", f"__typename {_EVENT}", f"itemTypes: [{', '.join(_EVENTS)}]"),
)

# Each thread asked for costs as much as a whole list, hence `$threads`. The checks are reached through the last
# commit, since older Enterprise Servers don't offer them on the PR.
PULLS = f"""
query($ids: [ID!]!, $first: Int!, $threads: Int!) {{
  nodes(ids: $ids) {{
    ... on PullRequest {{
      id number url title body state isDraft mergeable author {_WHO} authorAssociation milestone {{ title }}
      createdAt updatedAt closedAt mergedAt mergedBy {_WHO} mergeCommit {{ oid }}
      baseRefName headRefName headRefOid additions deletions changedFiles
      {" ".join(connection.selection() for connection in LISTS)}
      {THREADS.selection("first: $threads")}
      lastCommit: commits(last: 1) {{ nodes {{ commit {{ statusCheckRollup {{ id state {CHECKS.selection()} }} }} }} }}
    }}
  }}
}}"""
