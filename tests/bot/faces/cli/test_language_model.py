import json

import pytest

from prcite_bot.faces.cli import doctor
from prcite_bot.settings import Settings
from prcite_index.child_process import child_environment
from tests.model_stand_in import KEY


@pytest.fixture(autouse=True)
def variables(model, monkeypatch):
    for name, value in model.settings.items():
        monkeypatch.setenv(f"PRCITE_{name.upper()}", value)


def test_chat_offers_its_reading_and_then_runs_it(prcite, model, examples, examples_data):
    model.reply = "is:draft measure:count"
    lines = [json.dumps({"question": text, "conversation": 1}) for text in ("PRs that are half-baked", "go ahead")]
    output = prcite("chat", "--json", "--data", examples_data, stdin="\n".join(lines)).stdout
    assert [json.loads(line)["total"] for line in output.splitlines()] == [None, 1]


@pytest.mark.parametrize(
    ("reply", "level", "words"),
    [("is:open measure:count", "ok", "answered in"), ("42", "warning", "misread"), (401, "failed", "PRCITE_LLM_KEY")],
)
def test_doctor_checks_the_endpoint(prcite, model, monkeypatch, reply, level, words):
    monkeypatch.setattr(doctor, "_model", lambda _: doctor.Finding("ok", "model", ""))  # tested elsewhere, and slow
    model.reply = reply
    result = prcite("doctor")
    (line,) = [line for line in result.stdout.splitlines() if " llm: " in line]
    assert (line.split()[0], result.exit_code) == (level, level == "failed")
    assert words in line
    assert KEY not in result.output


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("MODEL", "", "PRCITE_LLM_MODEL"),
        ("URL", f"http://me:{KEY}@127.0.0.1/v1", "PRCITE_LLM_KEY"),
        ("URL", "x", "http:"),
    ],
)
def test_a_wrong_setting_is_named(prcite, monkeypatch, name, value, words):
    monkeypatch.setenv(f"PRCITE_LLM_{name}", value)
    result = prcite("status")
    assert result.exit_code == 1
    assert words in result.stderr
    assert KEY not in result.output


def test_no_child_process_gets_the_key():
    assert Settings().llm_key
    assert (Settings().tokenless.llm_key, child_environment().get("PRCITE_LLM_KEY")) == (None, None)
