"""The same PRs under more and more repository names."""

import math
from collections import Counter
from itertools import islice, product

import numpy as np

from prcite_bot.settings import load_settings
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.store.database import writing
from prcite_index.updates.embedding import embed_pending
from tests.bench.dumps import write_lines
from tests.bench.measuring import ask_all, prcite, size_mb

_FLAT = 1.25  # what noise allows
_SERVER_MB = 1000


class RandomEmbedder:
    """Real vectors would take hours, and cost no more to store or to scan."""

    def __init__(self):
        real = SentenceEmbedder(load_settings().model_spec)
        self.name, self._width, self._random = real.name, real.documents([""]).shape[1], np.random.default_rng(0)

    def documents(self, texts):
        vectors = self._random.standard_normal((len(texts), self._width), np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sample_of(rows, size):
    return [rows[at] for at in np.unique(np.linspace(0, len(rows) - 1, size).astype(int))]


def counts_about(sample):
    authors = [name for name, _ in Counter(row.author for row in sample if row.author).most_common(10)]
    of_authors = [f"how many PRs did {name} {what}?" for name in authors for what in ("open", "get merged in 2024")]
    return [*of_authors, "how many PRs are open?", "who reviewed the most PRs?"]


def grown(scratch, sample, size):
    # Each copy has titles of its own, so that no two PRs share a vector.
    copies = product(range(math.ceil(size / len(sample))), sample)
    lines = (row.retitled(_copy(row.repo, copy), f"{row.title} ({copy}.{row.number})") for copy, row in copies)
    return write_lines(scratch / "grown.jsonl", islice(lines, size))


def measure(sheet, scratch, rows, searches, sizes):
    sample = sample_of(rows, sizes[0])
    questions = {
        "look-up": [f"who wrote {_copy(row.repo, 0)}#{row.number}?" for row in sample[:: len(sample) // 100 + 1]],
        "count": counts_about(sample),
        "search": searches,
    }
    small, large = (_build_and_ask(sheet, scratch, sample, size, questions) for size in sizes)
    growth = sizes[1] / sizes[0]
    limits = {"index time per PR": 1.5, "index memory": _FLAT, "look-up": _FLAT, "count": growth, "search": growth}
    for name, limit in limits.items():
        unit = "MB" if "memory" in name else "ms"
        sheet.compare(f"{name}, {sizes[1]:,} / {sizes[0]:,} PRs", large[name], small[name], unit, limit)
    sheet.compare(f"memory while answering {sizes[1]:,} PRs / 1 GB", large["serving"], _SERVER_MB, "MB", 1.0)


def _copy(repo, number):
    return f"{repo}-{number}"


def _build_and_ask(sheet, scratch, sample, size, questions):
    dump, data = grown(scratch, sample, size), scratch / str(size)
    indexed = prcite("index", dump, "--no-vectors", "--data", data)
    with writing(data) as db:
        embed_pending(db, RandomEmbedder())
    thread = f"why was this approach chosen in {_copy(sample[0].repo, 0)}#{sample[0].number}, and not a flag?"
    serving = ask_all(data, [thread, *(question for kind in questions.values() for question in kind)]).resident_mb
    sheet.note(f"data folder, {size:,} PRs", size_mb(data), "MB")
    sheet.note(f"memory while answering, {size:,} PRs", serving, "MB")
    medians = {}
    for kind, asked in questions.items():
        medians[kind] = (answers := ask_all(data, asked)).median
        sheet.note(f"answered, not declined: {kind}, {size:,} PRs", answers.percent_answered, "%")
    return medians | {
        "index time per PR": 1000 * indexed.seconds / size,
        "index memory": indexed.peak_mb,
        "serving": serving,
    }
