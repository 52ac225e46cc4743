"""Jobs for the bot's child processes. They return plain values, so that the bot need not import what they use.

None creates an index: if the bot's has gone, a new one in its place would hide that.
"""

import time
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from prcite_bot.service.models import Models
from prcite_bot.service.updating import read_unread_issues, rebuild_if_outdated, showing_progress, sync_repository
from prcite_bot.settings import Settings
from prcite_index.child_process import waiting
from prcite_index.errors import PrciteError
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.sources.git import fetching
from prcite_index.sources.github.addresses import repository_named
from prcite_index.store import repositories, syncs
from prcite_index.store.database import writing
from prcite_index.updates import embedding, ingest

_LONGEST_WAIT = 300  # seconds; a longer rate limit is a failure that the host hears of, and a later round goes on


def _plain(counts: Mapping[Any, int]) -> dict[str, int]:
    return {str(change): count for change, count in counts.items()}


def read(settings: Settings, dumps: list[Path]) -> tuple[dict[str, int], list[str], dict[str, int]]:
    """Returns how many PRs are new, updated and unchanged, the skips not reported before, and the issues' counts."""
    with writing(settings.data, create=False) as db:
        rebuild_if_outdated(db, settings)
        with showing_progress(settings.data, "Reading") as progress:
            report = ingest.ingest(db, dumps, None, progress, settings.issues)
    skips = sorted(report.newly_skipped, key=lambda skip: skip.line is not None)  # only the first few are told
    return _plain(report.counts), [str(skip) for skip in skips if not skip.harmless], _plain(report.issue_counts)


def read_issues(settings: Settings) -> int:
    with writing(settings.data, create=False) as db:
        return read_unread_issues(db, settings)


def _sit_out(seconds: float) -> None:
    with waiting():
        time.sleep(seconds)


def sync(settings: Settings, repository: str) -> dict[str, int]:
    """It reaches back no further than an earlier `prcite sync --since` did."""
    with writing(settings.data, create=False) as db:
        name = repositories.with_present_name(db, repository_named(repository).name).lower()
        earlier = next((status for status in syncs.statuses(db) if status.name.lower() == name), None)
        since = date.fromisoformat(earlier.since[:10]) if earlier and earlier.since else None
        report = sync_repository(db, settings, repository, since, longest_wait=_LONGEST_WAIT, sleep=_sit_out)
    return _plain(report.counts)


def fetch(settings: Settings, clone: Path) -> dict[str, int]:
    """What the clone already has is read even if the fetch fails."""
    try:
        with waiting():
            fetching.fetch(clone)
    finally:
        counts, skips, _ = read(settings, [clone])
    if skips:
        raise PrciteError(f"Skipped {skips[0]}")
    return counts


def rebuild(settings: Settings) -> None:
    with writing(settings.data, create=False) as db:
        rebuild_if_outdated(db, settings)


def prepare_models(settings: Settings) -> None:
    with waiting():  # a download may take any time
        Models(settings).load()


def embed(settings: Settings) -> int:
    with writing(settings.data, create=False) as db, showing_progress(settings.data, "Embedding") as progress:
        return embedding.embed_pending(db, SentenceEmbedder(settings.model_spec), progress, issues=settings.issues)
