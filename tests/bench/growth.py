"""The same PRs under more and more repository names."""

import math
import re
from collections import Counter
from itertools import islice, product, starmap
from statistics import median

import numpy as np

from prcite_bot.settings import load_settings
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.store.database import writing
from prcite_index.updates.embedding import embed_pending
from tests.bench.dumps import write_lines
from tests.bench.measuring import ask_all, prcite, size_mb

_FLAT = 1.25  # what noise allows
_SEARCH_GROWTH = 2.5  # for ten times the PRs
_SERVER_MB = 1000
_ROUNDS = 3
_FIRST = "-first"  # ends the logins of the first copy
_EMBEDDED, _ASTRAY = 1100, 0.005  # characters; in each dimension


class CopyingEmbedder:
    """A PR's copies get its real vector, each a little astray. Embedding them all would take hours."""

    def __init__(self):
        self._real = SentenceEmbedder(load_settings().model_spec)
        self._known, self._random = {}, np.random.default_rng(0)
        self.name = self._real.name

    def documents(self, texts):
        originals = [re.sub(r" \(\d+\.\d+\)", "", text)[:_EMBEDDED] for text in texts]
        if new := [text for text in dict.fromkeys(originals) if text not in self._known]:
            self._known |= zip(new, self._real.documents(new), strict=True)
        vectors = np.stack([self._known[text] for text in originals])
        vectors += _ASTRAY * self._random.standard_normal(vectors.shape, np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def sample_of(rows, size):
    return [rows[at] for at in np.unique(np.linspace(0, len(rows) - 1, size).astype(int))]


def counts_about(sample):
    return [*_counts_by_author(sample), "how many PRs are open?", "who reviewed the most PRs?"]


def _counts_by_author(sample, ending=""):
    authors = [name + ending for name, _ in Counter(row.author for row in sample if row.author).most_common(10)]
    return [f"how many PRs did {name} {what}?" for name in authors for what in ("open", "get merged in 2024")]


def grown(scratch, sample, size):
    copies = product(range(math.ceil(size / len(sample))), sample)
    return write_lines(scratch / "grown.jsonl", islice(starmap(_line, copies), size))


def _line(copy, row):
    """Each copy has titles of its own, so that no two PRs share a vector. The first has authors of its own too."""
    own = {"user": {"login": row.author + _FIRST}} if row.author and not copy else {}
    return row.retitled(_copy(row.repo, copy), f"{row.title} ({copy}.{row.number})", **own)


def measure(sheet, scratch, rows, searches, sizes):
    sample = sample_of(rows, sizes[0])
    questions = {
        "look-up": [f"who wrote {_copy(row.repo, 0)}#{row.number}?" for row in sample[:: len(sample) // 100 + 1]],
        "count, the same matches": _counts_by_author([row for row in sample if "[" not in (row.author or "")], _FIRST),
        "count, more matches": counts_about(sample),
        "search": searches,
    }
    embedder, growth = CopyingEmbedder(), sizes[1] / sizes[0]
    built = [_build(sheet, scratch, sample, size, embedder, questions) for size in sizes]
    small, large = _with_times(sheet, [scratch / str(size) for size in sizes], built, questions)
    limits = {"index time per PR": 1.5, "index memory": _FLAT, "look-up": _FLAT, "count, the same matches": _FLAT}
    limits |= {"count, more matches": growth, "search": _SEARCH_GROWTH ** math.log10(growth)}
    for name, limit in limits.items():
        unit = "MB" if "memory" in name else "ms"
        sheet.compare(f"{name}, {sizes[1]:,} / {sizes[0]:,} PRs", large[name], small[name], unit, limit)
    sheet.compare(f"memory while answering {sizes[1]:,} PRs / 1 GB", large["serving"], _SERVER_MB, "MB", 1.0)


def _copy(repo, number):
    return f"{repo}-{number}"


def _build(sheet, scratch, sample, size, embedder, questions):
    dump, data = grown(scratch, sample, size), scratch / str(size)
    indexed = prcite("index", dump, "--no-vectors", "--data", data)
    with writing(data) as db:
        embed_pending(db, embedder)
    thread = f"why was this approach chosen in {_copy(sample[0].repo, 0)}#{sample[0].number}, and not a flag?"
    serving = ask_all(data, [thread, *(question for kind in questions.values() for question in kind)]).resident_mb
    sheet.note(f"data folder, {size:,} PRs", size_mb(data), "MB")
    sheet.note(f"memory while answering, {size:,} PRs", serving, "MB")
    return {"index time per PR": 1000 * indexed.seconds / size, "index memory": indexed.peak_mb, "serving": serving}


def _with_times(sheet, folders, figures, questions):
    """The sizes take turns, so that a noisy minute hits both. Each round is a new process, which has kept nothing."""
    for kind, asked in questions.items():
        rounds = [[ask_all(data, asked) for data in folders] for _ in range(_ROUNDS)]
        for data, own, answers in zip(folders, figures, zip(*rounds, strict=True), strict=True):
            own[kind] = median(one.median for one in answers)
            sheet.note(f"answered: {kind}, {data.name} PRs", answers[0].percent_answered, "%")
    return figures
