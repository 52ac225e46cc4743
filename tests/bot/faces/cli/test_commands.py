import json
import subprocess
import sys

import pytest

from prcite_bot import Chat
from prcite_bot.settings import load_settings
from prcite_index.sources import junk
from tests.builders import FIXTURES, ROOT, jsonl, rest, write


def test_from_dumps_to_an_answer(prcite, examples):
    assert "32 PRs: 32 new" in prcite("index", ROOT / "examples").stdout
    status = json.loads(prcite("status", "--json").stdout)
    assert (status["pull_requests"], status["vectors"], status["repositories"][0]["repo"]) == (32, 32, "acme/relay")
    answer = json.loads(prcite("ask", "--json", "which PR stopped connections from leaking?").stdout)
    assert (answer["status"], answer["pull_requests"][0]["number"], len(answer["pull_requests"])) == (
        "answered",
        112,
        5,
    )


def test_chat_keeps_conversations_apart_and_survives_bad_lines(prcite, examples, examples_data):
    turns = [("what did #112 fix?", 1), ("what did #107 do?", "b"), ("who wrote it?", 1), ("who wrote it?", None)]
    lines = "oops\n" + jsonl(*({"question": question, "conversation": name} for question, name in turns))
    answers = [
        json.loads(line) for line in prcite("chat", "--json", "--data", examples_data, stdin=lines).stdout.splitlines()
    ]
    assert [answer["status"] for answer in answers] == ["unsupported", "answered", "answered", "answered", "ambiguous"]
    assert "priya-venkat" in answers[3]["text"]
    assert "priya-venkat" in prcite("chat", "--data", examples_data, stdin="what did #112 fix?\nwho wrote it?\n").stdout


def test_release_notes_are_printed_whole(prcite, examples, examples_data):
    asked = ("ask", "--data", examples_data, "release notes for v1.5")
    markdown = json.loads(prcite(*asked, "--json").stdout)["markdown"]
    assert markdown.startswith("## v1.5\n")
    assert prcite(*asked).stdout.endswith(markdown)


def test_the_python_interface(examples, examples_data):
    with Chat(examples_data) as chat:
        chat.ask("what did #112 fix?", conversation="a")
        answer = chat.ask("who wrote it?", conversation="a")
    assert (answer.status, answer.as_json()["citations"][0]["quote"]) == ("answered", "priya-venkat")


def test_bad_files_are_named_and_the_rest_is_indexed(prcite, tmp_path):
    for name, content in {
        "empty.txt": "",
        "photo\x1b[2J.png": bytes(range(256)),
        "notes.txt": "milk",
        "pr.json": rest(),
    }.items():
        write(tmp_path, f"dumps/{name}", content)
    result = prcite("index", tmp_path / "dumps", "--no-vectors")
    assert (result.exit_code, result.stdout.partition("\n")[0]) == (
        0,
        "1 PR: 1 new, 0 updated, 0 unchanged; 3 skipped.",
    )
    assert "no reviews: approvals can't be answered" in result.stdout
    assert [line.split(":")[0] for line in result.stderr.splitlines()] == [
        "Skipped empty.txt",
        "Skipped notes.txt",
        "Skipped photo[2J.png",
    ]
    assert prcite("index", tmp_path / "dumps", "--no-vectors", "--strict").exit_code == 1


def test_forget_has_a_dry_run_and_rebuild_keeps_the_rest(prcite):
    prcite("index", FIXTURES, "--no-vectors")
    assert prcite("forget", "77", "--dry-run").stdout == "Would erase 1 PR: acme/relay#77\n"
    assert prcite("rebuild", "--no-vectors").stdout == "Rebuilt 3 PRs.\n"
    assert prcite("forget", "77").stdout == "Erased 1 PR: acme/relay#77\n"
    assert prcite("rebuild", "--no-vectors").stdout == "Rebuilt 2 PRs.\n"


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ask", "who wrote #12?"], "prcite index PATH"),
        (["serve"], "DISCORD_TOKEN"),
        (["parse", "missing.json"], "missing.json: cannot be read"),
        (["status", "--config", "missing.toml"], "missing.toml"),
        (["status", "--data", FIXTURES / "extract.txt"], "--data"),
    ],
)
def test_a_mistake_gets_one_line(prcite, arguments, remedy):
    result = prcite(*arguments)
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert remedy in result.stderr


@pytest.mark.slow
def test_a_model_that_will_not_load_loses_nothing(prcite, tmp_path, monkeypatch):
    monkeypatch.setenv("PRCITE_MODEL", str(tmp_path / "no" / "such" / "model"))
    result = prcite("index", FIXTURES)
    assert (result.exit_code, "PRCITE_MODEL" in result.stderr.splitlines()[-1]) == (1, True)
    assert json.loads(prcite("status", "--json").stdout)["pull_requests"] == 3


def test_wrong_usage_is_2(prcite):
    assert prcite("index", FIXTURES, "--repo", "no-owner").exit_code == 2


def test_a_mistyped_command_gets_a_suggestion(prcite):
    assert "Did you mean 'index'?" in prcite("indx").stderr


def imported_by(*arguments):
    script = "import sys; from prcite_bot.faces.cli import main;"
    script += " main(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(run.stdout.splitlines()[-1].split())


@pytest.mark.parametrize("arguments", [["--help"], ["parse", FIXTURES], ["status"]])
def test_light_commands_import_no_model_library(arguments):
    assert not imported_by(*arguments) & {"torch", "transformers", "onnxruntime", "tokenizers", "faiss", "discord"}


@pytest.mark.parametrize("question", ["which PR stopped connections from leaking?", "how was #112 tried on staging?"])
def test_answering_imports_no_torch(examples, examples_data, question):
    imported = imported_by("ask", "--data", examples_data, question)
    assert imported & {"torch", "transformers", "sklearn", "lxml", "onnxruntime"} == {"onnxruntime"}


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    config = write(
        tmp_path, "prcite.toml", 'data = "a"\ndumps = "b"\nguilds = [1]\nmodel = "c"\ndiscord_token = "filed"'
    )
    monkeypatch.setenv("PRCITE_GUILDS", "2, 3")
    monkeypatch.setenv("DISCORD_TOKEN", "hunter2")
    settings = load_settings(config, data=tmp_path / "flag", dumps=None)
    assert (settings.data, settings.dumps, settings.guilds) == (tmp_path / "flag", tmp_path / "b", {2, 3})
    assert settings.discord_token.get_secret_value() == "hunter2"
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('tokn = "hunter2"', "tokn is wrong: there is no such setting"),
        ('guilds = ["hunter2"]', "guilds is wrong"),
        ("data =", "line 1"),
        ('http = "hunter2"', "HOST:PORT"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(prcite, tmp_path, line, cause):
    stderr = prcite("status", "--config", write(tmp_path, "prcite.toml", f"{line}\n")).stderr
    assert cause in stderr
    assert "hunter2" not in stderr


@pytest.mark.parametrize(
    ("name", "meant"), [("PRCITE_ACESS", "PRCITE_ACCESS"), ("PRCITE_DISCORD_TOKEN", "DISCORD_TOKEN")]
)
def test_a_mistyped_variable_is_named_without_its_value(prcite, monkeypatch, name, meant):
    monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("PRCITE_LOG_LEVEL", "error")
    result = prcite("status")
    assert (result.exit_code, result.stderr) == (0, f"{name} is no setting, and is ignored. Did you mean {meant}?\n")


@pytest.mark.parametrize("key", ["data", "dumps", "cache", "clones"])
def test_an_unknown_home_folder_gets_one_line(prcite, tmp_path, monkeypatch, key):
    folder, variable = "~nobody-such/a", f"PRCITE_{key.upper()}"
    monkeypatch.delenv(variable, raising=False)
    filed = prcite(
        "status", "--config", write(tmp_path, "c.toml", f"{key} = {[folder] if key == 'clones' else folder!r}")
    )
    monkeypatch.setenv(variable, folder)
    for result in (filed, prcite("status")):
        assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
        assert f"{key} is wrong" in result.stderr
        assert "~nobody-such is unknown" in result.stderr


@pytest.mark.parametrize(
    "arguments", [["ask", "who wrote #12?"], ["chat"], ["rebuild"], ["forget", "12"], ["forget", "12", "--undo"]]
)
def test_a_mistyped_folder_gets_no_index(prcite, tmp_path, arguments):
    result = prcite(*arguments, stdin="who wrote #12?\n")
    assert (result.exit_code, "There is no index in" in result.stderr) == (1, True)
    assert not (tmp_path / "data").exists()


def test_the_status_of_a_new_folder_is_zeros_and_creates_nothing(prcite, tmp_path):
    status = json.loads(prcite("status", "--json").stdout)
    assert (status["pull_requests"], status["vectors"], status["repositories"]) == (0, 0, [])
    assert "There is no index in" in prcite("status").stdout
    assert not (tmp_path / "data").exists()


def test_what_ended_the_reading_shows_before_the_bad_rows(prcite, tmp_path, monkeypatch):
    monkeypatch.setattr(junk, "JUNK_LIMIT", 200)
    result = prcite("index", write(tmp_path, "a.jsonl", jsonl(rest(1), rest(2)) + "oops\n" * 500), "--no-vectors")
    assert "the rest of the file was not read" in result.stderr.splitlines()[0]
