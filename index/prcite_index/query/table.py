"""A scope's PRs as arrays, with a place in each for every PR.

A pass over rows is the dear part of a query, so what one reads of them all is kept until the index changes. Columns
leave SQLite as one text, which is several times quicker than rows.
"""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from msgspec import json
from numpy.typing import NDArray

from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import SEEK, Clause, among, integers

Places = NDArray[np.int64]
Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]  # NaN for NULL
Truths = NDArray[np.int8]

FALSE, UNKNOWN, TRUE = np.arange(3, dtype=np.int8)  # so that AND is the least, and OR the greatest


def table_of(scope: Catalog) -> "Table":
    return scope.remembered(Table, lambda: Table(scope))


def count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


class Table:
    def __init__(self, scope: Catalog) -> None:
        self.scope = scope
        self.ids = np.sort(self._ids_where("1"))
        self.everything = np.ones(len(self.ids), bool)
        self._kept: dict[Hashable, NDArray[Any]] = {}

    def kept(self, name: Hashable, read: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """Only for what a field has a few of, whatever people ask."""
        if name not in self._kept:
            self._kept[name] = read()
            self._kept[name].flags.writeable = False
        return self._kept[name]

    def locate(self, ids: Places) -> tuple[Places, Mask]:
        """The places of those ids that are in the scope, and which they are."""
        places = np.searchsorted(self.ids, ids)
        is_here = places < len(self.ids)
        is_here[is_here] = self.ids[places[is_here]] == ids[is_here]
        return places[is_here], is_here

    def only(self, wanted: Mask) -> list[Clause]:
        return [] if wanted.all() else [among(self.ids[wanted])]

    def tested(self, test: Clause, wanted: Mask) -> Truths:
        """False for the others."""
        signed = f"group_concat(CASE ({test.sql}) WHEN 1 THEN pulls.id WHEN 0 THEN NULL ELSE -pulls.id END)"
        ids = integers(self.scope.select(Clause(signed, test.parameters), self.only(wanted))[0][0])
        truths, (places, is_here) = np.full(len(self.ids), FALSE), self.locate(abs(ids))
        truths[places] = np.where(ids[is_here] > 0, TRUE, UNKNOWN)
        return truths

    def where(self, sql: str) -> Mask:
        def read() -> Mask:
            mask = ~self.everything
            mask[self.locate(self._ids_where(sql))[0]] = True
            return mask

        return self.kept(("where", sql), read)

    def _ids_where(self, sql: str) -> Places:
        return integers(self.scope.select("group_concat(id)", [Clause(sql)])[0][0])

    def numbers(self, sql: str, wanted: Mask) -> Numbers:
        """Those of the PRs that are not wanted may be missing."""
        if sql in self._kept or SEEK * count(wanted) > len(self.ids):
            return self.kept(sql, lambda: self._numbers(sql, self.everything))
        return self._numbers(sql, wanted)

    def _numbers(self, sql: str, wanted: Mask) -> Numbers:
        ((ids, values),) = self.scope.select(f"group_concat(pulls.id), json_group_array({sql})", self.only(wanted))
        numbers, (places, is_here) = np.full(len(self.ids), np.nan), self.locate(integers(ids))
        numbers[places] = np.array(json.decode(values), float)[is_here]
        return numbers
