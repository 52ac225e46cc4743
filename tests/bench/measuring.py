"""Time and weigh processes from the outside, and print the figures beside their targets."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from statistics import median
from typing import NamedTuple

import psutil

PRCITE = (sys.executable, "-m", "prcite_bot")
IMPORTING = (sys.executable, "-c", "import sentence_transformers")
MB = 1e6


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    output: str


class Answers(NamedTuple):
    milliseconds: list[float]
    resident_mb: float  # the most that was seen after an answer
    replies: list

    @property
    def median(self):
        return median(self.milliseconds)

    @property
    def percent_answered(self):
        """Refusals are quick, so a time means little without this."""
        return 100 * sum(reply["status"] == "answered" for reply in self.replies) / len(self.replies)


def run(*command):
    began, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        while True:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            with suppress(subprocess.TimeoutExpired):
                output, _ = process.communicate(timeout=0.2)
                break
    if process.returncode:
        raise SystemExit(f"{command} ended with {process.returncode}")
    return Run(time.perf_counter() - began, peak / MB, output)


def prcite(*arguments):
    return run(*PRCITE, *arguments)


def typical(*commands):
    """Each one's median time. They take turns, so that a noisy minute hits all."""
    rounds = [[run(*command).seconds for command in commands] for _ in range(5)]
    return [median(times) for times in zip(*rounds, strict=True)]


def converse(command, questions):
    """One line in and one line out for each question. The first is asked once more beforehand, untimed."""
    times, replies, resident = [], [], 0
    with psutil.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for question in [questions[0], *questions]:
            began = time.perf_counter()
            print(json.dumps({"question": question}), file=process.stdin, flush=True)
            replies.append(json.loads(process.stdout.readline()))
            times.append(1000 * (time.perf_counter() - began))
            resident = max(resident, process.memory_info().rss)
    return Answers(times[1:], resident / MB, replies[1:])


def ask_all(data, questions):
    return converse([*PRCITE, "chat", "--json", "--data", data], questions)


def size_mb(folder):
    return sum(path.stat().st_size for path in folder.rglob("*")) / MB


class Sheet:
    def __init__(self):
        self.missed = 0

    def compare(self, what, ours, theirs, unit, at_most):
        held = ours / theirs <= at_most
        self.missed += not held
        figures = f"{ours:9.2f} / {theirs:8.2f} {unit:<3} = {ours / theirs:6.3f}"
        print(f"{what:<52}{figures}  at most {at_most:<5g} {'ok' if held else 'MISSED'}", flush=True)

    def note(self, what, figure, unit):
        print(f"{what:<52}{figure:9.2f} {unit}", flush=True)
