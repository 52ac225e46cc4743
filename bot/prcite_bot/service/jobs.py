"""What the bot's children do. They return plain values, so that the bot need not import what they use."""

from pathlib import Path

from prcite_bot.cli.indexing import catch_up_with_readers
from prcite_bot.cli.progress import showing_progress
from prcite_bot.settings import Settings
from prcite_index import embedding, ingest
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.store.database import writing


def read(settings: Settings, dumps: list[Path]) -> tuple[dict[str, int], list[str]]:
    """Returns how many PRs are new, updated and unchanged, and the skips that were not reported before."""
    with writing(settings.data) as db:
        catch_up_with_readers(db, settings)
        with showing_progress(settings.data, "Reading") as progress:
            report = ingest.ingest(db, dumps, None, progress)
    counts = {str(change): count for change, count in report.counts.items()}
    return counts, [str(skip) for skip in report.newly_skipped if not skip.harmless]


def rebuild(settings: Settings) -> None:
    with writing(settings.data) as db:
        catch_up_with_readers(db, settings)


def embed(settings: Settings) -> int:
    with writing(settings.data) as db, showing_progress(settings.data, "Embedding") as progress:
        return embedding.embed_pending(db, SentenceEmbedder(settings.model_spec), progress)
