import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from prcite_bot.faces.discord.escaping import escape, escape_within
from prcite_bot.faces.discord.rendering import render
from tests.builders import FIXTURES, comment, page, rest, review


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
    assert (embed.author.name, embed.colour.value) == ("acme/relay#4821 · merged", 0x8250DF)
    assert embed.footer.text.startswith("Cited: description, ")
    whole = "\n".join([embed.title, embed.description, sources(embed)])
    assert [
        whole.count(words)
        for words in ("Reuse idle sockets", "doubled the café", "merged this pull request in 99cc03e")
    ] == [1, 1, 1]


def test_quotes_are_set_as_quotes_and_markers_lead_to_their_comments(engine_over):
    row = rest(comment_regular_data=[comment("bo", "NACK. This *doubles* the memory that every idle socket holds.")])
    embed = render(engine_over(row, vectors=False).answer("why are people against #12?"))
    marker = "[[1]](https://github.com/acme/relay/pull/12#issuecomment-104)"
    assert embed.description.split("\n")[:4] == [
        "**bo, against, on 2024-01-04:**",
        rf"> NACK. This \*doubles\* the memory that every idle socket holds. {marker}",
        "",
        f"Against (1): bo {marker}.",
    ]
    assert (embed.fields, embed.footer.text) == ([], "Cited: comment")


def test_a_marker_with_no_link_names_its_file(engine_over):
    embed = render(engine_over(page(), vectors=False).answer("what did #12 fix?"))
    assert "[1]" in embed.description
    assert sources(embed).startswith("[1] ")
    assert "in page0.txt" in sources(embed)


def test_a_list_shows_ten_with_one_link_each(engine_over):
    embed = render(engine_over(*(rest(number) for number in range(12, 24)), vectors=False).answer("list open PRs"))
    assert [line.count("](") for line in embed.description.split("\n") if line.startswith("•")] == [1] * 10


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
def test_huge_prs_fit_and_no_link_is_cut(engine_over, question):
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
    unlinked = re.sub(
        r"\[(\[\d+\]|[^\[\]]+)\]\(https://github\.com/acme/r{90}/pull/\d+(?:#[a-z]+-\d+)?\)",
        r"\1",
        embed.description + sources(embed),
    )
    assert "github.com" not in unlinked

    def words(text):
        return re.sub(r"\[\d+\]|[\W_]", "", text)

    assert words(unlinked).startswith(words(answer.text.partition("\n")[0]))
