"""The logins that a question names."""

import re
from collections.abc import Collection

from prcite_bot.plan.intents import USER_MASK
from prcite_bot.plan.vocabulary import example_words
from prcite_index.model.record import PullRequest, value_of
from prcite_index.model.text import LOGIN
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_ROLES = (Term.AUTHOR, Term.REVIEWER, Term.MERGER, Term.COMMENTER, Term.ASSIGNEE)
_WORD = re.compile(rf"(?<![\w/.#-])(?P<at>@)?(?P<login>{LOGIN})(?![\w/(-]|\.\w)")
_SPEAKER = re.compile(
    rf"\b(?:did|does|has) ({LOGIN}) (?:think|say|said|object|complain|make of|feel|have to say|stand|want)\b"
    rf"|\b({LOGIN})'s (?:take|opinion|view|thoughts|objection|feedback|position|stance|verdict|concerns?)",
    re.I,
)
_SHORTEST_NICKNAME = 4


def known_people(text: str, catalog: Catalog, unless: Collection[str]) -> dict[str, str]:
    """From each word, in lower case, to the login that it names. Some people's logins are words, so those need an @."""
    written = [
        found["login"].lower() for found in _WORD.finditer(text) if found["at"] or found["login"].lower() not in unless
    ]
    spellings = {
        spelling: word for word in written[:100] for spelling in (word.removesuffix("s"), f"{word}[bot]", word)
    }
    logins = sorted(catalog.known(_ROLES, list(spellings)), key=len)
    return {spellings[login.lower()]: login for login in logins if len(login) > 2 or login.lower() in written}


def _participants(pull: PullRequest) -> set[str]:
    named = [pull.author, pull.merged_by, pull.closed_by, *pull.assignees, *pull.requested_reviewers]
    logins = [*map(value_of, named), *(remark.author for remark in (*pull.remarks, *pull.reviews))]
    return set(filter(None, logins))


def participant(word: str, pull: PullRequest) -> str | None:
    """Within one thread a login's start is enough, where only one fits: "marco" is MarcoFalke, and "bo" is bo-lind."""
    word, logins = word.lower(), _participants(pull)
    exact = [login for login in logins if login.lower() in (word, f"{word}[bot]", word.removesuffix("s"))]
    start = word if len(word) >= _SHORTEST_NICKNAME else f"{word}-"
    fitting = exact or [login for login in logins if login.lower().startswith(start)]
    fitting = fitting or [login for login in logins if len(word) >= _SHORTEST_NICKNAME and word in _parts(login)]
    if not fitting and word.endswith("s") and len(word) > _SHORTEST_NICKNAME:  # "lukes take"
        return participant(word[:-1], pull) if not word.endswith("ss") and word[:-1] not in example_words() else None
    return fitting[0] if len(fitting) == 1 else None


def _parts(login: str) -> list[str]:
    """ "TheBlueMatt" is Matt."""
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+", login)]


def participants_named(text: str, pull: PullRequest) -> dict[str, str]:
    named = {}
    if (speaker := _SPEAKER.search(text)) and (word := (speaker[1] or speaker[2]).lower()) not in example_words():
        # Where the word must be a person, any end of a login will do. The thread may not know them at all.
        ends = [
            login for login in _participants(pull) if login.lower().startswith(word) or login.lower().endswith(word)
        ]
        named[word] = ends[0] if len(ends) == 1 else word
    for found in _WORD.finditer(text):
        word = found["login"].lower()
        if (login := participant(word, pull)) and (found["at"] or word not in example_words()):
            named[word] = login
    return named


def mask_people(text: str, people: Collection[str]) -> str:
    return _WORD.sub(lambda found: USER_MASK if found["at"] or found["login"].lower() in people else found[0], text)


def addressed(text: str) -> dict[str, str]:
    return {found["login"].lower(): found["login"] for found in _WORD.finditer(text) if found["at"]}
