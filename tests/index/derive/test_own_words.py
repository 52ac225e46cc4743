"""What a PR says of itself, apart from what it denies and what it quotes."""

import pytest

from prcite_index.derive.links.statements import made
from prcite_index.model.text import plain_label
from prcite_index.store.terms import texts_of
from tests.builders import rest


@pytest.mark.parametrize(
    "body",
    [
        "This does not fix #7.",
        "It doesn’t fully resolve #7",
        "This does **not** close #7",
        "Filed, not fixed: #7",
        "Won't fix #7, or close #8.",
        "It neither fixes #7 nor closes #8.",
        "This is not meant to\nfix #7.",
        "Not sure if this fixes #7",
        "Does this fix #7?",
        "Rather than fix #7, it logs the cause.",
        "Write `Fixes #7` in the template.",
        "~~Fixes #7~~",
        "A follow-up will fix #7.",
        "PR #5 already fixed #7.",
        "<blockquote>\nFixes #7\n</blockquote>",
    ],
)
def test_a_keyword_that_is_denied_closes_nothing(one, body):
    assert one(rest(body=body)).closes == ()


@pytest.mark.parametrize(
    "body",
    [
        "Don't leak sockets fixes #7",
        "This not only fixes #7, but is faster.",
        "It does not fix #8, but fixes #7.",
        "Whether it is slow or not\nFixes #7",
        "Should fix #7.",
        "修正しました。Fixes #7です",
    ],
)
def test_a_denial_of_something_else_leaves_it(one, body):
    assert [fact.value for fact in one(rest(body=body)).closes] == ["#7"]


def test_a_revert_closes_nothing_by_the_title_that_it_quotes(one):
    assert one(rest(title='Revert "Fix #7 by retrying"')).closes == ()


NOTES = "- Stop losing the tail. Fixes #201\n- Reverts #11, which was slow"


@pytest.mark.parametrize(
    ("author", "body"),
    [
        ("dependabot[bot]", f"<details>\n<summary>Release notes</summary>\n\n{NOTES}\n</details>"),
        (
            "app/renovate",
            f"### Release Notes\n\n<details><summary>tinyq</summary>\n<details>a</details>\n\n{NOTES}</details>",
        ),
        ("dependabot[bot]", f"<details>\n<summary>Commits</summary>\n{NOTES}\n\n_Description has been truncated_"),
        ("dependabot", f"Changelog\nSourced from tinyq's changelog.\n{NOTES}"),
        ("dev-a", f"Upstream changelog:\n\n### 1.1.0\n{NOTES}\n\nThat is all."),
        ("dev-a", f"From tinyq's release notes:\n{NOTES}"),
        ("dev-a", f"<details><summary>Changelog</summary>\n\n{NOTES}\n</details>"),
    ],
)
def test_a_dependencys_changelog_is_not_the_prs_own_words(one, author, body):
    body = f"Takes the new tinyq. Fixes #7\n\n{body}"
    pull = one(rest(12, "Bump tinyq from 1.0.0 to 1.1.0", user={"login": author}, body=body))
    assert [fact.value for fact in pull.closes] == ["#7"]
    assert {str(statement.other) for statement in made(pull)} == {"#7"}
    assert "tail" not in "".join(texts_of(pull))
    assert all(paragraph in body for paragraph in pull.description.value.split("\n\n"))


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Keep the tail", "<details><summary>Release notes</summary>\n\nFixes #7\n</details>"),
        ("Update tinyq to 1.1", "## Release notes\n\nNone.\n\nFixes #7"),
    ],
)
def test_a_prs_own_release_notes_stay(one, title, body):
    pull = one(rest(12, title, body=body))
    assert (pull.description.value, [fact.value for fact in pull.closes]) == (body, ["#7"])


@pytest.mark.parametrize(
    ("label", "plain"),
    [("🐛 bug", "bug"), ("docs ✍️", "docs"), (":rocket: feature", "feature"), ("a:b:c", "a:b:c"), ("🔥", "🔥")],
)
def test_a_label_without_its_emoji(label, plain):
    assert plain_label(label) == plain
