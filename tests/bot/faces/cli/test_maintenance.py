"""`backup`, `restore` and `doctor`. With a token and a running bot, see `service/test_serve.py`."""

import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlite_utils.db import Table

from prcite_index.store.database import open_index
from prcite_index.store.scratch import scratch_in
from tests.builders import ROOT, index, rest, write

# A command that gets a signal once its copy is made.
KILLED = """
import signal
from prcite_bot.faces.cli import main
from prcite_bot.service import backups
backups.damage_in = lambda _: signal.raise_signal(signal.{})
main()
"""


@pytest.fixture
def data(tmp_path):
    index(tmp_path / "data", ROOT / "examples")
    return tmp_path / "data"


def damage(path, at=0.5):
    with path.open("r+b") as file:
        file.seek(int(path.stat().st_size * at) // 4096 * 4096)
        file.write(b"\xff" * 20_000)


def test_a_backup_is_private_and_replaces_only_a_backup(prcite, data, tmp_path):
    for _ in range(2):
        assert "Backed up 32 PRs" in prcite("backup", tmp_path / "backup.zip").stdout
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0
    for target, cause in ((data / "index.db", "no prcite backup"), (tmp_path / "no" / "such.zip", "Cannot write")):
        result = prcite("backup", target)
        assert (result.exit_code, cause in result.stderr) == (1, True)
    assert "There is no index" in prcite("backup", tmp_path / "backup.zip", "--data", tmp_path / "typo").stderr


def test_a_damaged_index_never_replaces_a_good_backup(prcite, data, tmp_path):
    prcite("backup", backup := tmp_path / "backup.zip")
    good = backup.read_bytes()
    damage(data / "index.db")
    assert "damaged" in prcite("backup", backup).stderr
    assert backup.read_bytes() == good
    assert sorted(path.name for path in tmp_path.iterdir()) == ["backup.zip", "data"]


def test_restore_replaces_nothing_and_takes_only_a_whole_backup(prcite, data, tmp_path):
    prcite("backup", backup := tmp_path / "backup.zip")
    assert "holds an index" in prcite("restore", backup).stderr
    shutil.rmtree(data)
    damage(broken := write(tmp_path, "broken.zip", backup.read_bytes()), at=0.2)
    for bad in (broken, write(tmp_path, "short.zip", backup.read_bytes()[:5000]), tmp_path / "missing.zip"):
        result = prcite("restore", bad)
        assert (result.exit_code, bad.name in result.stderr) == (1, True)
    assert "Restored 32 PRs" in prcite("restore", backup).stdout


def test_an_empty_index_replaces_no_backup_and_is_no_obstacle_to_a_restore(prcite, data, tmp_path):
    prcite("backup", backup := tmp_path / "backup.zip")
    good, empty = backup.read_bytes(), tmp_path / "typo"
    with closing(open_index(empty)) as db:
        assert not db.table("pulls").count
        assert "is empty" in prcite("backup", backup, "--data", empty).stderr
        assert "holds an index" in prcite("restore", backup, "--data", empty).stderr  # it is in use
    assert backup.read_bytes() == good
    assert "Restored 32 PRs" in prcite("restore", backup, "--data", empty).stdout


@pytest.mark.slow
@pytest.mark.parametrize(("command", "stop"), [("backup", "SIGKILL"), ("restore", "SIGKILL"), ("restore", "SIGTERM")])
def test_a_killed_copy_is_never_hidden_and_is_cleared_away(prcite, data, tmp_path, command, stop):
    (tmp_path / "backups").mkdir()
    prcite("backup", backup := tmp_path / "backups" / "b.zip")
    folder, expected = (backup.parent, ["b.zip"]) if command == "backup" else (tmp_path / "new", ["index.db"])
    arguments = [command, backup, "--data", data if command == "backup" else folder]
    assert subprocess.run([sys.executable, "-c", KILLED.format(stop), *arguments], capture_output=True).returncode
    assert len(list(folder.glob("prcite-unfinished-*/index.db"))) == (stop == "SIGKILL")
    write(folder, ".prcite-ab12cd34/index.db", "as an earlier release left it")
    assert prcite(*arguments).exit_code == 0
    assert [path.name for path in folder.iterdir()] == expected


def test_a_copy_at_work_and_a_strangers_folder_are_left_alone(prcite, data, tmp_path):
    with scratch_in(tmp_path) as other:
        kept = [write(other, "index.db", ""), write(tmp_path, ".prcite-settings/notes.txt", "")]
        assert prcite("backup", tmp_path / "backup.zip").exit_code == 0
        assert all(path.exists() for path in kept)


@pytest.mark.parametrize(
    "target",
    ["12", "relay#12", "https://github.com/acme/relay/pull/12", "github.com/acme/relay#12", "acme/relay", "a.json"],
)
def test_a_forget_that_runs_out_of_disk_says_so_and_can_be_finished(prcite, tmp_path, monkeypatch, target):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    index(data := tmp_path / "data", write(tmp_path, "a.json", rest(body="The key is xyzzyplugh.")))
    write(data, "prcite-unfinished-ab12cd34/index.db", (data / "index.db").read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(Table, "optimize", full)
        assert "its text may still be in" in prcite("forget", target).stderr
    assert b"xyzzyplugh" in (data / "index.db").read_bytes()
    assert "was cut short" in prcite("status").stdout
    assert "is forgotten already" in prcite("forget", target).stdout
    assert not any(b"xyzzyplugh" in path.read_bytes() for path in data.rglob("*"))
    assert "was cut short" not in prcite("status").stdout
    assert "is not in the index" in prcite("forget", "acme/dock#12").stderr


def test_the_doctor_passes_a_sound_set_up_and_creates_no_index(prcite, examples, examples_data, tmp_path):
    result = prcite("doctor", "--data", examples_data)
    assert (result.exit_code, "Sound, with 32 PRs" in result.stdout, "Set DISCORD_TOKEN" in result.stdout) == (
        0,
        True,
        True,
    )
    assert "Run `prcite index PATH`" in prcite("doctor").stdout
    assert not (tmp_path / "data").exists()


def lose_a_record(data):
    with closing(open_index(data)) as db:
        db.execute("DELETE FROM records WHERE id = 1")


@pytest.mark.parametrize(
    ("harm", "remedy"),
    [
        (lambda data, _: damage(data / "index.db"), "prcite restore BACKUP"),
        (lambda data, _: damage(data / "index.db", at=0), "prcite restore BACKUP"),
        (lambda data, _: write(data, "state.db", "junk" * 100), "delete it"),
        (lambda data, _: lose_a_record(data), "prcite rebuild"),
        (lambda data, patch: patch.setenv("PRCITE_DUMPS", str(data / "typo")), "Create it"),
        (lambda data, patch: patch.setenv("PRCITE_MODEL", str(data / "no" / "model")), "PRCITE_MODEL"),
        (lambda _, patch: patch.setenv("PRCITE_HTTP", "8080"), "HOST:PORT"),
        (lambda _, patch: patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6)), "Make room"),
    ],
)
def test_the_doctor_gives_the_remedy(prcite, examples, data, monkeypatch, harm, remedy):
    harm(data, monkeypatch)
    result = prcite("doctor")
    (failure,) = [line for line in result.stdout.splitlines() if line.startswith("failed")]
    assert (result.exit_code, remedy in failure) == (1, True)


def test_a_full_disk_is_not_taken_for_damage(examples, data):
    def allow_no_writes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [sys.executable, "-m", "prcite_bot", "doctor", "--data", data]
    output = subprocess.run(command, preexec_fn=allow_no_writes, capture_output=True, text=True).stdout
    assert "Check the disk's room" in output
    assert "damaged" not in output
