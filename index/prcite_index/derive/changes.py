"""What kind of change a PR says that it is: its type, scope and area, and whether it breaks anything."""

import re
from typing import Literal, NamedTuple

from prcite_index.derive.conventions import split_title
from prcite_index.derive.links.statements import own_commits
from prcite_index.model.record import Fact, PullRequest
from prcite_index.model.text import own_words, plain_label

_BREAKING_NAME = re.compile(
    r"(?:[\w ]+: ?|[A-Z]-|\w+/)?(?:(?:bc|api)\W)?(?:breaking(?:\Wchanges?)?|semver\Wmajor)", re.I
)
# Templates leave "BREAKING CHANGE: none" behind.
_BREAKING_FOOTER = re.compile(r"^BREAKING[ -]CHANGES?:[ \t]*(?!(?i:no|none|n/?a)\b\W*$)\S.*", re.M)
_PROCESS_LABEL = re.compile(
    r"backport|cherry.?pick|\b(?:needs?|a?waiting|ready|skip|merged|reverted|approved|lgtm|cla|triaged?|stale|wip"
    r"|failed|breaking|up for grabs)\b|^(?:size|status|priority|target)\W",
    re.I,
)


class Breaking(NamedTuple):
    place: Literal["title", "labels", "description", "commit"]
    words: Fact[str]


def breaking(pull: PullRequest) -> Breaking | None:
    """By Conventional Commits' `!` or footer, or by a label or a title's tag."""
    if pull.title:
        title = split_title(pull.title.value)
        if title.is_breaking or any(map(_BREAKING_NAME.fullmatch, title.kinds)):
            return Breaking("title", pull.title)
    if label := next((label for label in pull.labels if _BREAKING_NAME.fullmatch(plain_label(label.value))), None):
        return Breaking("labels", label)
    if pull.description and (found := _BREAKING_FOOTER.search(own_words(pull.description.value))):
        return Breaking("description", Fact(found[0].strip(), pull.description.source))
    footers = ((_BREAKING_FOOTER.search(commit.message), commit.source) for commit in own_commits(pull))
    return next((Breaking("commit", Fact(found[0].strip(), source)) for found, source in footers if found), None)


def area_labels(pull: PullRequest) -> list[Fact[str]]:
    """Those that say what it is about. "Needs rebase" and "backport 1.4" only say where it stands."""
    return [label for label in pull.labels if not _PROCESS_LABEL.search(label.value)]
