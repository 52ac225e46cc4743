import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from prcite_bot.faces.discord.escaping import escape, escape_within
from prcite_bot.faces.discord.rendering import render
from tests.builders import FIXTURES, comment, rest, review


def markup_in(text):
    return {token.type for token in MarkdownIt().enable("strikethrough").parseInline(text)[0].children} - {
        "text",
        "code_inline",
    }


def sources(embed):
    return "\n".join(field.value for field in embed.fields)


@given(
    st.lists(st.sampled_from([*"\\*_~`[]()<>! a#", "](https://evil.example)", "``", "<@1>"]), max_size=14).map("".join)
)
def test_escaped_text_holds_no_markup(text):
    assert not markup_in(f"a {escape(text)} a")
    assert not markup_in(f"{escape(text)} and {escape(text)}")
    assert len(escape_within(text, 9)) <= 9


@pytest.mark.parametrize(
    "live", ["<@222>", "<#1>", "<t:1:R>", "</ask:1>", "@everyone", "||spoiler||", "https://evil.example", ":smile:"]
)
def test_discords_own_syntax_is_escaped_and_reads_the_same(live):
    assert escape(live) != live
    assert escape(live).replace("\\", "") == live


def test_an_answer_has_a_linked_title_a_colour_and_no_quote_twice(engine_over):
    answer = engine_over((FIXTURES / "extract.txt").read_text("utf-8"), vectors=False).answer("what did #4821 fix?")
    embed = render(answer)
    assert (embed.title, embed.url) == (r"\[net\] Reuse idle sockets", "https://github.com/acme/relay/pull/4821")
    assert (embed.author.name, embed.colour.value, embed.footer.text) == (
        "acme/relay#4821 · merged",
        0x8250DF,
        "From page0.txt",
    )
    whole = "\n".join([embed.title, embed.description, sources(embed)])
    assert [
        whole.count(words)
        for words in ("Reuse idle sockets", "doubled the café", "merged this pull request in 99cc03e")
    ] == [1, 1, 1]


def test_markdown_in_a_title_is_shown_literally(engine_over):
    title = "Speed up __len__ for *args [v2](x)"
    answer = engine_over(rest(title=title), vectors=False).answer("who wrote #12?")
    embed = render(answer)
    assert (markup_in(embed.title), embed.title.replace("\\", ""), embed.url) == (set(), title, rest()["html_url"])
    assert answer.as_json()["pull_requests"][0]["title"] == title


@pytest.mark.parametrize(
    "question",
    [
        "what did #12 fix?",
        "labels of #12",
        "who reviewed #12?",
        "who approved #12, #13, #14 and #15?",
        "list the top 10 open PRs",
    ],
)
def test_huge_prs_fit_and_every_marker_keeps_its_source(engine_over, question):
    people = [f"r_{number}" for number in range(90)]
    fields = {
        "title": ("buf[7] " + "*_" * 128)[:256],
        "body": "The [pool] *leaks* _sockets_ " * 700,
        "labels": [{"name": f"_{number}_"} for number in range(40)],
        "review_data": [review(name, "APPROVED", id=10**18 + at) for at, name in enumerate(people)],
        "comment_regular_data": [comment(f"c{name}", "*_ _* " * 40, id=10**18 + at) for at, name in enumerate(people)],
    }
    answer = engine_over(
        *(rest(number, repo=f"acme/{'r' * 90}", **fields) for number in range(12, 24)), vectors=False
    ).answer(question)
    embed = render(answer)
    assert len(embed.title or "") <= 256
    assert len(embed.description) <= 4096
    assert len(embed.fields) <= 25
    assert all(len(field.value) <= 1024 for field in embed.fields)
    assert len(embed) <= 6000
    shown, listed = (set(re.findall(r"(?<![\\\w])\[(\d+)\]", text)) for text in (embed.description, sources(embed)))
    assert shown == listed != set()
    unlinked = re.sub(
        r"\[([^\[\]]+)\]\(https://github\.com/acme/r{90}/pull/\d+(?:#[a-z]+-\d+)?\)",
        r"\1",
        embed.description + sources(embed),
    )
    assert "github.com" not in unlinked  # no link was cut
    assert unlinked.replace("\\", "").startswith(answer.text.partition("\n")[0])
