"""Indexing a clone, beside git's own walk through its history."""

import resource
import subprocess
import time
from statistics import median
from typing import NamedTuple

from tests.bench.measuring import PRCITE, size_mb

_RUNS = 5
_TIMES_GIT, _PLUS_SECONDS = 5, 3


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of its children, which tell more on a busy machine


def _cost(*command):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, used = time.perf_counter(), cpu()
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)
    return Cost(time.perf_counter() - began, cpu() - used)


def _typical(costs):
    return Cost(*map(median, zip(*costs, strict=True)))


def measure(sheet, scratch, clone):
    def index(data):
        return _cost(*PRCITE, "index", clone, "--no-vectors", "--data", data)

    folders = [scratch / f"{clone.name}-{run}" for run in range(_RUNS)]
    runs = [(_cost("git", "-C", clone, "log", "--first-parent", "--name-only"), index(data)) for data in folders]
    git, first = map(_typical, zip(*runs, strict=True))
    sheet.note(f"{clone.name}: git log --first-parent --name-only", git.seconds, "s")
    for kind, ours, theirs in zip(("time", "CPU time"), first, git, strict=True):
        allowed = _TIMES_GIT * theirs + _PLUS_SECONDS
        sheet.compare(f"index --no-vectors / ({_TIMES_GIT} git + {_PLUS_SECONDS} s), {kind}", ours, allowed, "s", 1)
    sheet.note("indexing it again", _typical(map(index, folders)).seconds, "s")
    sheet.note("data folder", size_mb(folders[0]), "MB")
