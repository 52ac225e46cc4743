"""The FAISS index. It is built from SQLite and never saved, so the two cannot drift."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import faiss
import numpy as np
from sqlite_utils import Database

from prcite_index.store import vectors

if TYPE_CHECKING:
    from prcite_index.search.embedder import Vectors


class Nearest:
    def __init__(self, db: Database, model: str) -> None:
        self._index: Any = None
        self._ids: set[int] = set()
        for batch in vectors.batches(db, model):
            ids, blobs = zip(*batch, strict=True)
            matrix = np.frombuffer(b"".join(blobs), np.float32).reshape(len(ids), -1)
            self._index = self._index or faiss.IndexIDMap2(faiss.IndexFlatIP(matrix.shape[1]))
            self._index.add_with_ids(matrix, np.array(ids, np.int64))
            self._ids.update(ids)

    def __len__(self) -> int:
        return len(self._ids)

    def search(self, query: "Vectors", limit: int, among: Sequence[int] | None) -> dict[int, float]:
        if not self._index:
            return {}
        selector = None if among is None else faiss.IDSelectorBatch(np.array(among, np.int64))
        parameters = faiss.SearchParameters()
        if selector:
            parameters.sel = selector
        cosines, ids = self._index.search(query.reshape(1, -1), limit, params=parameters)
        return {int(pull_id): float(cosine) for pull_id, cosine in zip(ids[0], cosines[0], strict=True) if pull_id >= 0}

    def cosine(self, query: "Vectors", pull_id: int) -> float | None:
        return float(self._index.reconstruct(pull_id) @ query) if pull_id in self._ids else None
