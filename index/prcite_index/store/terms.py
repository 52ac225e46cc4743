"""What a record is looked up, filtered and searched by."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from prcite_index.conventions import TRAILER
from prcite_index.links.statements import named_by_author, named_in_thread
from prcite_index.record import Fact, PullRequest, value_of
from prcite_index.stances import stances
from prcite_index.text import PULL_URL, URL, own_words, squash

_GIST_LENGTH = 1200  # characters; more than the model reads
_DISCUSSION_LENGTH = 200_000
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z0-9]*[a-z0-9](?:[A-Z]+[a-z0-9]*)+\b|\b[A-Z]{2,}[a-z]{2,}\w*")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_BOOKKEEPING = re.compile(
    rf"(?!Summary|Test){TRAILER.pattern}[ \t]*\S*|Summary:|\[ghstack-poisoned\]|^\s*[-*] \[[ xX]\].*$", re.M
)


class Term(StrEnum):
    AUTHOR = "author"
    MERGER = "merger"
    REVIEWER = "reviewer"
    APPROVER = "approver"
    COMMENTER = "commenter"
    ASSIGNEE = "assignee"
    LABEL = "label"
    MILESTONE = "milestone"
    BASE = "base"
    BRANCH = "branch"
    PATH = "path"
    MERGE_COMMIT = "merge_commit"
    COMMIT = "commit"
    REVISION = "revision"
    CLOSES = "closes"
    REVERTS = "reverts"
    # The PRs that a record names, so that they can find it and read what it says of them.
    NAMED = "named"
    NAMED_IN_THREAD = "named_in_thread"


# The record's field without which a filter on the term cannot tell.
TERM_FIELDS = {
    Term.AUTHOR: "author",
    Term.MERGER: "merged_by",
    Term.REVIEWER: "reviews",
    Term.APPROVER: "reviews",
    Term.COMMENTER: "comments",
    Term.ASSIGNEE: "assignees",
    Term.LABEL: "labels",
    Term.MILESTONE: "milestone",
    Term.BASE: "base_branch",
    Term.PATH: "files",
}
CARRIED_FIELDS = (
    *dict.fromkeys(TERM_FIELDS.values()),
    "title",
    "additions",
    "description",
    "state",
    "landed",
    "created_at",
    "merged_at",
    "closed_at",
)


def carried(pull: PullRequest) -> list[str]:
    return [name for name in CARRIED_FIELDS if getattr(pull, name) or name in pull.complete]


def terms_of(pull: PullRequest) -> Iterator[tuple[Term, str]]:
    facts: dict[Term, tuple[Fact[str] | None, ...]] = {
        Term.AUTHOR: (pull.author,),
        Term.MERGER: (pull.merged_by,),
        Term.ASSIGNEE: pull.assignees,
        Term.LABEL: pull.labels,
        Term.MILESTONE: (pull.milestone,),
        Term.BASE: (pull.base_branch,),
        Term.BRANCH: (pull.head_branch,),
        Term.PATH: pull.files,
        Term.MERGE_COMMIT: (pull.merge_commit,),
        Term.COMMIT: (pull.head_commit,),
        Term.REVISION: (pull.revision,),
        Term.CLOSES: pull.closes,
        Term.REVERTS: pull.reverts,
    }
    yield from ((term, fact.value) for term, listed in facts.items() for fact in listed if fact)
    author = value_of(pull.author)
    reviewers = [remark.author for remark in pull.reviews + pull.code_comments if not remark.bot]
    names: dict[Term, Iterable[str | None]] = {
        Term.REVIEWER: [name for name in reviewers + [stance.author for stance in stances(pull)] if name != author],
        Term.APPROVER: [review.author for review in pull.approvals],
        Term.COMMENTER: [remark.author for remark in pull.comments + pull.code_comments if not remark.bot],
        Term.COMMIT: [commit.sha for commit in pull.commits if commit.place == "own"]
        + [sha for event in pull.events if event.kind == "push" for sha in (event.before, event.after)],
        Term.NAMED: [name.key(pull.repo) for name in named_by_author(pull)],
        Term.NAMED_IN_THREAD: [name.key(pull.repo) for name in named_in_thread(pull)],
    }
    yield from ((term, name) for term, listed in names.items() for name in dict.fromkeys(listed) if name)


class Texts(NamedTuple):
    title: str
    description: str
    discussion: str
    gist: str  # what is embedded

    @property
    def gist_hash(self) -> str:
        return hashlib.sha256(self.gist.encode()).hexdigest()[:24]


def texts_of(pull: PullRequest) -> Texts:
    title = value_of(pull.title) or ""
    description = _without_bookkeeping(URL.sub(" ", value_of(pull.description) or ""))
    messages = [_without_bookkeeping(commit.message) for commit in pull.commits if commit.place == "own"]
    said = [fact.value for fact in pull.former_titles] + [remark.body for remark in pull.remarks if not remark.bot]
    discussion = URL.sub(" ", "\n".join(said + messages)[:_DISCUSSION_LENGTH])
    # Prose says more in the model's few tokens than a log or a diff does.
    gist = squash(
        f"{title}. {(own_words(description).strip() or description or ' '.join(messages))[: 2 * _GIST_LENGTH]}"
    )
    # A link to a PR is a mention of its number.
    linked = [found["number"] for found in PULL_URL.finditer(value_of(pull.description) or "")]
    return Texts(with_parts(title), " ".join([with_parts(description), *linked]), discussion, gist[:_GIST_LENGTH])


def _without_bookkeeping(text: str) -> str:
    return _BOOKKEEPING.sub(" ", text) if ":" in text or "[" in text else text


def with_parts(text: str) -> str:
    """Add the words inside identifiers, so that "permute weights" finds `permuteWeights`."""
    return " ".join([text, *(_HUMP.sub(" ", name) for name in dict.fromkeys(_CAMEL_CASE.findall(text)))])
