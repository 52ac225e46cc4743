import asyncio
import os
import sys
from contextlib import aclosing

import pytest
import watchfiles

from prcite_bot.service.watcher import Watcher
from tests.builders import rest, write
from tests.repos import Repo


def names(watcher, *moments):
    return [sorted(path.name for path in watcher.look(now)) for now in moments]


def test_a_file_is_handed_over_once_it_is_still_and_again_when_it_changes(tmp_path):
    watcher = Watcher(tmp_path, 30)
    dump = write(tmp_path, "deep/a.json", "{")
    assert names(watcher, 0, 1) == [[], []]
    dump.write_text("{}")
    assert names(watcher, 2, 3, 4, 5) == [[], [], ["a.json"], []]
    before = dump.stat()
    write(tmp_path, "other", "[]").replace(dump)
    os.utime(dump, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert names(watcher, 6, 8) == [[], ["a.json"]]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_writer_that_pauses_is_waited_for_but_not_for_ever(tmp_path):
    watcher = Watcher(tmp_path, 30)
    with (tmp_path / "endless.jsonl").open("w"):
        with (tmp_path / "slow.txt").open("w"):
            assert names(watcher, 0, 60) == [[], []]
        assert names(watcher, 61, 600) == [["slow.txt"], ["endless.jsonl"]]


def test_unfinished_downloads_and_the_index_itself_are_left_out(tmp_path):
    for name in ("a.json.part", "b.crdownload", ".c.json.Xy12", "data/index.db", "d.json"):
        write(tmp_path, name, "{}")
    (tmp_path / "broken").symlink_to("nowhere")
    assert names(Watcher(tmp_path, 30, ignored=[tmp_path / "data"]), 0, 2) == [[], ["d.json"]]


def test_the_dumps_may_be_inside_the_data_folder(tmp_path):
    write(tmp_path, "dumps/a.json", "{}")
    assert names(Watcher(tmp_path / "dumps", 30, ignored=[tmp_path]), 0, 2) == [[], ["a.json"]]


@pytest.mark.parametrize("events", [True, False])
@pytest.mark.slow
async def test_a_file_is_found_by_an_event_or_else_by_a_rescan(tmp_path, monkeypatch, events):
    def no_events(*_, **__):
        raise OSError("inotify watch limit reached")

    if not events:
        monkeypatch.setattr(watchfiles, "awatch", no_events)
    async with aclosing(Watcher(tmp_path, 3600 if events else 1).arrivals()) as arrivals, asyncio.timeout(60):
        assert await anext(arrivals) == {}
        asyncio.get_running_loop().call_later(1, write, tmp_path, "a.json", "{}")
        assert await anext(found async for found in arrivals if found) == {tmp_path / "a.json": 2}


def test_a_clone_is_handed_over_whole_when_its_refs_move(tmp_path):
    watcher, repo = Watcher(tmp_path, 30), Repo.new(tmp_path / "relay")
    repo.git("init", tmp_path / "being-cloned")
    assert names(watcher, 0, 2, 4) == [[], ["relay"], []]
    write(repo.path, "src/edited.c", "int main;")
    assert names(watcher, 6, 8) == [[], []]
    repo.tag("v1.0")
    assert names(watcher, 10, 12) == [[], ["relay"]]


def test_a_folder_of_dumps_that_is_kept_in_git_is_watched_for_dumps(tmp_path):
    watcher, _ = Watcher(tmp_path, 30), Repo.new(tmp_path)
    names(watcher, 0, 2)
    write(tmp_path, "pull.json", rest())
    assert names(watcher, 4, 6) == [[], ["README.md", "pull.json"]]
