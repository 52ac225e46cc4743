"""Real processes, killed at seeded moments; and writers that meet."""

import os
import random
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest

from prcite_index.search.fusion import Searcher
from prcite_index.store import locks, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates import forgetting
from tests.builders import index, jsonl, rest, write

pytestmark = pytest.mark.slow

TOPICS = {1: "Repair the automobile's engine", 2: "Water the flowers", 3: "Bake a loaf of bread", 4: "Tune the piano"}
ASKED = {1: "fix the car motor", 2: "irrigating garden plants", 3: "sourdough in the oven", 4: "musical instruments"}


def start(data, *arguments):
    command = [sys.executable, "-m", "prcite_bot", *arguments, "--data", data]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def contents(data):
    with closing(open_index(data)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        db.execute("INSERT INTO texts_fts (texts_fts, rank) VALUES ('integrity-check', 1)")
        sql = "SELECT key, record, vector FROM pulls LEFT JOIN records USING (id) LEFT JOIN vectors USING (text_hash)"
        return set(db.execute(sql))


def work_done(db):
    return db.table("pulls").count + db.table("vectors").count


@pytest.mark.parametrize("seed", [1, 2])
def test_kill_9_loses_nothing_committed_and_the_work_resumes(tmp_path, embedder, seed):
    chance, rows = random.Random(seed), [rest(number, f"Tune worker {number}", body="") for number in range(1, 2001)]
    dump, data = write(tmp_path, "pulls.jsonl", jsonl(*rows)), tmp_path / "data"
    index(tmp_path / "whole", dump, embedder=embedder)
    whole = contents(tmp_path / "whole")
    with closing(open_index(data)) as db:
        for moment in sorted([*chance.sample(range(1500), 2), *chance.sample(range(2000, 3500), 2)]):
            with start(data, "index", dump) as process:
                while (committed := work_done(db)) < moment and process.poll() is None:
                    time.sleep(0.005)
                time.sleep(chance.uniform(0, 0.05))
                process.kill()
            assert work_done(db) >= committed
            assert {row[:2] for row in contents(data)} <= {row[:2] for row in whole}
    assert locks.activities(data) == []
    with start(data, "index", dump) as process:
        assert process.wait() == 0
    assert contents(data) == whole


def test_a_killed_rebuild_leaves_the_index_as_it_was(tmp_path):
    index(data := tmp_path / "data", write(tmp_path, "pulls.jsonl", jsonl(*map(rest, range(1, 5001)))))
    before = contents(data)
    with start(data, "rebuild", "--no-vectors") as process:
        while not any(activity.percent for activity in locks.activities(data)):
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    assert contents(data) == before


@pytest.mark.parametrize("killed_before_the_vector", [False, True])
def test_vectors_stay_with_their_prs(tmp_path, embedder, killed_before_the_vector):
    def add(name, numbers, **options):
        index(data, write(tmp_path, name, jsonl(*(rest(at, TOPICS[at], body="") for at in numbers))), **options)

    def found(text):
        with closing(open_index(data)) as db:
            hits = Searcher(embedder).search(Catalog(db, EVERY_REPOSITORY), text).hits
            return [entry.pull.number for entry in Catalog(db, EVERY_REPOSITORY).by_ids([hit.id for hit in hits])]

    data = tmp_path / "data"
    add("three.jsonl", [2, 3, 1], embedder=embedder)  # the last row's id is the one that SQLite gives out again
    with writing(data) as db:
        forgetting.forget(db, "1")
    if killed_before_the_vector:
        add("fourth.jsonl", [4])
        assert (found("piano")[0], sorted(found(ASKED[1]))) == (4, [2, 3])
    add("fourth.jsonl", [4], embedder=embedder)
    assert [found(ASKED[number])[0] for number in (2, 3, 4)] == [2, 3, 4]
    assert sorted(found(ASKED[1])) == [2, 3, 4]


def test_a_vector_that_arrives_after_forget_is_not_kept(tmp_path):
    index(tmp_path / "data", write(tmp_path, "pull.json", rest()))
    with writing(tmp_path / "data") as db:
        (text_hash,) = vectors.gists(db, vectors.pending(db, "model"))
        forgetting.forget(db, "12")
        with locks.transaction(db):
            vectors.save(db, "model", [(text_hash, np.ones(4, vectors.DTYPE).tobytes())])
        assert vectors.stored(db, "model") == 0


def test_a_second_writer_says_who_is_at_work_and_waits(tmp_path):
    dump, data = write(tmp_path, "pull.json", rest()), tmp_path / "data"
    open_index(data).close()
    with locks.announcing(data, "Rebuilding") as progress, locks.holding(data, "index"):
        progress(2, 5)
        second = start(data, "index", dump, "--no-vectors")
        assert f"rebuilding, 40% (process {os.getpid()})" in second.stderr.readline()
    with second:
        assert (second.wait(), len(contents(data))) == (0, 1)
