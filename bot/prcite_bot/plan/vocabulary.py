"""Tell the words that people ask with ("approved", "sha") from those that name a subject ("mutex")."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice

from prcite_bot.plan.intents import ABOUT_ONE_PULL, PULL_MASK, USER_MASK, Intent, examples
from prcite_index.search.words import STOP_WORDS, misspelt, topic_words


def tokens(text: str) -> list[str]:
    return re.findall(r"#n\b|@user\b|[^\W_]+|[?:]", text.lower().replace("'", "").replace("’", ""))


def _seen_twice(lines: Iterable[str]) -> frozenset[str]:
    counts = Counter(token for line in lines for token in set(tokens(line)))
    return frozenset(token for token, count in counts.items() if count > 1)


@cache
def example_words() -> frozenset[str]:
    return _seen_twice(line for lines in examples().values() for line in lines)


@cache
def asking_words() -> frozenset[str]:
    """The words of questions about a field. Open questions are left out, since they name subjects."""
    return STOP_WORDS | _seen_twice(line for intent in ABOUT_ONE_PULL - {Intent.DETAIL} for line in examples()[intent])


@cache
def words_of(intent: Intent) -> frozenset[str]:
    return frozenset(token for line in examples()[intent] for token in tokens(line))


@cache
def words_only_of(intents: frozenset[Intent]) -> frozenset[str]:
    """The words that other questions about a PR's fields seldom use."""
    ours, theirs = (
        Counter(token for intent in side for line in examples()[intent] for token in set(tokens(line)))
        for side in (intents, ABOUT_ONE_PULL - intents - {Intent.DETAIL})
    )
    return frozenset(word for word, count in ours.items() if count > theirs[word] + 1 and word not in STOP_WORDS)


@cache
def plain_wordings() -> dict[tuple[str, ...], Intent]:
    """The examples that only one intent has. Asked word for word, they need no model."""
    found = defaultdict(set)
    for intent, lines in examples().items():
        for line in lines:
            found[wording_of(line)].add(intent)
    return {wording: intent for wording, (intent, *others) in found.items() if not others}


def wording_of(masked: str) -> tuple[str, ...]:
    return tuple(token for token in tokens(masked) if token != "?")


@lru_cache(maxsize=2000)
def is_asking(word: str) -> bool:
    return word in asking_words() or (word not in example_words() and misspelt(word, asking_words()) is not None)


def respelt(text: str, is_subject: Callable[[str], bool] = lambda _: False) -> str:
    """Mend the words that are one slip from an asking word: "athor". In an editor's PRs, "folds" is no "holds"."""

    def mended(found: re.Match[str]) -> str:
        word = found[0].lower()
        meant = None if word in example_words() else misspelt(word, asking_words())
        return meant if meant and not is_subject(word) else found[0]

    return re.sub(r"(?<![\w'’@#])[A-Za-z]{5,}(?![\w'’])", mended, text)


def unmasked(text: str) -> str:
    return text.replace(PULL_MASK, " ").replace(USER_MASK, " ")


def subject_words(masked: str, is_subject: Callable[[str], bool] = lambda _: False) -> list[str]:
    """`is_subject` vouches for a word that would pass for a slip."""
    return list(_subjects(masked, is_subject))


def names_subjects(masked: str, least: int) -> bool:
    return len(list(islice(_subjects(masked, lambda _: False), least))) == least


def _subjects(masked: str, is_subject: Callable[[str], bool]) -> Iterator[str]:
    text = re.sub(r"\b[A-Z]{2,}(?:ed|ing|s)\b", lambda found: found[0].lower(), unmasked(masked))  # "ACKed" is one word
    words = (word for word in topic_words(text) if word not in asking_words())
    return (word for word in words if not is_asking(word) or is_subject(word))
