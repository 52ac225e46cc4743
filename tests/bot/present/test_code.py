"""Answers from a clone's files: lines, names, diffs and traces, and clones that cannot give them."""

import os
import shutil
import sys
from contextlib import ExitStack, closing

import msgspec
import pytest

from prcite_bot.plan.plans import Context
from prcite_bot.present.model import FIRST_LINE_LIMIT
from prcite_bot.service import code_reading
from prcite_index.sources.git import content
from tests.builders import comment, index, jsonl, merged, rest, write
from tests.index.sources.git.test_running_git import objects, rig
from tests.repos import Repo

LINE = "    return wait_for_connections(pool, drain_timeout)"
DRAIN = f"def drain(pool):\n    pool.stop_accepting_connections()\n{LINE}\n"
OTHER = "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(6))


@pytest.fixture
def repo(tmp_path):
    repo = Repo.new(tmp_path / "relay")
    repo.change("Drain the pool (#11)", {"src/pool.py": DRAIN + OTHER})
    return repo


@pytest.fixture
def over(tmp_path, make_engine):
    """An engine over clones and REST rows."""

    def build(*inputs):
        rows = [one for one in inputs if isinstance(one, dict)]
        dumps = [write(tmp_path, "pulls.jsonl", jsonl(*rows))] if rows else []
        index(tmp_path / "data", *dumps, *(one.path for one in inputs if isinstance(one, Repo)))
        return engines.enter_context(closing(make_engine(tmp_path / "data")))

    with ExitStack() as engines:
        yield build


def first_line(answer):
    return answer.text.partition("\n")[0]


def test_a_line_has_its_pr_its_reasons_its_hunk_and_its_review(spool):
    answer = spool.answer("why is src/pool.c:12 there?")
    assert first_line(answer).startswith("src/pool.c:12 was last changed by #204")  # #205 only indented it
    for words in (
        'Problem: "With a long timeout',
        "+    wait_until_idle(pool, min(",
        "Why 25 seconds",
        "kills after 30",
    ):
        assert words in answer.text
    (cited,) = [one for one in answer.as_json()["citations"] if one["field"] == "diff"]
    assert cited["quote"].startswith("-\twait_until_idle(pool, pool->drain_timeout);\n+\twait")
    assert (cited["url"].startswith("https://github.com/acme/spool/commit/"), cited["url"][-3:]) == (True, "R12")
    stored = msgspec.json.decode(msgspec.json.encode(answer.context), type=Context)
    before = spool.answer("and before that?", stored)
    assert (answer.has_earlier, before.pulls[0].number, before.has_earlier) == (True, 203, False)
    assert spool.answer("before that", before.context).text.startswith("There is no PR before")


def test_a_range_names_the_newest_first_and_then_the_others(spool):
    answer = spool.answer("who changed src/pool.c:9-14?")
    assert ([pull.number for pull in answer.pulls], "• Lines 9-11 and 13-14: #202" in answer.text) == ([204, 202], True)


def test_only_comments_on_those_lines_are_shown(repo, over):
    def on(body, day, **place):
        return comment("rev-a", body, day, path="src/pool.py", **place)

    comments = [
        on("Is the timeout in seconds?", 4, original_line=40, diff_hunk=f"@@ -1 +1 @@\n+def drain(pool):\n+{LINE}"),
        on("These steps need names.", 5, line=20),
        on("This was here before a push.", 6, line=3, diff_hunk="@@ -1 +1 @@\n+import everything_else"),
    ]
    text = over(repo, merged(11, merge_commit_sha=repo.sha(), comment_data=comments)).answer("blame pool.py:3").text
    assert [one["body"] in text for one in comments] == [True, False, False]


def test_moves_and_reformatting_are_passed_over_but_a_copy_is_new(repo, over):
    repo.change("Reorder (#12)", {"src/pool.py": OTHER + DRAIN})
    reordered = repo.sha()
    repo.change("Split (#13)", {"src/pool.py": OTHER, "src/drain.py": "import os\n" + DRAIN})
    repo.change("Copy (#14)", {"src/pool.py": OTHER + DRAIN})
    wrapped = DRAIN.replace("(pool, drain_timeout)", "(\n        pool,\n        drain_timeout,\n    )")
    repo.change("Wrap (#15)", {"src/drain.py": "import os\n" + wrapped})
    engine = over(repo)
    within = engine.answer(f"why https://github.com/acme/relay/blob/{reordered}/src/pool.py#L27")
    assert (within.pulls[0].number, "I passed over #12" in within.text) == (11, True)
    across = engine.answer("why is drain.py:4 there")
    assert (across.subject.number, "only reformatted by #15" in first_line(across)) == (11, True)
    assert "there it was only moved from src/pool.py" in across.text
    assert engine.answer("why is pool.py:27 there").subject.number == 14


def test_the_last_change_to_a_range_is_no_move(repo, over):
    steps = OTHER.replace("return 5", "return 55")
    repo.change("Count on (#12)", {"src/pool.py": DRAIN + steps})
    repo.change("Reorder (#13)", {"src/pool.py": steps + DRAIN})
    assert over(repo).answer("who changed pool.py:21-27").text.startswith("src/pool.py:21-27 was last changed by #12")


def test_ignored_revisions_and_renames(repo, over):
    ignored = repo.change("Rename everything (#12)", {"src/pool.py": DRAIN.replace("timeout", "limit") + OTHER})
    repo.git("mv", "src/pool.py", "src/conns.py")
    repo.change("Tidy (#13)", {".git-blame-ignore-revs": f"# names\n{ignored}\n{'1' * 40}\nnonsense\n"})
    assert over(repo).answer("why is conns.py:3 there").pulls[0].number == 11


def test_a_line_of_a_merged_branch_and_of_a_commit_with_no_pr(repo, over):
    repo.git("checkout", "-b", "topic")
    repo.change("Try", {"a.py": "first_draft = 1\n"})
    repo.change("Try again", {"a.py": "first_draft = 2\n"})
    repo.git("checkout", "main")
    repo.merge("Merge pull request #12 from dev-a/topic\n\nAdd a draft")
    repo.change("Push it", {"b.py": "pushed = 1\n"})
    engine = over(repo)
    for question in ("why is a.py:1 there", "who added `first_draft`", "show the diff of #12"):
        assert engine.answer(question).pulls[0].number == 12
    assert engine.answer("who changed a.py:1 before that").text.startswith("There is no PR before")
    pushed = engine.answer("why is b.py:1 there")
    assert (pushed.status, pushed.pulls, '"Push it"' in pushed.text) == ("not_recorded", (), True)


def test_a_merge_gives_way_to_a_pr_inside_it_and_what_it_put_back_is_no_change(repo, over):
    repo.git("checkout", "-b", "topic")
    repo.change("Try", {"src/pool.py": DRAIN.replace("timeout", "limit") + OTHER})
    repo.change("Put it back", {"src/pool.py": DRAIN + OTHER + "x = 1\n"})
    github = {"GIT_COMMITTER_EMAIL": "noreply@github.com"}
    repo.change("Count them (#12)", {"a.py": "inner_count = 1\n"}, **github)
    repo.git("checkout", "main")
    repo.change("Meanwhile (#13)", {"src/pool.py": DRAIN + OTHER.replace("return 2", "return 7")})
    repo.merge("Merge pull request #14 from acme/topic\n\nBring it in")
    engine, asked = over(repo), ("why a.py:1", "who added `inner_count`", "why pool.py:3", "why pool.py:28")
    assert [engine.answer(question).pulls[0].number for question in asked] == [12, 12, 11, 14]


def test_places_that_the_clone_lacks(repo, over):
    repo.change("Copy (#12)", {"lib/pool.py": "x = 1\n", "logo.c": b"\0\1"})
    repo.tag("rel/1.0")
    (private,) = repo.branch_off("A secret")
    engine, blob = over(repo), "https://github.com/acme/relay/blob"
    for place, status, words in [
        ("pool.py:1", "ambiguous", "lib/pool.py and src/pool.py"),
        ("other/pool.py:1", "no_match", "no file other/pool.py"),
        ("lib/pool.py:2", "no_match", "it has 1 line"),
        ("lib/pool.py:0", "no_match", "no line 0"),
        ("logo.c:1", "no_match", "binary"),
        (f"{blob}/{private}/src/pool.py#L1", "no_match", "lacks that commit"),
        (f"{blob}/main~1/src/pool.py#L1", "no_match", "lacks that commit"),
        (f"{blob}/rel/1.0/lib/pool.py#L1", "answered", "added by #12"),
        ("/home/me/relay/lib/pool.py:1", "answered", "added by #12"),
        ("https://github.com/acme/dock/blob/main/src/pool.py#L1", "not_recorded", "no git clone of acme/dock"),
    ]:
        answer = engine.answer(f"why is {place} there?")
        assert (answer.status, words in first_line(answer)) == (status, True), place


def test_a_name_is_a_whole_word_and_changelogs_do_not_keep_it(repo, over):
    repo.change("Add a flag (#12)", {"cli.py": "flag('--dry-run')\nmax_wait_ms = 1\n"})
    repo.change("Shorten them (#13)", {"cli.py": "flag('--dry')\nmax_wait = 1\n", "NEWS.md": "Added --dry\n"})
    repo.change("Lengthen it (#14)", {"cli.py": "flag('--dry-mode')\nmax_wait = 1\n"})
    engine = over(repo)
    for question, opening in [
        ("which PR introduced `max_wait`?", "`max_wait` first appears in #13"),
        ("when was --dry added", "`--dry` first appears in #13"),
        ("was `--dry` removed?", "Yes, `--dry` was removed by #14"),
        ("when was max_wait_ms dropped", "`max_wait_ms` was removed by #13"),
        ("was `max_wait` removed?", "No, `max_wait` is still in the code, at cli.py:2"),
        ("did #13 add `max_wait`?", "Yes, #13 adds `max_wait`"),
        ("did #13 add `flag`?", "No, #13 only changes lines that hold `flag`"),
    ]:
        assert engine.answer(question).text.startswith(opening), question
    assert "history doesn't settle that" in engine.answer("which PR added `max_wai`?").text


def test_what_only_speaks_of_a_name_neither_adds_nor_keeps_it(repo, over):
    repo.change("Plan it (#12)", {"plan.py": "# io_ring would be quicker\n"})
    repo.change("Add them (#13)", {"a.py": "class Pool:\n    def fill(self):\n        pass\n\ndef nap():\n    nap()\n"})
    repo.change(
        "Take a size (#14)", {"a.py": "class Pool:\n    def fill(self, n):\n        pass\n\nfail('nap is gone')\n"}
    )
    repo.change("Release (#15)", {"NEWS.md": "Added Pool.fill\n", "plan.py": "# io_ring would be quicker\n\n"})
    engine = over(repo)
    assert engine.answer("who added Pool.fill").text.startswith("`Pool.fill` first appears in #13")
    assert engine.answer("which PR added io_ring").context.code is None
    assert "outside the code, in #12" in engine.answer("which PR added `io_ring`").text
    gone = engine.answer("when was `nap` removed?").text
    assert (gone.startswith("`nap` was removed by #14"), "still mentioned in a.py" in gone) == (True, True)


def test_without_a_clone_it_searches_and_says_so(examples):
    marked, plain = (examples.answer(f"which PR added {name}?").text for name in ("`SIGHUP`", "vim.iter"))
    assert ("#134" in marked, "no git clone" in marked, "clone" in plain) == (True, True, False)
    diff = examples.answer("show me the diff for 112")
    assert (diff.status, "no git clone" in first_line(diff), "adds 67 lines" in diff.text) == (
        "not_recorded",
        True,
        True,
    )


def test_a_large_diff_gives_files_sizes_and_functions(spool):
    text = spool.answer("show me the diff of #209").text
    assert text.startswith("#209 adds 66 lines and removes 0, in 2 files")
    assert "• src/journal.c (+65 −0, new): `journal_open`, `journal_append`" in text
    assert "• src/main.c (+1 −0): `main`" in text
    assert "+    journal_replay" in spool.answer("show the diff of #209 in main.c").text


def test_a_function_is_touched_from_inside_but_not_from_beside_it(repo, over):
    repo.change(
        "Stop later (#12)", {"src/pool.py": DRAIN.replace("    pool.stop_accepting_connections()\n", "") + OTHER}
    )
    repo.change("Add a limit (#13)", {"src/pool.py": f"def drain(pool):\n{LINE}\nLIMIT = 1\n{OTHER}"})
    engine = over(repo)
    inside = engine.answer("does #12 touch `drain`?").text
    assert (inside.startswith("Yes, #12 changes `drain`"), "-    pool.stop" in inside) == (True, True)
    assert engine.answer("does #13 touch `drain`?").text.startswith("No, ")


def test_tests_are_added_or_only_edited(repo, over):
    repo.change("Test it (#12)", {"tests/test_pool.py": "def test_drain():\n    assert 1\n"})
    repo.change("Mend it (#13)", {"tests/test_pool.py": "def test_drain():\n    assert 2\n"})
    repo.change("Port it (#14)", {"src/lib.rs": "#[test]\nfn drains() {}\n"})
    engine = over(repo)
    said = [engine.answer(f"did #{number} add tests?").text.partition(",")[0] for number in (11, 12, 13, 14)]
    assert said == ["No", "Yes", "No", "Yes"]


@pytest.mark.parametrize(
    "commits", [[{"sha": "a" * 40, "commit": {"message": one}} for one in ("One", "Two")], 2, None]
)
def test_a_rebased_pr_has_all_of_its_commits_and_no_others(repo, over, commits):
    repo.change("Pushed before", {"before.py": "before = 1\n"})
    at = {"GIT_COMMITTER_DATE": "2024-02-01T00:00:00Z"}
    repo.change("One", {"one.py": "one = 1\n"}, **at)
    last = repo.change("Two", {"two.py": "two = 2\n"}, **at)
    engine = over(repo, merged(12, merge_commit_sha=last, commits=commits))
    assert engine.answer("which files did #12 touch?").text == "#12 touches one.py [1] and two.py [2]."
    assert engine.answer("diff of #12").text.startswith("#12 adds 2 lines and removes 0, in 2 files")
    assert engine.answer("why is one.py:1 there").pulls[0].number == 12
    assert engine.answer("why is before.py:1 there").pulls == ()


def test_an_open_pr_has_a_diff_only_if_the_clone_has_its_branch(repo, over):
    (head,) = repo.branch_off("Try it")
    repo.squash("Go on (#14)", "later.c")
    engine = over(repo, rest(12, head={"sha": head}), rest(13, head={"sha": "1" * 40}))
    assert engine.answer("diff of #12").text.startswith("#12 adds 1 line and removes 0, in 1 file")
    assert engine.answer("diff of #13").text.startswith("The clone has only what has landed")


def test_a_trace_suggests_what_changed_its_frames(spool):
    trace = "it dies:\n#0 0x7f in raise /usr/src/libc/raise.c:50\n#1 0x4a in pool_get /build/src/pool.c:99\n"
    suggested = spool.answer(trace).text.partition("These last changed")[2].split("\n")[1:]
    assert [line.split()[1] for line in suggested if line[0] == "•"] == ["#202", "#204"]
    assert "changed `pool_get` in src/pool.c on 2025-01-21" in suggested[0]


QUESTIONS = ("why is src/pool.py:3 there", "who added `drain_timeout`", "diff of #11", "does #11 touch `drain`")


@pytest.mark.parametrize("bare", [["--bare"], []])
def test_a_blobless_clone_says_so_and_fetches_nothing(repo, over, tmp_path, bare):
    repo.change("Rewrite it (#12)", {"src/pool.py": DRAIN + "x = 1\n"})
    clone = repo.clone(tmp_path / "copy", *bare, "--filter=blob:none", url=None)
    clone.git("config", "protocol.file.allow", "always")
    engine, before = over(clone), objects(clone)
    for question in QUESTIONS:
        text = engine.answer(question).text
        assert ("is partial" in text, "no `--filter`" in text) == (True, True), question
    assert objects(clone) == before


@pytest.mark.parametrize("replaced", [False, True])
def test_a_clone_that_is_gone_says_so_without_its_path(repo, over, tmp_path, replaced):
    engine = over(repo)
    shutil.rmtree(repo.path)
    if replaced:
        Repo.new(repo.path)
    for question in QUESTIONS:
        text = engine.answer(question).text
        assert ("is gone" in text, "prcite index" in text, str(tmp_path) in text) == (True, True, False), question


def test_a_missing_large_file_is_left_out_and_named(repo, over):
    repo.change("Add data (#12)", {"big.json": "[1]\n", "load.py": "load_all()\n"})
    engine, blob = over(repo), repo.git("rev-parse", "HEAD:big.json")
    (repo.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    named = engine.answer("who added `load_all`")
    assert (named.pulls[0].number, "I didn't search big.json" in named.text) == (12, True)
    assert "big.json (not read)" in engine.answer("diff of #12").text
    assert engine.answer("does #12 touch `drain`?").status == "not_recorded"
    assert engine.answer("why is load.py:1 there").pulls[0].number == 12


def test_a_diff_past_the_limit_gives_no_no(repo, over, monkeypatch):
    repo.change("Add data (#12)", {"a.json": "[1]\n" * 1000, "z.py": "drain()\n"})
    monkeypatch.setattr(content, "MOST_BYTES", 2000)
    assert over(repo).answer("does #12 touch `drain`?").text.startswith("As far as I could read it")


def test_a_shallow_clone_does_not_blame_its_first_commit(repo, over, tmp_path):
    repo.squash("Unrelated (#12)")
    repo.squash("Later (#13)")
    engine = over(repo.clone(tmp_path / "copy", "--depth=2"))
    for question in QUESTIONS[:2]:
        answer = engine.answer(question)
        assert (answer.pulls, "--unshallow" in answer.text) == ((), True)
    assert engine.answer("diff of #12").status == "not_recorded"


def test_nothing_in_a_clones_config_is_run_or_obeyed(repo, over, tmp_path):
    repo.change("Attribute (#12)", {".gitattributes": "* diff=x filter=x\n"})
    engine, ran = over(repo), rig(repo, tmp_path)
    repo.git("config", "blame.ignoreRevsFile", "nowhere")
    assert [engine.answer(question).pulls[0].number for question in QUESTIONS] == [11] * 4
    assert not ran.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such names")
def test_words_and_paths_are_only_data(repo, over, tmp_path):
    names = [f"--output={tmp_path}/made", "HEAD~1..HEAD", ":(glob)**", "a.*[b]"]
    repo.change("Odd words (#12)", {"odd.py": "\n".join(names) + "\n", "-L1.py": "x = 1\n", "[id].py": "y = 1\n"})
    repo.change("Odd files (#13)", {"i.py": "z = 1\n", ':(top)"é.py': "only_here = 1\n", "ab.py": "a + b\n"})
    engine, blob = over(repo), "https://github.com/acme/relay/blob/main"
    assert [engine.answer(f"who added `{name}`").pulls[0].number for name in names] == [12] * 4
    assert not (tmp_path / "made").exists()
    for path, number in [("-L1.py", 12), ("%5Bid%5D.py", 12), ("%3A(top)%22é.py", 13)]:
        answer = engine.answer(f"why {blob}/{path}#L1")
        assert (answer.pulls[0].number, "```diff" in answer.text) == (number, True)
    assert engine.answer(f"why {blob}/*.py#L1").status == "no_match"


@pytest.mark.skipif(sys.platform == "win32", reason="the slow git is a shell script")
def test_git_is_stopped_at_the_time_limit(repo, over, tmp_path, monkeypatch):
    engine = over(repo)
    write(tmp_path, "bin/git", "#!/bin/sh\nexec sleep 600\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(code_reading, "SECONDS", 0.2)
    assert all("took longer than 0.2 s" in engine.answer(question).text for question in QUESTIONS)


def test_a_repository_out_of_scope_gives_no_code(repo, over):
    engine, scope = over(repo, rest(5, repo="acme/dock")), frozenset({"github.com/acme/dock"})
    trace = 'Traceback:\n  File "/x/src/pool.py", line 3, in drain\nKeyError\n'
    for question in (*QUESTIONS, trace, "why https://github.com/acme/relay/blob/main/src/pool.py#L3"):
        assert "Drain the pool" not in (text := engine.answer(question, None, scope).text)
        assert "wait_for" not in text
    assert "Drain the pool" in engine.answer(trace).text


def test_two_clones_with_one_path(repo, over, tmp_path):
    dock = Repo.new(tmp_path / "dock", "https://github.com/acme/dock.git")
    dock.change("Dock it (#21)", {"src/pool.py": "a\nb\nc\n", "dock.py": "d\n"})
    engine = over(repo, dock)
    assert engine.answer("why is src/pool.py:3 there").status == "ambiguous"
    for question in ("why is src/pool.py:3 there in dock", "why is dock.py:1 there"):
        assert engine.answer(question).pulls[0].number == 21
    assert engine.answer(QUESTIONS[0], None, None, "github.com/acme/relay").pulls[0].number == 11


def test_long_names_fit_the_first_line(repo, over):
    path, other, name = f"{'deep/' * 30}a.py", f"{'down/' * 30}b.py", "n" * 150
    repo.change(f"{'Long ' * 50}(#12)", {path: f"def {name}():\n{DRAIN}{OTHER}"})
    repo.change(f"{'Long ' * 50}(#13)", {path: OTHER, other: f"def {name}():\n{DRAIN}"})
    engine = over(repo)
    for question in ("why b.py:1", f"who added `{name}`", f"who last changed `{name}`", f"was `{name}` removed"):
        assert 100 < len(first_line(engine.answer(question))) <= FIRST_LINE_LIMIT, question


def openings(engine, *pairs):
    for question, opening in pairs:
        assert engine.answer(question).text.startswith(opening), question


def test_a_member_goes_by_its_own_types_definition(repo, over):
    pool, jar = (f"class {name}:\n    def fill(self):\n        return 1\n" for name in ("Pool", "Jar"))
    repo.change("Add a jar (#12)", {"jar.py": jar})
    repo.change("Add a pool (#13)", {"a.py": pool})
    repo.change("Use it (#14)", {"use.py": "Pool.fill(pool)\n"})
    repo.change("Use it no more (#15)", {"use.py": "pass\n", "jar.py": jar.replace("1", "2")})
    repo.change("Empty the jar (#16)", {"jar.py": "class Jar:\n    pass\n"})
    openings(
        over(repo),
        ("who added `Pool.fill`?", "`Pool.fill` first appears in #13"),
        ("was `Pool.fill` removed?", "No, `Pool.fill` is still in the code, at a.py:2"),
        ("when was `Jar.fill` removed?", "`Jar.fill` was removed by #16"),
        ("did #13 add `Pool.fill`?", "Yes, #13 adds `Pool.fill`"),
        ("did #14 add `Pool.fill`?", "No, #14 only changes lines"),
        ("did #15 remove `Pool.fill`?", "No, #15 only changes lines"),
        ("does #15 touch `Jar.fill`?", "Yes, #15 changes `Jar.fill`"),
        ("does #12 touch `Pool.fill`?", "I can't tell"),
    )


def test_a_name_that_is_no_longer_spelt_out_may_still_be_there(repo, over):
    repo.change("Add a setting (#12)", {"a.js": "run(config.retry.jitter)\n"})
    repo.change("Unpack it (#13)", {"a.js": "const { jitter } = config.retry\n"})
    answer = over(repo).answer("was `retry.jitter` removed?")
    assert (answer.status, "a.js still has `jitter`" in answer.text) == ("not_recorded", True)


def test_no_is_not_said_of_a_pattern_a_folder_or_another_case(repo, over):
    openings(
        over(repo),
        ("does #11 touch `*.py`?", "Yes, "),
        ("does #11 touch src/*.py", "Yes, "),
        ("does #11 touch *.rs", "No, #11 doesn't touch *.rs"),
        ("does #11 touch `src`?", "Yes, "),
        ("does #11 touch `Drain`?", "I can't tell"),
        ("does #11 touch `flush`?", "No, "),
    )


def test_a_line_is_read_in_the_version_that_is_named(repo, over):
    repo.tag("v1.2.0")
    repo.change("Import (#12)", {"src/pool.py": "import os\n" + DRAIN + OTHER})
    engine = over(repo)
    for where, number in [("", 12), ("in v1.2.0", 11), ("as of version 1.2.0", 11), ("in the else branch", 12)]:
        assert engine.answer(f"why is pool.py:1 there {where}?").subject.number == number, where
    assert engine.answer("why is pool.py:1 there in v7.0?").status == "no_match"
    other = engine.answer("what about line 3?", engine.answer("why is pool.py:1 there in v1.2.0").context)
    assert other.text.startswith(f"src/pool.py:3 at {repo.sha('v1.2.0')[:7]}")


def test_a_short_definition_that_moved_is_not_new(repo, over):
    repo.change("Name it (#12)", {"a.py": "import os\nLeafId = int\n"})
    repo.change("Split (#13)", {"a.py": "import os\n", "b.py": DRAIN + "LeafId = int\n"})
    assert over(repo).answer("why is b.py:4 there?").subject.number == 12


def test_a_number_used_again_after_a_move_is_the_later_prs(repo, over):
    for number in range(48, 70):
        repo.git("commit", "--allow-empty", "--message", f"Old work (#{number})")
    repo.change("Merge pull request #70 from a/old", {"old.py": "old = 1\n"})
    for number in range(12, 33):
        repo.git("commit", "--allow-empty", "--message", f"New work (#{number})")
    repo.change("Start afresh (#70)", {"new.py": "new = 1\n"})
    engine = over(repo)
    assert "+new = 1" in engine.answer("show me the diff of #70").text
    assert "for which the data has no PR" in engine.answer("why is old.py:1 there?").text


def test_a_rename_or_a_part_of_a_folder_gets_no_yes_or_no(repo, over):
    repo.change("Grow (#12)", {"src/pool.py": DRAIN + OTHER + "x = 1\n", "src/jar.py": "y = 1\n"})
    repo.change("Rename (#13)", {"src/pool.py": None, "src/pond.py": DRAIN + OTHER + "x = 1\n"})
    openings(
        over(repo),
        ("did #12 add src/jar.py?", "Yes, "),
        ("did #12 add src/pool.py?", "No, "),
        ("did #12 add src/*.py?", "#12 adds src/jar.py"),
        ("did #13 remove src/pool.py?", "#13 renames src/pool.py to src/pond.py"),
    )


def test_a_run_of_short_lines_moves_as_one(repo, over):
    run = "class V:\n" + "".join(f"    P{n} = {n}\n" for n in range(10, 22))
    repo.change("List them (#12)", {"a.py": OTHER + run})
    repo.change("Split (#13)", {"a.py": OTHER, "b.py": run})
    assert over(repo).answer("why is b.py:7 there?").subject.number == 12
