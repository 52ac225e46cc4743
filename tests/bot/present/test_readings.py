"""Answers that rest on how a dump was read."""

from tests.builders import rest

MERGE_REQUEST = "https://gitlab.test/acme/net/dock/-/merge_requests/31"


def test_one_app_is_ranked_once_and_co_authors_and_other_hosts_are_told(engine_over):
    bumps = [rest(n, user={"login": login}) for n, login in enumerate(("renovate[bot]", "app/renovate", "renovate"), 1)]
    engine = engine_over(
        *bumps,
        rest(12, commits=[{"message": "Retry\n\nCo-authored-by: Bo Tran <bo@mail.test>"}]),
        {"iid": 31, "title": "Cap it", "author": {"username": "dev-a"}, "web_url": MERGE_REQUEST},
        vectors=False,
    )
    groups = engine.answer("who opened the most PRs?").as_json()["groups"]
    assert [(group["key"], group["value"]) for group in groups] == [("renovate[bot]", 3), ("dev-a", 2)]
    assert engine.answer("who wrote #12?").text.startswith(
        "#12 was opened by dev-a [1] and co-authored by Bo Tran [2]."
    )
    for question in ("who wrote !31?", f"who wrote {MERGE_REQUEST}/diffs", "who wrote merge request 31?"):
        assert engine.answer(question).as_json()["citations"][0]["url"] == MERGE_REQUEST
    assert engine.answer("who wrote 修正#12の件?").pulls[0].number == 12


def test_a_ranking_of_nobody_says_so(engine_over):
    answer = engine_over(rest(1, review_data=[]), vectors=False).answer("who reviewed the most PRs?")
    assert answer.text.startswith("The data holds no reviews for the 1 PR")


def test_having_a_label_is_no_yes_to_having_only_that(engine_over):
    engine = engine_over(rest(12, labels=[{"name": "bug"}, {"name": "docs"}]), vectors=False)
    assert engine.answer("is #12 labelled bug?").text.startswith("Yes")
    only = engine.answer("is #12 only labelled bug?").text
    assert "docs" in only and not only.startswith("Yes")
