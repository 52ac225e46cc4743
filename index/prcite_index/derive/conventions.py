"""What projects write into descriptions and commit messages by convention: trailers, stacks, reverts, fixes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from prcite_index.derive.changelogs import without_changelogs
from prcite_index.derive.closing import closed_in
from prcite_index.derive.links.statements import authored
from prcite_index.derive.links.titles import is_revert, own_part
from prcite_index.derive.people import with_app_logins
from prcite_index.model.links import Kind
from prcite_index.model.record import Fact, PullRequest, value_of
from prcite_index.model.text import NUMBER, own_words

T = TypeVar("T")

_TRAILER_NAMES = (
    "Summary|Test [Pp]lan|Reviewed [Bb]y|Reviewed-by|Reviewers|Subscribers|Tasks|Tags|Approved by|Pulled By"
    "|Differential Revision|Pull Request resolved|Original commit changeset|Original Phabricator Diff"
    "|ghstack-source-id|ghstack dependencies|fbshipit-source-id|Signed-off-by|Co-[Aa]uthored-[Bb]y|Change-Id"
)
# Not tied to the start of a line: a scrape runs a whole commit message into one.
TRAILER = re.compile(rf"(?P<name>{_TRAILER_NAMES}):")
_ONE_WORD = re.compile(r"[ \t]*(\S+)")
_TRAILER_VALUES = {
    **dict.fromkeys(("summary", "test plan"), re.compile(r"\s*(\S.*)", re.S)),
    **dict.fromkeys(("signed-off-by", "co-authored-by", "reviewed-by"), re.compile(r"[ \t]*([^\n>]+>?)")),
    **dict.fromkeys(
        ("reviewed by", "reviewers", "subscribers", "approved by"), re.compile(r"[ \t]*([^\s,]+(?:, ?[^\s,]+)*)")
    ),
}
_REVISION = re.compile(r"Differential Revision:\s*\[?(?:https?://\S{1,80}?/)?(D\d{3,})")
_STACK_HEADING = re.compile(r"Stack from \[?ghstack\]?(?:\(\S+\))?(?: \(oldest at bottom\))?:[ \t]*\n?")
_STACK_BULLETS = re.compile(r"(?:[ \t]*[*-] [^\n]*(?:\n|\Z))+")
_STACK_LINES = re.compile(
    r"(?:(?!(?i:fix|close|resolve|see|follow|part|this)\w*+[^\n#]{0,20}#)(?=[^\n]*#\d)[^\n]*+(?:\n|\Z))++"
)
# A scrape glues the next paragraph to the stack's last entry: "...structured kernelDifferential Revision:".
_GLUE = re.compile(r"(?<=[a-z0-9)])(?=[A-Z][a-z]+[ :])")
_TITLE_PREFIX = re.compile(
    r"\s*(?:(?P<kinds>[\w/-]{1,30}(?:, ?[\w/-]{1,30}){0,3})(?:\((?P<scopes>[^()]{1,60})\))?(?P<bang>!)?:(?!:)"
    r"|\[(?P<tag>[\w /.,-]{1,30})\])"
)
# In a page's words, in a host's one word, or in the count of an export's runs. Older records count with zeros.
_CHECK_OUTCOMES = {
    "failure": re.compile(
        r"(?<!\d)[1-9]\d* (?:(?:checks? )?fail|(?:was|were) cancelled|needs? action)"
        r"|^(?i:failure|error|failed|canceled)$"
    ),
    "pending": re.compile(r"^(?i:pending|expected|running)$| unfinished|^0 failed and (\d+) passed, of (?!\1 )"),
    "success": re.compile(r"^(?i:success)$|^(?:0 failed and )?\d+ (?:checks? )?passed|^All checks (?:have )?passed"),
}


def trailers(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each trailer's lower-case name, its value, and the words that hold both."""
    found = list(TRAILER.finditer(text))
    for trailer, following in zip(found, [*found[1:], None], strict=False):
        end = following.start() if following else len(text)
        name = trailer["name"].lower()
        if value := _TRAILER_VALUES.get(name, _ONE_WORD).match(text, trailer.end(), end):
            yield name, value[1].strip(), text[trailer.start() : value.end()].strip()


def apply_conventions(pull: PullRequest) -> PullRequest:
    """Fill in the fields that one sighting states only in its prose."""
    if pull.is_issue:  # its "fixes #12" closes nothing
        return with_app_logins(pull)
    pull = _lift_stack(without_changelogs(with_app_logins(pull)))
    description = [Fact(own_words(pull.description.value), pull.description.source)] if pull.description else []
    title = [Fact(own_part(pull.title.value), pull.title.source)] if pull.title else []
    messages = [Fact(commit.message, commit.source) for commit in pull.commits if commit.place == "own"]
    notices = [Fact(remark.body, remark.source) for remark in pull.comments if "from Phabricator" in remark.body]
    revisions = (
        Fact(found[1], text.source, found[0])
        for text in description + notices + messages
        for found in _REVISION.finditer(text.value)
    )
    return replace(
        pull,
        revision=next(revisions, None),
        closes=pull.closes
        if pull.closes and "closes" in pull.complete
        else _distinct([*pull.closes, *closed_in(description + title, pull)]),
        reverts=_distinct(_reverted(pull)),
    )


def _reverted(pull: PullRequest) -> Iterator[Fact[str]]:
    for statement in authored(pull) if is_revert(pull) else ():
        if (
            statement.kind is Kind.REVERT
            and (name := statement.other)
            and (name.by == "number" or not statement.tentative)
        ):
            yield Fact(str(name), statement.words.source, statement.words.quote)


def _lift_stack(pull: PullRequest) -> PullRequest:
    """Move ghstack's list out of the description: it names other PRs, and says nothing of this one."""
    if not pull.description or not (heading := _STACK_HEADING.search(pull.description.value)):
        return pull
    text, source = pull.description.value, pull.description.source
    listed = _STACK_BULLETS.match(text, heading.end()) or _STACK_LINES.match(text, heading.end())
    entries = listed[0] if listed and f"#{pull.number}" in listed[0] else ""
    if glue := _GLUE.search(entries, entries.rfind("#")):
        entries = entries if listed and listed.re is _STACK_BULLETS else entries[: glue.start()]
    stack = _distinct(Fact(int(found[1]), source, found[0]) for found in re.finditer(rf"#({NUMBER})", entries))
    rest = f"{text[: heading.start()]}\n\n{text[heading.end() + len(entries) :]}".strip()
    former = pull.former_titles or tuple(_title_in_stack(pull, entries, source))
    return replace(pull, stack=stack, former_titles=former, description=Fact(rest, source) if rest else None)


def _title_in_stack(pull: PullRequest, entries: str, source: str) -> Iterator[Fact[str]]:
    """The PR's title when the stack was listed, which may be the only trace of a former title."""
    entry = re.search(rf"#{pull.number} ([^#\n]+)(#?)", entries)
    if not (entry and pull.title and any(event.kind == "title" for event in pull.events)):
        return
    # The next entry may be glued on. It is cut off only where the old title ends in the same word as the new one.
    last_word = re.escape(pull.title.value.rpartition(" ")[2])
    cut = re.match(rf".*?\b{last_word}(?=\S{{2}})" if entry[2] else ".+", entry[1])
    if cut and (former := cut[0].strip(" *")) != pull.title.value:
        yield Fact(former, source)


def _distinct(facts: Iterable[Fact[T]]) -> tuple[Fact[T], ...]:
    first: dict[T, Fact[T]] = {}
    for fact in facts:
        first.setdefault(fact.value, fact)
    return tuple(first.values())


class Title(NamedTuple):
    """`kinds(scopes)!: words`, or `[kinds] words`."""

    kinds: list[str]
    scopes: list[str]
    is_breaking: bool
    words: str


def split_title(title: str) -> Title:
    if not (found := _TITLE_PREFIX.match(title)):
        return Title([], [], False, title)
    kinds = [kind.strip() for kind in (found["kinds"] or found["tag"]).split(",")]
    scopes = [scope.strip() for scope in found["scopes"].split(",")] if found["scopes"] else []
    return Title(kinds, scopes, bool(found["bang"]), title[found.end() :].strip())


def title_prefixes(title: str) -> list[str]:
    """ "fix(lsp)!: ..." has `fix` and `fix(lsp)`; "wallet, rpc: ..." and "[GPU] ..." have one for each word."""
    kinds, scopes, *_ = split_title(title)
    return kinds + [f"{kind}({scope})" for kind in kinds for scope in scopes]


def check_outcome(pull: PullRequest) -> str | None:
    """The result, as GitHub's `status:` qualifier names it; None if the summary doesn't say."""
    return outcome_of_checks(pull.checks.value) if pull.checks else None


def outcome_of_checks(summary: str) -> str | None:
    return next((outcome for outcome, pattern in _CHECK_OUTCOMES.items() if pattern.search(summary)), None)


def settled_parts(pull: PullRequest) -> int:
    """Checks end, and conflicts are worked out, with no update to the PR. So of two sightings, this tells the later."""
    has_ended = check_outcome(pull) in ("success", "failure")
    return has_ended + ((value_of(pull.mergeable) or "unknown").lower() != "unknown")
