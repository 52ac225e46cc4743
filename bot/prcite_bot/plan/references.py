"""Find the places where a question names a PR, and pass over the numbers that only look like it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from prcite_bot.plan.intents import PULL_MASK
from prcite_index.model.text import CJK, NUMBER, PULL_URL, REPO
from prcite_index.query.lookup import Reference
from prcite_index.search.words import word_set

Kind = Literal["number", "issue", "commit", "revision", "branch"]

PRONOUN = re.compile(
    r"\b(?:its?|(?:this|that) (?:one|change)|this pr|there|(?:this|that)(?: pr)?\W*$|(?:was|is|did|does) "
    r"(?:this|that))\b",
    re.I,
)

_PULL_WORD = r"(?:(?:pull|merge)[ -]?request|pr|pull|mr|gh)"
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.S)
# Inline code that is nothing but a hash or a reference is one: people write `5b149a0`.
_INLINE_CODE = re.compile(r"`(?!(?:[0-9a-f]{7,40}|D\d+|(?:[\w./-]*#)?\d+)`)[^`\n]+`(?<!branch )", re.I)
_STACK_FRAME = re.compile(
    r"^\s*#\d+\s+(?:0x[0-9a-f]+|[\w:~]+\s?\(|/).*|\b(?:argument|arg|frame|thread|colou?r)\s+#\w+", re.I | re.M
)
_URL = re.compile(r"(?:https?://|\bgithub\.com/)[^\s<>)]+")
_COMMIT_URL = re.compile(r"/commit/([0-9a-f]{7,40})")
_COMMENT_URL = re.compile(
    r"/\d+[\w/]*(?:\?[^\s#]*)?#((?:issuecomment-|pullrequestreview-|discussion_r|r|note_)\d{1,20})\b"
)
# In "an issue #12 fixes" and "which bug #12 was for", the number is not the issue's.
_SOME = "".join(rf"(?<!\b{word} )" for word in ("a", "an", "any", "what", "which"))
_HASHED = re.compile(
    rf"(?:\b(?:{_SOME}(?P<issue>issue|bug|ticket)|(?P<pull>{_PULL_WORD}s?))(?: number| no\.?)?\s*|(?<![\w/.&-])"
    rf"(?P<repo>{REPO}|[\w.-]+))?"
    rf"(?:(?<!&)# ?|(?<!!)!)(?P<number>{NUMBER})(?![\w-]|\.\d)",
    re.I,
)
_WORDED = re.compile(
    rf"\b(?:(?P<issue>issue|ticket)|(?P<pull>{_PULL_WORD}))(?: number| no\.?)?[ :-]{{0,2}}"
    rf"(?P<number>{NUMBER})(?![\w-]|\.\d)",
    re.I,
)
_REVISION = re.compile(r"(?<![\w/-])D\d{4,10}\b", re.I)
_COMMIT = re.compile(r"(?<![\w#/-])(?=[a-f]*\d)[0-9a-f]{7,40}(?![\w-])", re.I)
_BARE = re.compile(rf"(?<![\w.:/#$+=*-])(?<!\d,)(?<![*+=/] )(?P<number>{NUMBER})(?![\w%/*+-]|[.,:]\d|\.x\b)")
_NAMED_BRANCH = re.compile(r"\bbranch(?: named| called|:)? [`\"']?([\w./:-]*\w)|([\w./:-]*\w)[`\"']? branch\b", re.I)
_BRANCH_LIKE = re.compile(r"(?<![\w./-])(?:\w[\w.]*(?:[/_-][\w.]*\w)+|[a-z]+[A-Z]\w+)(?![\w/(-])")
_ITS_NOUN = re.compile(r"\b(?:commit|branch|diff|sha|hash) \Z", re.I)
_MEASURED_BY = word_set("""
    line lines port error errno code exit status_code version v bip rfc block height column col row pid signal http top
    over under year python gcc clang cuda windows macos ubuntu debian fedora node java android ios last past first
""")
_QUANTITY = re.compile(r"(?:more|less|fewer) than $", re.I)
_COMPARED = re.compile(r"(?:than|least|most|exactly|[<>]) ?$", re.I)
_COUNTED = re.compile(r" (?:changed )?(?:lines?|loc|comments|files|commits|acks|approvals)\b", re.I)
_UNITS = re.compile(
    r"\s*(?:[*x×+/=%]\s*\d|(?:prs|pull requests|days?|weeks?|months?|years?|hours?|minutes?|seconds?|secs?|ms"
    r"|[kmg]i?b|bytes?"
    r"|bits?|times|chars?|characters|columns|blocks|px|percent|errors?)\b)",
    re.I,
)


@dataclass(frozen=True)
class Mention:
    """Words that may name a PR."""

    kind: Kind
    value: str
    start: int
    end: int
    repo: str | None = None
    certain: bool = True  # a bare number or a word that is also a branch may be something else
    is_pull: bool = False

    @property
    def reference(self) -> Reference:
        return Reference(self.kind, self.value, self.repo, self.is_pull)

    @property
    def text(self) -> str:
        return str(self.reference)


def find_references(text: str) -> list[Mention]:
    """In the order written. What one rule has taken, or ruled out, is blanked for the rules after it."""
    rest = _blank(_FENCE, _blank(_STACK_FRAME, CJK.sub(" ", text)))  # such scripts put no space around "#12"
    branches = [
        Mention(
            "branch", found[found.lastindex or 0].rpartition(":")[2], *found.span(found.lastindex or 0), certain=False
        )
        for pattern, searched in ((_NAMED_BRANCH, rest), (_BRANCH_LIKE, _blank(_URL, rest)))
        for found in pattern.finditer(searched)
    ]
    rest = _blank(_INLINE_CODE, rest)
    references = list(_in_urls(rest))
    rest = _blank(_URL, rest)
    for pattern in (_HASHED, _WORDED):
        for found in pattern.finditer(rest):
            kind: Kind = "issue" if found["issue"] else "number"
            is_pull, repo = (found["pull"] or "gh").lower() != "gh" or "!" in found[0], found.groupdict().get("repo")
            references.append(Mention(kind, found["number"], *found.span(), repo, is_pull=is_pull))
        rest = _blank(pattern, rest)
    # "d2765376" could be either, so the look-up tries both.
    references += [Mention("revision", found[0].upper(), *found.span()) for found in _REVISION.finditer(rest)]
    rest = _blank(_REVISION, rest)
    references += [
        Mention("commit", found[0].lower(), *found.span(), certain=False) for found in _COMMIT.finditer(rest)
    ]
    rest = _blank(_COMMIT, rest)
    for found in _BARE.finditer(rest):
        if (
            word_before(text, found.start()) not in _MEASURED_BY
            and not _QUANTITY.search(text, 0, found.start())
            and not (_COMPARED.search(text, 0, found.start()) and _COUNTED.match(text, found.end()))
            and not _UNITS.match(text, found.end())
        ):
            references.append(Mention("number", found[0], *found.span(), certain=False))
    for branch in branches:
        if not any(other.start < branch.end and branch.start < other.end for other in references):
            references.append(branch)
    return sorted(references, key=lambda reference: reference.start)


def _in_urls(text: str) -> Iterator[Mention]:
    for url in _URL.finditer(text):
        if linked := PULL_URL.match(url[0] if "://" in url[0] else f"https://{url[0]}"):
            kind: Kind = "issue" if linked["kind"] == "issues" else "number"
            yield Mention(kind, linked["number"], *url.span(), linked["repo"], is_pull=kind == "number")
        elif commit := _COMMIT_URL.search(url[0]):
            yield Mention("commit", commit[1], *url.span())


def comment_linked(text: str) -> str | None:
    """The anchor in a link to a comment. On the tab of files, "discussion_r12" is only "r12"."""
    found = _COMMENT_URL.search(text)
    return re.sub("^r", "discussion_r", found[1]) if found else None


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: "\0" * len(found[0]), text)


def word_before(text: str, position: int) -> str:
    """The word just before, or "" at the start of a clause."""
    found = re.search(r"([\w'’]+) +$", text[max(0, position - 40) : position])
    return re.sub("['’]", "", found[1].lower()) if found else ""


def mask(text: str, references: list[Mention]) -> str:
    for reference in reversed(references):
        before, after = text[: reference.start].rstrip("`<"), text[reference.end :].lstrip("`>")
        if reference.kind != "number":  # in "which branch #12 went to", the noun is the question
            before, after = _ITS_NOUN.sub("", before), re.sub(r"\A branch\b", "", after)
        text = f"{before}{PULL_MASK}{after}"
    return text
