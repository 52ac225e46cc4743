"""The one call behind Discord and the terminal: a question, its context and a scope go in, and an answer comes out."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import lru_cache, partial

from prcite_bot.answer import declining
from prcite_bot.answer.answerer import Answerer
from prcite_bot.answer.conviction import Conviction
from prcite_bot.answer.model import Answer
from prcite_bot.answer.searching import Finder
from prcite_bot.settings import Settings
from prcite_bot.understand.classifier import IntentClassifier
from prcite_bot.understand.intents import Intent
from prcite_bot.understand.interpreter import Interpreter
from prcite_bot.understand.question import Context
from prcite_index.errors import EmptyIndex
from prcite_index.search.embedder import Embedder, SentenceEmbedder
from prcite_index.search.fusion import Searcher
from prcite_index.search.passages import CrossEncoderReranker, Reranker
from prcite_index.store.catalog import Catalog, Scope
from prcite_index.store.database import open_index
from prcite_index.text import storable

QUESTION_LIMIT = 4000

_SCOPES_KEPT = 8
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
        self._interpreter = Interpreter(self._classifier, today)
        self._catalog = lru_cache(_SCOPES_KEPT)(partial(Catalog, self._db))
        self._searcher = Searcher(embedder)
        finder = Finder(self._searcher, Conviction(settings.model, settings.min_evidence))
        self._answerer = Answerer(finder, self._reranker)

    def warm_up(self) -> None:
        """Load the models now, so that no question waits for them."""
        self._classifier.warm_up()
        self._reranker.scores("", [""])
        with self._db.atomic():
            self._searcher.warm_up(self._catalog(None))

    def require_data(self, scope: Scope = None) -> None:
        if not Catalog(self._db, scope).select("1", [], "LIMIT 1"):
            raise EmptyIndex(f"The index in {self._data} is empty. Fill it with `prcite index PATH`.")

    def answer(self, text: str, context: Context | None = None, scope: Scope = None) -> Answer:
        context, catalog = context or Context(), self._catalog(scope)
        with self._db.atomic():  # one snapshot, whatever the indexer commits meanwhile
            self.require_data(scope)
            if len(text) > QUESTION_LIMIT:
                answer = declining.refuse(f"That is too long for me. Please keep it to {QUESTION_LIMIT:,} characters.")
            elif text := _DISCORD_TAGS.sub(" ", storable(text)).replace("\r", "").strip():
                answer = self._answerer.answer(self._interpreter.understand(text, context, catalog), catalog)
            else:
                answer = declining.unsupported(Intent.HELP, catalog)
        # A "thanks" in between doesn't end a conversation.
        return answer if answer.context.intents else replace(answer, context=context)

    def close(self) -> None:
        self._db.close()
