"""python -m tests.bench DUMP... [--questions FILE] [--growth | --lists | --soak ...], or CLONE..."""

import compileall
import json
import os
import platform
import tempfile
from itertools import islice
from pathlib import Path

import click

from prcite_index.sources.finding import is_clone
from tests.bench import clones, cold_start, growth, lists, side_by_side, soak
from tests.bench.dumps import read_rows
from tests.bench.measuring import Sheet, ask_all, prcite
from tests.builders import ROOT

_QUESTIONS = 200


@click.command()
@click.argument("dumps", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--questions", type=click.File(encoding="utf-8"), help='Searches, one a line: text, or {"turns": [TEXT]}.'
)
@click.option("--growth", "sizes", type=(int, int), help="Instead of txtai, compare two sizes, such as 20000 200000.")
@click.option("--soak", "count", type=click.IntRange(100), help="Instead of txtai, serve this many questions.")
@click.option(
    "--lists",
    "beside",
    type=(int, click.Path(exists=True, dir_okay=False)),
    metavar="SIZE PRCITE",
    help="Instead of txtai, time lists and figures at this size, beside the counts of another release's command.",
)
def main(dumps, questions, sizes, count, beside):
    """Measure prcite on DUMPS beside txtai, or on clones beside git. Exits with 1 if a target is missed."""
    sheet = Sheet()
    # An installed package has its bytecode. A checkout lacks it where PYTHONDONTWRITEBYTECODE is set.
    for package in ("bot", "index"):
        compileall.compile_dir(ROOT / package, quiet=1)
    if all(map(is_clone, dumps)):
        for clone in dumps:
            with tempfile.TemporaryDirectory(prefix="prcite-bench-") as scratch:
                clones.measure(sheet, Path(scratch), clone.resolve())
        raise SystemExit(sheet.missed > 0)
    rows = read_rows(dumps)
    if not rows:
        raise click.ClickException("The dumps hold no PR.")
    if questions:
        lines = islice(filter(None, map(str.strip, questions)), _QUESTIONS)
        searches = [json.loads(line)["turns"][0] if line.startswith("{") else line for line in lines]
    else:
        searches = [f"which PR was about {row.title}" for row in rows[:: max(len(rows) // _QUESTIONS, 1)]]
    print(f"{len(rows):,} PRs, {len(searches)} searches, {os.cpu_count()} cores, {platform.platform()}")
    with tempfile.TemporaryDirectory(prefix="prcite-bench-") as scratch:
        # Downloads, exports and the classifier are made once for each user, and are not timed on either side.
        prcite("index", ROOT / "examples", "--data", examples := Path(scratch, "examples"))
        ask_all(examples, ["how was #112 tried on staging?"])
        if sizes:
            growth.measure(sheet, Path(scratch), rows, searches, sizes)
        elif beside:
            lists.measure(sheet, Path(scratch), rows, *beside)
        elif count:
            soak.measure(sheet, Path(scratch), rows, searches, count)
        else:
            side_by_side.measure(sheet, Path(scratch), dumps, rows, searches)
            cold_start.measure(sheet, Path(scratch))
    raise SystemExit(sheet.missed > 0)


main()
