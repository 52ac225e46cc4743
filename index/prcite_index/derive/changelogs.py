"""A PR that updates a dependency quotes that project's changelog, whose fixes, reverts and numbers are not its own."""

import re

from msgspec.structs import replace

from prcite_index.model.record import Fact, PullRequest, value_of
from prcite_index.model.text import is_bot

_UPDATE = re.compile(
    r"\b(?:bump|update|upgrade|pin|roll|vendor)\w{0,3} .{0,100}\b(?:v?\d+\.\d|v\d|dependenc|deps\b|requirement|group\b"
    r"|digest\b|to [0-9a-f]{7})|^\w+\(deps[\w-]*\)",
    re.I,
)
_UPDATER = re.compile(r"dependabot|renovate|snyk|pyup|greenkeeper|depfu|scala-steward", re.I)
_UPDATERS_OPENING = re.compile(
    r"^(?:Bumps (?:\[|the \S+ group|\S+ from )|Updates the requirements on |This [PM]R contains the following updates)",
    re.M,
)
_NOTES = r"(?:upstream |full )?(?:release notes?|change ?logs?|what['’]s (?:changed|new))|upstream (?:changes|commits)"
_HEADING = re.compile(rf"^[ \t#*_]*(?:{_NOTES}|commits|sourced from .*)[ \t*_:]*$", re.I | re.M)
_SUMMARY = re.compile(rf"\s*<summary>[^\n]{{0,80}}?(?:{_NOTES}|commits)", re.I)
# A person's own words may go on below the list, so only the list goes, with the headings inside it.
_LISTED_NOTES = re.compile(
    rf"^([ \t#*_]*(?:{_NOTES})(?: (?:of|for|from|in) [^\n]{{1,60}}|[ \t*_:]*)"
    rf"|[^\n]{{0,200}}(?:{_NOTES}|changes (?:in|since|from) (?:\S+ )?v?\d|upstream)[^\n]{{0,60}}:[ \t*_]*)\n"
    r"(?:\s*+(?:#++ \W*+(?:v?\d|bug|fix|feat|add|chang|remov|revert)[^\n]*+\n\s*+)*+[-*+] [^\n]*+(?:\n  [^\n]*+)*+)++",
    re.I | re.M,
)
_DETAILS = re.compile(r"<(/?)details\b[^<>]{0,40}>", re.I)


def without_changelogs(pull: PullRequest) -> PullRequest:
    author, text = value_of(pull.author) or "", value_of(pull.description) or ""
    is_update = bool(_UPDATE.search(value_of(pull.title) or ""))
    by_bot = bool(_UPDATER.search(author) or (is_update and is_bot(author)) or _UPDATERS_OPENING.search(text, 0, 1000))
    if not (is_update or by_bot):
        return pull
    # A squash repeats the description.
    commits = tuple(replace(commit, message=_own_part(commit.message, by_bot)) for commit in pull.commits)
    own = _own_part(text, by_bot)
    description = Fact(own, pull.description.source) if pull.description and own else None
    return replace(pull, description=description, commits=commits)


def _own_part(text: str, by_bot: bool) -> str:
    own = _without_details(text, by_bot)
    if not by_bot:
        own = _LISTED_NOTES.sub(r"\1\n\n", own)
    elif heading := _HEADING.search(own):  # as on a scraped page, which has lost the tags
        own = own[: heading.start()]
    return text if own == text else re.sub(r"\n{3,}", "\n\n", own).strip()


def _without_details(text: str, every_one: bool) -> str:
    """They nest, and one that a bot cut off at GitHub's limit on length is never closed."""
    kept, position, depth = [], 0, 0
    for tag in _DETAILS.finditer(text):
        if depth:
            depth += -1 if tag[1] else 1
            position = tag.end()
        elif not tag[1] and (every_one or _SUMMARY.match(text, tag.end())):
            kept.append(text[position : tag.start()])
            depth = 1
    return "\n\n".join(kept if depth else [*kept, text[position:]])
