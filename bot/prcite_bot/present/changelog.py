"""Release notes as a Markdown document. Whatever a PR says stays text, on GitHub and in Discord."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import quote

from prcite_bot.present.wording import UNPRINTABLE
from prcite_index.model.record import PullRequest
from prcite_index.model.text import LOGIN, plain_label, squash
from prcite_index.query.notes import Change, Notes

_TYPES = {
    "feat": "Features", "fix": "Bug fixes", "perf": "Performance", "revert": "Reverts", "docs": "Documentation",
    "refactor": "Refactoring", "style": "Style", "test": "Tests", "build": "Build", "ci": "CI", "chore": "Chores",
}  # fmt: skip
# A backslash stops neither a mention nor a bare link on GitHub, so those are set as code.
_AS_CODE = re.compile(r"(?<!`)`([^`]+)`(?!`)|(<?@[^\s`]*[\w>]|(?:\b[a-z]+://|\bwww\.|\bdiscord\.gg/)[^\s`]+)", re.I)
_MARKUP = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#+=-]|#$")
_LIKE_A_LIST = re.compile(r"^(\d+)([.)])(?= |$)")
_PINGS_A_CHANNEL = ("everyone", "here")


def as_text(words: str) -> str:
    """On one line. A title's own inline code stays code."""
    pieces = _AS_CODE.split(UNPRINTABLE.sub("", squash(words)))
    runs = groupby(((at % 3 > 0, piece) for at, piece in enumerate(pieces) if piece), key=lambda pair: pair[0])
    joined = ((is_code, "".join(piece for _, piece in run)) for is_code, run in runs)
    text = "".join(f"`{piece}`" if is_code else _MARKUP.sub(r"\\\g<0>", piece) for is_code, piece in joined)
    return _LIKE_A_LIST.sub(r"\1\\\2", text)


def heading_of(key: str, notes: Notes) -> str:
    if not key:
        return "Other changes" if notes.breaking or len(notes.sections) > 1 else "Changes"
    return _TYPES.get(key, key) if notes.by == "prefix" else plain_label(key)


def markdown(notes: Notes, title: str, remark: str = "") -> str:
    writer = _Writer(len({change.pull.repo_key for change in notes.changes}) > 1)
    sections = [("Breaking changes", [writer.breaking(change) for change in notes.breaking])]
    sections += [
        (heading_of(key, notes), [writer.entry(change, notes.by == "prefix" and bool(key)) for change in changes])
        for key, changes in notes.sections.items()
    ]
    sections.append(("New contributors", [writer.thanks(pull) for pull in notes.newcomers]))
    blocks = [f"## {as_text(title)}", as_text(remark)]
    blocks += [f"### {as_text(heading)}\n\n" + "\n".join(lines) for heading, lines in sections if lines]
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Writer:
    def __init__(self, names_repos: bool) -> None:
        self._names_repos = names_repos

    def entry(self, change: Change, is_under_its_type: bool) -> str:
        title, words = change.title, as_text(change.written) or "(no title)"
        if is_under_its_type and title.words and len(title.kinds) == 1:
            scopes = as_text(", ".join(title.scopes))
            words = f"**{scopes}:** {as_text(title.words)}" if scopes else as_text(title.words)
        authors = dict.fromkeys(_person(pull.author.value) for pull in change.credited if pull.author)
        credit = f" by {', '.join(authors)}" if authors else ""
        if not change.credited and change.pull.author:
            credit = f", backported by {_person(change.pull.author.value)}"
        return f"- {words} ({', '.join(self._references(change))}){credit}"

    def breaking(self, change: Change) -> str:
        """With what its footer says breaks."""
        mark, entry = change.breaking, self.entry(change, is_under_its_type=False)
        is_explained = mark and mark.place in ("description", "commit")
        return f"{entry}\n  - {as_text(mark.words.value.partition(':')[2])}" if mark and is_explained else entry

    def thanks(self, pull: PullRequest) -> str:
        assert pull.author
        return f"- Thanks to {_person(pull.author.value)} for their first contribution, {self._links([pull])}"

    def _references(self, change: Change) -> Iterator[str]:
        yield self._links([change.pull])
        if change.originals:
            yield f"backport of {self._links(change.originals)}"
        if change.copies:
            yield f"backported in {self._links(change.copies)}"

    def _links(self, pulls: Iterable[PullRequest]) -> str:
        names = ((as_text(pull.name) if self._names_repos else f"#{pull.number}", pull.url) for pull in pulls)
        return ", ".join(f"[{name}]({quote(url, safe=':/%')})" if url else name for name, url in names)


def _person(login: str) -> str:
    """GitHub lists a release's contributors by their mentions. In Discord, `@name` as plain text pings nobody."""
    is_safe = re.fullmatch(LOGIN, login) and "[" not in login and not login.lower().startswith(_PINGS_A_CHANNEL)
    return f"@{as_text(login)}" if is_safe else as_text(login)
