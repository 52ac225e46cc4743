"""Tell the description of one PR from a list whose words it happens to use."""

import re
from datetime import date

from prcite_bot.plan.intents import SEARCHES, USER_MASK
from prcite_bot.plan.judging import SURE, Judge
from prcite_bot.plan.lexicon import Names, Role, known_words
from prcite_bot.plan.listing import ListReader
from prcite_bot.plan.logic import slot
from prcite_bot.plan.people import mask_people
from prcite_bot.plan.search_filters import with_filter
from prcite_bot.plan.sentence import ASKER
from prcite_bot.plan.topics import OPENS_A_QUESTION, SEEKS_PULL
from prcite_index.query.expr import Is, Query, atoms
from prcite_index.query.fields import ISSUE
from prcite_index.query.matching import matching_ids
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_OF_ONE = re.compile(r"\b(?:original|og|(?:a|the) link)\b|\bone\W*$", re.I)
_THE_ONE = re.compile(r"\bthe (?:[\w-]+ ){1,3}(?:pr|pull request)\b(?! (?:count|queue|list|backlog))", re.I)
_OF_FILES = re.compile(r"\b(?:touch|modif|edit|file|path|last|history)", re.I)
_SUPERLATIVE = re.compile(r"\w{3}est\b|\b(?:last|recent|top|sort|order)", re.I)
_OF_MANY = frozenset({Role.PULLS, Role.COUNT, Role.MOST, Role.LEAST, Role.STATISTIC, Role.SHARE, Role.STEP, Role.THOSE})
_BEYOND_DOUBT = 0.9


def is_of_one(text: str, lists: ListReader, judge: Judge, catalog: Catalog, today: date) -> bool:
    """The words could be a list's, but they describe one PR: "ana's old PR about retries", "who wrote os.walk"."""
    query, roles = lists.reading.query, lists.reading.roles
    if lists.last or not roles.isdisjoint(_OF_MANY):
        return not lists.last and _follows_a_symptom(text, lists, judge, catalog)
    paths = [atom.value for atom in atoms(query.where) if isinstance(atom, Is) and atom.field == "path"]
    is_singular = Role.PULL in roles or bool(SEEKS_PULL.search(text) or _OF_ONE.search(text))
    subjects, labels = _subjects_and_labels(with_filter(text, catalog, today)[0], judge, catalog)
    if paths:  # "os.walk" and "pub/sub" only look like files
        is_a_file = _OF_FILES.search(text) or any(matching_ids(Is("path", path), catalog) for path in paths)
        return not is_a_file and (is_singular or not any("/" in path for path in paths))
    if _THE_ONE.search(text) and (subjects or labels) and not query.sort:
        return True
    if not (subjects or (is_singular and len(labels) > 1)):
        return False
    if Role.WHO in roles and not lists.reading.unknown and _sets_nothing(query):
        return True  # its subject was taken for an aside
    if query.measure != "list" or (query.sort and _SUPERLATIVE.search(text)):
        return is_singular and not query.sort and judge.odds(text).mass(SEARCHES) > SURE
    if is_singular:
        return True
    return judge.odds(text).mass(SEARCHES) > _BEYOND_DOUBT if OPENS_A_QUESTION.match(text) else not lists.is_plain()


def _sets_nothing(query: Query) -> bool:
    """In "whom do I thank?" the asker is no condition."""
    return all(isinstance(atom, Is) and atom.value == ASKER for atom in atoms(query.where))


def _follows_a_symptom(text: str, lists: ListReader, judge: Judge, catalog: Catalog) -> bool:
    """In "scrolling lags in splits, any open issues?" what looks like an aside is the question."""
    query = lists.reading.query
    is_bare = query.is_polar and all(slot(atom) in ("state", ISSUE.field) for atom in atoms(query.where))
    return is_bare and not lists.reading.unknown and len(_subjects_and_labels(text, judge, catalog)[0]) > 1


def _subjects_and_labels(text: str, judge: Judge, catalog: Catalog) -> tuple[list[str], list[str]]:
    """Of the words that lists don't use: those that PRs speak of, and those that name a label."""
    names = Names.of(catalog)
    words = [word for word in topic_words(mask_people(text, judge.logins).replace(USER_MASK, "")) if not word.isdigit()]
    readings = {word: names.readings((word,), word) for word in words if word not in known_words()}
    strange = [word for word, found in readings.items() if "label" not in found and set(found) <= {"prefix"}]
    labels = [word for word, found in readings.items() if "label" in found]
    return [
        word for word in strange if catalog.count_holding([word], up_to=1) and not _is_of_a_label(word, catalog)
    ], labels


def _is_of_a_label(word: str, catalog: Catalog) -> bool:
    return any(word in label.lower().split() for label in catalog.values(Term.LABEL))
