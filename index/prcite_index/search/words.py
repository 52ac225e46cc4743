"""A question's words as FTS5 sees them."""

import re
import unicodedata
from collections.abc import Collection

import Stemmer
from rapidfuzz import process
from rapidfuzz.distance import OSA

from prcite_index.model.text import CJK, HAN, HANGUL, HIRAGANA, KATAKANA, URL
from prcite_index.store.terms import with_parts

_WORD = re.compile(r"[^\W_]+")
_SCRIPT_RUN = re.compile(
    rf"(?P<paired>[{HAN}]+|[{HANGUL}]+)|[{KATAKANA}]+|(?P<grammar>[{HIRAGANA}]+)|(?:(?!{CJK.pattern})[^\W_])+"
)
# Chinese particles, and the words of asking, which would pair up with the words beside them.
_CHINESE_FILLER = re.compile("哪一?[个個些]|什[么麼]|有[没沒]有|[关關][于於]|提到|[的了吗嗎呢是]")
_SHORTEST_TYPO = 4
_LONGEST_STEMMED = 40
_STEMMER = Stemmer.Stemmer("porter", 0)  # with no cache, which would save next to nothing


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The words of English, and of asking about PRs, that say nothing of a topic.
STOP_WORDS = word_set("""
    a about after again all already also am an and another any anybody anyone anything are aren as at be because
    been before being both but by can cannot cant could couldn d did didn didnt do does doesn doesnt doing don done
    dont each else even ever every for from get gets getting got had has hasn have haven having he her here hers him
    his how i id if im in into is isn isnt it its ive just know let lets like ll m made make makes making many may
    me might more much my myself no nor not now of off oh ok on once one only or other our ours out over own please
    pls pr prs pull re really request requests s she should so some somebody someone something still such t than
    thanks that thats the their them then there theres these they thing this those to too u up us ve very was wasn
    wat we were what whats when where whether which wich while who whos whom whose why will with won wont would
    wouldn you your yours
""")


# The words of looking for a change, which fit nearly every PR.
_SEEKING_WORDS = word_set("""
    add added adding adds ago back bug change changed changes commit exists feature find fix fixed fixes fixing gave
    give guy hello help hey hi implement implemented introduce introduced issue kinda known land landed link looking
    merged need number point problem recall remember somewhere stuff support swear think tried try trying want work
""")


def words_in(text: str) -> list[str]:
    """Lower-case words in order, with those inside identifiers added at the end."""
    text = with_parts(URL.sub(" ", text)).lower()
    return _WORD.findall(text) if text.isascii() or not CJK.search(text) else _unspaced_words(text)


def _unspaced_words(text: str) -> list[str]:
    """With no dictionary to find words by, each two characters in a row count as one. Hiragana is mostly grammar."""
    runs = list(_SCRIPT_RUN.finditer(_CHINESE_FILLER.sub(" ", unicodedata.normalize("NFKC", text))))
    words: list[str] = []
    for run in [run for run in runs if not run["grammar"]] or runs:
        words += [run[0][at : at + 2] for at in range(len(run[0]) - 1 or 1)] if run["paired"] else [run[0]]
    return words


def topic_words(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in words_in(text) if word not in STOP_WORDS))


def search_words(text: str) -> list[str]:
    """A text of nothing but stop words, such as "can't", is looked for as it stands."""
    words = topic_words(text)
    return [word for word in words if word not in _SEEKING_WORDS] or words or [" ".join(words_in(text))]


def phrases_in(line: str, length: int = 3) -> list[str]:
    words = _WORD.findall(line.lower())
    return [" ".join(words[at : at + length]) for at in range(len(words) - length + 1)]


def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word[:_LONGEST_STEMMED]))


def stems_in(text: str) -> set[str]:
    return set(_STEMMER.stemWords({word[:_LONGEST_STEMMED] for word in words_in(text)}))


def one_slip_from(word: str, words: Collection[str]) -> list[str]:
    """The longest first, since letters mostly drop."""
    near = process.extract(word, list(words), scorer=OSA.distance, score_cutoff=1, limit=None)
    ordered = sorted((found[0] for found in near), key=lambda other: (len(other), other), reverse=True)
    return ordered if len(word) >= _SHORTEST_TYPO else []


def misspelt(word: str, words: Collection[str]) -> str | None:
    return next(iter(one_slip_from(word, words)), None)
