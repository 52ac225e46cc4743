"""The checks on an exported PR, as one line."""

from collections import defaultdict

from prcite_index.derive.conventions import outcome_of_checks
from prcite_index.model.record import Fact
from prcite_index.model.text import storable
from prcite_index.sources.exports.parts import items, time_of
from prcite_index.sources.exports.spellings import Row

# The worst first: what is said of one check and of several, and GitHub's words for it.
_ENDS = {
    ("failed", "failed"): ("FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"),
    ("was cancelled", "were cancelled"): ("CANCELLED",),
    ("needs action", "need action"): ("ACTION_REQUIRED",),
    ("is unfinished", "are unfinished"): (
        "PENDING",
        "EXPECTED",
        "QUEUED",
        "IN_PROGRESS",
        "WAITING",
        "REQUESTED",
        "STALE",
    ),
    ("passed", "passed"): ("SUCCESS",),
    ("was skipped", "were skipped"): ("SKIPPED",),
    ("was neutral", "were neutral"): ("NEUTRAL",),
}
_NOT_STARTED = ("QUEUED", "WAITING", "REQUESTED", "PENDING")


def checks(pull: Row, source: str) -> Fact[str] | None:
    """A count of the runs, quoting the worst one's name, or its result if all is well; or else the host's verdict."""
    holder = pull if pull.values("check_runs") or pull.values("checks") else _last_commit(pull)
    runs, overall = items(holder, "check_runs"), storable(holder.text("checks") or "").strip()
    counted = _counted(_latest_runs(runs.rows), source)
    # A list may be cut, lack a check that is required, or not tell that a failed run was repeated.
    if overall and not (counted and runs.complete and outcome_of_checks(counted.value) == outcome_of_checks(overall)):
        return Fact(overall, source)
    return counted


def _last_commit(pull: Row) -> Row:
    """Where a GraphQL query reaches the checks."""
    rollups = [rollup for commit in items(pull, "commits").rows[-1:] for rollup in commit.values("rollup")]
    return Row({"status_check_rollup": rollups[0]} if rollups else {})


def _result(run: Row) -> str:
    return (run.text("check_result") or "").upper()


def _counted(runs: list[Row], source: str) -> Fact[str] | None:
    groups = {said: found for said, ends in _ENDS.items() if (found := [run for run in runs if _result(run) in ends])}
    if not groups:
        return None
    *others, last = (f"{len(found)} {one if len(found) == 1 else many}" for (one, many), found in groups.items())
    counts = f"{', '.join(others)} and {last}" if others else last
    worst = next(iter(groups.values()))[0]
    words = (_result(worst) != "SUCCESS" and worst.text("check_name")) or worst.text("check_result") or ""
    return Fact(f"{counts}, of {len(runs)} check{'' if len(runs) == 1 else 's'}", source, storable(words))


def _latest_runs(rows: list[Row]) -> list[Row]:
    """A check that was run again is listed once for each run. Runs that cannot be put in order all count."""
    by_check: dict[tuple[str | None, str | int], list[Row]] = defaultdict(list)
    for position, row in enumerate(rows):
        by_check[row.text("check_workflow"), row.text("check_name") or position].append(row)
    latest = []
    for runs in by_check.values():
        times = [time_of(run, "check_started") or ("~" if _result(run) in _NOT_STARTED else "") for run in runs]
        last = max(times)
        latest += [run for run, time in zip(runs, times, strict=True) if time in (last, "")]
    return latest
