"""What each word can mean: by the phrase file, by the field table, and by the names that an index holds."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache, reduce
from importlib.resources import files
from itertools import product
from operator import getitem
from typing import Any, NamedTuple

from prcite_index.model.text import plain_label
from prcite_index.query.columns import login_spellings
from prcite_index.query.fields import FIELDS, PERSON_TERMS, Type
from prcite_index.search.words import stem
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import WITH_TERMS, Clause
from prcite_index.store.terms import Term

WORD = re.compile(r"[^\W_]+(?:\.[^\W_]+)*")
PERSON = "person"  # a login, before the sentence has said what that person did

Words = tuple[str, ...]

_ARTICLES = ("a", "an", "the")
_TRUNKS = ("main", "master", "trunk", "develop")
_VERSION = re.compile(r"\d+(?:\.(?:\d+|x))+$|\d+$")
_SHORTEST_NICKNAME = 3
_COMMON_PREFIX = 3  # PRs; a rarer prefix is more likely a plain word


class Role(Enum):
    # What a condition is made of.
    VALUE = auto()
    CUE = auto()  # names a field
    VERB = auto()
    DATE = auto()
    NUMBER = auto()
    TIME = auto()
    DURATION = auto()
    COMPARISON = auto()
    BOUND = auto()
    PULL_NAMED = auto()
    OWNS = auto()
    ME = auto()
    SAME_DAY = auto()
    SAME = auto()
    HIS = auto()
    THEN = auto()
    GLOSS = auto()
    NOT_JUST = auto()
    SHIFT = auto()
    RECENT = auto()
    CONDITION = auto()
    # How conditions are joined.
    NOT = auto()
    EXCEPT = auto()
    NOT_AFTER = auto()
    AND = auto()
    OR = auto()
    BUT = auto()
    COMMA = auto()
    STOP = auto()
    EITHER = auto()
    BOTH = auto()
    # What is wanted of the PRs.
    PULL = auto()
    PULLS = auto()
    LIST = auto()
    COUNT = auto()
    SORT = auto()
    STEP = auto()
    CHART = auto()
    STATISTIC = auto()
    SHARE = auto()
    MERGE_RATE = auto()
    HOW_LONG = auto()
    WHO = auto()
    MOST = auto()
    LEAST = auto()
    DISTINCT = auto()
    VERSUS = auto()
    REST = auto()
    COMPARE = auto()
    MORE = auto()
    FEWER = auto()
    FASTER = auto()
    SLOWER = auto()
    # How a follow-up changes the last question.
    THOSE = auto()
    NARROW = auto()
    SWAP = auto()
    EXCHANGE = auto()
    WIDEN = auto()
    LIFT = auto()

    FILLER = auto()
    LIST_FILLER = auto()
    UNKNOWN = auto()


class Meaning(NamedTuple):
    role: Role
    detail: str = ""  # the verb, the field, the condition or whatever else its table is keyed by


class Verb(NamedTuple):
    state: str = ""
    date: str = ""
    by: str = ""
    doer: str = ""
    counts: str = ""
    takes: str = ""


_TABLES = {
    "conditions": Role.CONDITION,
    "sorts": Role.SORT,
    "steps": Role.STEP,
    "statistics": Role.STATISTIC,
    "times": Role.TIME,
    "comparisons": Role.COMPARISON,
    "bounds": Role.BOUND,
    "lifts": Role.LIFT,
    "shifts": Role.SHIFT,
    "documents": Role.LIST,
}


def expand(phrases: str) -> Iterator[Words]:
    """ "(a) b/c, d" gives "a b", "a c", "b", "c" and "d"."""
    for phrase in phrases.split(","):
        if any(slot.count("(") != slot.count(")") for slot in phrase.split()):
            raise ValueError(f"brackets hold one word: {phrase}")
        slots = [[*slot.strip("()").split("/"), *([""] if slot[0] == "(" else [])] for slot in phrase.split()]
        yield from filter(None, (tuple(filter(None, words)) for words in product(*slots)))


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "phrases.toml").read_text("utf-8"))


@cache
def verbs() -> dict[str, Verb]:
    return {
        name: Verb(**{key: value for key, value in row.items() if key != "words"})
        for name, row in (_tables()["verbs"] | _tables()["issues"]["verbs"]).items()
    }


@cache
def word_list(table: str, key: str) -> frozenset[str]:
    return frozenset(words[0] for words in expand(_tables()[table][key]))


@cache
def keys_by_word(table: str) -> dict[str, str]:
    return {word: key for key in _tables()[table] for word in word_list(table, key)}


@cache
def meanings() -> dict[Words, Meaning]:
    tables = _tables()
    listed = [(row["words"], Meaning(Role.VERB, name)) for name, row in tables["verbs"].items()]
    listed += [(words, Meaning(role, key)) for name, role in _TABLES.items() for key, words in tables[name].items()]
    listed += [(row.words, Meaning(Role.CONDITION if row.type is Type.FLAG else Role.CUE, row.key))
               for row in FIELDS.values()]  # fmt: skip
    listed += [(words, Meaning(Role[name.upper()])) for name, words in tables["roles"].items()]
    listed += [(tables["fillers"]["anywhere"], Meaning(Role.FILLER))]
    listed += [(tables["fillers"]["in_lists"], Meaning(Role.LIST_FILLER))]
    return {words: meaning for phrases, meaning in reversed(listed) for words in expand(phrases)}


@cache
def meanings_for_issues() -> dict[Words, Meaning]:
    """Of issues, some words mean another thing, and some mean something only then."""
    tables = _tables()["issues"]
    listed = [(row["words"], Meaning(Role.VERB, name)) for name, row in tables["verbs"].items()]
    for name, role in (("more_verbs", Role.VERB), ("conditions", Role.CONDITION), ("cues", Role.CUE)):
        listed += [(words, Meaning(role, key)) for key, words in tables[name].items()]
    listed += [(words, Meaning(Role[name.upper()])) for name, words in tables["roles"].items()]
    return meanings() | {words: meaning for phrases, meaning in reversed(listed) for words in expand(phrases)}


@cache
def phrases_of(*path: str) -> dict[Words, str]:
    """Each phrase of a table with its key, in the file's order."""
    table = reduce(getitem, path, _tables())
    return {words: key for key, phrases in table.items() for words in expand(phrases)}


@cache
def known_words() -> frozenset[str]:
    return frozenset(word for words in meanings() for word in words)


def words_of(text: str) -> Words:
    return tuple(WORD.findall(text.lower()))


@lru_cache(maxsize=2000)
def loosely(words: Words) -> Words:
    """So that "need a rebase" is "Needs rebase", and "test" is "Tests"."""
    kept = (word for word in words if word not in _ARTICLES)
    return tuple(re.sub(r"(?<=\w{3})(?:e?s|e)$", "", word) for word in kept)


def _person_between(first: str, last: str) -> Clause:
    kinds = ", ".join(f"'{kind}'" for kind in PERSON_TERMS)
    return Clause(f"kind IN ({kinds}) AND terms.value BETWEEN ? AND ?", [first, last])


class Names:
    """The labels, branches, milestones, title prefixes, repositories and people of an index, as people write them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.meanings = meanings_for_issues() if catalog.holds == "issues" else meanings()
        self._exact: dict[Words, dict[str, str]] = defaultdict(dict)
        self._loose: dict[Words, dict[str, str]] = defaultdict(dict)
        self._learn_labels(catalog.values(Term.LABEL))
        self._learn_versions("base", catalog.values(Term.BASE))
        self._learn_versions("milestone", catalog.values(Term.MILESTONE))
        if catalog.holds != "issues":  # whose titles follow no convention
            self._learn_prefixes(catalog.frequencies(Term.PREFIX))
        for repository in catalog.repositories():
            for name in repository.names - {repository.key}:
                self._exact[words_of(name)].setdefault("repo", (self._is_one(name) and repository.name) or name)
        bases = [name for name in _TRUNKS if "base" in self._exact.get((name,), {})]
        for name in _TRUNKS:
            self._exact[(name,)].setdefault("base", bases[0] if bases and name != "develop" else name)
        self.words = frozenset(word for words in self._exact for word in words if word.isalpha())
        if catalog.holds == "issues":
            self.words |= {word for words in self.meanings for word in words} - known_words()

    @classmethod
    def of(cls, catalog: Catalog) -> "Names":
        return catalog.remembered("names", lambda: cls(catalog))

    def _is_one(self, name: str) -> bool:
        return sum(name in repository.names for repository in self._catalog.repositories()) == 1

    def _learn_labels(self, labels: list[str]) -> None:
        for label in labels:
            self._exact[words_of(label)].setdefault("label", label)
            self._loose[loosely(words_of(label))].setdefault("label", label)
        for label in labels:  # after the others, so that `bug` is not taken for `:beetle: bug`
            self._exact[words_of(plain_label(label))].setdefault("label", label)
            self._loose[loosely(words_of(plain_label(label)))].setdefault("label", label)
        # "rpc" for `RPC/REST/ZMQ`, and "cuda" for `module: cuda`, unless several labels have that part.
        parts = defaultdict(set)
        for label in labels:
            for part in re.split(r"/", re.sub(r"^(?:[\w ]+:|[A-Z]-)", "", plain_label(label))):
                parts[loosely(words_of(part))].add(label)
        for words, (label, *others) in parts.items():
            if not others:
                self._loose[words].setdefault("label", label)
        for synonyms in _tables()["labels"]["synonyms"]:
            group = [loosely(words) for words in expand(synonyms)]
            meant = next((self._loose[words]["label"] for words in group if "label" in self._loose[words]), None)
            for words in group if meant else ():
                self._loose[words].setdefault("synonym", meant or "")

    def _learn_versions(self, field: str, values: list[str]) -> None:
        """ "0.11" may be `release-0.11` or `v0.11.0`, and "24" `24.x`."""
        for value in values:
            self._exact[words_of(value)].setdefault(field, value)
            version = found[0] if (found := _VERSION.search(value)) else ""
            while version:
                for written in (version, f"v{version}", f"{version}.x"):
                    self._loose[(written,)].setdefault(field, value)
                version = version[:-2] if version.endswith((".0", ".x")) else ""

    def _learn_prefixes(self, frequencies: dict[str, int]) -> None:
        common = min(_COMMON_PREFIX, self._catalog.size() // 20)
        for prefix, count in frequencies.items():
            if "(" in prefix or count >= common:
                self._exact[words_of(prefix)].setdefault("prefix", prefix.lower())
                self._loose[loosely(words_of(prefix))].setdefault("prefix", prefix.lower())
        for prefix, phrases in _tables()["prefixes"].items():
            for words in expand(phrases) if "prefix" in self._exact.get((prefix,), {}) else ():
                self._loose[loosely(words)]["prefix"] = prefix

    def readings(self, words: Words, written: str) -> dict[str, str]:
        """By field, the likeliest first. `written` tells `fix(lsp)` from "fix lsp"."""
        if not words or words[0] in _ARTICLES or words[-1] in _ARTICLES:
            return {}
        exact, loose = self._exact.get(words, {}), self._loose.get(loosely(words), {})
        found = {field: loose[field] for field in ("label",) if field in loose} | exact
        found |= {field: value for field, value in loose.items() if field not in found}
        if synonym := found.pop("synonym", None):
            found.setdefault("label", synonym)
        if "(" in found.get("prefix", "") and "(" not in written:
            del found["prefix"]
        return found

    def login(self, written: str) -> str | None:
        """Some logins are words too: one counts if it is on more PRs as a person than in their titles."""
        spellings = login_spellings(written) + ([written[:-1]] if len(written) > 4 and written[-1] == "s" else [])
        login = next(iter(self._catalog.known(PERSON_TERMS, spellings)), None)
        if not login or not written.isalpha():
            return login
        titled, having = self._catalog.count_holding([written], "title"), _person_between(login, login)
        borne = self._catalog.select("DISTINCT pull_id", [having], f"LIMIT {titled}", WITH_TERMS)
        return login if len(borne) == titled else None

    def nickname(self, word: str) -> str | None:
        """ "luke" is luke-jr, where far more PRs have him than all the other Lukes."""
        if len(word) < _SHORTEST_NICKNAME or not (bearers := self._bearers(word)):
            return None
        (login, count), rest = bearers[0], sum(count for _, count in bearers[1:])
        return login if count > 4 * rest and count > 4 * self._catalog.count_holding([word], "title") else None

    def _bearers(self, start: str) -> list[tuple[str, int]]:
        named, order = _person_between(start, f"{start}\U0010ffff"), "GROUP BY terms.value ORDER BY 2 DESC"
        return self._catalog.select("terms.value, count(DISTINCT pull_id)", [named], order, WITH_TERMS)

    def is_a_word(self, word: str, beside: str = "") -> bool:
        """Whether enough PRs use it for it to be no slip, as for the word `beside`."""
        if beside and stem(word) == stem(beside) and not word.startswith(beside):
            return False  # the index counts stems, so it would find the other word's uses
        usual = self._catalog.count_holding([beside]) // 20 if beside else 0
        few = max(self._catalog.size() // 2000, usual)
        return self._catalog.count_holding([word], up_to=few + 1) > few
