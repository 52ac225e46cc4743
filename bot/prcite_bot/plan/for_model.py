"""Which questions a language model may help with, and whether what it wrote back can be taken for a query."""

import re

from msgspec import structs

from prcite_bot.plan.intents import ABOUT_THE_THREAD, Intent
from prcite_bot.plan.judging import PASTED
from prcite_bot.plan.lexicon import known_words
from prcite_bot.plan.plans import Aspect, Lookup, NotUnderstood, Plan, Search
from prcite_bot.plan.references import find_references
from prcite_bot.plan.vocabulary import example_words
from prcite_index.query import syntax
from prcite_index.query.expr import Is, Query, Versus, atoms, conditions_of, conjuncts
from prcite_index.query.fields import FIELDS, Type
from prcite_index.search.words import STOP_WORDS

_LONGEST_QUESTION, _LONGEST_QUERY, _LONGEST_VALUE = 300, 300, 60
_WANTS_WORDS = re.compile(r"\b(?:tl[;:, ]?dr|why|explain|eli5|summar\w+|sum up|recap|catch me up)\b", re.I)
_EXPLAINED = ABOUT_THE_THREAD | {Intent.PURPOSE, Intent.DETAIL}
_FENCE = re.compile(r"```\w*|`")
_ITS_WORDS = re.compile(r"[\w.#/@\[\] ():+-]+")


def is_unread(text: str, plan: Plan | None) -> bool:
    """Of a question that got no sure answer. `plan` is None where it was taken for no question about PRs."""
    if len(text) > _LONGEST_QUESTION or PASTED.search(text):
        return False
    if isinstance(plan, NotUnderstood):
        return True
    names_a_pull = any(mention.certain for mention in find_references(text))
    return isinstance(plan, Search | None) and _seems_foreign(text) and not names_a_pull


def _seems_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", syntax.QUALIFIER.sub(" ", text).lower())
    ours = [word for word in words if word in STOP_WORDS or word in known_words() or word in example_words()]
    return bool(words) and len(ours) <= len(words) / 2


def to_be_worded(text: str, plan: Plan | None) -> Intent | None:
    """What is asked of one PR, where the question wants it explained or summed up."""
    if not (isinstance(plan, Lookup) and len(plan.pulls) == len(plan.asks) == 1 and _WANTS_WORDS.search(text)):
        return None
    (ask,) = plan.asks
    return ask.intent if isinstance(ask, Aspect) and ask.intent in _EXPLAINED else None


def query_in(reply: str, question: str) -> Query | None:
    """Stricter than for a person: prose would parse as words to look for, and a model makes up logins and numbers."""
    text = _FENCE.sub("", reply).strip()
    bare = re.sub(r"\b(?:AND|OR|NOT)\b|[\s()-]", "", syntax.QUALIFIER.sub("", text))
    if bare or "\n" in text or len(text) > _LONGEST_QUERY:
        return None
    try:
        query = syntax.parse(text)
    except syntax.BadQuery:
        return None
    named = (atom for expr in conditions_of(query) for atom in atoms(expr) if isinstance(atom, Is | Versus))
    return query if all(_is_from(question.lower(), atom) for atom in named) else None


def _is_from(question: str, atom: Is | Versus) -> bool:
    """A label or a topic may be a translation. A login, a PR's number or a version is not."""
    value = (atom.value if isinstance(atom, Is) else atom.pull).lower()
    if FIELDS[atom.field].type is Type.PERSON or atom.field == "mentions":
        return value == "@me" or value.removesuffix("[bot]") in question
    has_its_numbers = atom.field == "open-on" or set(re.findall(r"\d+", value)) <= set(re.findall(r"\d+", question))
    return has_its_numbers and len(value) <= _LONGEST_VALUE and bool(_ITS_WORDS.fullmatch(value)) and "//" not in value


def adds_nothing(query: Query, understood: Query) -> bool:
    """It leaves out the words that were not understood, as the partial reading does openly."""
    is_same_figure = structs.replace(query, where=understood.where) == understood
    return is_same_figure and set(conjuncts(query.where)) <= set(conjuncts(understood.where))
