"""Release notes, from a query to the Markdown."""

import re
from contextlib import ExitStack, closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from prcite_bot.present import notes
from prcite_bot.present.changelog import as_text
from prcite_index.query import notes as noting
from prcite_index.query import syntax
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import index, jsonl, merged, rest, write
from tests.repos import Repo


def landed(number, title, day="02-10", by="dev-a", labels=(), base="main", body="", **fields):
    times = dict.fromkeys(("merged_at", "closed_at", "updated_at"), f"2024-{day}T00:{number % 60:02}:00Z")
    said = {"user": {"login": by}, "labels": [{"name": name} for name in labels], "base": {"ref": base}, "body": body}
    return merged(number, title, **times, **said, **fields)


@pytest.fixture
def notes_of(tmp_path):
    def build(*rows, query="merged:2024-02", clone=None):
        index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*rows)), *([clone] if clone else []))
        catalog = Catalog(held.enter_context(closing(open_index(tmp_path / "data"))), EVERY_REPOSITORY)
        asked = syntax.parse(f"{query} measure:notes")
        return notes.present(asked, noting.notes_for(asked, catalog), catalog)

    with ExitStack() as held:
        yield build


def body(answer):
    """The document's lines after its title, with each link as its label."""
    return [line for line in re.sub(r"\[(#\d+)\]\(\S+?\)", r"\1", answer.markdown).split("\n")[1:] if line]


def listed(answer):
    return [int(number) for number in re.findall(r"^- .*? \(\[#(\d+)\]", answer.markdown, re.M)]


def test_conventional_titles_go_by_type_and_scope_after_what_breaks(notes_of):
    answer = notes_of(
        landed(1, "fix(pool): close idle sockets"),
        landed(2, "docs: explain retries (#2)", by="relay-deps[bot]"),
        landed(3, "fix(cli): quote paths"),
        landed(4, "feat(api)!: drop v1"),
        landed(5, "Feature: add a gauge"),
        landed(6, "fix: rename a key", body="Tidier.\n\nBREAKING CHANGE: `ttl` is now `max_age`"),
        landed(7, "perf: cache routes", body="BREAKING CHANGE: none", labels=["non-breaking"]),
        landed(8, "Need Go 1.22", labels=["breaking change 💥"]),
        landed(9, "wallet: add a lock"),
        landed(10, "wallet: add a key"),
        landed(11, "gui: add a tab"),
        rest(12, "feat: still open"),
    )
    assert body(answer) == [
        "### Breaking changes",
        "- feat(api)!: drop v1 (#4) by @dev-a",
        "- fix: rename a key (#6) by @dev-a",
        "  - `ttl` is now `max_age`",
        "- Need Go 1.22 (#8) by @dev-a",
        "### Features",
        "- add a gauge (#5) by @dev-a",
        "### Bug fixes",
        "- **cli:** quote paths (#3) by @dev-a",
        "- **pool:** close idle sockets (#1) by @dev-a",
        "### Performance",
        "- cache routes (#7) by @dev-a",
        "### Documentation",
        r"- explain retries (#2) by relay-deps\[bot\]",
        "### wallet",
        "- add a lock (#9) by @dev-a",
        "- add a key (#10) by @dev-a",
        "### Other changes",
        "- gui: add a tab (#11) by @dev-a",
    ]
    assert (answer.total, answer.attachment.content.decode()) == (11, answer.markdown)
    assert [cited.field for cited in answer.markers] == ["title", "description", "labels"]


@pytest.mark.parametrize(
    ("group", "headings"),
    [("", ["bug", "docs", "Other changes"]), ("group:prefix", ["Bug fixes", "Other changes"]),
     ("group:author", ["dev-a", "dev-b"])],
)  # fmt: skip
def test_plain_titles_go_by_label_unless_asked_otherwise(notes_of, group, headings):
    answer = notes_of(
        landed(1, "fix: close idle sockets", labels=["bug", "pool"]),
        landed(2, "Quote paths", labels=["bug", "needs backport"]),
        landed(3, "Explain retries", labels=["docs"], by="dev-b"),
        landed(4, "Tidy up", labels=["needs backport"]),
        query=f"merged:2024-02 {group}",
    )
    assert (re.findall(r"### (.*)", answer.markdown), sorted(listed(answer))) == (headings, [1, 2, 3, 4])


CACHE = landed(1, "Cache the routes", labels=["feature"])


def revert(number=2, day="02-11", of=1, title='Revert "Cache the routes"', **fields):
    return landed(number, title, day, **{"body": f"Reverts acme/relay#{of}"} | fields)


@pytest.mark.parametrize(
    ("others", "query", "kept", "words"),
    [
        ([revert()], "merged:2024-02", [], "I left out 2 PRs for reverts in that span: #1 [1] (reverted by #2"),
        ([revert()], "merged:2024-02 label:feature", [], "I left out 1 PR"),
        ([revert(day="03-01")], "merged:2024-02", [1], "Still listed, with no whole revert in that span: #1"),
        ([revert(day="03-01")], "merged:2024-03", [2], "Reverts (1)"),
        ([revert(base="release-1.0")], "merged:2024-02", [1, 2], "They list 2 changes"),
        ([revert(body="This partially reverts #1.", title="Spare old routes")], "merged:2024-02", [1, 2], "partly"),
        ([revert(title="Look routes up in a trie")], "merged:2024-02", [2], "I left out 1 PR"),
        ([revert(), revert(3, "02-12", 2, 'Reapply "Cache the routes"')], "merged:2024-02", [1], "I left out 2 PRs"),
        ([revert(), landed(3, 'Reland "Cache the routes"', "02-12")], "merged:2024-02", [3], "I left out 2 PRs"),
        ([revert(title="revert: use the old table", body="")], "merged:2024-02", [1, 2], "which PR is reverted by #2"),
        ([rest(2, 'Revert "Cache the routes"', body="Reverts #1")], "merged:2024-02", [1], "They list 1 change"),
    ],
)
def test_reverts(notes_of, others, query, kept, words):
    answer = notes_of(CACHE, *others, query=query)
    assert sorted(listed(answer)) == kept
    assert words in answer.text


def test_a_release_leaves_out_what_a_pushed_commit_reverted(notes_of, tmp_path):
    repo = Repo.new(tmp_path / "relay")
    repo.squash("feat: open a pool (#1)")
    repo.tag("v1.0.0")
    repo.squash("fix: close idle sockets (#2)")
    undone = repo.revert(repo.squash("feat: cache the routes (#3)"))
    repo.tag("v1.1.0")
    answer = notes_of(rest(4), query="release:v1.1", clone=repo.path)
    assert (answer.markdown.split("\n")[0], listed(answer)) == ("## v1.1.0", [2])
    assert f"#3 (reverted by the commit {undone[:7]}" in answer.text


def test_a_conventional_revert_may_name_its_change_by_scope_and_words_alone(notes_of):
    titles = ["fix(cli): drain the input", "fix(pool): drain the input", "revert(cli): drain the input"]
    assert listed(notes_of(*(landed(number, title) for number, title in enumerate(titles, start=1)))) == [2]


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("base:release-1.4", ["- **pool:** close idle sockets (#2, backport of #1) by @dev-b",
                              "- Backport the clock fix (#3), backported by @dev-c",
                              "- Bump the version (#4) by @dev-c"]),
        ("merged:2024-02-10", ["- **pool:** close idle sockets (#1, backported in #2) by @dev-b"]),
    ],
)  # fmt: skip
def test_a_backport_is_its_originals_change(notes_of, query, lines):
    answer = notes_of(
        landed(1, "fix(pool): close idle sockets", by="dev-b"),
        landed(2, "[1.4] Backport the pool fix", by="ports[bot]", base="release-1.4", body="Backport of #1."),
        landed(3, "Backport the clock fix", "02-11", by="dev-c", base="release-1.4"),
        landed(4, "[1.4] Bump the version", "02-11", by="dev-c", base="release-1.4"),
        query=query,
    )
    assert [line for line in body(answer) if line[0] == "-"] == lines


def test_only_a_first_merged_pr_is_thanked_and_only_where_the_data_can_tell(notes_of):
    span = [
        landed(11, "Old hand"),
        landed(12, "First", by="dev-new"),
        landed(13, "Second", by="dev-new"),
        landed(14, "Bump", by="deps[bot]"),
        landed(15, "Staff", by="dev-staff", author_association="MEMBER"),
    ]
    blind = notes_of(*span)
    assert ("Thanks" in blind.markdown, "too little from before these PRs" in blind.text) == (False, True)
    early = [landed(number, "Early", "01-10") for number in range(1, 6)]
    answer = notes_of(*span, *early)
    assert body(answer)[-2:] == ["### New contributors", "- Thanks to @dev-new for their first contribution, #12"]
    anonymous = notes_of(*span, *early, *(merged(number, user=None) for number in (6, 7)))
    assert ("Thanks" in anonymous.markdown, "have no author" in anonymous.text) == (False, True)


def test_the_limit_is_stated_in_the_answer_and_in_the_document(notes_of, monkeypatch):
    monkeypatch.setattr(noting, "MOST_NOTED", 2)
    answer = notes_of(*(landed(number, "Tidy up") for number in (1, 2, 3)))
    assert (answer.total, listed(answer)) == (3, [2, 3])
    assert all("Only the newest 2 of the 3 PRs" in text for text in (answer.text, answer.markdown))


def test_no_merged_prs_give_no_document(notes_of):
    answer = notes_of(CACHE, rest(2), query="is:open")
    assert (answer.total, answer.markdown, answer.attachment) == (0, None, None)
    assert "only merged PRs" in answer.text


def test_no_login_pings_a_channel(notes_of):
    assert body(notes_of(landed(1, "Tidy up", by="everyone")))[-1] == "- Tidy up (#1) by everyone"


MARKUP = [*"`*_[]()<>|~#!\\&-. a1", "``", "@everyone", "<@123>", "https://x.test/a", "&amp;", "<b>", "[a](b)", "\n"]


@given(st.lists(st.sampled_from(MARKUP), max_size=12).map("".join))
def test_a_title_stays_text_and_mentions_nobody(title):
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(f"- {as_text(title)} (end)")
    (inline,) = [token for token in tokens if token.type == "inline"]
    assert len(tokens) == 7  # a list of one item of one paragraph
    assert {part.type for part in inline.children} <= {"text", "code_inline"}
    assert not any(re.search(r"@\w|\bhttps://\S", part.content) for part in inline.children if part.type == "text")
    shown = "".join(part.content for part in inline.children)
    assert re.sub(r"[\s`]", "", shown) == re.sub(r"[\s`]", "", f"{title}(end)")


def test_the_query_repeats_the_notes(examples):
    answer = examples.answer("release notes for v1.5, no bots, by author").as_json()
    assert "### priya-venkat" in answer["markdown"]
    assert examples.answer(answer["query"]).as_json() == answer


@pytest.mark.parametrize(
    ("question", "status"),
    [("release notes per month", "unsupported"), ("release notes by milestone", "unsupported"),
     ("update the changelog", "unsupported"), ("which PR updated the changelog?", "no_match")],
)  # fmt: skip
def test_near_misses_give_no_notes(examples, question, status):
    answer = examples.answer(question)
    assert (answer.status, answer.markdown) == (status, None)
