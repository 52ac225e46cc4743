"""A pull request and its parts. Each value keeps the file and the words that it came from."""

from enum import StrEnum
from typing import Generic, Literal, TypeVar

from msgspec import Struct

T = TypeVar("T")

GITHUB = "github.com"
APART = "issue#"  # before the number, in the key of an issue that is numbered apart


class Outcome(StrEnum):
    MERGED = "merged"
    OPEN = "open"
    DRAFT = "draft"
    CLOSED = "closed"


class CloseReason(StrEnum):
    COMPLETED = "completed"
    NOT_PLANNED = "not_planned"
    DUPLICATE = "duplicate"


class Verdict(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    COMMENTED = "commented"
    DISMISSED = "dismissed"


class Fact(Struct, Generic[T], frozen=True, omit_defaults=True):
    value: T
    source: str
    words: str | None = None  # None where the value is its own quote
    anchor: str | None = None  # the URL fragment of the comment that holds the words

    @property
    def quote(self) -> str:
        return self.words or str(self.value)


class Remark(Struct, frozen=True, omit_defaults=True):
    """A comment in the conversation, a comment on code, or a review."""

    source: str
    body: str = ""
    author: str | None = None
    at: str | None = None
    anchor: str | None = None
    bot: bool = False
    outsider: bool = False  # GitHub says that the author has no tie to the repository
    maintainer: bool = False  # GitHub says that the author is an owner, a member or a collaborator
    path: str | None = None
    line: int | None = None  # in that file, as it last was while the comment still applied
    code: str | None = None  # the text of that line
    thread: str | None = None  # of comments on code: the anchor of the first, on each reply to it
    resolved: bool | None = None  # whether that thread is marked as resolved
    verdict: Verdict | None = None
    verdict_words: str | None = None
    commit: str | None = None  # the head that a review was given on


class Commit(Struct, frozen=True, omit_defaults=True):
    source: str
    message: str = ""
    sha: str | None = None
    at: str | None = None
    pusher: str | None = None
    author: str | None = None  # a name as git has it, which is no login
    credited: tuple[str, ...] = ()  # the logins of its authors; for a co-author who has none, the name
    # "own" is on the PR's branch; "history" is a clone's, where the PR has better words for what it does.
    # The others only refer to the PR, from its repository or from another one.
    place: Literal["own", "history", "repository", "elsewhere"] = "own"


class Event(Struct, frozen=True, omit_defaults=True):
    kind: Literal["push", "title", "closed", "reopened", "unlabeled"]
    source: str
    words: str
    actor: str | None = None
    at: str | None = None
    before: str | None = None
    after: str | None = None  # the new head or title, the closing commit, or the label

    @property
    def fact(self) -> Fact[str]:
        return Fact(self.words, self.source)


class PullRequest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What one sighting says of a PR, or what all of them say once merged.

    None and () mean "the input doesn't say", unless `complete` names the field: then they mean "there is none".
    Times are ISO 8601 in UTC, cut to the day where the input gives no more.
    An issue is kept as the same record, without the parts that are about code.
    """

    number: int
    is_issue: bool = False
    numbered_apart: bool = False  # an issue of GitLab's, where a merge request may have the same number
    repo: str | None = None
    host: str = GITHUB
    link: str | None = None  # its address on GitLab or Gitea, where that is not of GitHub's form
    repo_id: int | None = None  # GitHub's number for the repository, which outlasts a rename
    node_id: str | None = None
    private: bool | None = None
    clone: str | None = None  # the first commit of the clone that holds it, where the clone names no repository
    complete: frozenset[str] = frozenset()

    title: Fact[str] | None = None
    former_titles: tuple[Fact[str], ...] = ()
    # A paragraph of this text, or of a remark's, is a slice of the original: cleaning leaves a blank line.
    description: Fact[str] | None = None
    author: Fact[str] | None = None
    author_is_bot: bool | None = None  # as the source says; a login alone may tell too
    association: Fact[str] | None = None  # GitHub's word for the author's tie to the repository

    state: Fact[Outcome] | None = None  # as GitHub shows it; `outcome` also weighs the evidence of landing
    landed: Fact[bool] | None = None
    merge_commit: Fact[str] | None = None
    merged_by: Fact[str] | None = None
    closed_by: Fact[str] | None = None
    imported: Fact[str] | None = None  # the review system that took the PR over, so GitHub may not see it land

    created_at: Fact[str] | None = None
    updated_at: Fact[str] | None = None
    merged_at: Fact[str] | None = None
    closed_at: Fact[str] | None = None

    base_branch: Fact[str] | None = None
    head_branch: Fact[str] | None = None
    head_commit: Fact[str] | None = None
    milestone: Fact[str] | None = None
    additions: Fact[int] | None = None
    deletions: Fact[int] | None = None
    changed_files: Fact[int] | None = None
    commit_count: Fact[int] | None = None
    mergeable: Fact[str] | None = None
    checks: Fact[str] | None = None
    revision: Fact[str] | None = None

    labels: tuple[Fact[str], ...] = ()
    assignees: tuple[Fact[str], ...] = ()
    requested_reviewers: tuple[Fact[str], ...] = ()
    files: tuple[Fact[str], ...] = ()
    closes: tuple[Fact[str], ...] = ()  # "#12" or "owner/name#12"
    reverts: tuple[Fact[str], ...] = ()  # a PR, a commit, a revision or a title
    stack: tuple[Fact[int], ...] = ()

    # Of an issue, as its source states them. What its thread says of them is read when asked.
    close_reason: Fact[CloseReason] | None = None
    duplicate_of: Fact[str] | None = None  # named as in `closes`
    closers: tuple[Fact[str], ...] = ()  # the PRs that closed it, or would; named likewise

    comments: tuple[Remark, ...] = ()
    code_comments: tuple[Remark, ...] = ()
    reviews: tuple[Remark, ...] = ()
    commits: tuple[Commit, ...] = ()
    events: tuple[Event, ...] = ()
    hidden: tuple[Fact[str], ...] = ()  # the anchors of what moderators hid, which another source may show unmarked

    @property
    def repo_key(self) -> str:
        """The repository's identity, or "" when it is unknown."""
        return f"{self.host}/{self.repo}".lower() if self.repo else ""

    @property
    def serial(self) -> int | str:
        """What no other record of its repository has. Its key ends in this."""
        return f"{APART}{self.number}" if self.numbered_apart else self.number

    @property
    def project(self) -> str:
        """What two PRs of one repository share, even if only their clone says so; "" when nothing does."""
        return self.repo_key or self.clone or ""

    @property
    def url(self) -> str | None:
        kind = "issues" if self.is_issue else "pull"
        return self.link or (f"https://{self.host}/{self.repo}/{kind}/{self.number}" if self.repo else None)

    @property
    def is_merge_request(self) -> bool:
        """On GitLab `!12` is a merge request, and `#12` an issue that has nothing to do with it."""
        return "/merge_requests/" in (self.link or "")

    @property
    def name(self) -> str:
        return f"{self.repo or ''}#{self.number}"

    @property
    def outcome(self) -> Outcome | None:
        return Outcome.MERGED if value_of(self.landed) else value_of(self.state)

    @property
    def is_open(self) -> bool:
        """A draft is open too."""
        return self.outcome in (Outcome.OPEN, Outcome.DRAFT)

    @property
    def remarks(self) -> list[Remark]:
        """All that was said, oldest first."""
        said = [remark for remark in self.comments + self.reviews + self.code_comments if remark.body]
        return sorted(said, key=lambda remark: remark.at or "")

    @property
    def responses(self) -> list[Remark]:
        """The comments and reviews of anyone but the author and bots."""
        author = value_of(self.author)
        said = self.comments + self.reviews + self.code_comments
        return [remark for remark in said if not remark.bot and not (author and remark.author == author)]

    @property
    def verdicts(self) -> list[Remark]:
        """Each reviewer's standing review. A dismissed one leaves none, and revives no older one."""
        latest = {
            review.author.lower(): review
            for review in self.reviews
            if review.author and review.verdict is not Verdict.COMMENTED
        }
        return [review for review in latest.values() if review.verdict is not Verdict.DISMISSED]

    @property
    def approvals(self) -> list[Remark]:
        return [review for review in self.verdicts if review.verdict is Verdict.APPROVED]

    @property
    def as_of(self) -> str | None:
        """The latest time inside the record."""
        times = [value_of(fact) for fact in (self.created_at, self.updated_at, self.merged_at, self.closed_at)]
        times += [part.at for part in self.comments + self.code_comments + self.reviews]
        times += [commit.at for commit in self.commits] + [event.at for event in self.events]
        return max(filter(None, times), default=None)


class Known(Struct, frozen=True):
    """What GitHub last said of a repository, or what dumps under several of its names show."""

    host: str
    name: str
    node_id: str
    id: int | None  # the number that REST dumps and webhooks carry too
    private: bool
    created_at: str  # "" where only dumps tell of it; `node_id` is then one of its PRs'
    former: dict[str, str] = {}  # each former key, with the last time at which it surely meant no later bearer

    @property
    def key(self) -> str:
        return f"{self.host}/{self.name}".lower()

    def is_same(self, other: "Known") -> bool:
        """GitHub has changed the form of its node ids before."""
        return self.host == other.host and (self.id == other.id if self.id else self.node_id == other.node_id)


def value_of(fact: Fact[T] | None) -> T | None:
    return fact.value if fact else None
