"""Questions about code, beside the git command that a person would run: `python -m tests.bench.code CLONE…`.

Each question and its command run in turn, and the quickest of three runs counts. A name takes seconds, and gets one.
The index has no vectors, which makes a search quicker, and the target harder.
"""

import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from prcite_bot import Chat
from tests.bench.measuring import Sheet, prcite

_QUESTIONS, _RUNS, _TIMES_GIT = 20, 3, 2
_IGNORED = ".git-blame-ignore-revs"
_SOURCE = re.compile(r"[\w./-]+\.(?:c|cpp|go|js|lua|py|rs|ts)")
_DEFINED = re.compile(r"\b(?:def|function|func|fn|class) (\w{14,})")


def _git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout.decode(
        errors="replace"
    )


def _milliseconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)


def questions(clone, scratch):
    """Of each kind, with their commands; and some searches."""
    rng, asked = random.Random(0), {"line": [], "name": [], "diff": []}
    paths = [
        path for path in _git(clone, "ls-tree", "-rz", "--name-only", "HEAD").split("\0") if _SOURCE.fullmatch(path)
    ]
    # A plain blame would stop at the reformattings and the moves that the answer passes over.
    listed = _git(clone, "ls-tree", "HEAD", _IGNORED) and _git(clone, "show", f"HEAD:{_IGNORED}")
    (ignored := scratch / _IGNORED).write_text("\n".join(re.findall("^[0-9a-f]{40}", listed, re.M)))
    careful = ("-w", "-M", "-C", f"--ignore-revs-file={ignored}")
    for path in rng.sample(paths, min(len(paths), 300)):
        text = _git(clone, "show", f"HEAD:{path}")
        if numbers := [at for at, line in enumerate(text.split("\n"), start=1) if len(line.strip()) > 25]:
            at = rng.choice(numbers)
            asked["line"].append(
                (f"why is {path}:{at} there?", ("blame", *careful, f"-L{at},{at}", "HEAD", "--", path))
            )
        if names := _DEFINED.findall(text):
            name = rng.choice(names)
            asked["name"].append((f"which PR introduced `{name}`?", ("log", "--first-parent", f"-S{name}", "HEAD")))
    pulls = re.findall(r"^(\w+) (.*) \(#(\d+)\)$", _git(clone, "log", "--first-parent", "--format=%H %s"), re.M)
    pulls = rng.sample(pulls, min(len(pulls), _QUESTIONS))
    asked["diff"] = [(f"show me the diff of #{number}", ("show", sha)) for sha, _, number in pulls]
    return {kind: some[:_QUESTIONS] for kind, some in asked.items()}, [
        f"which PR was about {title}" for _, title, _ in pulls
    ]


def measure(sheet, scratch, clone):
    prcite("index", clone, "--no-vectors", "--data", data := scratch / f"{clone.name}-code")
    asked, searches = questions(clone, scratch)
    with Chat(data) as chat:
        search = median(min(_milliseconds(chat.ask, words) for _ in range(_RUNS)) for words in searches)
        sheet.note(f"{clone.name}: a search", search, "ms")
        for kind, pairs in asked.items():
            times = []
            for question, command in pairs:
                runs = [
                    (_milliseconds(chat.ask, question), _milliseconds(_git, clone, *command))
                    for _ in range(1 if kind == "name" else _RUNS)
                ]
                times.append((*map(min, zip(*runs, strict=True)), question))
            ours, git, question = max(times, key=lambda one: one[0] / (_TIMES_GIT * one[1] + search))
            sheet.note(f"{kind}: median of prcite", median(one[0] for one in times), "ms")
            sheet.note(f"{kind}: median of git", median(one[1] for one in times), "ms")
            within = sum(one[0] <= _TIMES_GIT * one[1] + search for one in times)
            sheet.note(f"{kind}: within {_TIMES_GIT} git + a search", within, f"of {len(times)}")
            sheet.compare(
                f"{kind}: the worst / ({_TIMES_GIT} git + a search)", ours, _TIMES_GIT * git + search, "ms", 1
            )
            print(f"  {question}")


if __name__ == "__main__":
    sheet = Sheet()
    for path in sys.argv[1:]:
        with tempfile.TemporaryDirectory(prefix="prcite-bench-") as scratch:
            measure(sheet, Path(scratch), Path(path).resolve())
    raise SystemExit(sheet.missed > 0)
