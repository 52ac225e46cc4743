"""A floor under the answers to `questions.jsonl`, which is model-labelled. Lowering it is a decision."""

import json
import re
from pathlib import Path

import pytest

from prcite_bot.present.model import FIRST_LINE_LIMIT
from prcite_index.model.text import squash
from tests.builders import ROOT, converse

CASES = [json.loads(line) for line in (Path(__file__).parent / "questions.jsonl").read_text("utf-8").splitlines()]
FLOORS = {
    "fact": 0.9,
    "followup": 0.9,
    "purpose": 0.9,
    "count": 0.9,
    "search": 0.65,
    "discussion": 0.75,
    "review": 0.9,
    "links": 0.9,
    "decline": 0.9,
}


@pytest.fixture(scope="module")
def answers(examples):
    return [(case, converse(examples, *case["turns"]).as_json()) for case in CASES]


def is_right(case, answer):
    text, first = answer["text"], [pull["number"] for pull in answer["pull_requests"][:1]]
    return (
        answer["status"] in case.get("status", ["answered"])
        and ("prs" not in case or bool(set(first) & set(case["prs"])))
        and answer["total"] == case.get("total", answer["total"])
        and all(re.search(pattern, text.partition("\n")[0], re.I) for pattern in case.get("first_line", []))
        and all(re.search(pattern, text, re.I) for pattern in case.get("text", []))
        and not any(re.search(pattern, text, re.I) for pattern in case.get("not_text", []))
    )


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_share_of_right_answers(answers, kind):
    asked = [(case, answer) for case, answer in answers if case["kind"] == kind]
    missed = [(case["turns"], answer["text"]) for case, answer in asked if not is_right(case, answer)]
    assert 1 - len(missed) / len(asked) >= FLOORS[kind], missed


def test_every_quote_stands_in_its_source(answers):
    sources = {path.name: squash(path.read_text("utf-8")) for path in (ROOT / "examples" / "pages").iterdir()}
    rows = {
        row["number"]: row
        for path in (ROOT / "examples").glob("*.jsonl")
        for row in map(json.loads, path.read_text("utf-8").splitlines())
    }

    def leaves(value):
        inner = value.values() if isinstance(value, dict) else value
        return (
            [leaf for item in inner for leaf in leaves(item)]
            if isinstance(value, dict | list)
            else [squash(str(value))]
        )

    for _, answer in answers:
        assert len(answer["text"].partition("\n")[0]) <= FIRST_LINE_LIMIT
        assert answer["citations"] or answer["status"] != "answered" or answer["total"] is not None
        for cited in answer["citations"]:
            texts = [sources[cited["source"]]] if cited["source"] in sources else leaves(rows[cited["number"]])
            assert any(squash(cited["quote"]) in text for text in texts), cited
            assert f" [{cited['marker']}]" in answer["text"]
