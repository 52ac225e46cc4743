"""Workbooks and Parquet files. Their readers are imported only when such a file comes."""

import math
import zipfile
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import IO, Any

from prcite_index.model.text import squash
from prcite_index.sources.exports.headed import LINES_ABOVE_HEADER, is_header, table_payloads, why_no_header
from prcite_index.sources.exports.json_rows import NumberedRow
from prcite_index.sources.payload import CANNOT_READ, Payload, Skipped

PARQUET = b"PAR1"
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # any other zip has been unpacked; the second is Office's before 2007

_ROWS_AT_ONCE = 64


def is_office_file(archive: zipfile.ZipFile) -> bool:
    """Such a zip is one document, and no folder of dumps."""
    names = set(archive.namelist())
    return "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names


def workbook_payloads(file: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    """Every sheet that has a header of PRs. The others, such as a pivot table, count only if there is none."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    found, top = False, None
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            rows = enumerate(workbook.get_sheet_by_name(name).iter_rows(), start=1)
            filled = ((line, cells) for line, cells in rows if cells.count("") < len(cells))
            for _, cells in islice(filled, LINES_ABOVE_HEADER):
                names = [str(cell) for cell in cells]
                top = top or names
                if is_header(names):
                    found = True
                    yield from table_payloads(_under(names, filled), source)
    except PasswordError:
        yield Skipped(source, "the workbook needs a password")
    except CalamineError as error:
        yield Skipped(source, f"it cannot be opened as a workbook ({_cause(error)})")
    else:
        if not found:
            yield Skipped(source, why_no_header(top) if top else "the workbook is empty")


def _under(names: list[str], rows: Iterator[tuple[int, list[Any]]]) -> Iterator[NumberedRow]:
    for line, cells in rows:
        if cells != names:
            yield line, {name: _as_text(cell) for name, cell in zip(names, cells, strict=False) if name.strip()}


def _as_text(cell: Any) -> str:
    """As in a CSV file, so that a title of digits stays a text. A sheet's numbers are all floats."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else _as_json(cell)).strip()


def parquet_payloads(file: IO[bytes], source: str) -> Iterator[Payload | Skipped]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        yield Skipped(source, f"{CANNOT_READ}: Parquet needs pyarrow. Install it with `pip install 'prcite[parquet]'`")
        return
    try:
        batches = parquet.ParquetFile(file).iter_batches(_ROWS_AT_ONCE, use_threads=False)
        rows = (_as_json(row) for batch in batches for row in batch.to_pylist())
        yield from table_payloads(enumerate(rows, start=1), source)
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        yield Skipped(source, f"the Parquet file is cut short or damaged ({_cause(error)})")


def _as_json(value: Any) -> Any:
    match value:
        case dict():
            return {key: _as_json(inner) for key, inner in value.items()}
        case list() | tuple():
            return [_as_json(inner) for inner in value]
        case date():
            return value.isoformat()
        case bytes():
            return value.decode(errors="replace")
        case float():
            return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)


def _cause(error: Exception) -> str:
    return squash(str(error))[:100]
