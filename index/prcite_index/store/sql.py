"""Pieces of SQL. Values only ever travel as parameters."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from prcite_index.model.text import spaced

ANY = "(SELECT value FROM json_each(?))"
WITH_TERMS = "JOIN terms ON pull_id = pulls.id"

Ids = Sequence[int] | NDArray[np.int64]

SEEK = 5  # rows of a scan that take as long as finding one by its id


class Clause(NamedTuple):
    sql: str
    parameters: Sequence[object] = ()


def among(ids: Ids) -> Clause:
    if SEEK * len(ids) <= (last := int(np.max(ids, initial=0))):
        return Clause(f"pulls.id IN {ANY}", [json.dumps(np.asarray(ids, int).tolist())])
    marks = np.zeros(last, bool)  # the quickest test for each row of a scan: a byte for each PR
    marks[np.asarray(ids, int) - 1] = True
    return Clause("(pulls.id <= ? AND substr(?, pulls.id, 1) IS x'01')", [last, marks.tobytes()])


def integers(listed: str | None, dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """Of what `group_concat` gave."""
    return np.fromstring(listed or "", dtype, sep=",")


def quoted(words: str) -> str:
    """For FTS5, so that nothing in the words acts as an operator."""
    return '"' + spaced(words).replace('"', '""') + '"'


def text_match(phrases: Sequence[str], columns: str) -> Clause:
    """The PRs that hold every phrase in those columns."""
    query = f"{{{columns}}}: ({' AND '.join(map(quoted, phrases))})"
    return Clause("pulls.id IN (SELECT rowid FROM texts_fts WHERE texts_fts MATCH ?)", [query])


def path_needle(path: str) -> str:
    """What `./FILE/` holds if the file is within the path."""
    return f"{'' if path.startswith('./') else '/'}{path.strip('/')}/"


def is_within(file: str, path: str) -> bool:
    """`path` is a file, a folder or the end of a path; with "./" before it, it starts at the top."""
    return path_needle(path) in f"./{file}/"
