"""`ask --export`, and who "me" is in `chat`."""

import json

import pytest

from tests.builders import jsonl


@pytest.fixture
def over_examples(prcite, examples_data):
    return lambda *arguments, **options: prcite(*arguments, "--data", examples_data, **options)


def test_each_conversation_has_its_own_me(over_examples):
    turns = [("I'm hana-novak", 1), ("my PRs", 2), ("my PRs", 1), ("I'm lucas-abara", None), ("my PRs", None)]
    turns += [("forget me", 1), ("my PRs", 1)]
    lines = jsonl(*({"question": question, "conversation": name} for question, name in turns))
    answers = [json.loads(line) for line in over_examples("chat", "--json", stdin=lines).stdout.splitlines()]
    assert [answer["query"] for answer in answers] == [None, None, "author:hana-novak", None, None, None, None]
    assert [answers[at]["status"] for at in (1, 4, 6)] == ["ambiguous"] * 3
    assert "Only a conversation" in answers[3]["text"]


@pytest.mark.parametrize("question", ["merged PRs", "how many PRs were merged?", "merged PRs as csv"])
def test_export_saves_the_whole_list_beside_the_answer(over_examples, tmp_path, question):
    result = over_examples("ask", question, "--json", "--export", file := tmp_path / "merged.JSON")
    total = json.loads(result.stdout)["total"]
    assert len(json.loads(file.read_text())["pull_requests"]) == total > 10
    assert f"{file} holds all {total}" in result.stderr


@pytest.mark.parametrize(
    ("question", "name", "status", "words"),
    [
        ("open PRs", "prs.xlsx", 2, "must end in"),
        ("who wrote #112?", "prs.csv", 1, "no list"),
        ("open PRs by people in Portugal", "prs.csv", 1, "no list"),
        ("open PRs", "missing/prs.csv", 1, "Cannot write"),
    ],
)
def test_export_says_why_there_is_no_file(over_examples, tmp_path, question, name, status, words):
    result = over_examples("ask", question, "--export", tmp_path / name)
    assert (result.exit_code, words in result.stderr, (tmp_path / name).exists()) == (status, True, False)


@pytest.mark.parametrize("question", ["release notes for v1.5", "release notes for v1.5 as markdown"])
def test_release_notes_are_saved_as_notes_in_markdown_and_as_their_prs_otherwise(over_examples, tmp_path, question):
    over_examples("ask", question, "--export", tmp_path / "notes.md")
    over_examples("ask", question, "--export", tmp_path / "notes.json")
    assert (tmp_path / "notes.md").read_text().startswith("## v1.5")
    pulls = json.loads((tmp_path / "notes.json").read_text())["pull_requests"]
    assert [pull["outcome"] for pull in pulls] == ["merged"] * 8


def test_words_alone_write_nothing_in_a_terminal(over_examples):
    assert "--export prs.csv" in over_examples("ask", "open PRs as csv").stderr
