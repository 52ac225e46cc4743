"""Embed on a Dask cluster. The workers see only texts, and this process stays the one writer."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from prcite_index.errors import PrciteError
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.search.models import loading
from prcite_index.search.models.spec import Backend, ModelSpec, default_cache
from prcite_index.updates.embedding import EmbeddingPool

if TYPE_CHECKING:
    from prcite_index.search.embedder import Vectors

log = logging.getLogger(__name__)

_CONNECT_SECONDS = 10
_BATCHES_PER_THREAD = 2  # one at work, and one on its way


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError as error:
        raise PrciteError("--scheduler needs Dask. In prcite's folder, run: pip install '.[cluster]'") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PrciteError(
            f"Cannot reach a Dask scheduler at {address}. Give the address that `dask scheduler` printed,"
            " such as tcp://HOST:8786."
        ) from error
    with client:
        yield client


@contextmanager
def worker_pool(client: Any, spec: ModelSpec) -> Iterator[EmbeddingPool]:
    """Workers run the model the way that this machine does, since its questions are compared with their vectors."""
    from distributed import KilledWorker

    spec, address = replace(spec, backend=loading.prepare(spec).backend), client.scheduler.address

    def max_batches() -> int:
        return _BATCHES_PER_THREAD * max(sum(client.nthreads().values()), 1)

    try:
        if not client.nthreads():
            log.warning("The cluster has no worker yet. Waiting for one: dask worker %s", address)
        yield EmbeddingPool(client.get_executor(pure=False), partial(_embed, spec, spec.vector_name()), max_batches)
    except Exception as error:  # a lost scheduler shows as any of several
        if client.status != "running" or isinstance(error, CancelledError):
            cause = "its scheduler is gone"
        elif isinstance(error, KilledWorker):
            cause = "its workers keep dying, most likely for lack of memory"
        elif isinstance(error, ImportError) or "deserialization" in str(error):
            cause = "its scheduler and each worker need this version of prcite installed"
        else:
            raise
        raise PrciteError(
            f"The cluster at {address} failed: {cause}. The vectors so far are stored; run this again to go on."
        ) from error


_first_use = threading.Lock()


def _embed(spec: ModelSpec, vector_name: str, texts: Sequence[str]) -> "Vectors":
    with _first_use:
        embedder = _embedder(spec.name, spec.backend)
        if embedder.name != vector_name:
            raise PrciteError(f"A worker runs the model as {embedder.name}, but this machine as {vector_name}.")
    return embedder.documents(texts)


@cache
def _embedder(name: str, backend: Backend) -> SentenceEmbedder:
    """One for each worker process, in that worker's own cache. Dask gives it the threads."""
    try:
        folder = Path(os.environ.get("PRCITE_CACHE") or default_cache()).expanduser()
    except RuntimeError as error:
        raise PrciteError("A worker's PRCITE_CACHE names a home folder that is unknown there.") from error
    return SentenceEmbedder(ModelSpec("SentenceTransformer", name, folder, backend), threads=1)
