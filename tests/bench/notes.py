"""Release notes beside git-cliff's: `python -m tests.bench.notes DATA_FOLDER CLONE TAG TAG…`, oldest tag first.

git-cliff must be on the path, and runs with its default configuration. A commit is matched by its "(#N)".
"""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

from prcite_index.query.expr import Is, Query
from prcite_index.query.notes import notes_for
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index

_TYPES = {
    "Features": "feat", "Bug Fixes": "fix", "Refactor": "refactor", "Documentation": "docs", "Performance": "perf",
    "Styling": "style", "Testing": "test", "Revert": "revert", "Miscellaneous Tasks": "chore ci", "Other": "",
}  # fmt: skip


def cliff_commits(clone, span):
    command = ["git-cliff", "--offline", "--context", span]
    releases = json.loads(subprocess.run(command, cwd=clone, capture_output=True, check=True).stdout)
    return [commit for release in releases for commit in release["commits"]]


def compare(catalog, clone, span):
    """Yields what each commit or PR shows, with its words."""
    notes = notes_for(Query(Is("release", span), "notes"), catalog)
    ours, theirs = {change.pull.number: change for change in notes.changes}, set()
    matched = {entry.pull.number for entry in notes.result.entries}
    for commit in cliff_commits(clone, span):
        subject = commit["raw_message"].partition("\n")[0]
        if not (named := re.search(r"\(#(\d+)\)$", subject)):
            yield "only git-cliff: names no PR", subject
            continue
        theirs.add(number := int(named[1]))
        if not (change := ours.get(number)):
            yield f"only git-cliff: {'reverted, or its revert' if number in matched else 'not in our span'}", subject
            continue
        yield "both", subject
        kinds = _TYPES.get(re.sub(r"<!--.*-->\W*", "", commit["group"]), "").split()
        if kinds and change.kind not in kinds:
            yield "another type", subject
        if [scope.strip() for scope in (commit["scope"] or "").split(",") if scope] != change.title.scopes:
            yield "another scope", subject
        if commit["breaking"] or change.breaking:
            yield f"breaking: git-cliff {bool(commit['breaking'])}, ours {bool(change.breaking)}", subject
    yield from (("only ours", f"{ours[number].written} (#{number})") for number in ours.keys() - theirs)


if __name__ == "__main__":
    data, clone, *tags = sys.argv[1:]
    catalog = Catalog(open_index(Path(data)), EVERY_REPOSITORY)
    found = [row for old, new in pairwise(tags) for row in compare(catalog, clone, f"{old}..{new}")]
    for verdict, words in sorted(found):
        if verdict != "both":
            print(f"{verdict}\t{words}")
    for verdict, count in sorted(Counter(verdict for verdict, _ in found).items()):
        print(f"{count:6,} {verdict}")
