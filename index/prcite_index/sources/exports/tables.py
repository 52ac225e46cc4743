"""Exports that went through a table: pandas' layouts, and objects that became the text of one cell."""

import ast
import json
import warnings
from typing import Any

from prcite_index.sources.exports.spellings import Row, plain_key
from prcite_index.sources.payload import JSON_DEPTH_LIMIT, MB

_HOLD_OBJECTS = frozenset(
    {"payload", "repo", "repository", "pullrequest", "user", "author", "mergedby", "mergecommit", "head", "base"}
    | {"milestone", "labels", "assignees", "requestedreviewers", "comments", "reviews", "commits", "files"}
    | {"closedby", "commentdata", "duplicateof", "closedbypullrequestsreferences"}
)
_LONGEST_REPR = MB // 4  # Python's parser takes hundreds of bytes of memory for each one it reads


def table_rows(value: Any) -> list[Any]:
    """The rows of what `DataFrame.to_json` writes by default, or with orient="split". Any other value is one row."""
    if not isinstance(value, dict):
        return [value]
    names, data = value.get("columns"), value.get("data")
    if isinstance(names, list) and isinstance(data, list):
        return [dict(zip(map(str, names), row, strict=False)) for row in data if isinstance(row, list)]
    if all(isinstance(column, dict) for column in value.values()) and Row(value).values("title"):
        rows: dict[str, dict[str, Any]] = {}
        for name, column in value.items():
            for position, cell in column.items():
                rows.setdefault(position, {})[name] = cell
        return list(rows.values())
    return [value]


def decode_cells(row: Any) -> Any:
    """BigQuery keeps an event's payload as JSON text, and pandas writes an object into CSV as Python prints it."""
    if not isinstance(row, dict):
        return row
    return row | {
        name: _decoded(cell)
        for name, cell in row.items()
        if isinstance(cell, str) and cell.startswith(("{", "[")) and plain_key(name) in _HOLD_OBJECTS
    }


def _decoded(cell: str) -> Any:
    try:
        try:
            value = json.loads(cell)
        except ValueError:
            if len(cell) > _LONGEST_REPR:
                return cell
            with warnings.catch_warnings(action="ignore"):
                value = json.loads(json.dumps(ast.literal_eval(cell)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell  # text that only looks like an object, such as the labels "[docs], bug"
    return cell if deeper_than(value, JSON_DEPTH_LIMIT) else value


def deeper_than(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit):
        inside = (
            item
            for outer in level
            if isinstance(outer, dict | list)
            for item in (outer.values() if isinstance(outer, dict) else outer)
        )
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return False
    return True
