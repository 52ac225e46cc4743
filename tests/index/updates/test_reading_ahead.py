"""An import on two cores stores what one core would."""

import sqlite3
from contextlib import closing

import psutil
import pytest

from prcite_index import child_process
from prcite_index.model.record import Known
from prcite_index.store import repositories
from prcite_index.store.database import writing
from prcite_index.updates import ingest, reading_ahead
from tests.builders import FIXTURES, ROOT, comment, index, jsonl, merged, rest, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(ingest, "_BATCH_ROWS", 4)
    monkeypatch.setattr(reading_ahead, "CORES", 2)


@pytest.fixture
def read_here(monkeypatch):
    """The payloads that this process reads."""
    payloads, read = [], ingest.read_pull
    monkeypatch.setattr(ingest, "read_pull", lambda payload: payloads.append(payload) or read(payload))
    return payloads


@pytest.fixture
def dump(tmp_path):
    rows = [rest(number, f"Tune worker {number}", comments=[comment("ana", "ACK")]) for number in range(500, 530)]
    later = [merged(number, f"Tune worker {number} again") for number in (501, 528)]
    return write(tmp_path, "pulls.jsonl", jsonl(*rows, *later))


def stored(data):
    with closing(sqlite3.connect(data / "index.db")) as connection:
        return [line for line in connection.iterdump() if "migrations" not in line]


def on_one_core(monkeypatch, data, *paths, **options):
    with monkeypatch.context() as patch:
        patch.setattr(reading_ahead, "CORES", 1)
        return index(data, *paths, **options)


@pytest.mark.parametrize("options", [{}, {"repo": "acme/other"}, {"issues": False}], ids=str)
def test_every_kind_of_input_is_stored_alike(tmp_path, monkeypatch, dump, read_here, options):
    paths = dump, write(tmp_path, "junk.txt", "no pull request"), ROOT / "examples", FIXTURES
    expected = on_one_core(monkeypatch, tmp_path / "one", *paths, **options)
    alone = len(read_here)
    assert index(tmp_path / "two", *paths, **options) == expected
    assert stored(tmp_path / "two") == stored(tmp_path / "one")
    assert len(read_here) - alone < alone / 4


def test_a_renamed_repositorys_prs_get_its_present_name(tmp_path, dump):
    with writing(tmp_path / "data") as db:
        with db.atomic():
            former = {"github.com/acme/relay": "2025-01-01T00:00:00Z"}
            repositories.save(db, [Known("github.com", "acme/courier", "R_1", None, False, "", former)])
        ingest.ingest(db, [dump])
        assert db.execute("SELECT repo, count(*) FROM pulls GROUP BY repo").fetchall() == [("acme/courier", 30)]


@pytest.mark.parametrize("program", ["pass", "import sys; sys.stdin.buffer.read(9); print(end='.=half')", None])
def test_nothing_is_lost_if_the_second_process_fails(tmp_path, monkeypatch, dump, program):
    expected = on_one_core(monkeypatch, tmp_path / "one", dump)
    command = (child_process.COMMAND[0], "-c", program) if program else (tmp_path / "no-python",)
    monkeypatch.setattr(child_process, "COMMAND", command)
    assert index(tmp_path / "two", dump) == expected
    assert stored(tmp_path / "two") == stored(tmp_path / "one")


@pytest.mark.parametrize(("rows", "is_known", "starts"), [(7, False, 0), (30, False, 1), (30, True, 0)])
def test_it_starts_only_for_much_that_is_new_and_ends_with_the_import(tmp_path, monkeypatch, rows, is_known, starts):
    content, data, started = jsonl(*map(rest, range(1, rows + 1))), tmp_path / "data", []
    if is_known:
        on_one_core(monkeypatch, data, write(tmp_path, "earlier.jsonl", content))
    monkeypatch.setattr(reading_ahead, "Helper", lambda why: started.append(child_process.Helper(why)) or started[-1])
    assert len(index(data, write(tmp_path, "pulls.jsonl", content)).ids) == rows
    assert [psutil.pid_exists(helper.pid) for helper in started] == [False] * starts
