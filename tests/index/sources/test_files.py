"""Files as people save, pack and damage them."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xopen import xopen

from prcite_index import parse
from prcite_index.model.record import Fact
from prcite_index.model.text import squash
from prcite_index.sources import containers, formats
from prcite_index.sources.payload import RECORD_LIMIT
from tests.builders import FIXTURES, comment, jsonl, read, rest, review, write

ROWS = [
    rest(
        12,
        "Café opening times",
        comment_regular_data=[comment("rev-a", "Fine.")],
        review_data=[review("rev-a", "APPROVED")],
    ),
    rest(34, "Cap the queue"),
]
CSV = 'Number,Title,Description,State\n12,Café opening times,"Two, or\nthree lines",open\n34,Cap the queue,,closed\n'
TEXTS = {
    "page": (FIXTURES / "extract.txt").read_text("utf-8").replace("💊 ", ""),
    "markdown": (FIXTURES / "full_page.md").read_text("utf-8"),
    "html": (FIXTURES / "saved_page.html").read_text("utf-8"),
    "json": json.dumps(ROWS, indent=1, ensure_ascii=False),
    "jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS),
    "csv": CSV,
}
SAVINGS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank-lines": lambda text: f"\n\n{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "xz": lambda text: lzma.compress(text.encode("utf-16")),
}


def zipped(**members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def numbers(path):
    pulls, skipped = read(path)
    return [pull.number for pull in pulls], skipped


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("kind", TEXTS)
def test_however_it_was_saved_the_result_is_the_clean_files(tmp_path, kind, saving):
    clean = parse(write(tmp_path, "clean", TEXTS[kind]))
    assert clean
    assert parse(write(tmp_path, "SAVED.GZ", SAVINGS[saving](TEXTS[kind])), on_skip=pytest.fail) == clean


@pytest.mark.parametrize(
    "text",
    [
        CSV.replace(",", ";").replace("Two;", "Two,"),
        CSV.replace(",", "\t").replace("Two\t", "Two,"),
        f"Pull requests, May\n\n{CSV}",
        CSV.replace("\n34", "\n,,,\n34"),
    ],
)
def test_spreadsheet_habits(tmp_path, text):
    assert parse(write(tmp_path, "saved", text), on_skip=pytest.fail) == parse(write(tmp_path, "clean", CSV))


def test_zstandard(tmp_path):
    with xopen(tmp_path / "dump.zst", "wt") as packed:
        packed.write(TEXTS["jsonl"])
    assert numbers(tmp_path / "dump.zst") == ([12, 34], [])


def test_archives_are_read_in_place(tmp_path):
    inner = zipped(**{"github.com/acme/dock/prs.csv": CSV, "__MACOSX/._prs.csv": "junk"})
    with tarfile.open(path := tmp_path / "dump.tgz", "w:gz") as archive:
        for name, content in (("../../escaped.jsonl", TEXTS["jsonl"].encode()), ("more.zip", inner)):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    pulls, skipped = read(path)
    assert ([pull.name for pull in pulls], skipped) == (
        ["acme/relay#12", "acme/relay#34", "acme/dock#12", "acme/dock#34"],
        [],
    )
    assert pulls[2].title.source == "dump.tgz/more.zip/github.com/acme/dock/prs.csv"
    assert not list(tmp_path.parent.rglob("escaped.jsonl"))


@pytest.mark.parametrize("kind", ["json", "jsonl", "csv"])
def test_a_file_too_large_to_decode_whole_is_streamed(tmp_path, monkeypatch, kind):
    clean = parse(path := write(tmp_path, "dump", TEXTS[kind]))
    monkeypatch.setattr(formats, "WHOLE_FILE_LIMIT", len(TEXTS[kind]) - 20)
    assert parse(path, on_skip=pytest.fail) == clean


@pytest.mark.parametrize(
    ("content", "found", "reason"),
    [
        (b"", [], "dump: the file is empty"),
        (bytes(range(256)) * 20, [], "dump: it is a binary file"),
        ("Shopping list\nmilk", [], "dump: it holds no pull request"),
        ('{"message": "Not Found"}', [], "dump: it holds no pull request"),
        ("[]", [], "dump: it holds no pull request"),
        (jsonl(rest(1)) + '{"number": oops}\n' + jsonl(rest(3)), [1, 3], "dump, line 2: not valid JSON"),
        ('{"number": 1, "tit\n' + jsonl(rest(2), rest(3)), [2, 3], "dump, line 1: not valid JSON"),
        (jsonl(rest(1), rest(2))[:-30], [1], "dump, line 2: not valid JSON, or cut short"),
        (json.dumps([rest(1), rest(2)])[:-30], [1], "cut short"),
        (json.dumps({"items": [rest(1), rest(2)]})[:-30], [1], "cut short"),
        (
            "Number,Title,State\n1,One,open\n2,Two, too,open\n3,Three,open\n",
            [1, 3],
            "dump, line 3: the row has 4 cells",
        ),
        ('Number,Title\n1,One\n2,"Cut sho', [1], "dump, line 3: not valid CSV, or cut short"),
        (zipped(**{"a.jsonl": jsonl(rest(1))})[:-10], [], "dump: the zip is cut short"),
    ],
)
def test_damage_loses_only_what_it_touches_and_is_reported(tmp_path, content, found, reason):
    read_numbers, (skip,) = numbers(write(tmp_path, "dump", content))
    assert read_numbers == found
    assert reason in skip


def test_a_truncated_gzip_gives_what_is_whole(tmp_path):
    packed = gzip.compress(jsonl(*(rest(number, f"Title {number**5}") for number in range(1, 2001))).encode())
    found, skipped = numbers(write(tmp_path, "dump.gz", packed[: len(packed) * 3 // 4]))
    assert 1000 < len(found) < 2000
    assert found == list(range(1, len(found) + 1))
    assert "cut short or damaged" in skipped[-1]


def test_a_missing_file_is_named(tmp_path):
    assert numbers(tmp_path / "gone.json") == ([], ["gone.json: cannot be read: No such file or directory"])


@pytest.mark.parametrize(
    ("make", "found", "reason"),
    [
        (lambda: "[" * 2_000_000, [], "nested deeper than the limit"),
        (
            lambda: jsonl(rest(1)) + '{"a":' * 5000 + "1" + "}" * 5000 + "\n" + jsonl(rest(3)),
            [1, 3],
            "line 2: the JSON is nested deeper",
        ),
        (lambda: "<div>" * 500_000, [], "nested deeper than the limit"),
        (lambda: gzip.compress(b"a" * (RECORD_LIMIT + 1), 1), [], "larger than the limit"),
        (lambda: json.dumps([rest(1), rest(2, body="a" * (RECORD_LIMIT + (3 << 20)))]), [1], "larger than the limit"),
        (lambda: jsonl(rest(1), rest(2, body="a" * RECORD_LIMIT), rest(3)), [1, 3], "line 2: one record is larger"),
        (lambda: "number,title\n1,Retry\n2," + "a" * (RECORD_LIMIT + 9), [1], "line 3: one record is larger"),
        (lambda: zipped(a=zipped(b=zipped(c=zipped(d=zipped(e=CSV))))), [], "archives are nested deeper"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, make, found, reason):
    read_numbers, (skip,) = numbers(write(tmp_path, "dump", make()))
    assert read_numbers == found
    assert reason in skip


def test_an_archive_may_not_unpack_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(containers, "EXPANSION_ALLOWANCE", 1000)
    _, (skip,) = numbers(write(tmp_path, "bomb.gz", gzip.compress(b"\n" * 5_000_000)))
    assert "unpacks to more than the limit" in skip


@st.composite
def damaged(draw, text):
    lines = text.split("\n")
    for _ in range(draw(st.integers(1, 4))):
        one, other = (draw(st.integers(0, len(lines) - 1)) for _ in range(2))
        match draw(st.sampled_from(["swap", "cut", "glue", "corrupt"])):
            case "swap":
                lines[one], lines[other] = lines[other], lines[one]
            case "cut":
                lines = [*lines[:one], lines[one][: len(lines[one]) // 2]]
            case "glue":
                lines[one : one + 2] = ["".join(lines[one : one + 2])]
            case "corrupt":
                lines[one] = draw(st.text('{}[]",:#|<>@ \\01a', max_size=8)) + lines[one][other:]
    return "\n".join(lines)


def quotes_in(pull):
    for name in pull.__struct_fields__:
        held = getattr(pull, name)
        for item in held if isinstance(held, tuple) else [held]:
            texts = (
                [item.quote]
                if isinstance(item, Fact)
                else [getattr(item, part, None) for part in ("body", "verdict_words", "message", "words")]
            )
            yield from (paragraph for text in texts if text for paragraph in text.split("\n\n"))


@pytest.mark.parametrize("kind", TEXTS)
@given(data=st.data())
def test_no_damage_crashes_a_reader_or_invents_a_quote(tmp_path_factory, kind, data):
    text = data.draw(damaged(TEXTS[kind]))
    pulls, skipped = read(write(tmp_path_factory.mktemp("damaged"), "dump", text))
    assert pulls or skipped
    if kind != "html":  # whose text is split by tags
        for quote in (quote for pull in pulls for quote in quotes_in(pull)):
            assert squash(quote).replace('"', "").replace("\\", "") in squash(text).replace('"', "").replace("\\", "")


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["login", "name", "nodes", "body", "state", "number", "id"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


@given(
    st.dictionaries(
        st.sampled_from(
            [
                *sorted(ROWS[0].keys() - {"number", "title", "html_url"}),
                "labels",
                "head",
                "base",
                "commits",
                "events",
                "milestone",
            ]
        ),
        JSON_VALUES,
        max_size=6,
    )
)
def test_a_field_of_the_wrong_type_never_loses_the_pr(tmp_path_factory, fields):
    assert numbers(write(tmp_path_factory.mktemp("typed"), "dump", jsonl(rest(**fields), rest(34)))) == ([12, 34], [])
