import pytest

from prcite_index import PrciteError
from prcite_index.child_process import run_in_child


def test_a_killed_child_is_one_error():
    with pytest.raises(PrciteError, match="Cannot export: it was killed"):
        run_in_child("export", "signal:raise_signal", 9)


def test_a_child_gets_no_secret(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2")
    assert run_in_child("look", "os:getenv", "DISCORD_TOKEN", "unset") == "unset"


def test_what_a_child_prints_stays_out_of_its_reply():
    assert run_in_child("print", "os:write", 1, b"=+.") == 3


def test_a_child_needs_no_stdin_once_it_has_its_request():
    """On Windows, a thread that waits on stdin deadlocks the import of numpy."""
    assert run_in_child("read", "os:read", 0, 1) == b""


def test_the_model_libraries_load_with_telemetry_off(monkeypatch):
    """A child, like a Dask worker, may start with any environment."""
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "0")
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    look = "[__import__('prcite_index.updates.cluster'), dict(__import__('os').environ), [*__import__('sys').modules]]"
    variables, loaded = run_in_child("look", "builtins:eval", f"{look}[1:]")
    assert (variables["ORT_DISABLE_TELEMETRY"], variables["HF_HUB_DISABLE_TELEMETRY"]) == ("1", "1")
    assert not {"onnxruntime", "huggingface_hub"} & set(loaded)
