"""Take a question or a control's request to the part that answers it."""

import re
from dataclasses import dataclass, replace

from msgspec import structs

from prcite_bot.plan.home import at_home, looks_elsewhere, matched_at
from prcite_bot.plan.intents import PULL_MASK, SEARCHES, TALLIES, Intent
from prcite_bot.plan.interpreter import Interpreter
from prcite_bot.plan.naming import narrowed
from prcite_bot.plan.question import Context, Question
from prcite_bot.plan.references import Reference, find_references
from prcite_bot.plan.requests import Request, Want, passing_references, typed_request
from prcite_bot.present import cards, declining, exploring, routes
from prcite_bot.present.answerer import Answerer
from prcite_bot.present.model import Answer, Status
from prcite_bot.present.news import news
from prcite_bot.present.overview import overview
from prcite_bot.present.searching import Finder
from prcite_index.search.embedder import Embedder
from prcite_index.search.fusion import Searcher
from prcite_index.store.catalog import Catalog, Entry, Repository

# The same words whether it was forgotten or is kept from this place, so that neither shows.
_GONE = "That PR is not in the data that I have here."
_TOO_OLD = "I no longer remember that answer. Please ask again."
_KEY = re.compile(r"(?:[\w.:-]+/[\w.-]+/[\w.-]+|[0-9a-f]{12})#\d+")
_GLANCES = 3


@dataclass(frozen=True)
class View:
    """What one asker sees."""

    catalog: Catalog
    home: Repository | None
    home_catalog: Catalog  # the same as `catalog` where there is no home

    def given(self, text: str) -> "View":
        """The default repository gives way to one that is named."""
        is_elsewhere = self.home and looks_elsewhere(text, self.home, self.catalog)
        return View(self.catalog, None, self.catalog) if is_elsewhere else self


@dataclass(frozen=True)
class Reception:
    interpreter: Interpreter
    answerer: Answerer
    finder: Finder
    searcher: Searcher
    embedder: Embedder

    def question(self, text: str, context: Context, view: View) -> Answer:
        if not text:
            return declining.unsupported(Intent.HELP, view.catalog)
        if (request := typed_request(text)) and (request.text or context.intents):
            return self.request(request, context, view)
        question = self.interpreter.understand(text, context, view.catalog)
        named = [entry for match in question.matches for entry in match.entries]
        if _pending(context) and context.choosing and len(named) == 1 and question.text.strip("?.! ") == PULL_MASK:
            return self.request(Request(Want.PICK, named[0].key), context, view)
        return self._answer(question, view.given(text))

    def request(self, request: Request, context: Context, view: View) -> Answer:  # noqa: C901
        want, text = request
        match want:
            case Want.OVERVIEW:
                return overview(view.catalog, self.embedder.name)
            case Want.GLANCE:
                return _glance(text, view.given(text))
            case Want.MORE:
                return self._more(context, view)
            case Want.UNWATCH:
                return declining.refuse("In Discord, /watches lists what you wait for, and cancels it.")
            case Want.FIND:
                return self._answer(Question(text, (Intent.SEARCH,)), view)
            case Want.CARD if not _KEY.fullmatch(text) and not _is_reference(text):
                return self.request(Request(Want.FIND, text), context, view)
            case Want.PICK if not context.intents:
                return declining.refuse(_TOO_OLD, Status.NO_MATCH)
            case Want.PICK:
                want = _pending(context) or want
        if isinstance(entry := _named(text, context, view.given(text)), Answer):
            return replace(entry, context=structs.replace(entry.context, intents=(want,)))
        if want is Want.PICK:
            return self._answer(self.interpreter.about(entry, context, view.catalog), view)
        if want is Want.SIMILAR:
            return exploring.similar(entry, self.searcher, view.catalog)
        if want in (Want.LANDING, Want.RELEASING):
            return news(entry, want, view.catalog)
        return cards.card(entry, view.catalog)

    def _answer(self, question: Question, view: View) -> Answer:
        """A search looks at home first. Its answer names the repository, so one from elsewhere misleads nobody."""
        view = view.given(question.text)  # a count's text holds its earlier turns too
        seeks = view.home and (question.intents[0] in SEARCHES or question.described)
        if seeks and (found := self.answerer.answer(question, view.home_catalog)).status is Status.ANSWERED:
            return found
        return self.answerer.answer(at_home(question, view.home, view.catalog) if view.home else question, view.catalog)

    def _more(self, context: Context, view: View) -> Answer:
        if not context.more:
            return declining.refuse(exploring.NO_MORE if context.intents else _TOO_OLD, Status.NO_MATCH)
        if context.intents[0] in SEARCHES:
            was_at_home = view.home and context.pulls[0].startswith(f"{view.home.key}#")
            return exploring.further_hits(context, self.finder, view.home_catalog if was_at_home else view.catalog)
        tally = replace(self.interpreter.tally_of(context.text, Intent.LIST, view.catalog), skip=context.more)
        return self._answer(Question(context.text, (Intent.LIST,), tally=tally), view)


def _pending(context: Context) -> Want | None:
    """The request that waits to hear which PR it is about."""
    return next((Want(name) for name in context.intents if name in tuple(Want)), None)


def _references(text: str) -> list[Reference]:
    return [found for found in find_references(text) if found.kind != "branch"]


def _is_reference(text: str) -> bool:
    """In "http 429 retries" the number is a word of the title."""
    return any(found.certain or found.end - found.start == len(text) for found in _references(text))


def _named(text: str, context: Context, view: View) -> Entry | Answer:
    """The one PR that a key or a reference names, or else that the last answer was about; or why there is none."""
    catalog = view.catalog
    if _KEY.fullmatch(text):
        return catalog.by_key(text) or declining.refuse(_GONE, Status.NO_MATCH)
    if not text:
        return _spoken_of(context, catalog)
    if len(references := _references(text)) != 1:
        return declining.refuse("Please name one PR at a time.") if references else declining.which_pull()
    match = matched_at(reference := references[0], view.home, catalog)
    if len(entries := routes.likeliest(narrowed(match, text))) == 1:
        return entries[0]
    return (
        declining.which_one(reference, entries) if entries else declining.unknown(match.reference or reference, catalog)
    )


def _spoken_of(context: Context, catalog: Catalog) -> Entry | Answer:
    if not context.pulls:
        return declining.which_pull() if context.intents else declining.refuse(_TOO_OLD, Status.NO_MATCH)
    if context.choosing or (len(context.pulls) > 1 and context.intents[0] in TALLIES):
        shown = [entry for key in context.pulls if (entry := catalog.by_key(key))]
        return declining.which_one(None, shown) if len(shown) > 1 else declining.which_pull()
    return catalog.by_key(context.pulls[0]) or declining.refuse(_GONE, Status.NO_MATCH)


def _glance(text: str, view: View) -> Answer:
    """An issue's number, or one that several repositories have, is passed over."""
    matches = (matched_at(reference, view.home, view.catalog) for reference in passing_references(text))
    entries = {match.entries[0].key: match.entries[0] for match in matches if len(match.entries) == 1 and not match.via}
    if not entries:
        return declining.refuse("That names no PR in the data.", Status.NO_MATCH)
    return cards.glance(list(entries.values())[:_GLANCES], view.catalog)
