"""The FAISS index. It mirrors the table of vectors, and is never saved.

Its ids are those of vectors, not of PRs: only SQLite says whose a vector is, so a hit cannot be the wrong PR's.
"""

import json
import threading
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import faiss
import numpy as np
from sqlite_utils import Database

from prcite_index.store import sql, vectors
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, Clause

if TYPE_CHECKING:
    from prcite_index.search.embedder import Vectors

_WITH_VECTORS = "JOIN vectors USING (text_hash)"
_SPARE = 30  # FAISS's cosines are off by up to 0.003, so more are taken, and the stored vectors decide
_REACH = 6  # times the usual size of a dimension, in a vector of length 1


class Nearest:
    def __init__(self, model: str) -> None:
        faiss.omp_set_num_threads(1)  # one query is one thread's work, and idle ones would spin on the model's core
        self._model = model
        self._using = threading.Lock()  # a search that failed may have left its scan running
        self._index: Any = None
        self._version: int | None = None
        self._last_id = 0

    def __len__(self) -> int:
        return int(self._index.ntotal) if self._index else 0

    def catch_up(self, catalog: Catalog) -> None:
        """It costs what changed, since an indexer commits every few seconds."""
        if (version := catalog.version()) != self._version:
            with self._using:
                self._mirror(catalog.db)
            self._version = version

    def _mirror(self, db: Database) -> None:
        for batch in vectors.batches_after(db, self._model, self._last_id):
            ids, blobs = zip(*batch, strict=True)
            matrix = _matrix(blobs)
            self._index = self._index or _byte_index(matrix.mean(axis=0))
            self._index.add_with_ids(matrix, np.array(ids, np.int64))
            self._last_id = ids[-1]
        if len(self) > vectors.stored(db, self._model):
            kept = faiss.IDSelectorBatch(np.fromiter(vectors.ids(db, self._model), np.int64))
            self._index.remove_ids(faiss.IDSelectorNot(kept))

    def scanner(self, catalog: Catalog, limit: int, among: Sequence[int] | None) -> Callable[["Vectors"], "Near"]:
        """Of the PRs in the catalog's scope, or of some of them. Any thread may call what it returns."""
        selector = None if among is None else self._selector(catalog, [sql.among(among)])
        if among is None and not catalog.sees_every_row:
            selector = catalog.remembered(("vectors", self._model), lambda: self._selector(catalog, []))

        def scan(query: "Vectors") -> Near:
            faiss.omp_set_num_threads(1)  # each thread has its own setting
            parameters = faiss.SearchParameters()
            parameters.sel = selector
            with self._using:
                _, ids = self._index.search(query[None], limit + _SPARE, params=parameters)
            return Near(query, ids[0].tolist())

        return scan

    def vectors_of(self, catalog: Catalog, pull_ids: list[int]) -> "Stored":
        """Of those PRs that have one."""
        return _stored(catalog, [Clause(f"pulls.id IN {ANY} AND +model = ?", [json.dumps(pull_ids), self._model])])

    def _selector(self, catalog: Catalog, chosen: list[Clause]) -> Any:
        rows = catalog.select("vectors.id", [Clause("+model = ?", [self._model]), *chosen], joined=_WITH_VECTORS)
        return faiss.IDSelectorBatch(np.array([row[0] for row in rows], np.int64))


class Near(NamedTuple):
    query: "Vectors"
    vector_ids: list[int]

    def best(self, catalog: Catalog, limit: int, among: Sequence[int] | None) -> dict[int, float]:
        """The cosines of the nearest PRs, by their ids. PRs with one text share its vector."""
        wanted = Clause(f"vectors.id IN {ANY}", [json.dumps(self.vector_ids)])
        cosines = _stored(catalog, [wanted] if among is None else [wanted, sql.among(among)]).cosines(self.query)
        return dict(sorted(cosines.items(), key=itemgetter(1, 0), reverse=True)[:limit])


class Stored(NamedTuple):
    ids: Sequence[int]  # of PRs
    matrix: "Vectors | None"

    def cosines(self, query: "Vectors") -> dict[int, float]:
        """`@` would wake BLAS's threads, which then spin on the model's core."""
        found = [] if self.matrix is None else np.einsum("ij,j", self.matrix, query).tolist()
        return dict(zip(self.ids, found, strict=True))


def _stored(catalog: Catalog, clauses: list[Clause]) -> Stored:
    rows = catalog.select("pulls.id, vector", clauses, joined=_WITH_VECTORS)
    return Stored([row[0] for row in rows], _matrix([row[1] for row in rows]) if rows else None)


def _matrix(blobs: Sequence[bytes]) -> "Vectors":
    return np.frombuffer(b"".join(blobs), vectors.DTYPE).reshape(len(blobs), -1).astype(np.float32)


def _byte_index(centre: "Vectors") -> Any:
    """It scans every vector, at a byte for each dimension. Its range needs no sample, so it suits any size of index."""
    scan = faiss.IndexScalarQuantizer(len(centre), faiss.ScalarQuantizer.QT_8bit, faiss.METRIC_INNER_PRODUCT)
    reach = _REACH / len(centre) ** 0.5
    scan.train(np.stack([centre - reach, centre + reach]))
    return faiss.IndexIDMap(scan)
