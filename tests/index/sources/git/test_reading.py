"""What is read from a clone's history."""

import shutil
import subprocess

import pytest

from prcite_index import parse
from prcite_index.sources.git.remotes import Remote
from tests.builders import jsonl, read, rest, write
from tests.repos import Repo


def records(path):
    return {record["number"]: record for record in parse(path)}


def test_a_squash(repo):
    sha = repo.squash("Retry on timeout (#12)\n\nSend it again. Fixes #7.", "src/retry.c", "docs/a b é.md")
    record = records(repo.path)[12]
    assert (record["repo"], record["title"], record["author"]) == ("acme/relay", "Retry on timeout", "dev-a")
    assert (record["outcome"], record["merge_commit"], record["merged_at"][:10]) == ("merged", sha, "2024-01-10")
    assert (record["files"], record["closes"]) == (["docs/a b é.md", "src/retry.c"], ["#7"])
    assert (record["description"], record["approvers"], record["base_branch"]) == (None, None, "main")


def test_a_name_in_git_is_no_login(repo):
    repo.commit("Retry on timeout (#12)")
    assert records(repo.path)[12]["author"] is None


@pytest.mark.parametrize(
    ("message", "title", "head"),
    [
        ("Merge pull request #12 from dev-a/fix/retry\n\nRetry on timeout", "Retry on timeout", "fix/retry"),
        ("Merge pull request #12 from dev-a/retry", None, "retry"),
        ("Merge acme/relay#12: Retry on timeout\n\nPull request description:", "Retry on timeout", None),
        ("Merge #12 'Retry on timeout'", "Retry on timeout", None),
        ("Auto merge of #12 - dev-a:retry, r=rev-a\n\nRetry on timeout", "Retry on timeout", "retry"),
        ("Retry on timeout (#12)", "Retry on timeout", None),
    ],
)
def test_a_merge_commit(repo, message, title, head):
    own = repo.branch_off("Count the tries", "Send it again")
    repo.commit("Meanwhile", "other.c")
    sha = repo.merge(message)
    (record,) = records(repo.path).values()
    assert (record["number"], record["title"], record["head_branch"], record["merge_commit"]) == (12, title, head, sha)
    assert [commit["sha"] for commit in record["commits"]] == [sha, *own]
    assert len(record["files"]) == 2
    assert "other.c" not in record["files"]


@pytest.mark.parametrize(
    "trailer",
    [
        "Pull Request resolved: https://github.com/acme/relay/pull/12",
        "Pull Request resolved: #12",
        "PR-URL: https://github.com/acme/relay/pull/12",
    ],
)
def test_a_trailer(repo, trailer):
    repo.commit(f"Retry on timeout\n\nSummary: again.\n\n{trailer}\n\nDifferential Revision: D12345")
    record = records(repo.path)[12]
    assert (record["title"], record["revision"], record["landed"]) == ("Retry on timeout", "D12345", True)


@pytest.mark.parametrize(
    "message",
    [
        "Retry on timeout (fixes #12)",
        "Mention #12 in the changelog",
        'Revert "Retry on timeout (#12)"',
        "Merge branch 'fix-#12'",
        "Merge #12 #13",
        "Take in the dock (#12)\n\nPull Request resolved: https://github.com/acme/dock/pull/12",
    ],
)
def test_what_only_mentions_a_number(repo, message):
    repo.squash("Close the pool (#3)")
    repo.commit(message)
    assert list(records(repo.path)) == [3]


def test_a_revert_that_names_its_target_does_not_land_it(repo):
    sha = repo.squash("Retry on timeout (#12)")
    repo.revert(sha, message="Revert the retries (#12)")
    assert records(repo.path)[12]["merge_commit"] == sha


def test_only_long_lived_branches_count(repo):
    repo.squash("Close the pool (#3)")
    repo.branch_off("Not merged (#4)", name="dev-a/retry")
    repo.branch_off("Fix it for 1.2 (#5)", name="release/1.2")
    repo.git("checkout", "dev-a/retry")
    assert {number: record["base_branch"] for number, record in records(repo.path).items()} == {
        3: "main",
        5: "release/1.2",
    }


def test_a_cherry_pick_is_not_the_merge_commit(repo):
    repo.git("branch", "1.x")
    repo.commit("Meanwhile")
    sha = repo.squash("Retry on timeout (#12)")
    repo.git("checkout", "1.x")
    repo.pick(sha)
    assert records(repo.path)[12]["merge_commit"] == sha


def test_prs_behind_a_plain_merge_are_found_but_not_those_of_a_fork(repo):
    repo.squash("Close the pool (#300)")
    repo.branch_off("Retry on timeout (#301)", name="features")
    repo.merge("Merge branch 'features'", "features")
    repo.git("checkout", "-b", "fork")
    repo.branch_off("Mend the typo", "Count the tries (#299)")
    repo.merge("Merge pull request #2 from dev-b/typo\n\nMend the typo")
    repo.git("checkout", "main")
    repo.merge("Merge pull request #302 from dev-a/fork\n\nCount the tries", "fork")
    assert list(records(repo.path)) == [300, 301, 302]


@pytest.mark.parametrize("options", [[], ["--bare"], ["--mirror"], ["--filter=blob:none", "--no-checkout"]])
def test_every_kind_of_clone_gives_the_same(repo, tmp_path, options):
    repo.squash("Retry on timeout (#12)", "src/retry.c")
    repo.git("mv", "src/retry.c", "src/again.c")
    repo.squash("Rename it (#13)", "src/again.c")
    assert parse(repo.clone(tmp_path / "copy", *options).path) == parse(repo.path)
    assert records(repo.path)[13]["files"] == ["src/again.c", "src/retry.c"]


def test_a_bare_clone_with_no_config_and_another_default_branch(repo, tmp_path):
    repo.git("checkout", "-b", "live")
    repo.squash("Retry on timeout (#12)")
    (repo.clone(tmp_path / "copy", "--bare").path / "config").unlink()
    assert records(tmp_path / "copy")[12]["base_branch"] == "live"


def test_a_worktree_a_git_folder_and_sha256(repo, tmp_path):
    repo.squash("Retry on timeout (#12)")
    repo.git("worktree", "add", "--detach", tmp_path / "tree", "HEAD~")
    assert parse(tmp_path / "tree") == parse(repo.path / ".git") == parse(repo.path) != []
    sha = (other := Repo.new(tmp_path / "long", None, "--object-format=sha256")).squash("Close the pool (#3)")
    assert records(other.path)[3]["merge_commit"] == sha


@pytest.mark.parametrize(
    ("options", "files"),
    [(["--depth=2"], {13: None, 14: ["c.c"]}), (["--filter=tree:0", "--bare"], {12: None, 13: None, 14: None})],
)
def test_files_that_a_clone_cannot_see_stay_unknown(repo, tmp_path, options, files):
    for number, name in enumerate(["a.c", "b.c", "c.c"], start=12):
        repo.squash(f"Add {name} (#{number})", name)
    found = records(repo.clone(tmp_path / "copy", *options).path)
    assert {number: record["files"] for number, record in found.items()} == files


def test_what_was_fetched_counts_and_a_stale_local_branch_does_not(repo, tmp_path):
    repo.squash("Retry on timeout (#12)")
    copy = repo.clone(tmp_path / "copy", url=None)
    copy.commit("About to be pushed (#13)")
    assert list(records(copy.path)) == [12, 13]
    repo.squash("Close the pool (#14)")
    copy.git("fetch")
    assert list(records(copy.path)) == [12, 14]


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://token@github.com/Acme/relay.git/", "github.com/acme/relay"),
        ("git@github.com:acme/relay.js.git", "github.com/acme/relay.js"),
        ("ssh://git@ssh.github.com:443/acme/relay", "github.com/acme/relay"),
        ("work:acme/relay", "github.com/acme/relay"),
        ("https://git.example.org:8443/acme/relay", "git.example.org:8443/acme/relay"),
        ("/srv/acme/relay", None),
        ("acme/relay", None),
        ("file:///acme/relay", None),
    ],
)
def test_the_repository_of_a_remote(url, key):
    address = Remote("origin", url, (), "", False).address
    assert (address and address.key) == key


def test_the_repository_of_a_path_and_of_trailers(repo, tmp_path):
    repo.commit("Retry on timeout (#12)")
    placed = repo.clone(tmp_path / "github.com/acme/dock.git", "--bare", url=None)
    unnamed = repo.clone(tmp_path / "unnamed", url=None)
    assert [records(one.path)[12]["repo"] for one in (placed, unnamed)] == ["acme/dock", None]
    unnamed.commit("Close the pool\n\nPull Request resolved: https://github.com/acme/relay/pull/13")
    assert records(unnamed.path)[12]["repo"] == "acme/relay"


def test_odd_bytes_and_tags_stop_nothing(repo, tmp_path):
    repo.git("commit", "--allow-empty", "--allow-empty-message", "--message", "")
    repo.commit("Caf\udce9 \x1b[31m (#12)\n\n" + "long " * 20_000, "caf\udce9.c", ":colon", "new\nline")
    repo.git("tag", "v1.0", "HEAD^{tree}")
    repo.git("tag", "v1.1-\udce9")
    record = records(repo.path)[12]
    assert record["files"] == [":colon", "caf\ufffd.c", "new\nline"]
    assert len(record["commits"][0]["message"]) <= 65_536


def test_the_number_of_processes_does_not_grow_with_the_history(repo, monkeypatch):
    def processes():
        with monkeypatch.context() as patch:
            started, start = [], subprocess.Popen
            patch.setattr(subprocess, "Popen", lambda *given, **more: started.append(given) or start(*given, **more))
            parse(repo.path / ".git")
        return len(started)

    repo.squash("First (#1)")
    few = processes()
    for number in range(2, 12):
        repo.squash(f"Another (#{number})")
        repo.tag(f"v1.{number}")
    assert 0 < processes() == few <= 12


def test_clear_errors(repo, tmp_path, monkeypatch):
    assert "no commit in it names a PR" in read(repo.path)[1][0]
    repo.git("init", tmp_path / "empty")
    assert read(tmp_path / "empty") == ([], ["empty: it is a git clone with no commits"])
    (tmp_path / "hollow/.git").mkdir(parents=True)
    assert read(tmp_path / "hollow")[1][0].startswith("hollow: git says: not a git repository")
    tree = repo.git("rev-parse", repo.squash("Retry on timeout (#12)") + "^{tree}")
    (repo.path / ".git/objects" / tree[:2] / tree[2:]).unlink()
    pulls, (why,) = read(repo.path)
    assert (pulls, why.startswith("relay: git says:"), tree in why) == ([], True, True)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert read(repo.path) == ([], ["relay: it is a git clone, and git is not installed"])


def test_dumps_that_are_kept_in_git_are_read_as_dumps(tmp_path, monkeypatch):
    dumps = Repo.new(tmp_path / "dumps")
    write(dumps.path, "2024/pulls.jsonl", jsonl(rest(34), rest(35)))
    dumps.squash("Add this week's dump (#1)", "scrape.py")
    assert list(records(dumps.path)) == list(records(dumps.path / "2024")) == [34, 35]
    assert list(records(dumps.path / ".git")) == [1]
    monkeypatch.setenv("PATH", str(tmp_path))
    assert list(records(dumps.path)) == [34, 35]


def test_a_dump_among_source_files_is_a_fixture_only_if_the_history_has_prs(repo):
    write(repo.path, "tests/pull.json", rest(34))
    write(repo.path, "main.c", "int main;\n" * 1000)
    repo.commit("Add the parser")
    assert list(records(repo.path)) == [34]
    repo.squash("Retry on timeout (#12)")
    assert list(records(repo.path)) == [12]


def test_clones_among_dumps(repo, tmp_path):
    repo.squash("Retry on timeout (#12)")
    dumps = Repo.new(tmp_path / "dumps", None)
    repo.clone(dumps.path / "deep/relay")
    repo.clone(dumps.path / "dock.git", "--bare", url="https://github.com/acme/dock")
    assert sorted(pull.name for pull in read(dumps.path)[0]) == ["acme/dock#12", "acme/relay#12"]
    shutil.rmtree(dumps.path / ".git")
    (dumps.path / "README.md").unlink()
    write(dumps.path, "pull.json", rest(34))
    pulls, skipped = read(dumps.path)
    assert (len(pulls), skipped) == (3, [])
