"""Who took part in a PR: each app under one login, and the co-authors."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from prcite_index.model.record import Fact, PullRequest, Remark, value_of
from prcite_index.model.text import LOGIN, app_login, fingerprint, own_words

_CO_AUTHOR = re.compile(
    r"(?P<named>co-authored[- ]by:[ \t]*@?(?P<name>[^\s<>@][^\n<>@]{0,79}?))"
    rf"(?:[ \t]*<(?:\d+\+)?(?P<login>{LOGIN})@users\.noreply\.github\.com>|(?=[ \t]*(?:<|$)))",
    re.I | re.M,
)


class CoAuthor(NamedTuple):
    name: Fact[str]  # a login, or else a name as git has it
    place: Literal["commit", "description"]


def with_app_logins(pull: PullRequest) -> PullRequest:
    """`gh` marks an app as a PR's author but not as a commenter, and pages mark none."""
    if pull.link:  # on other hosts, those names are plain accounts
        return pull
    author = value_of(pull.author)
    own_app = author.removesuffix("[bot]") if author and author.endswith("[bot]") else None

    def spelt(login: str) -> str:
        return app_login(login, login == own_app)

    def fact(named: Fact[str]) -> Fact[str]:
        return named if (login := spelt(named.value)) == named.value else replace(named, value=login, words=named.quote)

    def remark(said: Remark) -> Remark:
        login = said.author and spelt(said.author)
        return said if login == said.author else replace(said, author=login, bot=True)

    fields: dict[str, Any] = {
        name: fact(named) for name in ("author", "merged_by", "closed_by") if (named := getattr(pull, name))
    }
    fields |= {name: tuple(map(fact, getattr(pull, name))) for name in ("assignees", "requested_reviewers")}
    fields |= {name: tuple(map(remark, getattr(pull, name))) for name in ("comments", "code_comments", "reviews")}
    return replace(pull, **fields)


def co_authors(pull: PullRequest) -> list[CoAuthor]:
    """All but the PR's author whom its commits or its description credit. "Bo Lind" and bo-lind are taken for one."""
    seen = {_key(value_of(pull.author) or "")}
    found = []
    for credit, name in sorted(_credits(pull), key=lambda pair: pair[0].name.value == pair[1]):  # logins first
        keys = {_key(credit.name.value), _key(name or credit.name.value)}
        if seen.isdisjoint(keys):
            found.append(credit)
        seen |= keys
    return found


def _key(name: str) -> str:
    return fingerprint(name.removesuffix("[bot]"))


def _credits(pull: PullRequest) -> Iterator[tuple[CoAuthor, str | None]]:
    """Each with the name that its trailer gives."""
    for commit in pull.commits:
        # Whoever merges the base into the branch has not written any of it.
        if commit.place in ("own", "history") and not commit.message.startswith(("Merge branch", "Merge remote")):
            yield from ((CoAuthor(Fact(name, commit.source), "commit"), None) for name in commit.credited)
            if len(commit.credited) < 2:  # or else GitHub has read the trailers, and knows the logins
                yield from _trailers(commit.message, commit.source, "commit")
    if pull.description:
        yield from _trailers(own_words(pull.description.value), pull.description.source, "description")


def _trailers(text: str, source: str, place: Literal["commit", "description"]) -> Iterator[tuple[CoAuthor, str]]:
    """No address is quoted but GitHub's private one, which holds the login."""
    for found in _CO_AUTHOR.finditer(text):
        yield CoAuthor(Fact(found["login"] or found["name"], source, found[0]), place), found["name"]
