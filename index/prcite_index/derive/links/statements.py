"""All that one record states of its links to other PRs. It depends on no other record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from prcite_index.derive.links import cues, titles
from prcite_index.derive.links.cues import Cue, Setting
from prcite_index.derive.links.mentions import HERE, mentions, numbers_in, sentence_around, standing_words
from prcite_index.model.links import Kind, Name, Place, Statement
from prcite_index.model.record import Commit, Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.model.text import SHA, is_bot, same_commit

_FIX = re.compile(r"fix|bug|regress|crash|broke|restore|repair|correct|avoid|prevent|don't|handle", re.I)
_REVERTED_COMMIT = re.compile(rf"This (?:PR |commit )?(?P<partly>partially )?reverts\s+(?:commits?\s+)?`?({SHA})\b`?")
_BACKED_OUT = re.compile(rf"Original (?:commit changeset|Phabricator Diff):\s+({SHA}|D\d{{3,}})")
_PICKED_COMMIT = re.compile(rf"(?:cherry picked from commit|Rebased-From:) ({SHA})\b")
_BRANCH = re.compile(r"\b(?:to|for|into) (?:the |branch )?`?(?!#|http)((?:[\w-]+[/-])*v?\d+\.[\w.]*\w)")
_BACKPORT_FAILED = re.compile(
    r"(?:backport|cherry.?pick)(?: to \S+)? (?:has )?failed|(?:could not|couldn't|unable to|failed to) (?:cleanly )?"
    r"(?:backport|cherry.?pick)|failed to apply on top of branch",
    re.I,
)
_REVERT_NOTICE = re.compile(r"(?:pull request|PR) has been (?:successfully )?reverted")
_BREAKAGE = re.compile(
    r"his(?: PR| change| commit| pull request)?(?: has| \w+ly| seems to have| appears to have)? (?:broke|breaks"
    r"|broken|regressed|(?:cause[sd]|introduce[sd]) (?:an? )?(?:\w+ )?(?:regression|bug|crash|segfault|failure))"
)
_SIGNS_OF_A_COPY = (
    "revert", "undo", "rollback", "roll back", "rolls back", "rolled back", "backout", "back out", "backs out",
    "backing out", "backed out", "back-", "backport", "cherry", "github-pull",
)  # fmt: skip
_DOUBT = re.compile(r"\?|\b(?:if|whether|not sure|don't think|doubt)\b", re.I)
# A backport, or a commit of a PR further down the stack, repeats words that were written for another PR.
_NEVER_COPIED = frozenset({Kind.REVERT, Kind.BACKPORT})
_CUES_IN_COMMITS = [cue for cue in cues.AUTHORED if cue.kind in _NEVER_COPIED]
_COPIED_BY_BACKPORTS = frozenset({Kind.FOLLOW_UP, Kind.BLAME, Kind.SPLIT, Kind.ALTERNATIVE, Kind.RELAND})


def made(pull: PullRequest) -> list[Statement]:
    """What the PR says that it does to others, the plainest evidence first."""
    found = authored(pull)
    for remark in _authors_updates(pull):
        said = _in_prose(pull, _text_of(remark), "comment", cues.BY_THE_AUTHOR, set())
        found += (replace(statement, remark=remark) for statement in said)
    return [*found, *_in_fields(pull)]


def reported(pull: PullRequest) -> list[Statement]:
    """What its thread says was done to it. The latest comes first, since a later word corrects an earlier one."""
    found: list[Statement] = []
    for remark in reversed(pull.comments):
        settings = _settings_of(remark, pull)
        said = _in_prose(pull, _text_of(remark), "comment", cues.REPORTED, settings) if _may_report(remark) else ()
        found += (replace(statement, remark=remark) for statement in (*said, *_notices(remark, settings)))
    return [*found, *_reverting_commits(pull)]


def named_by_author(pull: PullRequest) -> Iterator[Name]:
    """Every PR that the author names, linked or only mentioned. Finding these is ten times quicker than `made`."""
    texts = [fact.value for fact in (pull.title, pull.description) if fact]
    texts += [commit.message for commit in own_commits(pull)] + [remark.body for remark in _authors_updates(pull)]
    for text in texts:
        yield from numbers_in(text, pull)
        if "reverts" in text or "Original " in text or "picked from" in text or "Rebased-From" in text:
            patterns = (_REVERTED_COMMIT, _BACKED_OUT, _PICKED_COMMIT)
            yield from (_hash_in(found) for pattern in patterns for found in pattern.finditer(text))
    yield from (said.other for said in (*titles.stated_by_form(pull), *_in_fields(pull)) if said.other)


def named_in_thread(pull: PullRequest) -> Iterator[Name]:
    """Every PR that `reported` could name, without judging the statements."""
    return (name for remark in pull.comments if _may_report(remark) for name in numbers_in(remark.body, pull))


def may_state_lasting_links(pull: PullRequest) -> bool:
    """False where it surely states no revert or backport, nor a dependency that still matters."""
    if pull.is_open or titles.is_for_a_release(pull):
        return True
    texts = [fact.value for fact in (pull.title, pull.description, pull.head_branch) if fact]
    texts += [commit.message for commit in pull.commits] + [remark.body for remark in pull.comments]
    text = "\n".join(texts).lower()
    return any(part in text for part in _SIGNS_OF_A_COPY)


def own_commits(pull: PullRequest) -> list[Commit]:
    return [commit for commit in pull.commits if commit.place in ("own", "history")]


def authored(pull: PullRequest) -> list[Statement]:
    """The statements in the PR's description, title, branch and commits."""
    title = value_of(pull.title) or ""
    settings: set[Setting] = {"fix"} if _FIX.search(title) else set()
    if titles.is_for_a_release(pull):
        settings.add("release branch")
    accounts: list[tuple[Fact[str], Place]] = [(pull.description, "description")] if pull.description else []
    in_commits: list[Statement] = []
    for commit in own_commits(pull):
        message = Fact(commit.message, commit.source)
        if commit.sha and pull.merge_commit and same_commit(commit.sha, pull.merge_commit.value):
            # The message that it landed with is as good as a description. Its subject is the title.
            accounts.append((Fact(commit.message.partition("\n")[2], commit.source), "commit"))
        else:
            in_commits += _in_prose(pull, message, "commit", _CUES_IN_COMMITS, settings)
            in_commits += _by_hash(message, "commit", settings, announced=False)
    found: list[Statement] = []
    for text, place in accounts:
        found += _in_prose(pull, text, place, cues.AUTHORED, settings)
        found += _by_hash(text, place, settings, titles.is_revert(pull))
    if pull.title:
        found += _in_prose(pull, Fact(titles.own_part(title), pull.title.source), "title", cues.AUTHORED, settings)
    found += [*titles.stated_by_form(pull), *in_commits]
    if "release branch" in settings and any(statement.kind is Kind.BACKPORT for statement in found):
        return [statement for statement in found if statement.kind not in _COPIED_BY_BACKPORTS]
    return found


def _in_fields(pull: PullRequest) -> Iterator[Statement]:
    for entry in pull.stack:
        if entry.value != pull.number:
            yield Statement(Kind.STACK, Name("number", str(entry.value)), Fact(entry.quote, entry.source), "stack")
    # GitHub closes a PR, as it does an issue, when one that "closes" it is merged.
    for closed in pull.closes:
        if closed.value.startswith("#") and not pull.is_merge_request:
            unless = {Outcome.MERGED: Kind.FOLLOW_UP if closed.quote.lower().startswith("fix") else None}
            name = Name("number", closed.value[1:])
            yield Statement(Kind.SUCCESSOR, name, closed, "closes", unless=unless, tentative=True)


def _in_prose(
    pull: PullRequest, text: Fact[str], place: Place, wordings: Iterable[Cue], settings: set[Setting]
) -> Iterator[Statement]:
    passive = wordings is cues.REPORTED
    # Under the title "1.4 backports", a bare list of PRs needs no more words.
    lists_backports = "release branch" in settings and "backports" in (value_of(pull.title) or "").lower()
    for mention in mentions(text.value, pull):
        context = f"backport of {HERE}" if lists_backports and mention.listed else mention.context
        cue = cues.first_fitting(wordings, context, settings, passive)
        # A link to a comment mostly shows where something was said.
        if not cue or (mention.within and (cue.kind is not Kind.FOLLOW_UP or passive)):
            continue
        words = Fact(mention.words, text.source, anchor=text.anchor)
        partial = cue.kind in _NEVER_COPIED and cues.is_partial(context)
        branch = _branch_in(mention.words) if cue.kind is Kind.BACKPORT else None
        for name in mention.names:
            yield Statement(cue.kind, name, words, place, passive, cue.unless, cue.tentative, partial, branch)


def _by_hash(text: Fact[str], place: Place, settings: set[Setting], announced: bool) -> Iterator[Statement]:
    """`announced` says that the PR's title calls it a revert."""
    # A squash lists what was reverted and put back along the way, and a reland repeats the trailers of the back-out.
    is_squash_list = '* Revert "Revert' in text.value or ("* Revert " in text.value and not announced)
    patterns = []
    if "reverts" in text.value and not is_squash_list:
        patterns.append(_REVERTED_COMMIT)
    if announced:
        patterns.append(_BACKED_OUT)
    if "release branch" in settings:
        patterns.append(_PICKED_COMMIT)
    for pattern in patterns:
        picked = pattern is _PICKED_COMMIT
        for found in pattern.finditer(standing_words(text.value)):
            if "\n\n" not in found[0]:
                yield Statement(
                    Kind.BACKPORT if picked else Kind.REVERT,
                    _hash_in(found),
                    Fact(found[0], text.source),
                    place,
                    tentative=picked or not announced,
                    partial=bool(found.groupdict().get("partly")),
                )


def _hash_in(found: re.Match[str]) -> Name:
    value = found[found.re.groups]
    return Name("revision" if value.startswith("D") else "commit", value)


def _authors_updates(pull: PullRequest) -> list[Remark]:
    """An open PR's dependencies change, and its author says so in the thread."""
    is_open = pull.author and pull.is_open
    return [remark for remark in pull.comments if remark.author == value_of(pull.author)] if is_open else []


def _may_report(remark: Remark) -> bool:
    """Bots list the PRs that conflict, with their titles. Only their word on backports counts."""
    return not remark.bot or "ackport" in remark.body[:200]


def _text_of(remark: Remark) -> Fact[str]:
    return Fact(remark.body, remark.source, anchor=remark.anchor)


def _settings_of(remark: Remark, pull: PullRequest) -> set[Setting]:
    ended = value_of(pull.merged_at) or value_of(pull.closed_at)
    if pull.outcome is Outcome.MERGED:
        return {"merged"} if ended and remark.at and remark.at >= ended else set()
    if pull.outcome is not Outcome.CLOSED:
        return set()
    is_late = remark is pull.comments[-1] or bool(ended and remark.at and remark.at[:10] >= ended[:10])
    return {"closed", "closing"} if is_late else {"closed"}


def _notices(remark: Remark, settings: set[Setting]) -> Iterator[Statement]:
    """Notices of what happened to a PR that name no other PR."""
    patterns = {Kind.BLAME: _BREAKAGE} if "merged" in settings and not remark.bot else {}
    if remark.bot:
        patterns[Kind.REVERT] = _REVERT_NOTICE
    if remark.bot and ("ackport" in remark.body or "herry" in remark.body or "to apply" in remark.body):
        patterns[Kind.FAILED_BACKPORT] = _BACKPORT_FAILED
    for kind, pattern in patterns.items():
        if pattern.search(remark.body) and (found := pattern.search(text := standing_words(remark.body))):
            words = text[slice(*sentence_around(text, *found.span()))].strip()
            if remark.bot or not _DOUBT.search(words):
                branch = _branch_in(words) if kind is Kind.FAILED_BACKPORT else None
                fact = Fact(words, remark.source, anchor=remark.anchor)
                yield Statement(kind, None, fact, "comment", passive=True, branch=branch)


def _reverting_commits(pull: PullRequest) -> Iterator[Statement]:
    """A page lists the commits that refer to its PR. Those that a merge bot pushed are on the main branch."""
    for commit in pull.commits:
        if commit.place == "repository" and is_bot(commit.pusher) and commit.message.startswith("Revert"):
            subject = commit.message.partition("\n")[0]
            hashes = [found[2] for found in _REVERTED_COMMIT.finditer(commit.message)]
            by_hash = pull.merge_commit and any(same_commit(sha, pull.merge_commit.value) for sha in hashes)
            if by_hash or (pull.revision and subject.startswith(f"Revert {pull.revision.value}:")):
                yield Statement(Kind.REVERT, None, Fact(subject, commit.source), "commit", passive=True)


def _branch_in(words: str) -> str | None:
    """None where it names several, since they may belong to different PRs."""
    branches = set(_BRANCH.findall(words))
    return branches.pop() if len(branches) == 1 and len(re.findall(r"#\d|/pull/", words)) < 2 else None
