"""The one call behind Discord and the terminal: a question, its context and a scope go in, and an answer comes out."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import lru_cache, partial

from prcite_bot.plan.classifier import IntentClassifier
from prcite_bot.plan.home import default_among, with_present_names
from prcite_bot.plan.interpreter import Interpreter
from prcite_bot.plan.question import Context
from prcite_bot.plan.requests import Request, text_of
from prcite_bot.present import declining
from prcite_bot.present.answerer import Answerer
from prcite_bot.present.conviction import Conviction
from prcite_bot.present.model import Answer
from prcite_bot.present.searching import Finder
from prcite_bot.service.reception import Reception, View
from prcite_bot.settings import Settings
from prcite_index.errors import EmptyIndex
from prcite_index.model.text import storable
from prcite_index.search.completion import completions
from prcite_index.search.embedder import Embedder, SentenceEmbedder
from prcite_index.search.fusion import Searcher
from prcite_index.search.passages import CrossEncoderReranker, Reranker
from prcite_index.store.catalog import Catalog, Entry, Repository, Scope
from prcite_index.store.database import open_index

QUESTION_LIMIT = 4000

ScopeRule = Scope | Callable[[list[Repository]], Scope]  # or the rule that picks it from all that are indexed

_SCOPES_KEPT = 16
_DISCORD_TAGS = re.compile(r"<(?:@[!&]?|#|a?:\w+:|t:|/[\w -]+:)\d+(?::\w)?>")


class Engine:
    """It holds a SQLite connection, so it is used from the thread that made it."""

    def __init__(
        self,
        settings: Settings,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
        today: Callable[[], date] = lambda: datetime.now(UTC).date(),
    ) -> None:
        embedder = embedder or SentenceEmbedder(settings.model_spec)
        self._data, self._db = settings.data, open_index(settings.data)
        self._classifier = IntentClassifier(embedder, settings.cache)
        self._reranker = reranker or CrossEncoderReranker(settings.reranker_spec)
        self._catalog = lru_cache(_SCOPES_KEPT)(partial(Catalog, self._db))
        self._searcher = Searcher(embedder)
        finder = Finder(self._searcher, Conviction(settings.model, settings.min_evidence))
        answerer = Answerer(finder, self._reranker)
        self._reception = Reception(Interpreter(self._classifier, today), answerer, finder, self._searcher, embedder)

    def warm_up(self) -> None:
        """Load the models now, so that no question waits for them."""
        self._classifier.warm_up()
        self._reranker.scores("", [""])
        with self._db.atomic():
            self._searcher.warm_up(self._catalog(None))

    def require_data(self, scope: Scope = None) -> None:
        if not Catalog(self._db, scope).select("1", [], "LIMIT 1"):
            raise EmptyIndex(f"The index in {self._data} is empty. Fill it with `prcite index PATH`.")

    def answer(
        self, asked: str | Request, context: Context | None = None, scope: ScopeRule = None, home: str | None = None
    ) -> Answer:
        """`home` is the key of the repository that is meant where none is named."""
        context, text = context or Context(), text_of(asked)
        with self._snapshot(scope) as catalog:
            self.require_data(catalog.scope)
            if len(text) > QUESTION_LIMIT:
                answer = declining.refuse(f"That is too long for me. Please keep it to {QUESTION_LIMIT:,} characters.")
            else:
                text = _DISCORD_TAGS.sub(" ", storable(text)).replace("\r", "").strip()
                text = with_present_names(text, catalog)
                repository = default_among(home, catalog)
                view = View(catalog, repository, self._catalog(frozenset({repository.key})) if repository else catalog)
                if isinstance(asked, str):
                    answer = self._reception.question(text, context, view)
                else:
                    answer = self._reception.request(asked._replace(text=text), context, view)
        # A "thanks" in between doesn't end a conversation.
        return answer if answer.context.intents else replace(answer, context=context)

    def complete(self, typed: str, limit: int, scope: ScopeRule = None, home: str | None = None) -> list[Entry]:
        with self._snapshot(scope) as catalog:
            return completions(catalog, storable(typed), limit, home)

    def repositories(self, scope: ScopeRule = None) -> list[Repository]:
        with self._snapshot(scope) as catalog:
            return catalog.repositories()

    def version(self) -> int:
        """Changes whenever the index has been written to."""
        return self._catalog(None).version()

    @contextmanager
    def _snapshot(self, scope: ScopeRule) -> Iterator[Catalog]:
        """One moment of the index. The scope is decided in it, so a private repository cannot arrive in between."""
        with self._db.atomic():
            yield self._catalog(scope(self._catalog(None).repositories()) if callable(scope) else scope)

    def close(self) -> None:
        self._db.close()
