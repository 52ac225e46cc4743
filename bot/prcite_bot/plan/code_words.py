"""A message as a question about code: what it names, and the roles that `code.toml` gives its other words."""

import re
import tomllib
from collections import defaultdict
from functools import cache, cached_property
from importlib.resources import files

from prcite_bot.plan.code_mentions import NAME, PATH, PLACE, mentions_in
from prcite_bot.plan.intents import PULL_MASK, Intent
from prcite_bot.plan.judging import ASKING_CLAUSE
from prcite_bot.plan.lexicon import Words, expand
from prcite_bot.plan.plans import Aspect, Deed
from prcite_bot.plan.pull_questions import clauses_of
from prcite_bot.plan.references import Mention, find_references, mask
from prcite_bot.plan.yes_no import is_polar
from prcite_index.query.code.clones import clones_of
from prcite_index.query.lookup import look_up
from prcite_index.search.words import STOP_WORDS, misspelt, word_set
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import is_within
from prcite_index.store.terms import Term

UNKNOWN, FILLER = "unknown", "filler"

_DEEDS: tuple[Deed, ...] = ("added", "removed", "changed")
# Small words that change what is asked: a count, a negation, another thing.
_TELLING = word_set("not no nor didnt doesnt isnt many much after other else than only or still again off id")
_WORD = re.compile(rf"{PLACE}|{PATH}|{NAME}|{PULL_MASK.lower()}\b|[^\W_]+(?:[./-][^\W_]+)*")
_LONGEST_PHRASE = 4
_NO_CODE = (Term.AUTHOR, Term.REVIEWER, Term.COMMENTER, Term.LABEL, Term.MILESTONE, Term.BASE)


@cache
def _tables() -> tuple[dict[Words, str], frozenset[str]]:
    """Each phrase with its role, and the roles that ask something of the PR that is found."""
    roles = tomllib.loads((files(__package__) / "code.toml").read_text("utf-8"))
    asks = roles.pop("asks")
    return {words: role for role, phrases in reversed((roles | asks).items()) for words in expand(phrases)}, frozenset(
        asks
    )


@cache
def _verbs() -> frozenset[str]:
    return frozenset(words[0] for words, role in _tables()[0].items() if len(words) == 1 and role in _DEEDS)


class Roles(dict[str, list[str]]):
    """The phrases that have each role."""

    @classmethod
    def of(cls, text: str, repos: frozenset[str]) -> "Roles":
        words, phrases = _WORD.findall(re.sub("['’]", "", text.lower())), _tables()[0]
        found = defaultdict(list)
        while words:
            size = next((size for size in range(_LONGEST_PHRASE, 1, -1) if tuple(words[:size]) in phrases), 1)
            phrase, words = tuple(words[:size]), words[size:]
            found[phrases.get(phrase) or _other_role(phrase[0], repos)].append(" ".join(phrase))
        return cls(found)

    def has(self, *roles: str) -> bool:
        return any(role in self for role in roles)

    @property
    def deed(self) -> Deed | None:
        """None unless there is just one. In "which change added it?" the first word is a noun."""
        deeds = [deed for deed in _DEEDS if deed in self]
        deeds = [deed for deed in deeds if len(deeds) == 1 or set(self[deed]) != {"change"}]
        return deeds[0] if len(deeds) == 1 else None

    @property
    def asks(self) -> tuple[Aspect, ...]:
        return tuple(Aspect(Intent(role)) for role in self if role in _tables()[1])


def _other_role(word: str, repos: frozenset[str]) -> str:
    if (word in STOP_WORDS and word not in _TELLING) or word[0] in "<#":
        return FILLER
    if word in repos:
        return "repo"
    meant = misspelt(word, _verbs()) if len(word) > 7 else None  # a shorter one is as likely another word
    return _tables()[0][meant,] if meant else UNKNOWN


class Message:
    def __init__(self, text: str, catalog: Catalog) -> None:
        self.text, self._catalog, self.clones = text, catalog, clones_of(catalog)
        self._repos = frozenset(name for repository in catalog.repositories() for name in repository.names)
        self._refs = {ref.name for clone in self.clones for ref in clone.summary.refs}
        self.found = mentions_in(text, self._is_path, self._refs)

    def roles_without(self, pattern: re.Pattern[str]) -> Roles:
        return Roles.of(pattern.sub(" ", self.found.text), self._repos)

    def _is_path(self, word: str) -> bool:
        is_possible = self.clones and word.lower() not in self._repos and re.search("[A-Za-z]", word)
        return bool(is_possible) and any(is_within(path, word) for path in self._catalog.values(Term.PATH))

    @cached_property
    def pulls(self) -> list[Mention]:
        """After a name, as in "Node.js 22", a number is no PR."""
        rest = self.found.text

        def is_meant(one: Mention) -> bool:
            is_apart = not rest[: one.start].rstrip().endswith((NAME, PATH))
            return one.certain or (is_apart and bool(look_up(one.reference, self._catalog).entries))

        return [one for one in find_references(rest) if one.kind in ("number", "commit") and is_meant(one)]

    @cached_property
    def masked(self) -> str:
        return mask(self.found.text, self.pulls)

    @cached_property
    def clauses(self) -> dict[str, Roles]:
        return {clause: Roles.of(clause, self._repos) for clause in clauses_of(self.masked)}

    @cached_property
    def whole(self) -> Roles:
        return Roles.of(self.masked, self._repos)

    @cached_property
    def asked(self) -> Roles:
        """Without why it is asked, as in "I'm porting the build, who added `x`?". A fault is part of the question."""
        kept = [one for one, roles in self.clauses.items() if ASKING_CLAUSE.match(one) or UNKNOWN not in roles]
        is_whole = len(kept) == len(self.clauses) or "trouble" in self.whole
        return self.whole if is_whole else Roles.of(" , ".join(kept), self._repos)

    @cached_property
    def names(self) -> list[str] | None:
        """The code's. None if a word of the question has no role, or a name is a person's, a label's or a branch's."""
        names, unknown = list(dict.fromkeys(self.found.names)), self.asked.get(UNKNOWN, [])
        if not names and len(unknown) == 1 and "definable" in self.asked:  # "the drain function"
            return re.findall(rf"\b{re.escape(unknown[0])}\b", self.masked, re.I)[:1] or None
        unmarked = [name for name in names if name not in self.found.marked]
        is_other = self._refs.intersection(names) or self._catalog.known(_NO_CODE, unmarked[:2])
        is_an_aside = names and NAME not in self.asked.get(FILLER, ())  # "`x` is slow, who added that?"
        return None if unknown or is_other or is_an_aside else names

    @property
    def is_polar(self) -> bool:
        """ "Can I see it?" wants no yes."""
        return is_polar(self.masked) and not self.asked.has("show", "exists")
