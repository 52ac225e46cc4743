"""Decide whether words ask for a list or a figure, in plain English or in the query syntax, and plan it."""

import re
from datetime import date

from prcite_bot.plan import follow_ups
from prcite_bot.plan.intents import ABOUT_ONE_PULL, LISTS, OFF_TOPIC, SEARCHES, Intent
from prcite_bot.plan.judging import PASTED, SURE, Judge
from prcite_bot.plan.lexicon import Names, Role, known_words, meanings, words_of
from prcite_bot.plan.lists import Reading, dated, read_list, sentence_of
from prcite_bot.plan.logic import slot
from prcite_bot.plan.plans import Context, NotUnderstood, Refusal, Several
from prcite_bot.plan.references import PRONOUN
from prcite_bot.plan.sentence import Defaults
from prcite_bot.plan.tokens import Token
from prcite_index.query import syntax
from prcite_index.query.expr import Between, Has, Is, Query, atoms, conditions_of
from prcite_index.query.fields import FIELDS, Type
from prcite_index.store.catalog import Catalog

ListPlan = Query | NotUnderstood | Refusal

_LONGEST = 500  # characters
_LONGEST_TOPIC = 3  # words; more describe one PR, which a search finds better
_ASKS = (
    r"(?:(?:(?:tell me )?(?:how many|who|which|whats?|when)|number of|count of|list the)\b"
    r"|(?:is|was|did|does|has) (?:\S+ ){0,2}#\d|the (?!same)(?:\w+ ){1,3}(?:of|on|for) #\d)"
)
_SECOND = re.compile(rf"(?:,? (?:and|n|[&+]|plus)(?: also)?|[?;](?: and| also)?,?|,? also) +(?={_ASKS})", re.I)
_OPENS_A_QUESTION = re.compile(rf"(?:[^?]{{0,40}}\W)?(?:{_ASKS}|list|show|count)\b", re.I)
_PULL_NOUN = re.compile(r"prs?|pull ?req\w*|pulls|mrs|drafts", re.I)
_OF_MANY = ("prs", "requests", "pulls", "mrs", "drafts", "many", "most")
_MOST_STRANGE = 3  # words, such as logins and slips
_OF_ONE_PULL = ("did", "does", "is", "was", "has", "when", "where", "how")
_NATURAL = (Role.COUNT, Role.PULLS, Role.LIST, Role.WHO, Role.NARROW, Role.SWAP, Role.THOSE, Role.MERGE_RATE)
# Words of these kinds occur in the description of one PR too, as in "the lsp crash in the open terminal".
_DESCRIPTIVE = ("label", "prefix", "repo", "head", "about", "title")


def from_syntax(text: str) -> ListPlan | None:
    """None unless the text is mostly qualifiers. With "how many" or "only" among them, it is a sentence."""
    known = [found for found in syntax.QUALIFIER.finditer(text) if found["key"].lower() in syntax.KEYS]
    words = [word for word in re.findall(r"[\w']+", syntax.QUALIFIER.sub("", text)) if word not in ("AND", "OR", "NOT")]
    bare = words_of(re.sub(r'"[^"]*"', "", syntax.QUALIFIER.sub("", text)))
    phrases = [bare[at : at + size] for at in range(len(bare)) for size in (1, 2)]
    is_sentence = any((meaning := meanings().get(phrase)) and meaning.role in _NATURAL for phrase in phrases)
    if not known or is_sentence or len(words) > 4 * len(known) or PASTED.search(text):
        return None
    try:
        return syntax.parse(text.strip("` ").rstrip("?"))
    except syntax.BadQuery as error:
        return Refusal("bad query", (error.part, error.cause))


def may_be_a_list(text: str, context: Context, catalog: Catalog) -> bool:
    """A quick look, which spares most searches the full reading."""
    words, names = words_of(text), Names.of(catalog).words
    strange = [word for word in words if word.isalpha() and word not in known_words() and word not in names]
    names_many = any(word in _OF_MANY for word in words)
    return not PASTED.search(text) and bool(names_many or last_query(context) or len(strange) <= _MOST_STRANGE)


def two_questions(text: str) -> list[str]:
    parts = _SECOND.split(text)
    return parts if len(parts) == 2 and _OPENS_A_QUESTION.match(parts[0]) else []


def last_query(context: Context) -> Query | None:
    plan = context.plan.plans[-1] if isinstance(context.plan, Several) else context.plan
    return plan.partial if isinstance(plan, NotUnderstood) else plan if isinstance(plan, Query) else None


class ListReader:
    """One message, read as a question about many PRs. Plain wordings are settled with no model."""

    def __init__(self, text: str, context: Context, catalog: Catalog, today: date, others: list[str]) -> None:
        self._text, self._context, self._catalog, self._today = text, context, catalog, today
        sentence = sentence_of(text[:_LONGEST], catalog, today)
        # Reading changes the tokens, so their roles as typed are kept.
        self._words = [Token(token.role, token.text, token.detail, lead=token.lead) for token in sentence.tokens]
        last = last_query(context)
        self.last = last if last and follow_ups.continues(sentence) else None
        defaults = follow_ups.defaults_after(self.last) if self.last else Defaults()
        self.reading: Reading = read_list(sentence, catalog, defaults, others)
        self._atoms = [atom for expr in conditions_of(self.reading.query) for atom in atoms(expr)]

    def plan(self) -> ListPlan:
        if not self.last and self._has(Role.THOSE) and not self._atoms:
            return Refusal("which ones")
        query = dated(self._query())
        return NotUnderstood(tuple(self.reading.unknown), query) if self.reading.unknown else query

    def _query(self) -> Query:
        return follow_ups.edited(self.last, self.reading, self._words[0].role) if self.last else self.reading.query

    def as_two(self) -> Several | None:
        """ "How many are open, and how many were merged?" """
        if not (parts := two_questions(self._text)):
            return None
        first = type(self)(parts[0], self._context, self._catalog, self._today, [])
        if not first.is_plain() or not isinstance(plan := first.plan(), Query):
            return None
        second = type(self)(
            f"and {parts[1]}" if " ones" in parts[1] else parts[1], Context(plan=plan), self._catalog, self._today, []
        )
        is_asked = second.reading.query.by or second.reading.query.sort or second._atoms
        other = second.plan() if is_asked else None
        return Several((plan, other)) if isinstance(other, Query | NotUnderstood) else None

    def _has(self, *roles: Role) -> bool:
        return not self.reading.roles.isdisjoint(roles)

    def _names_pulls(self) -> bool:
        """By "PRs" and not by "stuff", which any sentence may hold."""
        return any(
            _PULL_NOUN.fullmatch(word.text) and word.role in (Role.PULLS, Role.CONDITION) for word in self._words
        )

    def _is_selective(self, beyond: tuple[str, ...] = ()) -> bool:
        """It has a condition that no description of a change would hold."""
        if self._has(Role.PULL) and not any(word.detail in ("touch", "ship", "path") for word in self._words):
            beyond = (*beyond, "path")  # "which PR was vim.iter from?" names no file
        return any(
            slot(atom) not in (*_DESCRIPTIVE, *beyond)
            and not (isinstance(atom, Has) and atom.field != "label" and FIELDS[atom.field].type is not Type.FLAG)
            and not (atom.field in ("comments", "is:unanswered", "review:approved") and not self._has(Role.NOT))
            for atom in self._atoms
        )

    def _speaks_of_one_pull(self) -> bool:
        if self._names_pulls() or self._has(Role.THOSE, Role.SWAP, Role.MOST, Role.HOW_LONG):
            return False
        is_single = len(self._context.pulls) == 1 and self._words[0].role is Role.WHO
        return bool(self._context.pulls) and (bool(PRONOUN.search(self._text)) or is_single)

    def is_plain(self) -> bool:
        """Every word is understood, and together they can only ask for a list or a figure."""
        reading, query = self.reading, self.reading.query
        if reading.unknown or not self._words or len(self._text) > _LONGEST or self._speaks_of_one_pull():
            return False
        if self.last:
            is_lifted = bool(reading.lifted or reading.shift) or any(
                word.role is Role.CONDITION for word in self._words
            )
            return bool(self._atoms or reading.is_asked or is_lifted)
        if query.measure == "notes":
            return True
        topic = [atom for atom in self._atoms if atom.field == "about"]
        is_figure = query.measure != "list" or bool(query.sort)
        if self._names_pulls():
            return is_figure or len(topic) <= _LONGEST_TOPIC or self._is_selective(("state",))
        if self._has(Role.PULL) and not self._has(Role.LIST):
            return is_figure or (self._is_selective(("base",)) and not topic and not self._has(Role.WHO))
        if self._has(Role.PULL, Role.PULLS):
            return is_figure or self._is_selective() or (bool(self._atoms) and not topic)
        return self._is_plain_without_a_noun()

    def _is_plain_without_a_noun(self) -> bool:
        query, first = self.reading.query, self._words[0]
        if any(
            isinstance(atom, Between) and isinstance(atom.low, int) and atom.low == atom.high != 0
            for atom in self._atoms
        ):
            return False  # "2537 commits?"
        if query.sides or self._has(Role.MOST, Role.LEAST, Role.MERGE_RATE, Role.STEP):
            return bool(query.by or query.sides or query.sort or query.part)
        if any(word.role is Role.DATE and word.text.isdigit() for word in self._words) and len(self._atoms) < 3:
            return self._has(Role.COUNT) and self._is_selective(("created",))  # "did 2019 land?"
        if (query.of and not self._context.pulls) or (query.of and self._has(Role.STATISTIC, Role.DISTINCT)):
            return query.measure != "sum" or self._is_selective()
        if first.lead[:1] in [(word,) for word in _OF_ONE_PULL] and not (query.sort or first.follows("there")):
            return False
        if first.follows("what", "whats") and first.role is Role.VALUE and " " in first.text:
            return len(self._words) < 3  # "what needs a rebase?"
        if self._context.pulls and not (first.follows("what", "whats", "any") or self._has(Role.COUNT, Role.LIST)):
            return len(self._atoms) > 1 and self._is_selective() and not self._has(Role.WHO)
        if self._has(Role.WHO) and not query.sort:
            return self._is_selective(("state", "review:changes_requested"))
        is_spelt_out = self._has(Role.COUNT) or (self._has(Role.LIST) and self._has(Role.CUE, Role.THOSE))
        return self._is_selective() or (is_spelt_out and any(isinstance(atom, Is) for atom in self._atoms))

    def is_command(self, judge: Judge) -> bool:
        """ "Close the stale PRs" has only our words too."""
        first = self._words[0]
        may_be_a_verb = first.verb or (first.cue and first.cue.type is not Type.NUMBER)
        is_imperative = bool(may_be_a_verb) and not first.text.lower().endswith(("ed", "s", "ing"))
        return is_imperative and judge.odds(self._text)[Intent.ACTION] > SURE

    def is_meant(self, judge: Judge) -> bool:
        """It asks for a list or a figure, although some words are not understood. No search may answer it."""
        if not self._words or self._speaks_of_one_pull():
            return False
        if not self.reading.unknown:
            return bool(self._atoms or self.reading.is_asked) and judge.odds(self._text).mass(LISTS) > SURE
        if self._words[0].role is Role.PULL and self._words[0].follows("which", "what") and not self._has(Role.SORT):
            return False
        if self.reading.query.measure == "notes" and all(words_of(one) in meanings() for one in self.reading.unknown):
            return True  # "release notes by milestone"
        is_hard = self._is_selective(("state", "is:draft", "comments", "path"))
        if self._names_pulls() and (is_hard or self._has(Role.COUNT, Role.STEP, Role.SHARE)):
            return judge.odds(self._text)[Intent.ACTION] < 0.9
        if (is_hard and self._has(Role.STATISTIC)) or (self.reading.query.of or "").startswith("time"):
            return True
        if (
            self.last
            and (is_hard or self.reading.lifted)
            and len(self.reading.unknown) < 3
            and not self._has(Role.PULL)
        ):
            return True
        odds = judge.odds(self._text)
        if self.last and (self._words[0].role in follow_ups.MARKERS or self._has(Role.THOSE)):
            return odds.mass(ABOUT_ONE_PULL | OFF_TOPIC) < 0.9 or bool(self._atoms)
        if self._names_pulls():
            is_list = self._atoms or self._has(Role.LIST, Role.CUE) or any(word.follows("by") for word in self._words)
            return odds[Intent.ACTION] < SURE and (
                odds.mass(LISTS) > SURE or bool(is_list and odds.mass(SEARCHES) < 0.98)
            )
        has_state = any(slot(atom) == "state" for atom in self._atoms)
        if (
            is_hard
            and has_state
            and any(word.follows("what", "whats") or word.role is Role.LIST for word in self._words)
        ):
            return True
        return odds.mass(LISTS) > (SURE if self._is_selective() or self.reading.is_asked else 0.95)
