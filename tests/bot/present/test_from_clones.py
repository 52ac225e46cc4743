"""Answers from a clone with a release branch: which release, what changed, and whose commit."""

import re
from contextlib import closing

import pytest

from prcite_bot.present.model import FIRST_LINE_LIMIT
from tests.builders import converse, index, jsonl, merged, rest, review, write
from tests.repos import Repo


def build(repo):
    """Returns the commits that questions name."""
    shas = {"early": repo.squash("Open a pool (#101)", "src/pool.c", "README.md")}
    repo.tag("v1.2.0")
    repo.git("branch", "release-1.2")
    shas["squash"] = repo.squash("Retry on timeout (#102)", "src/net/retry.c")
    shas["picked"] = repo.squash("Close idle sockets (#103)", "src/net/idle.c")
    shas["own"], second = repo.branch_off("Count the tries", "Log the tries")
    shas["merge"] = repo.merge("Merge pull request #104 from dev-b/tries\n\nReport the tries")
    half, _ = repo.branch_off("Add a gauge", "Add a histogram")
    repo.merge("Merge pull request #105 from dev-b/metrics\n\nAdd metrics")
    shas["rebased"] = repo.commit("Document the wallet", "docs/README.md")
    repo.tag("v1.3.0-rc.1")
    doomed = repo.squash("Cache the routes (#107)")
    repo.revert(doomed, message='Revert "Cache the routes (#107)" (#108)')
    fickle = repo.squash("Compress the frames (#109)")
    repo.squash("Encrypt the wallet (#110)", "src/wallet/keys.c", "src/pool.c")

    repo.git("checkout", "release-1.2")
    repo.pick("-x", shas["squash"], message="[1.2] Retry on timeout (#102) (#111)")
    shas["copy"] = repo.pick(shas["picked"])
    repo.tag("v1.2.1")
    shas["own copy"] = repo.pick("-x", shas["own"])
    repo.pick("-x", second, half)
    repo.tag("v1.2.2")

    repo.git("checkout", "main")
    repo.tag("v1.3.0")
    undone = repo.revert(fickle)
    pushed = repo.squash("Pin the clock (#115)")
    repo.tag("v1.3.1")
    repo.revert(undone, message='Reapply "Compress the frames (#109)" (#112)')
    repo.tag("v1.4.0")
    repo.tag("v1")
    repo.revert(pushed)
    repo.squash("Back up the wallet (#113)", "src/wallet/backup.c")
    shas["pushed"] = repo.commit("Mend a typo", "src/pool.c")
    repo.tag("v2.0.0b1")
    repo.tag("nightly")
    return shas


@pytest.fixture(scope="module")
def project(tmp_path_factory, make_engine):
    folder = tmp_path_factory.mktemp("releases")
    shas = build(repo := Repo.new(folder / "relay"))
    reviewed = {"merge_commit_sha": None, "reviews": [review("rev-a", "APPROVED")]}
    rows = [
        merged(106, "Document the wallet", merge_commit_sha=shas["rebased"], merged_at="2024-01-11T00:00:00Z"),
        merged(110, "Encrypt the wallet", **reviewed),
        merged(113, "Back up the wallet", **reviewed, milestone={"title": "2.0"}),
        merged(101, "Open a pool", merge_commit_sha=None, reviews=[review("rev-b", "APPROVED")]),
        rest(114, "Shrink the pool", files=[{"filename": "src/pool.c"}], created_at="2024-03-01T00:00:00Z"),
        merged(116, "Too new", merged_at="2024-06-01T00:00:00Z"),
    ]
    index(folder / "data", repo.path, write(folder, "pulls.jsonl", jsonl(*rows)))
    index(folder / "shallow", repo.clone(folder / "copy", "--depth=6").path, folder / "pulls.jsonl")
    with closing(make_engine(folder / "data")) as engine, closing(make_engine(folder / "shallow")) as shallow:
        yield engine, shas, shallow


def ask(engine, *questions):
    answer = converse(engine, *questions)
    assert len(answer.text.partition("\n")[0]) <= FIRST_LINE_LIMIT
    return answer


def plain(answer):
    """Without its markers."""
    return re.sub(r" \[\d+\]", "", answer.text)


@pytest.mark.parametrize(
    ("question", "start"),
    [
        ("which release first had #101?", "#101 was first released in v1.2.0, tagged on 2024-01-10."),
        ("which release first had #106?", "#106 was first released in v1.3.0"),
        ("what version do I need for #102", "#102 was first released in v1.2.1, tagged on 2024-01-1"),
        ("is #110 in 1.3.0?", "Yes, #110 is in v1.3.0."),
        ("is #110 in v1.2.2", "No, #110 is not in v1.2.2.\n#110 was first released in v1.3.0"),
        ("is #110 in 1.2?", "No, #110 is not in v1.2.0 or in its later fixes, up to v1.2.2."),
        ("is #102 in 1.2.1?", "Yes, v1.2.1 has #102: not itself, but its backport #111."),
        ("is #103 in 1.2.1?", "Yes, v1.2.1 has #103: not itself, but its cherry-pick "),
        ("is #102 in 1.2.x?", "Yes, #102 is in the 1.2.x series from v1.2.1 on, through its backport #111, but not in"),
        ("is #104 in 1.2.1?", "No, #104 is not in v1.2.1."),
        ("is #104 in 1.2.2?", "Yes, v1.2.2 has #104: not itself, but its cherry-pick "),
        ("is #105 in 1.2.2?", "In part: v1.2.2 has a backport of only some of #105."),
        ("is #107 in 1.3.0?", "No, v1.3.0 has #107, but also its revert #108."),
        ("which release has #107", "The first release with the commit of #107 is v1.3.0, but that has its revert #108"),
        ("is #109 in 1.3.0?", "Yes, #109 is in v1.3.0."),
        ("is #109 in 1.3.1?", "No, v1.3.1 has #109, but also its revert "),
        ("is #109 in 1.4?", "Yes, #109 is in v1.4.0, through its reland #112."),
        ("has #113 shipped?", "#113 is not released yet: the latest release, v1.4.0, doesn't have it."),
        ("is #113 in the latest release", "No, #113 is not in v1.4.0, the latest release."),
        ("is #113 in 2.0?", "2.0 is not released yet: the latest release is v1.4.0."),
        ("is #113 in 1.2.3?", "1.2.3 is not released yet: the latest of its series is v1.2.2."),
        ("is #113 in 2.0.0b1", "Yes, #113 is in v2.0.0b1 (a pre-release)."),
        ("is #106 in 1.3rc1", "Yes, #106 is in v1.3.0-rc.1 (a pre-release)."),
        ("is #113 in nightly?", "Yes, #113 is in nightly (a tag that moves, as it stood on 2024-01-1"),
        ("is #116 in 1.4.0?", "No, #116 is not in v1.4.0, which is from 2024-01-1"),
    ],
)
def test_releases(project, question, start):
    answer = ask(project[0], question)
    assert plain(answer).startswith(start)
    first = answer.as_json()["citations"][0]
    assert (answer.status, first["field"], first["source"]) == ("answered", "release", "relay")


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        ("which release first had #102?", "answered", "through its backport #111; the PR itself is in v1.3.0."),
        ("which release first had #109?", "answered", "took it out of v1.3.1, and v1.4.0 has it again."),
        ("which release first had #106?", "answered", "Before that, it was in the pre-release v1.3.0-rc.1."),
        ("which release has #113?", "answered", "Its milestone is 2.0, which is a plan and not a release."),
        ("which release has #114?", "answered", "#114 is in no release: it is still open."),
        ("which release has #116?", "not_recorded", "It is newer than the clone"),
        ("is #110 in 1.1?", "not_recorded", "The clone has no tag 1.1; its latest release is v1.4.0."),
        ("which release has the idle sockets PR?", "answered", "#103 was first released in v1.2.1"),
        ("what changed between v1.2 and v7.0?", "no_match", "The clone of acme/relay has no tag v7.0."),
        ("when was 1.4 released?", "answered", "in v1.4.0 (tagged on 2024-01-1"),
        ("what did #104 do?", "answered", "Count the tries"),
        ("was #115 reverted?", "answered", "#115 was reverted on 2024-01-1"),
        ("who opened #104?", "not_recorded", "is by Ada Okafor, which is a name in git and no login."),
        (
            "who usually reviews src/wallet/?",
            "answered",
            "rev-a reviewed the most (2) of the 2 PRs",
        ),
    ],
)
def test_what_else_is_said(project, question, status, words):
    answer = ask(project[0], question)
    assert words in plain(answer)
    assert answer.status == status


@pytest.mark.parametrize(
    ("question", "status", "words"),
    [
        ("is #112 in 1.4.0?", "answered", "Yes, #112 is in v1.4.0."),
        ("which release first had #112?", "answered", "The clone is shallow, so an earlier release may have it too."),
        ("which release first had #106?", "not_recorded", "The clone is shallow, and lacks its commit."),
        ("has #113 shipped?", "not_recorded", "the clone is shallow"),
        ("what's new in 1.3.1?", "not_recorded", "the clone is shallow"),
    ],
)
def test_a_shallow_clone_says_what_it_cannot_tell(project, question, status, words):
    answer = ask(project[2], question)
    assert words in plain(answer)
    assert answer.status == status


def test_follow_ups(project):
    assert plain(ask(project[0], "what did #102 do?", "what day did we merge that")).startswith("#102 was merged on")
    assert plain(ask(project[0], "is #110 in 1.2.1?", "and 1.3.1?")).startswith("Yes, #110 is in v1.3.1.")
    assert plain(ask(project[0], "what did #110 do?", "is it in 1.2.1?")).startswith("No, #110 is not in v1.2.1.")
    assert ask(project[0], "what changed between 1.2 and 1.3?", "only those about the wallet").total == 2


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("what changed between v1.2 and v1.3?", range(102, 111)),
        ("what changed from 1.3.0 to 1.2.0", range(102, 111)),
        ("what's in 1.3.0 but not in 1.2.1?", range(104, 111)),
        ("v1.2.0..v1.2.1", [103, 111]),
        ("diff 1.2.0 1.2.1", [103, 111]),
        ("what did 1.3 change in keys.c?", [110]),
        ("what changed in src/wallet/ recently?", [110, 113]),
        ("history of src/pool.c", [101, 110]),
        ("changelog for 1.4", [112]),
        ("what's new in the latest release?", [112]),
        ("how many PRs went into 1.2.0?", [101]),
        ("what changed since 1.3.1?", [112, 113]),
        ("what's unreleased?", [113]),
        ("what changed in src/net/ between 1.2 and 1.3?", [102, 103]),
        ("what changed about the wallet between 1.2 and 1.4", [106, 110]),
        ("wallet changes since v1.3", [113]),
    ],
)
def test_what_changed(project, question, numbers):
    answer = ask(project[0], question)
    assert (answer.status, answer.total) == ("answered", len(numbers))
    assert {pull.number for pull in answer.pulls} <= set(numbers)


@pytest.mark.parametrize(
    ("name", "number", "words"),
    [
        ("squash", 102, "is the merge commit of #102"),
        ("merge", 104, "is the merge commit of #104"),
        ("own", 104, "is a commit of #104"),
        ("rebased", 106, "is the merge commit of #106"),
        ("copy", 103, "is a cherry-pick from #103"),
        ("own copy", 104, "is a cherry-pick from #104"),
    ],
)
def test_which_pr_a_commit_is(project, name, number, words):
    sha = project[1][name]
    answer = ask(project[0], f"which PR is {sha[:10]}?")
    assert plain(answer).startswith(f"{sha[:7]} {words}.")
    assert (answer.pulls[0].number, answer.as_json()["citations"][0]["quote"]) == (number, sha)


def test_a_commit_leads_to_its_pr_where_the_clone_names_no_repository(tmp_path, make_engine):
    sha = (repo := Repo.new(tmp_path / "relay", None)).squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    index(tmp_path / "data", repo.path)
    with closing(make_engine(tmp_path / "data")) as engine:
        assert plain(ask(engine, f"link me to {sha[:9]}")).startswith(f"{sha[:7]} is the merge commit of #12.")
        assert plain(ask(engine, "is #12 in 1.0?")).startswith("Yes, #12 is in v1.0.")
        assert ask(engine, "what's new in 1.0?").total == 1


def test_a_commit_that_names_no_pr(project):
    answer = ask(project[0], f"which PR is {project[1]['pushed'][:9]}?")
    assert (answer.status, answer.pulls) == ("not_recorded", ())
    assert "no release there has it" in answer.text


@pytest.mark.parametrize(
    ("question", "number", "file"),
    [
        ("what touched src/pool.c last?", 110, "src/pool.c"),
        ("who last changed retry.c", 102, "src/net/retry.c"),
        ("when was README.md last modified?", 101, "README.md"),
        ("what last changed the wallet folder?", 113, "src/wallet/backup.c"),
    ],
)
def test_what_touched_a_path_last(project, question, number, file):
    answer = ask(project[0], question)
    first = answer.as_json()["citations"][0]
    assert (answer.pulls[0].number, first["field"], first["quote"]) == (number, "files", file)
    assert (f"the commit {project[1]['pushed'][:7]} touched" in answer.text) == (file == "src/pool.c")


def test_versions_without_a_clone(engine_over):
    engine = engine_over(merged(12, milestone={"title": "1.3"}), merged(13, "Bump libuv from 1.2 to 1.3"))
    assert ask(engine, "what changed between v1.2 and v1.3?").status == "not_recorded"
    assert "in the milestone 1.3" in ask(engine, "how many PRs are in 1.3?").text
    assert ask(engine, "which PR bumped libuv from 1.2 to 1.3?").pulls[0].number == 13
