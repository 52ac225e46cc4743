"""The models that an engine answers with, and what stands in for each until it is exported or trained."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from prcite_bot.plan.classifier import IntentClassifier
from prcite_bot.plan.intents import Intent
from prcite_bot.plan.rewordings import reworded_intent
from prcite_bot.settings import Settings
from prcite_index.query.finding import Finder, Found, Wanted
from prcite_index.search.embedder import Embedder, SentenceEmbedder
from prcite_index.search.models.spec import ModelSpec
from prcite_index.search.passages import CrossEncoderReranker, Reranker, scores_by_words
from prcite_index.store import vectors
from prcite_index.store.catalog import Catalog

_PLAIN = 0.5  # where the letters are this sure, the model is not worth a wait


@dataclass
class Shortcuts:
    """What one answer did without."""

    certainty: float = 1.0  # the least that the letters had, where the model would have been asked
    skimmed: bool = False  # a thread was read by its words alone


class UnsureFinder(Finder):
    """For a search with no model: the words alone don't tell the PR that is meant from one that shares them."""

    def find(self, wanted: Wanted, scope: Catalog) -> Found:
        return replace(super().find(wanted, scope), is_sure=False)


class Models:
    """A question that needs a model waits for it, unless `defer` has left the preparing to someone else."""

    def __init__(self, settings: Settings, embedder: Embedder | None = None, reranker: Reranker | None = None) -> None:
        self._spec, self._reranker_spec = settings.model_spec, settings.reranker_spec
        self.embedder = embedder or SentenceEmbedder(self._spec, per_text=2)
        self.classifier = IntentClassifier(self.embedder, settings.cache, self._guess)
        self._reranker = reranker or CrossEncoderReranker(self._reranker_spec)
        self._is_trained = embedder is not None  # the settings say nothing of a caller's own model
        self.lacks_embedder = self._lacks_reranker = False
        self.shortcuts = Shortcuts()

    def defer(self) -> bool:
        """No question waits for a slow start until `resume`. False if none would have to."""
        self.lacks_embedder = not (_loads_at_once(self._spec) and self._has_classifier())
        self._lacks_reranker = not _loads_at_once(self._reranker_spec)
        return self.lacks_embedder or self._lacks_reranker

    def load(self) -> None:
        """It exports and trains what the cache lacks. While they are deferred, any thread may call it."""
        self.classifier.warm_up()
        self._reranker.scores("", [""])

    def resume(self) -> None:
        self.lacks_embedder = self._lacks_reranker = False
        self._is_trained = True

    def searches_by_meaning(self, catalog: Catalog) -> bool:
        """A model that has no vectors in the index is not worth exporting for a search."""
        if self.lacks_embedder:
            return False
        spec = self._spec
        return self._is_trained or bool(spec.manifest() or vectors.stored(catalog.db, spec.vector_name()))

    def scores(self, question: str, passages: Sequence[str]) -> list[float]:
        if not self._lacks_reranker:
            return self._reranker.scores(question, passages)
        self.shortcuts.skimmed = True
        return scores_by_words(question, passages)

    def _guess(self, text: str, by_letters: dict[Intent, float]) -> dict[Intent, float] | None:
        if not self.lacks_embedder and self._has_classifier():
            return None
        if plain := reworded_intent(text):
            return {intent: float(intent is plain) for intent in Intent}
        certainty = max(by_letters.values())
        if self.lacks_embedder:
            self.shortcuts.certainty = min(self.shortcuts.certainty, certainty)
        return by_letters if self.lacks_embedder or certainty >= _PLAIN else None

    def _has_classifier(self) -> bool:
        spec = self._spec
        self._is_trained = self._is_trained or bool(spec.manifest() and self.classifier.is_trained(spec.vector_name()))
        return self._is_trained


def _loads_at_once(spec: ModelSpec) -> bool:
    """Anything but an export needs torch, and perhaps a download."""
    manifest = spec.manifest()
    return manifest is not None and manifest.backend == "int8"
