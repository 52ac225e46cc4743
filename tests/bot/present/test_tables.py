"""What a PR's author wrote stays text in a file."""

import csv
import io
import json

import pytest
from markdown_it import MarkdownIt

from prcite_bot.present.tables import Table, encoded


def written(title, form):
    row = {"number": 12, "title": title, "labels": [title, "bug"], "url": "https://git.example/a (b)|c"}
    return encoded(Table("PRs", "pull_requests", [row], {}), form).decode("utf-8-sig")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "title", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", "\r\n =1", "＝1", "\x00=1", 'a;"=1', "a;=1;"]
)
def test_no_cell_starts_a_formula(title, separator):
    rows = list(csv.reader(io.StringIO(written(title, "csv")), delimiter=separator))
    assert len(rows) == 2
    assert [cell for cell in rows[1] if cell.lstrip(' "').startswith(tuple("=+-@＝"))] == []


def test_ordinary_cells_are_unchanged():
    title = 'Use "a-b", not c = d; café'
    assert next(csv.DictReader(io.StringIO(written(title, "csv"))))["title"] == title


@pytest.mark.parametrize("title", ["a | b \\| c", "[x](https://example.org) <img src=x> &amp;", "__len__ `*args*`"])
def test_markdown_shows_a_title_as_it_was_written(title):
    tokens = MarkdownIt().enable("table").parse(written(title, "md"))
    link, cell, _ = [token.children for token in tokens if token.type == "inline"][-3:]
    assert [(part.type, part.content) for part in cell] == [("text", title)]
    assert [part.type for part in link] == ["link_open", "text", "link_close"]


def test_json_is_exact_and_cannot_act_on_a_terminal():
    text = written(title := "=1\x1b[2J\u202e", "json")
    assert (json.loads(text)["pull_requests"][0]["title"], text.replace("\n", "").isprintable()) == (title, True)
