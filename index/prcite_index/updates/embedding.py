"""Give each text its vector. The work is a pure function of a batch, so any executor can do it."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from sqlite_utils import Database

from prcite_index.search.embedder import Embedder
from prcite_index.store import locks, vectors
from prcite_index.store.locks import Progress

if TYPE_CHECKING:
    from prcite_index.search.embedder import Vectors

_BATCH = 128  # a few seconds of work, which is all that an interruption loses


class EmbeddingPool(NamedTuple):
    """Where batches are embedded: on a thread here, or on a cluster's workers."""

    executor: Executor
    embed: Callable[[Sequence[str]], "Vectors"]
    max_batches: Callable[[], int]  # how many batches to keep in flight


@contextmanager
def local_pool(embedder: Embedder) -> Iterator[EmbeddingPool]:
    """The model uses every core. A second batch waits its turn, so that none idles during a commit."""
    with ThreadPoolExecutor(1) as executor:
        yield EmbeddingPool(executor, embedder.documents, lambda: 2)


def embed_pending(
    db: Database,
    embedder: Embedder,
    progress: Progress = lambda *_: None,
    pool: EmbeddingPool | None = None,
    issues: bool = True,
) -> int:
    """Each batch is committed alone, so the bot can use what is there. Returns how many texts were embedded."""
    model = embedder.name
    with locks.holding(locks.folder_of(db), "vectors"), local_pool(embedder) as local:
        pending, done = vectors.pending(db, model, issues), 0
        batches = (vectors.gists(db, pending[at : at + _BATCH]) for at in range(0, len(pending), _BATCH))
        progress(done, len(pending))
        for hashes, embedded in _embed_all(filter(None, batches), pool or local):
            with locks.transaction(db):
                vectors.save(db, model, zip(hashes, map(bytes, embedded.astype(vectors.DTYPE)), strict=True))
            done += len(hashes)
            progress(done, len(pending))
        with locks.transaction(db):
            vectors.drop_unused(db)
    return done


def _embed_all(batches: Iterator[dict[str, str]], pool: EmbeddingPool) -> Iterator[tuple[list[str], "Vectors"]]:
    in_flight: dict[Future[Vectors], list[str]] = {}
    try:
        while True:
            for batch in islice(batches, max(pool.max_batches() - len(in_flight), 0)):
                in_flight[pool.executor.submit(pool.embed, list(batch.values()))] = list(batch)
            if not in_flight:
                return
            # The timeout lets `max_batches` notice workers that come and go.
            for future in wait(in_flight, timeout=5, return_when=FIRST_COMPLETED).done:
                yield in_flight.pop(future), future.result()
    finally:
        for future in in_flight:
            future.cancel()
