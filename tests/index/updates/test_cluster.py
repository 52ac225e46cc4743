"""Embedding on a real Dask cluster of processes, on loopback."""

import os
import signal
import socket
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner
from distributed import LocalCluster

from prcite_bot.faces.cli import main
from prcite_index import PrciteError
from prcite_index.store import vectors
from prcite_index.store.database import open_index, writing
from prcite_index.updates import cluster, embedding
from tests.builders import index, jsonl, rest, write

pytestmark = pytest.mark.slow

ROWS = [rest(number, f"Tune worker {number}") for number in range(1, 1201)]


@pytest.fixture
def workers(embedder):
    assert embedder.name  # exported before the workers race for it
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as local:
        yield local


def stored(data):
    with closing(open_index(data)) as db:
        rows = db.execute("SELECT vector FROM vectors ORDER BY model, text_hash")
        return np.array([np.frombuffer(row[0], vectors.DTYPE) for row in rows], np.float32)


def test_a_killed_worker_loses_nothing_and_the_vectors_match_a_local_run(tmp_path, workers, embedder):
    dump = write(tmp_path, "pulls.jsonl", jsonl(*ROWS))
    index(tmp_path / "local", dump, embedder=embedder)
    index(tmp_path / "spread", dump)
    with cluster.connected(workers.scheduler_address) as client, writing(tmp_path / "spread") as db:
        victims = list(client.run(os.getpid).values())[:1]

        def kill_one(done, total):
            if done > total / 3 and victims:
                os.kill(victims.pop(), signal.SIGKILL)

        with cluster.worker_pool(client, embedder.spec) as pool:
            assert embedding.embed_pending(db, embedder, kill_one, pool) == len(ROWS)
    assert not victims
    assert stored(tmp_path / "spread") == pytest.approx(stored(tmp_path / "local"), abs=1e-3)


def test_the_command_uses_the_workers(tmp_path, workers):
    dump = write(tmp_path, "pulls.jsonl", jsonl(*ROWS[:3]))
    arguments = ["index", str(dump), "--data", str(tmp_path), "--scheduler", workers.scheduler_address]
    assert "Embedded 3 texts." in CliRunner().invoke(main, arguments).stdout
    assert workers.scheduler.n_tasks == 1


def test_a_scheduler_that_goes_away_keeps_what_was_stored(tmp_path, workers, embedder):
    index(tmp_path, write(tmp_path, "pulls.jsonl", jsonl(*ROWS)))
    with (
        pytest.raises(PrciteError, match="scheduler is gone"),
        cluster.connected(workers.scheduler_address) as client,
        writing(tmp_path) as db,
        cluster.worker_pool(client, embedder.spec) as pool,
    ):
        embedding.embed_pending(db, embedder, lambda done, _: done and workers.close(), pool)
    assert 0 < len(stored(tmp_path)) < len(ROWS)


def test_an_unreachable_scheduler_is_one_error(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 1)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{deaf.getsockname()[1]}", "nonsense://127.0.0.1"):
            with pytest.raises(PrciteError, match="Cannot reach a Dask scheduler"), cluster.connected(address):
                pass
