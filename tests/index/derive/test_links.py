"""Which words make a link, and which PRs it ties together, over real SQLite."""

from contextlib import ExitStack

import pytest

from prcite_index.query.links import backports, landed_reverts, links_from, links_to, with_relands
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing
from tests.builders import comment, index, jsonl, merged, rest, write

LATER = dict.fromkeys(("merged_at", "closed_at", "updated_at"), "2024-03-01T00:00:00Z")
MAIN, STABLE = {"base": {"ref": "main"}}, {"base": {"ref": "release-1.4"}}
URL = "https://github.com/acme/relay/pull"
SHA = merged(12)["merge_commit_sha"]
BOT = "porter[bot]"


def closed(number, title="Keep the queue in memory", **fields):
    return rest(number, title, state="closed", closed_at="2024-01-20T00:00:00Z", **fields)


def later(body="", title="Fix the sender", number=30, **fields):
    return merged(number, title, body=body, **MAIN | LATER | fields)


def after_the_merge(login, body):
    return comment(login, body, created_at="2024-02-02T00:00:00Z")


@pytest.fixture
def catalog_of(tmp_path):
    """#12 was merged, #13 closed and #14 is open, unless the rows say otherwise."""

    def build(*rows, scope=None):
        usual = [merged(12, **MAIN), closed(13, **MAIN), rest(14, "Cap the queue", **MAIN)]
        by_url = {row.get("html_url", row["number"]): row for row in [*usual, *rows]}
        index(tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*by_url.values())))
        return Catalog(stack.enter_context(writing(tmp_path / "data")), scope)

    with ExitStack() as stack:
        yield build


def pull(catalog, number):
    return catalog.by_number(number)[0].pull


def both_ways(catalog, actor=30):
    """The actor's links to indexed PRs, each of which must also be found from its subject."""
    found = [link for link in links_from(pull(catalog, actor), catalog) if link.subject]
    theirs = [
        (link.kind, number)
        for number in (12, 13, 14)
        for link in links_to(pull(catalog, number), catalog)
        if link.actor and link.actor.number == actor
    ]
    assert sorted(theirs) == sorted((link.kind, link.subject.number) for link in found)
    return ", ".join(f"{'part ' * link.partial}{link.kind} {link.subject.number}" for link in found)


@pytest.mark.parametrize(
    ("body", "links"),
    [
        ("Reverts acme/relay#12", "revert 12"),
        (f"This reverts commit {SHA}.", "revert 12"),
        ("This patch partially reverts the change in #12.", "part revert 12"),
        (f"Fixes #99 by reverting [#12]({URL}/12).", "revert 12"),
        ("We could revert #12 instead.", ""),
        ("This doesn't revert #12.", ""),
        ("Checked the speed (revert #12 separately).", ""),
        ("Should we revert #12?", ""),
        ("~~Reverts #12~~ Fixes it properly.", ""),
        ("> Reverts #12\n\nNo need.", ""),
        ("```\nReverts #12\n```", ""),
        ("#99 reverted #12, and the tests are slow again.", ""),
        ("Reverts other/fork#12", ""),
        ("Reverts vim#12", ""),
        ("Reverts https://git.example.org/acme/relay/pull/12", ""),
        ("Reverts #13", ""),
        (f'* Add a cap\n\n* Revert "Retry"\n\nThis reverts commit {SHA}.', ""),
        ("Reland of https://github.com/acme/relay/issues/12, with a test.", "reland 12"),
        ("This reverts the revert of #12.", "reland 12"),
        ("Resubmission of #13.", "successor 13"),
        ("Fixes #99, supersedes #13.", "successor 13"),
        ("This is a rebased version of @dev-b's #13.", "successor 13"),
        ("Closes #13", "successor 13"),
        ("Closes #12", ""),
        ("Continues #13", "successor 13"),
        ("Continues the work in #12", "follow_up 12"),
        ("A simpler alternative to #13 and #14.", "alternative 13, alternative 14"),
        ("Split out from #14 to ease review.", "split 14"),
        ("Breaking this out of #14.", "split 14"),
        (f"Small follow-up to {URL}/12#discussion_r7.", "follow_up 12"),
        ("See #99, which was a follow-up to #12.", ""),
        ("Fix a regression from GH-12.", "blame 12"),
        ("The build was broken\nby PR #12.", "blame 12"),
        ("#12 broke the Windows build.", "blame 12"),
        ("#12 accidentally introduced a nasty bug in the sender.", "blame 12"),
        ("Fixes a leak that was introduced in #12.", "blame 12"),
        ("Since #12, the sender crashes on an empty queue.", "blame 12"),
        ("Uses the helper introduced in #12.", ""),
        ("Since #12 we log each attempt.", ""),
        ("Adds a regression test for #12.", ""),
        ("This is not a regression from #12.", ""),
        ("#12 broke out the sender into a module.", ""),
        ("A regression from #14.", ""),
        ("Depends on:\n- [x] #12\n- [ ] #14", "dependency 12, dependency 14"),
        ("**Based on #14**, so review the last commit.", "dependency 14"),
        ("Based on a suggestion in #14.", ""),
        ("This no longer depends on #14.", ""),
        ("Cherry-picked from #14.", ""),
        ("Backport of #12", ""),
        ("Similar to #12. See also #13, and thanks to #14.", ""),
    ],
)
def test_a_description(catalog_of, body, links):
    catalog = catalog_of(later(body))
    assert both_ways(catalog) == links
    assert all(link.statement.words.quote in body for link in links_from(pull(catalog, 30), catalog))


def test_since_is_blame_only_in_a_fix(catalog_of):
    assert both_ways(catalog_of(later("Since #12, a send fails when the queue is full.", "Document limits"))) == ""


@pytest.mark.parametrize(
    ("title", "fields", "links"),
    [
        ('Revert "Retry on timeout"', {}, "revert 12"),
        ('revert: "Another title by now (#12)"', {}, "revert 12"),
        ('Revert "Merge pull request #12 from dev-a/retries"', {}, "revert 12"),
        ('[core] Back out "Retry on timeout"', {}, "revert 12"),
        ("Revert the retries", {"head": {"ref": "revert-12-retries"}}, "revert 12"),
        ("Retry less", {"head": {"ref": "revert-12-retries"}}, ""),
        ('Revert "Fix a regression from #12"', {}, ""),
        ('Revert "Cap the queue"', {}, ""),
        ('Revert "Revert "Retry on timeout""', {}, "reland 12"),
        ("[reland] Retry on timeout", {}, "reland 12"),
        ("Retry on timeout", {"body": f"This reverts commit {SHA}."}, ""),
        ("[1.4] Retry on timeout (GH-12)", STABLE, "backport 12"),
        ("[release/1.4] Retry on timeout", STABLE, "backport 12"),
        ("Retries", STABLE | {"head": {"ref": "backport-12-to-release-1.4"}}, "backport 12"),
        ("Retries", STABLE | {"body": f"(cherry picked from commit {SHA})"}, "backport 12"),
        ("Retries", STABLE | {"body": "Automated cherry pick of #12 on release-1.4."}, "backport 12"),
        ("Retries", STABLE | {"body": "Backport of #12.\n\nFollow-up to #13."}, "backport 12"),
        ("1.4 backports", STABLE | {"body": f"So far.\n\n* {URL}/12 - retries, see #13"}, "backport 12"),
    ],
)
def test_a_title_or_a_branch(catalog_of, title, fields, links):
    assert both_ways(catalog_of(later(title=title, **fields))) == links


@pytest.mark.parametrize(
    ("subject", "remark", "links"),
    [
        (closed(13), comment("dev-b", "Closing this in favour of #30."), "successor 13"),
        (closed(13), comment("dev-b", f"Thanks! Superseded by {URL}/30"), "successor 13"),
        (closed(13), comment("dev-b", "This was done in #30.", 20), "successor 13"),
        (closed(13), comment("dev-b", "I am in favour of #30."), ""),
        (closed(13), comment("dev-b", "Could this be replaced by #30?"), ""),
        (closed(13), comment(BOT, "Conflicts with: replaced by #30"), ""),
        (rest(14), comment("dev-b", "Closing in favor of #30."), ""),
        (merged(12), after_the_merge("dev-b", "Reverted in #30."), "revert 12"),
        (merged(12), comment("dev-b", "That hunk was reverted in #30."), ""),
        (merged(12), after_the_merge("dev-b", "Backported to 1.4 as part of #30."), "backport 12"),
        (merged(12), after_the_merge(BOT, "Successfully created backport PR for `1.4`:\n- #30"), "backport 12"),
        (merged(12), after_the_merge("dev-b", "Follow-up in #30."), "follow_up 12"),
    ],
)
def test_a_comment(catalog_of, subject, remark, links):
    assert both_ways(catalog_of(subject | {"comment_regular_data": [remark]}, later())) == links


@pytest.mark.parametrize(
    ("remark", "found"),
    [
        (after_the_merge(BOT, "Backport failed for `release-1.4`, sorry."), [("failed_backport", "release-1.4")]),
        (after_the_merge(BOT, "@dev-a your PR has been successfully reverted."), [("revert", None)]),
        (after_the_merge("dev-b", "Heads-up: this broke the ARM build."), [("blame", None)]),
        (after_the_merge("dev-b", "I wonder if this broke the ARM build."), []),
        (comment("dev-b", "This breaks the ARM build."), []),
    ],
)
def test_what_no_pr_did(catalog_of, remark, found):
    catalog = catalog_of(merged(12, comment_regular_data=[remark]))
    assert [(link.kind, link.branch) for link in links_to(pull(catalog, 12), catalog)] == found


@pytest.mark.parametrize("first", [0, 1])
def test_links_hold_whichever_was_indexed_first(tmp_path, first):
    rows = [merged(12), later(f"This reverts commit {SHA[:9]}.", "Revert: the retries")]
    for row in (rows[first], rows[1 - first]):
        index(tmp_path / "data", write(tmp_path, f"{row['number']}.json", row))
    with writing(tmp_path / "data") as db:
        assert [
            link.actor.number
            for link in landed_reverts(pull(Catalog(db, EVERY_REPOSITORY), 12), Catalog(db, EVERY_REPOSITORY))
        ] == [30]


def test_a_revert_with_a_lower_number(catalog_of):
    assert both_ways(catalog_of(later(f"This reverts commit {SHA}.", "Reverted retries", 5)), 5) == "revert 12"


def test_a_title_yields_to_an_exact_name_and_means_the_latest_before(catalog_of):
    namesake = merged(20, **MAIN, merged_at="2024-02-10T00:00:00Z")
    by_title, by_number = (
        later(title='Revert "Retry on timeout"'),
        later("Reverts #12", 'Revert "Retry on timeout"', 31),
    )
    catalog = catalog_of(namesake, by_title, by_number)
    reverters = {number: landed_reverts(pull(catalog, number), catalog) for number in (12, 20)}
    assert {number: [link.actor.number for link in links] for number, links in reverters.items()} == {
        12: [31],
        20: [30],
    }


def test_one_commit_of_several_is_a_part(catalog_of):
    subject = merged(12, commits=3, head={"ref": "retries", "sha": "b2" * 20})
    assert (
        both_ways(catalog_of(subject, later(f"This reverts commit {'b2' * 20}.", "Revert a test"))) == "part revert 12"
    )


def test_the_revert_of_a_revert_is_a_reland(catalog_of):
    catalog = catalog_of(later("Reverts #12"), later("Reverts #30", "Bring retries back", 31))
    links = with_relands(links_to(pull(catalog, 12), catalog), catalog)
    assert [(link.kind, link.actor.number) for link in links] == [("revert", 30), ("reland", 31)]


def test_only_what_landed_has_taken_effect(catalog_of):
    catalog = catalog_of(rest(30, body="Reverts #12"), closed(31, body="Backport of #12", **STABLE))
    assert landed_reverts(pull(catalog, 12), catalog) == []
    assert [(link.branch, link.landed) for link in backports(pull(catalog, 12), catalog)] == [("release-1.4", False)]


@pytest.mark.parametrize(("scope", "kinds"), [(None, ["blame"]), (frozenset({"github.com/acme/relay"}), [])])
def test_another_repository_can_blame_but_not_revert_and_only_within_the_scope(catalog_of, scope, kinds):
    body = "A regression from acme/relay#12.\n\nReverts acme/relay#12.\n\nFollow-up to #12."
    catalog = catalog_of(later(body, repo="acme/dock"), scope=scope)
    assert [link.kind for link in links_to(pull(catalog, 12), catalog)] == kinds


def test_a_stack_is_found_from_a_pr_that_does_not_list_it(catalog_of):
    body = "Stack from ghstack:\n* **#30 Top**\n* #14 Bottom\n\nSend less."
    assert both_ways(catalog_of(later(body))) == "stack 14"


@pytest.mark.parametrize("piece", ["#1 ", "#12, ", "[", "~", "~~a ", "revert ", "a:", "\n- #12", "\n", "¤§ #12 "])
def test_endless_repetition_makes_no_link(catalog_of, piece):
    assert both_ways(catalog_of(later(piece * 20_000 + "x #12", piece * 50))) == ""


def test_prose_closes_what_github_did_not_link(one):
    assert [fact.value for fact in one(rest(body="Fixes #3", closingIssuesReferences=[])).closes] == ["#3"]
