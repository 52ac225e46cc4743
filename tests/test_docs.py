"""The docs name the whole public surface, and show real output."""

import re
import tomllib
from datetime import UTC, datetime

import pytest

import prcite_bot
import prcite_index
from prcite_bot.faces.cli import main
from prcite_bot.service.digesting import landings
from prcite_bot.service.digests import Digest, Topic
from prcite_bot.settings import Settings
from prcite_index.query.fields import FIELDS
from prcite_index.store.catalog import EVERY_REPOSITORY
from tests.builders import FIXTURES, ROOT

COMMANDS = (ROOT / "docs" / "commands.md").read_text("utf-8")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_command_and_flag_is_documented():
    for name in main.list_commands(None):
        (row,) = re.findall(rf"^\| `prcite {name}\b.*", COMMANDS, re.M)
        flags = {flag for option in main.get_command(None, name).params for flag in option.opts if flag[:2] == "--"}
        assert [flag for flag in flags - {"--data", "--config"} if flag not in row] == []


def test_every_setting_is_documented_and_in_the_example():
    example = (ROOT / "config" / "prcite.example.toml").read_text("utf-8")
    uncommented = tomllib.loads("\n".join(re.findall(r"^# (\w+ = .*)", example, re.M)))
    assert Settings(**uncommented).model_fields_set == Settings.model_fields.keys() == uncommented.keys()
    assert [name for name in uncommented if f"| `{name}` |" not in COMMANDS] == []


def test_every_public_name_and_key_is_documented(examples):
    answer = examples.answer("what did #112 fix?").as_json()
    names = [*prcite_bot.__all__, *prcite_index.__all__, *prcite_index.parse(FIXTURES)[0]]
    names += [*answer, *answer["citations"][0], *answer["pull_requests"][0]]
    assert [name for name in names if f"`{name}`" not in COMMANDS] == []


def test_every_field_is_documented():
    page = (ROOT / "docs" / "queries.md").read_text("utf-8")
    assert [key for key in FIELDS if not re.search(f"`{key}[:`]", page)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_anchors_name_a_heading(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [(name, anchor) for name, anchor in links if anchor not in anchors_of(page.parent / (name or page))] == []


def test_the_release_notes_shown_are_real(examples):
    page = (ROOT / "docs" / "release-notes.md").read_text("utf-8")
    question, text, markdown = re.findall(r"```text\n> (.*?)\n(.*?)\n```\s+```markdown\n(.*?)```", page, re.S)[0]
    answer = examples.answer(question)
    assert (answer.text, answer.markdown) == (text, markdown)


@pytest.mark.parametrize(
    "page",
    [
        ROOT / "README.md",
        *(ROOT / "docs" / name for name in ("questions.md", "threads.md", "files.md", "issues.md", "search.md")),
    ],
    ids=lambda page: page.name,
)
def test_the_exchanges_shown_are_real(examples, page):
    blocks = re.findall(r"^```text\n(> .*?)\n```", page.read_text("utf-8"), re.S | re.M)
    assert blocks
    for block in blocks:
        answer = login = None
        for question, shown in re.findall(r"^> (.*)\n((?:(?!> ).*\n?)*)", block, re.M):
            answer = examples.answer(question, answer and answer.context, login=login)
            login = login if answer.login is None else answer.login
            answer = examples.attach(answer, EVERY_REPOSITORY) if answer.export else answer
            said = [line for line in shown.strip().split("\n") if not line.startswith("  [")]
            assert answer.text.split("\n")[: len(said)] == said


def test_the_answers_from_code_shown_are_real(spool):
    blocks = re.findall(r"^````text\n(.*?)\n````", (ROOT / "docs" / "code.md").read_text("utf-8"), re.S | re.M)
    assert blocks
    for block in blocks:
        answer = None
        for question, shown in re.findall(r"^> (.*)\n((?:(?!> ).*\n?)*)", block, re.M):
            answer = spool.answer(question, answer and answer.context)
            assert answer.text == shown.strip()


def test_the_readme_shows_the_start_of_a_real_answer_from_code(spool):
    question, shown = re.findall(r"^````text\n> (.*?)\n(.*?)\n````", PAGES[0].read_text("utf-8"), re.S | re.M)[0]
    assert spool.answer(question).text.startswith(f"{shown}\n")


def test_the_file_shown_is_real(examples):
    page = (ROOT / "docs" / "files.md").read_text("utf-8")
    question, shown = re.findall(r'`prcite ask "([^"]*)".*\n\n```csv\n([^`]*)', page)[0]
    file = examples.attach(examples.answer(f"{question} as csv"), EVERY_REPOSITORY).attachment
    assert file.content.decode("utf-8-sig").splitlines() == shown.splitlines()


def test_the_digest_shown_is_real(examples):
    due = int(datetime(2025, 6, 23, 9, tzinfo=UTC).timestamp())
    with examples.reading_aside(EVERY_REPOSITORY) as catalog:
        edition = landings(Digest(1, 2, Topic.LANDED, "", 7, due, due), due, None, catalog)
    assert f"what landed\n{edition.answer.text}\n```" in (ROOT / "docs" / "digests.md").read_text("utf-8")
