"""The issues that a PR says it closes. A closing keyword that is denied, or said of another PR, closes nothing."""

import re
from collections.abc import Iterable, Iterator

from prcite_index.derive.links.mentions import without_struck
from prcite_index.model.record import Fact, PullRequest
from prcite_index.model.text import NUMBER, REPO

_CLOSES = re.compile(
    rf"\b(?:close[sd]?|fix(?:e[sd])?|(?<!Request )resolve[sd]?):?[ \t]+(?:issue[ \t]+)?"
    rf"(?:(?P<repo>{REPO})?#|https?://[\w.:-]+/(?P<linked>{REPO})/(?:-/)?issues/)(?P<number>{NUMBER})\b",
    re.I | re.A,
)
# Only these may stand between a denial and its keyword: in "Don't leak sockets fixes #12" the denial is of the leak.
_BETWEEN = (
    r"(?!only)\w+ly|yet|quite|even|always|itself|alone|by|on|its|own|in|full|to|be|been|an?|the|complete|real|meant"
    r"|intend(?:ed)?|supposed|going|enough|sufficient|able|try|trying|attempt|aim|claim|seem|appear|sure|certain|think"
    r"|know|if|whether|that|this|it|will|would|however|though|auto"
)
_DENIED = re.compile(
    r"(?:\b(?:not|never|cannot|neither|nor|no longer|(?:do|does|did|wo|ca)nt|(?:unable|unlikely|fail(?:s|ed)?) to"
    r"|rather than|instead of|without|no attempt(?: is made)?"
    rf"|nothing(?: here| in this \w+)?|none of (?:this|these)(?: \w+)?)|n't)(?:,? (?:{_BETWEEN}),?){{0,5}}[ -]$"
)
_NOT_BY_THIS = re.compile(
    r"(?:\b(?:(?:follow-?up|later|future|separate|another|next|subsequent)(?: pr| change| patch| commit)?"
    r" (?:will|should|can|would)|still (?:needs?|ha(?:ve|s)) to|todo:?|out of scope:?)"
    r"|(?:^|[.;] )(?:(?:pr )?#\d+(?: already)?|(?:does|did|will|would) (?:this|it)(?: pr)?))(?: \w+ly| also)? $"
)
_LEAD = 100  # characters


def closed_in(texts: Iterable[Fact[str]], pull: PullRequest) -> Iterator[Fact[str]]:
    for text in texts:
        for found in _stated(without_struck(text.value)):
            repo = found["repo"] or found["linked"] or ""
            repo = "" if repo.lower() == (pull.repo or "").lower() else repo
            if repo or int(found["number"]) != pull.number or pull.is_merge_request:
                yield Fact(f"{repo}#{found['number']}", text.source, found[0])


def _stated(text: str) -> Iterator[re.Match[str]]:
    denied_until = None
    for found in _CLOSES.finditer(text):
        before = text[max(0, found.start() - _LEAD) : found.start()]
        # A wrapped line goes on with its sentence, but "Fixes" at the start of a line begins a new one.
        before = before.replace("\n", " ") if found[0][0].islower() and "\n\n" not in before[-20:] else before
        lead = re.sub(r"[*_]", "", before.rpartition("\n")[2]).lower().replace("’", "'")
        goes_on = denied_until is not None and re.fullmatch(",? n?or ", text[denied_until : found.start()])
        is_code = lead.endswith("`") and text.startswith("`", found.end())
        if goes_on or is_code or _DENIED.search(lead) or _NOT_BY_THIS.search(lead):
            denied_until = found.end()
        else:
            yield found
