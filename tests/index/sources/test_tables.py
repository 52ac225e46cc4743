"""Workbooks, Parquet, and the values that spreadsheets write."""

import gzip
import io
import sys
import zipfile
from datetime import UTC, datetime
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from pyarrow import parquet

from prcite_index.errors import Unreadable
from prcite_index.sources.exports.headed import table_payloads
from prcite_index.sources.parsing import as_json
from tests.builders import index, read, write

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
HEADER = ["Number", "Title", "Author", "State", "Merged At", "Additions"]


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def cell(value):
    if isinstance(value, datetime):
        return f'<c s="1"><v>{(value - datetime(1899, 12, 30)).total_seconds() / 86_400}</v></c>'
    return (
        f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"
    )


def workbook(*sheets, extra=""):
    def related(*targets):
        links = (
            f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{to}"/>' for n, (kind, to) in enumerate(targets)
        )
        return f"<Relationships>{''.join(links)}</Relationships>"

    places = range(len(sheets))
    listed = "".join(f'<sheet name="Sheet {n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in places)
    members = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": related(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": related(*(("worksheet", f"worksheets/sheet{n}.xml") for n in places)),
        "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
    }
    for n, rows in enumerate(sheets):
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows) + extra
        members[f"xl/worksheets/sheet{n}.xml"] = f'<worksheet xmlns="{MAIN}"><sheetData>{data}</sheetData></worksheet>'
    return zipped(members)


def as_parquet(*rows):
    parquet.write_table(pa.Table.from_pylist(list(rows)), packed := io.BytesIO())
    return packed.getvalue()


def table(*cells, column):
    rows = "".join(f'{number},Retry,"{value}"\n' for number, value in enumerate(cells, start=1))
    return f"Number,Title,{column}\n{rows}"


BOOK = workbook(
    [["Row Labels", "Count"], ["March", 2]],
    [],
    [["Team report"], [], HEADER, [12, 404, "ana-voss", "merged", datetime(2025, 3, 20, 15), 1200], []],
    [HEADER, [13, "Trim names", "bo-tran", "open"]],
)
NESTED = as_parquet(
    {"number": 12, "title": "404", "user": {"login": "ana-voss"}, "state": "closed", "additions": 1200.0}
    | {"merged_at": datetime(2025, 3, 20, 15, tzinfo=UTC), "labels": [{"name": "bug"}]},
    {"number": 13, "title": "Trim names", "user": {"login": "bo-tran"}, "state": "open", "additions": float("nan")},
)


@pytest.mark.parametrize("content", [BOOK, NESTED], ids=["workbook", "parquet"])
@pytest.mark.parametrize(
    "pack", [bytes, gzip.compress, lambda content: zipped({"a": content})], ids=["plain", "gz", "zip"]
)
def test_workbooks_and_parquet(tmp_path, content, pack):
    pulls, skipped = read(write(tmp_path, "dump", pack(content)))
    keys = ("number", "title", "author", "outcome", "merged_at", "additions")
    assert [[as_json(pull)[key] for key in keys] for pull in pulls] == [
        [12, "404", "ana-voss", "merged", "2025-03-20T15:00:00Z", 1200],
        [13, "Trim names", "bo-tran", "open", None, None],
    ]
    assert not skipped


def test_parquet_is_read_once_its_extra_is_installed(tmp_path, monkeypatch):
    path = write(tmp_path, "prs.parquet", NESTED)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pyarrow", None)
        (skip,) = index(tmp_path / "data", path).skipped
    assert skip.source == "prs.parquet" and "prcite[parquet]" in skip.reason
    assert index(tmp_path / "data", path).counts == {"new": 2}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,City\nAna,Oslo\nBo,Lima\n", "no column named for a PR's number or URL (its first row: Name, City)"),
        ("PR;Score\n12;4\n", "no column named for a PR's title, state or dates"),
        ("pr_number,author,comment\n12,bo-tran,Why?\n", "have a number, but no title"),
        ("pr_number,filename,additions\n12,a.py,4\n", "have a number, but no title"),
        ('[{"title": "Retry", "body": "Again."}]', "has no PR's number or URL"),
        ('[{"number": 3, "title": "Crash", "url": "https://github.com/acme/relay/issues/3"}]', "only issues"),
        ('```json\n[\n  {"number": 12, "title": "Retry"}\n]\n```', "save the JSON alone"),
        ("%PDF-1.7\n", "it is a PDF"),
        (workbook([["Name", "City"]]), "its first row: Name, City"),
        (workbook([]), "the workbook is empty"),
        (workbook([HEADER], extra='<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'), "limit"),
        (zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<a/>"}), "cannot be opened as a workbook"),
        (BOOK[:-50], "cut short"),
        (NESTED[:-50], "the Parquet file is cut short"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_refusal_names_the_real_cause_once(tmp_path, content, cause):
    pulls, (skip,) = read(write(tmp_path, "dump", content))
    assert not pulls and skip.startswith("dump: ") and cause in skip and "PR page" not in skip


@pytest.mark.parametrize(
    ("content", "outcome"),
    [
        ("PR Number,Author,Merged By,Merged At\n12,ana-voss,bo-tran,2025-03-13 15:00:00 UTC\n", "merged"),
        ("URL,Author,State\nhttps://github.com/acme/relay/pull/12,https://github.com/ana-voss,open\n", "open"),
        ("PR;Author;Created;Closed;Merged\n#12;@ana-voss;2025-03-01;2025-03-02;\n", "closed"),
        ("number,user.login,closed_at,merged_at,milestone\n12,ana-voss,None,NaT,nan\n", "open"),
        ([{"number": 12, "author": {"login": "ana-voss"}, "additions": 3}], None),
    ],
)
def test_a_table_needs_no_title(one, content, outcome):
    record = as_json(one(content))
    found = [record[key] for key in ("number", "author", "outcome", "title", "milestone")]
    assert found == [12, "ana-voss", outcome, None, None]


@pytest.mark.parametrize(
    ("written", "count"),
    [
        *((written, 1204) for written in ("1,204", "1.204", "1 204", "1\u202f204", "1'204", "1204.0", "1,204.00")),
        *((written, 1204) for written in ("1.204,00", "+1204", "１２０４", "1.204E+03")),
        ("1,234,567", 1234567),
        *((written, None) for written in ("1.000", "1.2", "1.2E+03", "12,04", "-5", "N/A", "#REF!")),
    ],
)
def test_numbers_are_read_and_quoted_as_written(one, written, count):
    additions = one(table(written, column="Additions")).additions
    assert (additions and (additions.value, additions.quote)) == (count and (count, written))


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("45736", "2025-03-20"),
        ("45736.625", "2025-03-20T15:00:00Z"),
        ("45736,625", "2025-03-20T15:00:00Z"),
        ("1742482800", "2025-03-20T15:00:00Z"),
        ("20250320", "2025-03-20"),
        ("3/20/25 3:00 PM", "2025-03-20T15:00:00Z"),
        ("04.03.2025", "2025-03-04"),
        ("20-Mar-2025", "2025-03-20"),
        ("2025/03/04 09:30", "2025-03-04T09:30:00Z"),
    ],
)
def test_dates_are_read_and_quoted_as_written(one, written, time):
    merged_at = one(table(written, column="Merged At")).merged_at
    assert (merged_at.value, merged_at.quote) == (time, written)


@pytest.mark.parametrize(("other", "day"), [("20/03/2025", "2025-03-04"), ("03/20/2025", "2025-04-03")])
def test_one_date_tells_the_order_of_the_others(tmp_path, other, day):
    pulls, skipped = read(write(tmp_path, "dump", table("04/03/2025", other, column="Merged At")))
    assert ([pull.merged_at.value for pull in pulls], skipped) == ([day, "2025-03-20"], [])


def test_rows_that_wait_for_such_a_date_outlast_damage():
    def rows():
        yield 2, {"Number": "12", "Title": "Retry", "Merged At": "04/03/2025"}
        raise Unreadable("damaged")

    payloads = table_payloads(rows(), "dump")
    assert "Retry" in next(payloads).text
    with pytest.raises(Unreadable):
        next(payloads)


def test_two_tables_with_no_title_and_no_repository_hold_one_pr(tmp_path):
    for name, merged_at in (("monday", ""), ("friday", "2025-03-20")):
        write(tmp_path, name, f"PR Number,Author,Created At,Merged At\n12,ana-voss,2025-03-01,{merged_at}\n")
    assert [pull.outcome for pull in read(tmp_path)[0]] == ["merged"]


def test_dates_that_read_both_ways_are_unknown_and_said_to_be(tmp_path):
    pulls, (skip,) = read(write(tmp_path, "dump", table("04/03/2025", "05/03/2025", column="Merged At")))
    assert [(pull.outcome, pull.merged_at) for pull in pulls] == [("merged", None)] * 2
    assert "line 2" in skip and "04/03/2025" in skip and "YYYY-MM-DD" in skip
