"""Rows as Markdown, CSV or JSON. Their cells come from PRs, and stay text wherever the file is opened."""

import csv
import io
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from prcite_bot.plan.plans import Format
from prcite_bot.present.wording import UNPRINTABLE

Cell = str | float | list[str] | None  # None where the data doesn't say
Row = dict[str, Cell]

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside our quotes.
_FORMULA = re.compile(r"(?:^|(?<=;))(?=[\s\"\u200b-\u200f\ufeff]*[=+\-@＝＋－＠])")
_MARKUP = re.compile(r"[\\`*_~|<>\[\]&$]|^[=+@-]")


class Table(NamedTuple):
    title: str
    kind: str  # the key of the rows in JSON
    rows: Sequence[Row]
    facts: Row  # for JSON, beside the rows


def encoded(table: Table, form: Format) -> bytes:
    if form == "json":
        return json.dumps(table.facts | {table.kind: table.rows}, indent=1).encode() + b"\n"
    if form == "md":
        return _markdown(table).encode()
    writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(table.rows[0])
    writer.writerows(map(_csv_cell, row.values()) for row in table.rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses a Windows code page


def _text(cell: Cell) -> str:
    text = ", ".join(cell) if isinstance(cell, list) else "" if cell is None else str(cell)
    return UNPRINTABLE.sub("", " ".join(text.split()))


def _csv_cell(cell: Cell) -> str | float:
    return cell if isinstance(cell, int | float) else _FORMULA.sub("'", _text(cell))


def _escaped(cell: Cell) -> str:
    return _MARKUP.sub(r"\\\g<0>", _text(cell))


def _markdown(table: Table) -> str:
    """For reading, so the address becomes the number's link, times are days, and empty columns are left out."""
    names = [name for name in table.rows[0] if name != "url" and any(_text(row[name]) for row in table.rows)]
    lines = [names, ["---"] * len(names), *([_markdown_cell(row, name) for name in names] for row in table.rows)]
    return f"{_escaped(table.title)}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _markdown_cell(row: Row, name: str) -> str:
    if name == "number" and row["url"]:
        address = re.sub(r"[\s()<>|\\]", lambda found: f"%{ord(found[0]):02X}", _text(row["url"]))
        return f"[#{row[name]}]({address})"
    return _escaped(row[name])[: 10 if name.endswith("_at") else None]
