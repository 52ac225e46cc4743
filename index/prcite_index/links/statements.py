"""All that one record states of its links to other PRs. It depends on no other record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from prcite_index.links import cues, titles
from prcite_index.links.cues import Cue, Setting
from prcite_index.links.mentions import HERE, mentions, sentence_around, standing_words
from prcite_index.links.model import Kind, Name, Place, Statement
from prcite_index.record import Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.text import SHA, is_bot, same_commit

_FIX = re.compile(r"fix|bug|regress|crash|broke|restore|repair|correct|avoid|prevent|don't|handle", re.I)
_REVERTED_COMMIT = re.compile(rf"This (?:PR |commit )?(?P<partly>partially )?reverts\s+(?:commit\s+)?`?({SHA})\b`?")
_BACKED_OUT = re.compile(rf"(?:Original commit changeset:|Original Phabricator Diff:)\s+({SHA}|D\d{{3,}})")
_PICKED_COMMIT = re.compile(rf"(?:cherry picked from commit|Rebased-From:) ({SHA})\b")
_BRANCH = re.compile(r"\b(?:to|for|into) (?:the |branch )?`?(?!#|http)((?:[\w-]+[/-])*v?\d+\.[\w.]*\w)")
_BACKPORT_FAILED = re.compile(
    r"(?:backport|cherry.?pick)(?: to \S+)? (?:has )?failed|(?:could not|couldn't|unable to|failed to) (?:cleanly )?"
    r"(?:backport|cherry.?pick)|failed to apply on top of branch",
    re.I,
)
_REVERT_NOTICE = re.compile(r"(?:pull request|PR) has been (?:successfully )?reverted")
_BREAKAGE = re.compile(
    r"\b[Tt]his(?: PR| change| commit| pull request)?(?: has| \w+ly| seems to have| appears to have)? (?:broke|breaks"
    r"|broken|regressed|(?:cause[sd]|introduce[sd]) (?:an? )?(?:\w+ )?(?:regression|bug|crash|segfault|failure))"
)
# A backport or a commit repeats words that were written for another PR.
_NEVER_COPIED = frozenset({Kind.REVERT, Kind.BACKPORT})
_COPIED_BY_BACKPORTS = frozenset({Kind.FOLLOW_UP, Kind.BLAME, Kind.SPLIT, Kind.ALTERNATIVE, Kind.RELAND})


def statements(pull: PullRequest) -> list[Statement]:
    """The plainest evidence comes first."""
    stack = (Statement(Kind.STACK, Name("number", str(entry.value)), Fact(entry.quote, entry.source), "stack")
             for entry in pull.stack if entry.value != pull.number)  # fmt: skip
    return [*authored(pull), *_in_thread(pull), *_reverting_commits(pull), *stack]


def authored(pull: PullRequest) -> list[Statement]:
    """Those in its description, title, branch and commits."""
    title = value_of(pull.title) or ""
    settings: set[Setting] = {"fix"} if _FIX.search(title) else set()
    if titles.is_for_a_release(pull):
        settings.add("release branch")
    found: list[Statement] = []
    if pull.description:
        found += _in_prose(pull, pull.description, "description", cues.AUTHORED, settings)
        found += _by_hash(pull, pull.description, "description", settings)
    if pull.title:
        found += _in_prose(pull, Fact(titles.own_part(title), pull.title.source), "title", cues.AUTHORED, settings)
    found += titles.stated_by_form(pull)
    for commit in pull.commits:
        if commit.place == "own":
            message = Fact(commit.message, commit.source)
            said = _in_prose(
                pull, message, "commit", [cue for cue in cues.AUTHORED if cue.kind in _NEVER_COPIED], settings
            )
            found += [*said, *_by_hash(pull, message, "commit", settings)]
    if "release branch" in settings and any(statement.kind is Kind.BACKPORT for statement in found):
        return [statement for statement in found if statement.kind not in _COPIED_BY_BACKPORTS]
    return found


def _in_prose(
    pull: PullRequest, text: Fact[str], place: Place, wordings: Iterable[Cue], settings: set[Setting]
) -> Iterator[Statement]:
    passive = wordings is cues.REPORTED
    lists_backports = place == "description" and "backports" in (value_of(pull.title) or "").lower()
    for mention in mentions(text.value, pull):
        cue = cues.first_fitting(wordings, mention.context, settings, passive)
        if lists_backports and mention.listed and "release branch" in settings:
            cue = cues.first_fitting(wordings, f"backport of {HERE}", settings, passive)
        # A link to a comment mostly shows where something was said.
        if not cue or (mention.within and (cue.kind is not Kind.FOLLOW_UP or cue.tentative or passive)):
            continue
        words = Fact(mention.words, text.source, anchor=text.anchor)
        partial = cue.kind in _NEVER_COPIED and cues.is_partial(mention.context)
        branch = _branch_in(mention.words) if cue.kind is Kind.BACKPORT else None
        for name in mention.names:
            yield Statement(cue.kind, name, words, place, passive, cue.unless, cue.tentative, partial, branch)


def _by_hash(pull: PullRequest, text: Fact[str], place: Place, settings: set[Setting]) -> Iterator[Statement]:
    announced = place == "description" and titles.is_revert(pull)
    patterns = [_REVERTED_COMMIT] if "reverts" in text.value else []
    # A squash lists what was reverted and put back along the way, and a reland repeats the trailers of the back-out.
    patterns = [*patterns, _BACKED_OUT] if announced else [] if "* Revert " in text.value else patterns
    for pattern in patterns + [_PICKED_COMMIT] * ("release branch" in settings):
        for found in pattern.finditer(standing_words(text.value)):
            if "\n\n" not in found[0]:
                value = found[pattern.groups]
                yield Statement(
                    Kind.BACKPORT if pattern is _PICKED_COMMIT else Kind.REVERT,
                    Name("revision" if value[0] == "D" else "commit", value),
                    Fact(found[0], text.source),
                    place,
                    tentative=not announced or pattern is _PICKED_COMMIT,
                    partial=bool(found.groupdict().get("partly")),
                )


def _in_thread(pull: PullRequest) -> Iterator[Statement]:
    """The latest first, since a later word corrects an earlier one."""
    author = value_of(pull.author)
    for remark in reversed(pull.comments):
        text, settings = Fact(remark.body, remark.source, anchor=remark.anchor), _settings_of(remark, pull)
        found = list(_notices(remark, settings))
        # Bots list the PRs that conflict, with their titles. Only their word on backports counts.
        if not remark.bot or "ackport" in remark.body[:200]:
            found += _in_prose(pull, text, "comment", cues.REPORTED, settings)
        if author and remark.author == author:
            found += _in_prose(pull, text, "comment", cues.BY_THE_AUTHOR, settings)
        yield from (replace(statement, remark=remark) for statement in found)


def _settings_of(remark: Remark, pull: PullRequest) -> set[Setting]:
    ended = value_of(pull.merged_at) or value_of(pull.closed_at)
    if pull.outcome is Outcome.MERGED:
        return {"merged"} if ended and remark.at and remark.at >= ended else set()
    if pull.outcome is not Outcome.CLOSED:
        return set()
    if ended and remark.at:
        is_late = date.fromisoformat(remark.at[:10]) >= date.fromisoformat(ended[:10]) - timedelta(days=1)
    else:
        is_late = remark is pull.comments[-1]
    return {"closed", "closing"} if is_late else {"closed"}


def _notices(remark: Remark, settings: set[Setting]) -> Iterator[Statement]:
    """What happened to a PR without another PR."""
    patterns = {Kind.BLAME: _BREAKAGE} if "merged" in settings and not remark.bot else {}
    if remark.bot and "reverted" in remark.body:
        patterns[Kind.REVERT] = _REVERT_NOTICE
    if remark.bot and ("ackport" in remark.body or "herry" in remark.body or "to apply" in remark.body):
        patterns[Kind.FAILED_BACKPORT] = _BACKPORT_FAILED
    for kind, pattern in patterns.items():
        if found := pattern.search(text := standing_words(remark.body)):
            words = text[slice(*sentence_around(text, *found.span()))].strip()
            if not re.search(r"\?|\b(?:if|whether|not sure|don't think)\b", words, re.I) or remark.bot:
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
