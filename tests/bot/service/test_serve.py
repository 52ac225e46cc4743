"""`prcite serve` as a real process, with real children, and a stand-in for Discord on loopback."""

import asyncio
import json
import os
import re
import resource
import signal
import zipfile
from contextlib import closing, suppress

import psutil
import pytest

from prcite_bot.service import state
from prcite_bot.service.admission import QUEUE_LIMIT
from prcite_bot.service.digests import Digest, Digests, Topic, Turn
from prcite_index.store.database import open_index
from tests.builders import ROOT, index, issue, jsonl, merged, rest, write
from tests.stand_in import CHANNEL, GUILD, TOKEN, until

# As sitecustomize.py, this makes the reader crash its process on one PR, as a bug in a C library would.
CRASHING_READER = """
import os, sys
if "prcite_index.child_process" in sys.orig_argv:
    from prcite_index.updates import ingest
    read = ingest.read_pull
    ingest.read_pull = lambda payload: os.kill(os.getpid(), 9) if "Poison" in payload.text else read(payload)
"""
HANGING_CHILD = """
import sys, time
if "prcite_index.child_process" in sys.orig_argv:
    time.sleep(600)
"""


def many(count):
    return jsonl(*(rest(number, f"Tune worker {number}") for number in range(100, 100 + count)))


def children_of(bot):
    return psutil.Process(bot.process.pid).children()


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


async def test_a_digest_that_is_due_is_posted_once_the_dumps_are_read(host):
    state.open_state(host.data).close()
    await (digests := Digests(host.data)).add(Digest(int(GUILD), int(CHANNEL), Topic.QUESTION, "open PRs", 7, 0, 0))
    bot = await host.serve()
    await bot.logs("Ready to answer")
    await bot.comes_to_show('prcite_digests_total{outcome="posted"} 1.0')
    bot.process.send_signal(signal.SIGTERM)
    assert await bot.status() == 0
    assert ["1 open PR" in text for channel, text in host.discord.posts if channel == CHANNEL] == [True]
    assert [digest.last for digest in await digests.of(int(GUILD))] == [Turn.POSTED]


async def test_issues_are_read_from_earlier_dumps_and_from_new_ones(host, tmp_path):
    index(host.data, write(tmp_path, "elsewhere.json", issue(7)), issues=False)
    bot = await host.serve()
    await bot.logs("Read 1 issue from dumps that were indexed before")
    write(host.dumps, "issues.json", issue(8, "The log fills the disk"))
    await bot.logs("1 issue (1 new")
    await bot.comes_to_show("prcite_issues 2.0")
    await bot.comes_to_show("prcite_pull_requests 1.0")


async def test_new_changed_and_broken_dumps_need_no_restart(host):
    bot = await host.serve(PRCITE_LOG_LEVEL="debug")
    await host.discord.comes_to_say("dev-a", "who wrote #12?")
    write(host.dumps, "@everyone\n.png", bytes(range(256)))
    write(host.dumps, "later/new.json", rest(34, "Water the flowers", body=""))
    await host.discord.comes_to_say("Water the flowers", "what is the title of #34?")
    write(host.dumps, "first.json", merged(12))
    await host.discord.comes_to_say("was merged", "did #12 land?")
    await bot.comes_to_show("prcite_vectors 2.0")
    await until(lambda: any("1 updated" in text for _, text in host.discord.posts))
    bot.process.send_signal(signal.SIGTERM)
    assert await bot.status() == 0
    assert [channel for channel, text in host.discord.posts if r"Skipped \@everyone .png" in text] == ["77"]
    assert "client_id=1000&scope=bot+applications.commands&permissions=274878024704" in bot.log
    assert [line for line in bot.log.splitlines() if not re.match(r"\d{4}-\d\d-\d\d [\d:,]+ [A-Z]+ ", line)] == []
    assert not re.search(f"{TOKEN}|who wrote|Traceback", bot.log)

    reports = len(host.discord.posts)
    again = await host.serve()
    await again.logs("2 unchanged); 0 skipped")
    assert len(host.discord.posts) == reports


async def test_changes_from_outside_are_picked_up(host, tmp_path):
    old = write(tmp_path, "old.jsonl", jsonl(rest(56, "Tidy up", body="Feed the giraffes."), rest(34, "Water plants")))
    new = write(tmp_path, "new.json", merged(56, "Tidy up", body="Sweep the floor."))
    await host.command("index", old, "--no-vectors")
    bot = await host.serve(PRCITE_RESCAN_SECONDS="1")
    await bot.logs("Embedded")
    assert "That is [#56]" in await host.discord.ask("which PR was about giraffes?")

    for arguments in (["index", new], ["forget", "34"], ["index", old], ["rebuild"]):
        assert (await host.command(*arguments))[0] == 0
    assert "was merged" in await host.discord.ask("did #56 land?")
    assert "No PR in the data matches" in await host.discord.ask("which PR was about giraffes?")
    assert "not in the data" in await host.discord.ask("who wrote #34?")


async def test_a_new_reader_and_a_new_model_are_caught_up_with(host, embedder):
    index(host.data, ROOT / "examples", embedder=embedder)
    with closing(open_index(host.data)) as db:
        db.execute("UPDATE meta SET value = 0 WHERE key = 'derivation'")
        db.execute("UPDATE vectors SET model = 'the one before', vector = x'0000'")  # comparing these would raise
    (host.dumps / "first.json").unlink()
    bot = await host.serve()
    assert "#112" in await host.discord.ask("which PR fixed the connection pool leak?")
    await bot.logs("Embedded 37 texts")
    assert "now rebuilt" in bot.log
    assert "#112" in await host.discord.ask("which PR stopped connections from leaking?")


async def test_a_dump_that_crashes_the_child_is_reported_once_and_harms_no_other(host, tmp_path):
    site = write(tmp_path, "site/sitecustomize.py", CRASHING_READER).parent
    crashing = {"PYTHONPATH": os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))}
    write(host.dumps, "poison.json", rest(13, "Poison"))
    write(host.dumps, "zebra.json", rest(14, "Paint the zebra"))
    bot = await host.serve(**crashing)
    await host.discord.comes_to_say("Paint the zebra", "what is the title of #14?")
    await bot.logs("left alone until it changes")
    await until(lambda: any("Cannot read poison.json" in text for _, text in host.discord.posts))
    assert json.loads((await host.command("status", "--json"))[1])["abandoned"] == [str(host.dumps / "poison.json")]
    bot.process.kill()
    await bot.status()

    again = await host.serve(**crashing)
    await again.logs("2 unchanged")
    assert "poison" not in again.log
    write(host.dumps, "poison.json", rest(13, "Cured at last"))
    await host.discord.comes_to_say("Cured at last", "what is the title of #13?")


async def test_a_hung_import_and_a_lost_data_folder_are_not_silent(host, tmp_path):
    async def health_says(words):
        return words in (await bot.get("/healthz"))[1]

    site = write(tmp_path, "site/sitecustomize.py", HANGING_CHILD).parent
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    bot = await host.serve(PYTHONPATH=path, PRCITE_STALL_SECONDS="1")
    await until(lambda: any("first.json: it made no progress for 1 s" in text for _, text in host.discord.posts))
    await bot.logs("left alone until it changes")
    await until(lambda: health_says("ok"))
    host.data.rename(tmp_path / "moved")
    await until(lambda: health_says("index.db is gone"))


async def test_a_full_disk_is_reported_once_and_the_work_resumes(host):
    # Under the limit below, Python 3.11 would cut its cached bytecode short.
    bot = await host.serve(PRCITE_RESCAN_SECONDS="1", PYTHONDONTWRITEBYTECODE="1")
    await bot.logs("Embedded 1 text")
    write(host.dumps, ".many", many(3000))
    # Writes past this size fail as they would on a full disk, for the bot and for its children.
    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    (host.dumps / ".many").rename(host.dumps / "many.jsonl")
    await bot.logs("keep trying")
    attempts = set()
    await until(lambda: attempts.update(children_of(bot)) or len(attempts) > 2)
    assert "dev-a" in await host.discord.ask("who wrote #12?")
    assert "prcite_stalled 1.0" in (await bot.get("/metrics"))[1]

    resource.prlimit(bot.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    await host.discord.comes_to_say("Tune worker 3099", "what is the title of #3099?")
    assert bot.log.count("keep trying") == 1


async def test_health_follows_the_connection_which_resumes(host):
    async def health_is(status):
        return (await bot.get("/healthz"))[0] == status

    bot = await host.serve()
    await host.discord.comes_to_say("dev-a", "who wrote #12?")
    await until(lambda: health_is(200))
    host.discord.accepts_resume.clear()
    await host.discord.drop_connection()
    await until(lambda: health_is(503))
    host.discord.accepts_resume.set()
    await until(lambda: health_is(200))
    assert "dev-a" in await host.discord.ask("who wrote #12?")
    assert (host.discord.logins, host.discord.resumes) == (1, 1)
    assert re.search(r'prcite_questions_total\{outcome="answered"} [12]', (await bot.get("/metrics"))[1])


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
async def test_the_children_end_with_the_bot(host, stop):
    write(host.dumps, "many.jsonl", many(20_000))
    bot = await host.serve()
    await host.discord.comes_to_say("Tune worker 100", "what is the title of #100?")
    children = await until(lambda: children_of(bot))
    bot.process.send_signal(stop)
    assert await bot.status() == (0 if stop == signal.SIGTERM else -stop)
    await until(lambda: all(map(is_gone, children)))
    assert json.loads((await host.command("status", "--json"))[1])["vectors"] < 20_000


async def test_sigterm_finishes_the_answers_in_flight(host):
    bot = await host.serve()
    await host.discord.comes_to_say("dev-a", "who wrote #12?")
    host.discord.accepts_replies.clear()
    asked = asyncio.gather(*(host.discord.ask("who wrote #12?") for _ in range(5)))
    await until(lambda: host.discord.held_replies)
    await bot.comes_to_show("prcite_questions_in_flight 5.0")
    bot.process.send_signal(signal.SIGTERM)
    await bot.logs("Stopping.")
    host.discord.accepts_replies.set()
    assert all("dev-a" in answer for answer in await asked)
    assert await bot.status() == 0


async def test_a_flood_gets_answers_up_to_the_limit_and_busy_beyond(host):
    bot = await host.serve()
    await host.discord.comes_to_say("dev-a", "who wrote #12?")
    await bot.comes_to_show("prcite_questions_in_flight 0.0")
    host.discord.accepts_replies.clear()
    asked = asyncio.gather(*(host.discord.ask("who wrote #12?") for _ in range(QUEUE_LIMIT + 30)))
    await bot.comes_to_show('{outcome="busy"} 30.0')
    host.discord.accepts_replies.set()
    await asked
    assert [sum(words in answer for answer in asked.result()) for words in ("dev-a", "I'm busy")] == [QUEUE_LIMIT, 30]
    await bot.comes_to_show("prcite_questions_in_flight 0.0")  # a place is freed only once Discord has confirmed
    assert "dev-a" in await host.discord.ask("who wrote #12?")


async def test_a_backup_taken_during_an_import_restores(host, tmp_path):
    write(host.dumps, "many.jsonl", many(10_000))
    bot = await host.serve()
    await host.discord.comes_to_say("Tune worker 100", "what is the title of #100?")
    await host.discord.ask("who wrote #100?", user=5)
    assert (await host.command("backup", backup := tmp_path / "backup.zip"))[0] == 0
    assert zipfile.ZipFile(backup).namelist() == ["index.db", "state.db"]
    bot.process.terminate()
    await bot.status()

    host.data.rename(tmp_path / "lost")
    assert (await host.command("restore", backup))[0] == 0
    await host.serve()
    assert "Tune worker 100" in await host.discord.ask("what is its title?", user=5)
    await host.discord.comes_to_say("Tune worker 10099", "what is the title of #10099?")


async def test_an_empty_index_with_no_dumps_is_warned_of(host):
    _, log = await host.command("serve", DISCORD_TOKEN="mistaken-token")  # which ends it
    assert "is empty. Run `prcite index PATH`, or start with --dumps DIR." in log


async def test_a_bad_token_ends_it_with_the_cause(host):
    bot = await host.serve(DISCORD_TOKEN="mistaken-token")
    assert await bot.status() == 1
    assert "Discord refused the token" in bot.log
    assert not re.search("mistaken-token|Traceback", bot.log)


async def test_a_taken_port_ends_it_with_the_remedy(host):
    bot = await host.serve(PRCITE_HTTP=host.discord.address)
    assert (await bot.status(), "Set PRCITE_HTTP" in bot.log, host.discord.logins) == (1, True, 0)


async def test_a_bot_that_keeps_restarting_waits_before_it_logs_in(host):
    for _ in range(10):
        state.count_start(host.data)
    bot = await host.serve()
    await bot.logs("Waiting 90 s before logging in")
    await bot.logs("Ready to answer")
    bot.process.terminate()
    assert (await bot.status(), host.discord.logins) == (0, 0)


@pytest.mark.parametrize(("token", "status", "words"), [(TOKEN, 0, "knows it as prcite"), ("oops", 1, "Reset it")])
async def test_the_doctor_tries_the_token(host, token, status, words):
    found, output = await host.command("doctor", DISCORD_TOKEN=token)
    assert (found, words in output, token in output, host.discord.logins) == (status, True, False, 0)
