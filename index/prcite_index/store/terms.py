"""What a record is looked up, filtered and searched by."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from prcite_index.derive.conventions import TRAILER, check_outcome, title_prefixes
from prcite_index.derive.links.referrals import referrals
from prcite_index.derive.links.statements import may_state_lasting_links, named_by_author, named_in_thread
from prcite_index.derive.problems import problem_in
from prcite_index.derive.readiness import current_acks, has_conflicts, obstacles, owed_by_author
from prcite_index.derive.stances import Position, Stance
from prcite_index.model.links import Kind
from prcite_index.model.record import Fact, PullRequest, Verdict, value_of
from prcite_index.model.text import PULL_URL, URL, is_bot, own_words, spaced, squash

_GIST_LENGTH = 1200  # characters; more than the model reads
_DISCUSSION_LENGTH = 200_000
_CAMEL_CASE = re.compile(r"\b[A-Za-z][a-z0-9]*[a-z0-9](?:[A-Z]+[a-z0-9]*)+\b|\b[A-Z]{2,}[a-z]{2,}\w*")
_INNER_CAPITAL = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|[A-Z][a-z]{2})")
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
    BOT_COMMENTER = "bot_commenter"
    ACKER = "acker"  # by an ACK of the code, or a formal approval
    CONCEPT_ACKER = "concept_acker"
    NACKER = "nacker"
    CHANGES_REQUESTER = "changes_requester"
    REQUESTED = "requested"  # to review
    CLOSER = "closer"
    ASSIGNEE = "assignee"
    PREFIX = "prefix"  # of the title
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
    DUPLICATE_OF = "duplicate_of"
    CLOSERS = "closers"  # of an issue: PRs, where CLOSER is a person
    REFERRED_TO = "referred_to"  # by an issue's thread, as its original or its fix
    # What outlasts a rename, so that dumps under two names of one repository can be told to be that.
    REPO_ID = "repo_id"
    NODE = "node"
    # The PRs that a record names, so that they can find it and read what it says of them.
    NAMED = "named"
    NAMED_IN_THREAD = "named_in_thread"
    # The links that a record states, each with the other PR's number in the same repository, or "".
    BACKPORT_OF = "backport_of"
    BACKPORTED_IN = "backported_in"
    REVERT_OF = "revert_of"
    REVERTED_IN = "reverted_in"
    DEPENDS_ON = "depends_on"
    LINKING = "linking"  # it may state such links
    UNLINKED = "unlinked"  # they have not been worked out since it was saved


# By the link's kind, and whether the record that states it is its subject.
LINK_TERMS = {
    (Kind.BACKPORT, False): Term.BACKPORT_OF,
    (Kind.BACKPORT, True): Term.BACKPORTED_IN,
    (Kind.REVERT, False): Term.REVERT_OF,
    (Kind.REVERT, True): Term.REVERTED_IN,
    (Kind.DEPENDENCY, False): Term.DEPENDS_ON,
}


# The record's fields of which a row notes whether the PR has them. Without one, a filter on it cannot tell.
# Each is stored as the bit of its place, so add only at the end.
CARRIED_FIELDS = (
    "author", "merged_by", "closed_by", "reviews", "comments", "assignees", "requested_reviewers", "labels",
    "milestone", "base_branch", "head_branch", "files", "closes", "title", "description", "state", "landed",
)  # fmt: skip
_STANCE_TERMS = {
    Position.APPROVED: Term.ACKER,
    Position.ACK: Term.ACKER,
    Position.CONCEPT_ACK: Term.CONCEPT_ACKER,
    Position.NACK: Term.NACKER,
}


def carried_bit(name: str) -> int:
    return 1 << CARRIED_FIELDS.index(name)


def carried(pull: PullRequest) -> int:
    return sum(carried_bit(name) for name in CARRIED_FIELDS if getattr(pull, name) or name in pull.complete)


def terms_of(pull: PullRequest, held: list[Stance]) -> Iterator[tuple[Term, str]]:
    facts: dict[Term, tuple[Fact[str] | None, ...]] = {
        Term.AUTHOR: (pull.author,),
        Term.MERGER: (pull.merged_by,),
        Term.CLOSER: (pull.closed_by,),
        Term.ASSIGNEE: pull.assignees,
        Term.REQUESTED: pull.requested_reviewers,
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
        Term.DUPLICATE_OF: (pull.duplicate_of,),
        Term.CLOSERS: pull.closers,
    }
    yield from ((term, fact.value) for term, listed in facts.items() for fact in listed if fact)
    author = value_of(pull.author)
    yield from ((_STANCE_TERMS[stance.position], stance.author) for stance in held if stance.position in _STANCE_TERMS)
    comments = [*pull.comments, *pull.code_comments, *(review for review in pull.reviews if review.body)]
    reviewers = [remark.author for remark in pull.reviews + pull.code_comments if not remark.bot]
    names: dict[Term, Iterable[str | None]] = {
        Term.REVIEWER: [name for name in reviewers + [stance.author for stance in held] if name != author],
        Term.CHANGES_REQUESTER: [one.author for one in pull.verdicts if one.verdict is Verdict.CHANGES_REQUESTED],
        Term.APPROVER: [review.author for review in pull.approvals],
        Term.COMMENTER: [remark.author for remark in comments if not remark.bot],
        Term.BOT_COMMENTER: [remark.author for remark in comments if remark.bot],
        Term.PREFIX: title_prefixes(value_of(pull.title) or ""),
        Term.COMMIT: [commit.sha for commit in pull.commits if commit.place == "own"]
        + [sha for event in pull.events if event.kind == "push" for sha in (event.before, event.after)],
        Term.REPO_ID: [f"{pull.host}/{pull.repo_id}"] if pull.repo and pull.repo_id else [],
        Term.NODE: [f"{pull.host}/{pull.node_id}#{pull.number}"] if pull.repo and pull.node_id else [],
    }
    yield from ((term, name) for term, listed in names.items() for name in dict.fromkeys(listed) if name)
    if pull.is_issue:
        yield from ((Term.REFERRED_TO, str(referral.name)) for referral in referrals(pull))
    else:
        yield from _link_terms(pull)


def _link_terms(pull: PullRequest) -> Iterator[tuple[Term, str]]:
    for term, named in ((Term.NAMED, named_by_author(pull)), (Term.NAMED_IN_THREAD, named_in_thread(pull))):
        yield from ((term, key) for key in dict.fromkeys(name.key(pull.repo) for name in named) if key)
    yield Term.UNLINKED, ""
    if may_state_lasting_links(pull):
        yield Term.LINKING, ""


def columns_of(pull: PullRequest, held: list[Stance]) -> dict[str, str | int | None]:
    """None where the record doesn't say."""
    author, association = value_of(pull.author), value_of(pull.association)
    has_thread, responses = bool(pull.comments) or "comments" in pull.complete, pull.responses
    copied = ("title", "author", "created_at", "updated_at", "merged_at", "closed_at", "changed_files")
    columns = {name: value_of(getattr(pull, name)) for name in copied} | {
        "additions": value_of(pull.additions),
        "deletions": value_of(pull.deletions),
        "size": pull.additions.value + pull.deletions.value if pull.additions and pull.deletions else None,
        "commits": value_of(pull.commit_count),
        "comments": len(pull.comments) + len(pull.code_comments) if has_thread else None,
        "responses": len(responses) if has_thread or responses else None,
        "responded_at": min(filter(None, (remark.at for remark in responses)), default=None),
        "by_bot": bool(pull.author_is_bot or is_bot(author)) if author else None,
        "marked_first": association.upper().startswith("FIRST_TIME") if association and not pull.is_issue else None,
    }
    return columns if pull.is_issue else columns | _review_columns(pull, held, has_thread)


def _review_columns(pull: PullRequest, held: list[Stance], has_thread: bool) -> dict[str, str | int | None]:
    current = current_acks(pull, held)
    has_verdicts = bool(pull.reviews) or "reviews" in pull.complete
    has_reviews = bool(current) or has_verdicts
    ackers = {stance.author for stance in held if _STANCE_TERMS.get(stance.position) is Term.ACKER}
    is_owed = pull.is_open and any(owed_by_author(pull))
    return {
        "checks": check_outcome(pull),
        "conflicts": has_conflicts(pull),
        "acks": len(ackers) if has_thread and has_verdicts else None,
        "approvals": len({review.author for review in pull.approvals if review.author}) if has_verdicts else None,
        "current_acks": len(current) if has_reviews and current is not None else None,
        "held_up": pull.is_open and any(obstacles(pull)),
        "awaits_author": None if pull.is_open and not (is_owed or has_reviews) else is_owed,
    }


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
    prose = problem_in(description) if pull.is_issue else own_words(description).strip()
    gist = squash(f"{title}. {(prose or description or ' '.join(messages))[: 2 * _GIST_LENGTH]}")
    # A link to a PR is a mention of its number.
    linked = [found["number"] for found in PULL_URL.finditer(value_of(pull.description) or "")]
    searched = with_parts(spaced(title)), " ".join([with_parts(spaced(description)), *linked]), spaced(discussion)
    return Texts(*searched, gist[:_GIST_LENGTH])


def _without_bookkeeping(text: str) -> str:
    may_have = any(sign in text for sign in ("[ ]", "[x]", "[X]", "[ghstack")) or (":" in text and TRAILER.search(text))
    return _BOOKKEEPING.sub(" ", text) if may_have else text


def with_parts(text: str) -> str:
    """Add the words inside identifiers, so that "permute weights" finds `permuteWeights`."""
    if not _INNER_CAPITAL.search(text):  # far quicker to tell
        return text
    return " ".join([text, *(_HUMP.sub(" ", name) for name in dict.fromkeys(_CAMEL_CASE.findall(text)))])
