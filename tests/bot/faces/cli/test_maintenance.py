"""`backup`, `restore` and `doctor`. With a token and a running bot, see `service/test_serve.py`."""

import resource
import shutil
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from prcite_index.store.database import open_index
from tests.builders import ROOT, index, write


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
