"""From an issue to its original and its fixes."""

from contextlib import ExitStack, closing

import pytest

from prcite_index.derive.links.referrals import Role, referrals
from prcite_index.query.issues import State, fate
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import closed_issue as closed
from tests.builders import comment, index, issue, jsonl, merged, read, rest, write

FIX = merged(12, "Send it again", body="Fixes #7")
PLAIN = merged(12, "Send it again")
REVERT = merged(21, "Take it out", body="Reverts #12", merged_at="2024-03-01T00:00:00Z")


@pytest.fixture
def fate_of(tmp_path):
    def find(first, *others, scope=EVERY_REPOSITORY):
        index(tmp_path / "data", write(tmp_path, "dump.jsonl", jsonl(first, *others)))
        catalog = Catalog(opened.enter_context(closing(open_index(tmp_path / "data"))), scope)
        return fate(catalog.issues.by_number(first["number"])[0].pull, catalog)

    with ExitStack() as opened:
        yield find


@pytest.fixture
def referred(tmp_path):
    def find(row):
        (record,), _ = read(write(tmp_path, "issue.json", row), issues=True)
        return [(one.role, one.name.value) for one in referrals(record)]

    return find


@pytest.mark.parametrize(
    ("words", "role"),
    [
        ("Duplicate of #5", Role.ORIGINAL),
        ("Thanks! This is a dup of https://github.com/acme/relay/issues/5.", Role.ORIGINAL),
        ("Closing as a duplicate of #5", Role.ORIGINAL),
        ("Closing in favour of #5", Role.SUCCESSOR),
        ("This is already tracked in #5", Role.SUCCESSOR),
        ("Fixed by #5", Role.FIX),
        ("Closing, as this was fixed in #5.", Role.FIX),
        ("#5 fixed this.", Role.FIX),
        ("Is this a duplicate of #5?", None),
        ("This is not a duplicate of #5.", None),
        ("I don't think it is fixed by #5", None),
        ("Partially fixed by #5", None),
        ("Fixed by #5, but only on Linux", None),
        ("The next steps are tracked in #5", None),
        ("#4 was fixed by #5", None),
        ("> Duplicate of #5\n\nNo.", None),
        ("Related: #5", None),
    ],
)
def test_reads_where_a_closing_comment_refers_to(referred, words, role):
    assert referred(closed(7, words)) == ([(role, "5")] if role else [])


@pytest.mark.parametrize(
    "said",
    [
        comment("passer-by", "Duplicate of #5", day=31, author_association="NONE"),
        comment("noor-haddad", "Duplicate of #5", created_at="2023-06-01T00:00:00Z", author_association="MEMBER"),
    ],
)
def test_a_passer_by_or_an_old_comment_explains_no_closing(referred, said):
    assert not referred(closed(7, said))


@pytest.mark.parametrize(("reason", "found"), [("duplicate", [(Role.ORIGINAL, "5")]), ("completed", [])])
def test_a_bare_reference_names_the_original_of_a_marked_duplicate(referred, reason, found):
    assert referred(closed(7, "#5", reason=reason)) == found


@pytest.mark.parametrize(
    ("records", "state", "fixes"),
    [
        ([closed(), FIX], State.FIXED, [12]),
        ([closed(closedByPullRequestsReferences=[{"number": 12}]), PLAIN], State.FIXED, [12]),
        ([closed(7, "Fixed by #12"), PLAIN], State.FIXED, [12]),
        ([closed(7, "Presumably fixed by #12"), PLAIN], State.PROBABLY_FIXED, [12]),
        ([closed(7, "Fixed by #12")], State.CLOSED, []),
        ([closed(), FIX, REVERT], State.REVERTED, [12]),
        ([closed(), FIX, REVERT, merged(22, body="Fixes #7")], State.FIXED, [22, 12]),
        ([closed(), FIX, REVERT, merged(22, body="Relands #12", merged_at="2024-04-01T00:00:00Z")], State.FIXED, [12]),
        ([issue(), FIX], State.OPEN_AFTER_FIX, [12]),
        ([issue(), rest(11, body="Fixes #7", state="closed"), rest(10, body="Fixes #7")], State.FIX_OPEN, [10, 11]),
        ([issue(), merged(12, body="Fixes #7", repo="acme/other")], State.OPEN, []),
        ([closed(reason="not_planned", closed_at="2024-06-01T00:00:00Z"), FIX], State.NOT_PLANNED, [12]),
        (
            [closed(), FIX, merged(13, body="Backport of #12. Fixes #7", base={"ref": "release-1.4"})],
            State.FIXED,
            [12, 13],
        ),
    ],
)
def test_tells_whether_it_is_fixed(fate_of, records, state, fixes):
    found = fate_of(*records)
    assert (found.state, [entry.pull.number for entry in found.fixes]) == (state, fixes)


def test_follows_duplicates_to_the_originals_fix(fate_of):
    found = fate_of(
        closed(9, "Duplicate of #8"), closed(8, reason="duplicate", duplicate_of={"number": 7}), closed(7), FIX
    )
    assert (found.original.number, found.state, found.fix.pull.number) == (7, State.FIXED, 12)


def test_a_circle_of_duplicates_ends(fate_of):
    found = fate_of(closed(9, "Duplicate of #8"), closed(8, "Duplicate of #9"))
    assert [step.original.number for step in found.chain] == [8]


def test_an_original_out_of_scope_is_absent(fate_of):
    duplicate, original = closed(9, "Duplicate of acme/vault#7"), issue(7, repo="acme/vault")
    found = fate_of(duplicate, original, scope=frozenset({"github.com/acme/relay"}))
    assert (found.original.number, found.chain[0].original) == (9, None)


def test_an_original_that_the_data_lacks_may_have_its_fix_there(fate_of):
    found = fate_of(closed(9, "Duplicate of #7"), FIX)
    assert (found.chain[0].original, found.state, found.fix.pull.number) == (None, State.FIXED, 12)
