"""prcite over txtai; then start-up and updates."""

import json
import re
import sys
from datetime import UTC, datetime
from statistics import median

from tests.bench.dumps import write_lines
from tests.bench.measuring import IMPORTING, PRCITE, ask_all, converse, prcite, run, size_mb, typical

_PEER = (sys.executable, "-m", "tests.bench.peer")
_ROUNDS = 3  # of questions, taken in turns, so that a noisy minute hits both sides


def measure(sheet, scratch, dumps, rows, searches):
    data = scratch / "prcite"
    texts = write_lines(scratch / "texts", (json.dumps(f"{row.title}\n{row.description}") for row in rows))
    peer_seconds = float(run(*_PEER, "index", texts, scratch / "txtai").output)
    folders = (scratch / f"no-vectors-{turn}" for turn in range(_ROUNDS))
    stored = median(prcite("index", *dumps, "--no-vectors", "--data", folder).seconds for folder in folders)
    whole = prcite("index", *dumps, "--data", data)
    sheet.compare("index --no-vectors / txtai's indexing", stored, peer_seconds, "s", 0.04)
    sheet.compare("index / txtai's indexing", whole.seconds, peer_seconds, "s", 0.5)

    rounds = [
        (ask_all(data, searches), converse([*_PEER, "chat", scratch / "txtai"], searches)) for _ in range(_ROUNDS)
    ]
    ours, theirs = (
        sorted(side, key=lambda answers: answers.median)[_ROUNDS // 2] for side in zip(*rounds, strict=True)
    )
    sheet.compare("median search / txtai's", ours.median, theirs.median, "ms", 0.7)
    sheet.compare("memory while answering / txtai's", ours.resident_mb, theirs.resident_mb, "MB", 0.3)
    sheet.note("searches answered, not declined", ours.percent_answered, "%")
    sheet.note("peak memory of index", whole.peak_mb, "MB")
    sheet.note("data folder", size_mb(data), "MB")
    busiest = sorted(rows, key=lambda row: len(row.line))[-100:]
    threads = ask_all(data, [f"why was this approach chosen in #{row.number}, and not a flag?" for row in busiest])
    sheet.note("median answer from one of the longest threads", threads.median, "ms")
    sheet.note("memory with the cross-encoder too", threads.resident_mb, "MB")

    asked = {"look-up": f"who wrote #{rows[0].number}?", "search": searches[0]}
    importing, *asking = typical(IMPORTING, *((*PRCITE, "ask", "--data", data, "--", text) for text in asked.values()))
    for kind, seconds in zip(asked, asking, strict=True):
        sheet.compare(f"ask, a {kind} / import sentence_transformers", seconds, importing, "s", 0.2)
    for command in (["--help"], ["status", "--data", data]):
        sheet.note(command[0], *typical((*PRCITE, *command)), "s")

    again = prcite("index", *dumps, "--data", data)
    sheet.compare("the same dump again / its first run", again.seconds, whole.seconds, "s", 0.02)
    _change_one_in_a_hundred(sheet, scratch / f"{dumps[-1].name}.later", data, rows)


def _change_one_in_a_hundred(sheet, later_dump, data, rows):
    later = {"updated_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}  # a time in the future would be ignored
    changed = {row: row.retitled(row.repo, f"Reworded {row.number}: {row.title}", **later) for row in rows[::100]}
    update = prcite("index", write_lines(later_dump, (changed.get(row, row.line) for row in rows)), "--data", data)
    embedded = int(re.search(r"Embedded ([\d,]+)", update.output)[1].replace(",", ""))
    sheet.compare("texts embedded / PRs changed", embedded, len(changed), "", 1.0)
    sheet.note("the dump with 1% changed", update.seconds, "s")
