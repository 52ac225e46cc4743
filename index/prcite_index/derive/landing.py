"""Whether a PR landed. Many projects land by bot or by hand, and GitHub then shows the PR as merely closed."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from prcite_index.derive.conventions import trailers
from prcite_index.model.record import Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.model.text import LOGIN, REPO, is_bot, own_words, plain_label, same_commit

# A hash needs a digit, or "merged in defaced" would count; "#123" and "in Vim" match nothing.
_COMMIT = (
    rf"[`\[]?(?:https?://[\w.-]+/(?P<repo>{REPO})/commit/)?"
    r"(?P<sha>(?=[a-f]{0,39}\d)[0-9a-f]{7,40})\b(?! through)"
)
# The sentence must start with the verb or with "this": "something similar was merged as ..." is another PR.
_STATEMENT = re.compile(
    r"(?:^|(?<=[.!,:)] ))"
    rf"(?:@(?P<merger>{LOGIN})\s|(?:(?:this|it)(?: pull request| PR)? )?(?:has been|was|is now|got) )?"
    r"(?:(?:rebased|squashed|cherry-picked) and |manually )?"
    r"(?:merged|landed|committed|pushed as commit)(?: this pull request| this| it| manually| \(and \w+\))?"
    r"(?: (?:in)?to [\w./-]{1,255})?(?: (?:via|as|in|through|by|with|here|on|at))?:?\s{1,2}(?:commit\s{1,2})?"
    rf"{_COMMIT}(?![^.\n]{{0,300}}\?)",
    re.I | re.M,
)
# With no commit to show, only these bare words count, and only as the PR is closed: not "merged as part of #34".
_BARE_STATEMENT = re.compile(
    r"This(?: PR| pull request)? (?:has been|was) merged(?=[.!](?:\s|\Z)|\s*\Z|, but [^.\n]{0,40}(?i:github))"
)
_STATEMENT_HINT = re.compile("erged|anded|ommitted|ushed as")
_BOT_STATEMENT = re.compile(
    r"Pull request successfully merged into \S+|Pushing (?P<sha>[0-9a-f]{40}) to \S+"
    r"|This PR was merged into the repository|This PR is being closed because \S+ has been merged"
)
_IMPORTED = re.compile(
    r"(?:@\S{1,45}\shas imported this pull request|This pull request was exported from Phabricator"
    r"|This PR \(HEAD: \S+\) has been imported to Gerrit)"
)
_MERGED_LABELS = frozenset({"merged", "merged-by-bors", "externally-merged"})
_OF_CODE: dict[str, Any] = dict.fromkeys((
    "landed", "merge_commit", "merged_by", "merged_at", "base_branch", "head_branch", "head_commit", "additions",
    "deletions", "changed_files", "commit_count", "mergeable", "checks", "revision",
)) | dict.fromkeys(
    ("requested_reviewers", "files", "closes", "reverts", "stack", "code_comments", "reviews", "commits"), ()
)  # fmt: skip


class _Proof(NamedTuple):
    landed: Fact[bool]
    commit: Fact[str] | None = None
    merger: Fact[str] | None = None


def settle_outcome(pull: PullRequest) -> PullRequest:
    """Weigh a merged record's evidence. Only a PR that landed keeps a merge commit."""
    state = value_of(pull.state)
    pull = _without_hidden(pull) if pull.hidden else pull
    if pull.is_issue:
        return _settle_issue(pull)
    pull = replace(pull, imported=next(_imports(pull), None))
    proofs = list(_proofs(pull))
    if known := value_of(pull.merge_commit):  # a statement about this very merge may still name who made it
        proofs = [proof for proof in proofs if proof.commit and same_commit(proof.commit.value, known)]
    if pull.state and state in (Outcome.OPEN, Outcome.DRAFT):
        # A dump that holds the evidence and still says "open" has seen the PR reverted and reopened.
        proofs = [proof for proof in proofs if proof.landed.source != pull.state.source]
        pull = pull if proofs else replace(pull, closed_at=None, closed_by=None)
    if proofs:
        proofs.sort(key=lambda proof: proof.commit is None)
        commit = pull.merge_commit or proofs[0].commit
        merger = pull.merged_by or next((proof.merger for proof in proofs if proof.merger), None)
        landed = pull.landed if value_of(pull.landed) else proofs[0].landed
        return replace(pull, landed=landed, merge_commit=commit, merged_by=merger)
    if value_of(pull.landed):
        return pull
    closed_by_commit = any(event.kind == "closed" and event.after for event in pull.events)
    cannot_tell = state is Outcome.CLOSED and (pull.imported or closed_by_commit)
    return replace(pull, landed=None if cannot_tell else pull.landed, merge_commit=None, merged_by=None)


def _settle_issue(issue: PullRequest) -> PullRequest:
    """An issue never lands, and one that was reopened is no longer closed for any reason."""
    ending = ("closed_at", "closed_by", "close_reason", "duplicate_of") if issue.is_open else ()
    return replace(issue, **_OF_CODE, **dict.fromkeys(ending), complete=issue.complete.difference(_OF_CODE))


def _without_hidden(pull: PullRequest) -> PullRequest:
    """What one source marks as hidden, another may still show. A hidden review keeps its verdict."""
    hidden = {fact.value for fact in pull.hidden}
    return replace(
        pull,
        comments=tuple(remark for remark in pull.comments if remark.anchor not in hidden),
        code_comments=tuple(remark for remark in pull.code_comments if remark.anchor not in hidden),
        reviews=tuple(replace(review, body="") if review.anchor in hidden else review for review in pull.reviews),
    )


def _proofs(pull: PullRequest) -> Iterator[_Proof]:
    """Evidence of landing. Within a kind the latest comes first, since a reverted PR can land twice."""
    for remark in reversed(pull.comments):
        if proof := _stated(pull, remark):
            yield proof
    for event in reversed(pull.events):
        if event.kind == "closed" and event.after and is_bot(event.actor):
            yield _Proof(Fact(True, event.source, event.words), Fact(event.after, event.source, event.words))
    yield from _commit_trailers(pull)
    yield from _closing_statements(pull)
    for label in pull.labels:
        if plain_label(label.value).lower() in _MERGED_LABELS:
            yield _Proof(Fact(True, label.source, label.quote))
    if pull.title and pull.title.value.startswith("[Merged by Bors]"):
        yield _Proof(Fact(True, pull.title.source, "[Merged by Bors]"))


def _commit_trailers(pull: PullRequest) -> Iterator[_Proof]:
    for commit in reversed(pull.commits):
        if commit.place == "repository" and is_bot(commit.pusher):
            for name, value, words in trailers(commit.message):
                if name == "pull request resolved" and re.match(rf"\S*[#/]{pull.number}\b", value):
                    sha = Fact(commit.sha, commit.source) if commit.sha else None
                    yield _Proof(Fact(True, commit.source, words), sha)


def _closing_statements(pull: PullRequest) -> Iterator[_Proof]:
    closed_on = (value_of(pull.closed_at) or "")[:10]
    for remark in reversed(pull.comments):
        is_closing = closed_on and (remark.at or "").startswith(closed_on) and not remark.outsider
        if is_closing and (bare := _BARE_STATEMENT.match(remark.body)):
            yield _Proof(Fact(True, remark.source, bare[0], remark.anchor))


def _stated(pull: PullRequest, remark: Remark) -> _Proof | None:
    found = _BOT_STATEMENT.search(remark.body) if remark.bot else None
    if not found and (remark.bot or not remark.outsider) and _STATEMENT_HINT.search(remark.body):
        found = _STATEMENT.search(text := own_words(remark.body))
        if found and found["repo"] and found["repo"].lower() != (pull.repo or "").lower():
            return None
    if not found:
        return None
    words = found[0]
    if found.re is _STATEMENT and text.startswith(".", found.end()):
        words += "."
    commit, merger = (
        Fact(value, remark.source, words, remark.anchor) if value else None
        for value in (found["sha"] and found["sha"].lower(), found.groupdict().get("merger"))
    )
    return _Proof(Fact(True, remark.source, words, remark.anchor), commit, merger)


def _imports(pull: PullRequest) -> Iterator[Fact[str]]:
    for remark in pull.comments + pull.reviews:
        if "ported" in remark.body and (found := _IMPORTED.search(own_words(remark.body))):
            yield Fact("Gerrit" if "Gerrit" in found[0] else "Phabricator", remark.source, found[0], remark.anchor)
