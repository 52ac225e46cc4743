"""The FAISS index. It mirrors the table of vectors, and is never saved.

Its ids are those of vectors, not of PRs: only SQLite says whose a vector is, so a hit cannot be the wrong PR's.
"""

import json
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

import faiss
import numpy as np

from prcite_index.store import sql, vectors
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import ANY, Clause

if TYPE_CHECKING:
    from prcite_index.search.embedder import Vectors

_WITH_VECTORS = "JOIN vectors USING (text_hash)"


class Nearest:
    def __init__(self, model: str) -> None:
        faiss.omp_set_num_threads(1)  # one query is one thread's work, and idle ones would spin on the model's core
        self._model = model
        self._index: Any = None
        self._version: int | None = None
        self._last_id = 0

    def __len__(self) -> int:
        return int(self._index.ntotal) if self._index else 0

    def catch_up(self, catalog: Catalog) -> None:
        """It costs what changed, since an indexer commits every few seconds."""
        db, version = catalog.db, catalog.version()
        if version == self._version:
            return
        for batch in vectors.batches_after(db, self._model, self._last_id):
            ids, blobs = zip(*batch, strict=True)
            matrix = np.frombuffer(b"".join(blobs), vectors.DTYPE).reshape(len(ids), -1)
            self._index = self._index or _exact_index(matrix.shape[1])
            self._index.add_with_ids(matrix.astype(np.float32), np.array(ids, np.int64))
            self._last_id = ids[-1]
        if len(self) > vectors.stored(db, self._model):
            kept = faiss.IDSelectorBatch(np.fromiter(vectors.ids(db, self._model), np.int64))
            self._index.remove_ids(faiss.IDSelectorNot(kept))
        self._version = version

    def search(self, catalog: Catalog, query: "Vectors", limit: int, among: Collection[int] | None) -> dict[int, float]:
        """The cosines of the nearest PRs in the catalog's scope, or among some of them, by their ids."""
        parameters, chosen = faiss.SearchParameters(), [] if among is None else [sql.among(among)]
        selector = self._selector(catalog, chosen) if chosen else None  # FAISS doesn't keep it alive
        if not chosen and not catalog.sees_every_row:
            selector = catalog.remembered(("vectors", self._model), lambda: self._selector(catalog, []))
        parameters.sel = selector
        found, ids = self._index.search(query.reshape(1, -1), limit, params=parameters)
        cosines = dict(zip(ids[0].tolist(), found[0].tolist(), strict=True))
        wanted = Clause(f"vectors.id IN {ANY}", [json.dumps(list(cosines))])
        owners = catalog.select("pulls.id, vectors.id", [wanted, *chosen], "ORDER BY pulls.id DESC", _WITH_VECTORS)
        owners.sort(key=lambda owner: -cosines[owner[1]])  # PRs with one text share its vector
        return {pull_id: cosines[vector_id] for pull_id, vector_id in owners[:limit]}

    def cosines(self, catalog: Catalog, query: "Vectors", pull_ids: list[int]) -> dict[int, float]:
        """Of those PRs that have a vector."""
        wanted = Clause(f"pulls.id IN {ANY} AND +model = ?", [json.dumps(pull_ids), self._model])
        rows = catalog.select("pulls.id, vector", [wanted], joined=_WITH_VECTORS)
        return {pull_id: float(np.frombuffer(vector, vectors.DTYPE) @ query) for pull_id, vector in rows}

    def _selector(self, catalog: Catalog, chosen: list[Clause]) -> Any:
        rows = catalog.select("vectors.id", [Clause("+model = ?", [self._model]), *chosen], joined=_WITH_VECTORS)
        return faiss.IDSelectorBatch(np.array([row[0] for row in rows], np.int64))


def _exact_index(dimensions: int) -> Any:
    """It scans every vector like a flat index, but holds them as float16, in half the memory."""
    scan = faiss.IndexScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
    return faiss.IndexIDMap(scan)
