import pytest

from prcite_index import PrciteError
from prcite_index.child_process import run_in_child


def test_a_killed_child_is_one_error():
    with pytest.raises(PrciteError, match="Cannot export: it was killed"):
        run_in_child("export", "signal:raise_signal", 9)


def test_a_child_gets_no_secret(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2")
    assert run_in_child("look", "os:getenv", "DISCORD_TOKEN", "unset") == "unset"
