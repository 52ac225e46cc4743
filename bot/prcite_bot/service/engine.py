"""The one call behind Discord and the terminal: a question, its context and a scope go in, and an answer comes out."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import lru_cache, partial
from typing import NamedTuple

from msgspec import structs

from prcite_bot.plan.home import with_acks
from prcite_bot.plan.planner import Planner
from prcite_bot.plan.plans import Context, Plan
from prcite_bot.present.files import with_file
from prcite_bot.present.meanwhile import hedged
from prcite_bot.present.model import Answer, Status
from prcite_bot.service.answering import Answerer
from prcite_bot.service.code_answers import CodeReader
from prcite_bot.service.code_reading import read_code
from prcite_bot.service.models import Models, Shortcuts, UnsureFinder
from prcite_bot.settings import Settings
from prcite_index.errors import EmptyIndex
from prcite_index.model.text import storable
from prcite_index.query.execute import execute
from prcite_index.query.expr import Query
from prcite_index.query.finding import Finder
from prcite_index.search.completion import completions
from prcite_index.search.confidence import Confidence
from prcite_index.search.embedder import Embedder, NoEmbedder
from prcite_index.search.fusion import Searcher
from prcite_index.search.passages import Reranker
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog, Entry, Repository, Scope
from prcite_index.store.database import open_index, require_index

ScopeRule = Scope | Callable[[list[Repository]], Scope]  # or the rule that picks it from all that are indexed

_SCOPES_KEPT = 16
_PAGE_CACHE_KB = 4000  # one search reads about as much as the default of 2 MB holds


class Question(NamedTuple):
    """Someone's own words, with all that they were answered under."""

    text: str
    context: Context  # the one that it was asked in
    scope: ScopeRule
    home: str | None = None
    login: str | None = None


class Engine:
    """It holds a SQLite connection, so it is used from the thread that made it."""

    def __init__(
        self,
        settings: Settings,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
        today: Callable[[], date] = lambda: datetime.now(UTC).date(),
    ) -> None:
        self.models = models = Models(settings, embedder, reranker)
        self._data, self._db = settings.data, open_index(settings.data)
        self._db.execute(f"PRAGMA cache_size = -{_PAGE_CACHE_KB}")
        self._hides_issues = not settings.issues
        self._catalog = lru_cache(_SCOPES_KEPT)(partial(Catalog, self._db, hides_issues=self._hides_issues))
        # Rules of access know of every repository, even of one that has only hidden issues.
        self._whole = Catalog(self._db, EVERY_REPOSITORY) if self._hides_issues else self._catalog(EVERY_REPOSITORY)
        self._searcher = Searcher(models.embedder)
        self._planner = Planner(models.classifier, today)
        confidence = Confidence(settings.model, settings.min_evidence)
        self._answerer = Answerer(Finder(self._searcher, confidence), models.embedder, models)
        self._by_words = Answerer(UnsureFinder(Searcher(NoEmbedder()), confidence), NoEmbedder(), models)

    def warm_up(self) -> None:
        """Load the models now, so that no question waits for them."""
        self.models.load()
        self.models.resume()
        with self._db.atomic():
            self._searcher.warm_up(self._catalog(EVERY_REPOSITORY))

    def require_data(self, scope: Scope) -> None:
        if not self._catalog(scope).both.select("1", [], "LIMIT 1"):
            raise EmptyIndex(f"The index in {self._data} is empty. Fill it with `prcite index PATH`.")

    def answer(
        self,
        asked: str | Plan,
        context: Context | None,
        scope: ScopeRule,
        home: str | None = None,
        acks: int = 1,
        login: str | None = None,
        git: CodeReader = read_code,
    ) -> Answer:
        """`home` is the key of the repository that is meant where none is named. `acks` make a PR ready.

        `login` is who "me" is. An answer with an `export` still lacks its file, which `attach` makes.
        `git` runs the plans that need a clone; a caller that must not wait for those brings its own.
        """
        context, models = context or Context(), self.models
        taken = models.shortcuts = Shortcuts()
        with self._snapshot(scope) as catalog:
            self.require_data(catalog.scope)
            plan = with_acks(self._planner.plan(asked, context, catalog, home, login), acks)
            answer = self._answerer_for(catalog).answer(plan, catalog, git)
        answer = hedged(answer, plan, taken.certainty, taken.skimmed, models.lacks_embedder)
        if answer.context.is_empty:  # a "thanks" in between doesn't end a conversation
            return replace(answer, context=context)
        text = storable(asked) if isinstance(asked, str) else context.text
        return replace(answer, context=structs.replace(answer.context, text=text))

    def _answerer_for(self, catalog: Catalog) -> Answerer:
        return self._answerer if self.models.searches_by_meaning(catalog) else self._by_words

    def vetted(self, query: Query, scope: ScopeRule, home: str | None, login: str | None) -> Query | None:
        """As it would be run here. None if it names what the index lacks, or could get no answer."""
        with self._snapshot(scope) as catalog:
            plan = self._planner.plan(query, Context(), catalog, home, login)
            if not isinstance(plan, Query) or self._answerer.answer(plan, catalog).status is not Status.ANSWERED:
                return None
            result = execute(plan, catalog)
        lacks_its_figure = (plan.by or plan.of) and not result.groups and result.value is None
        return None if result.strangers or lacks_its_figure else result.query

    def attach(self, answer: Answer, scope: ScopeRule) -> Answer:
        """Any thread may call it."""
        with self.reading_aside(scope) as catalog:
            return with_file(answer, catalog)

    @contextmanager
    def reading_aside(self, scope: ScopeRule) -> Iterator[Catalog]:
        """A snapshot on a connection of its own, so that another thread can do long work while this one answers."""
        require_index(self._data)
        with closing(open_index(self._data)) as db, db.atomic():
            seen = scope(Catalog(db, EVERY_REPOSITORY).repositories()) if callable(scope) else scope
            yield Catalog(db, seen, hides_issues=self._hides_issues)

    def complete(self, typed: str, limit: int, scope: ScopeRule, home: str | None = None) -> list[Entry]:
        with self._snapshot(scope) as catalog:
            return completions(catalog, storable(typed), limit, home)

    def repositories(self, scope: ScopeRule) -> list[Repository]:
        with self._snapshot(scope) as catalog:
            return catalog.repositories()

    def version(self) -> int:
        """Changes whenever the index has been written to."""
        return self._catalog(EVERY_REPOSITORY).version()

    @contextmanager
    def _snapshot(self, scope: ScopeRule) -> Iterator[Catalog]:
        """One moment of the index. The scope is decided in it, so a private repository cannot arrive in between."""
        with self._db.atomic():
            yield self._catalog(scope(self._whole.repositories()) if callable(scope) else scope)

    def close(self) -> None:
        self._db.close()
