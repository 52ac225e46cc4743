"""Medians, shares, rankings, trends and comparisons, each with what it was computed over."""

from statistics import fmean

from prcite_bot.present.model import Answer, Chart, Figures, Line, Note, Status
from prcite_bot.present.phrasing import series, short
from prcite_bot.present.restating import noun_of, period, phrase, worded_for
from prcite_bot.present.wording import plural
from prcite_index.query.execute import Result
from prcite_index.query.expr import Between, Expr, Has, Is, Query, conjuncts
from prcite_index.query.fields import FIELDS, Type
from prcite_index.query.figures import Group

# What the leader of a ranking did the most, and what those who are ranked are called.
_RANKED = {
    "author": ("opened", "author"), "merged-by": ("merged", "merger"), "reviewed-by": ("reviewed", "reviewer"),
    "approved-by": ("approved", "approver"), "acked-by": ("ACKed", "ACKer"), "nacked-by": ("NACKed", "NACKer"),
    "commenter": ("commented on", "commenter"), "closed-by": ("closed", "closer"), "path": ("is touched by", "file"),
    "label": ("is on", "label"), "milestone": ("holds", "milestone"), "base": ("is the target of", "target"),
    "review-requested": ("is asked to review", "requested reviewer"), "assignee": ("is assigned to", "assignee"),
}  # fmt: skip
_COUNTS = ("list", "count", "distinct")


def present(result: Result, what: str) -> Answer:
    query, among = result.query, f"{result.total:,} {short(what, 200)}"
    groups = [group for group in result.groups if group.value is not None]
    chart = None
    if query.sides:
        groups = [
            group._replace(key=_side_name(side, query)) for group, side in zip(result.groups, query.sides, strict=True)
        ]
        lines = _comparison(query, groups, among)
    elif query.by == "open-on":
        lines, chart = _backlog(result, groups, among)
    elif result.step:
        lines, chart = _trend(result, groups, among)
    elif query.by:
        lines = _ranking(query, groups, among)
        if query.measure in _COUNTS and len(groups) > 1:
            chart = Chart("ranking", f"Top {_ranked(query.by)[1]}s of the {among}", _points(groups))
    else:
        lines = [_single(result, among)]
    points = tuple((group.key, group.value) for group in groups if group.value is not None)
    return Answer(Status.ANSWERED, tuple(lines), total=result.total, value=result.value, groups=points, chart=chart)


def _ranked(key: str) -> tuple[str, str]:
    return _RANKED.get(key, ("has", "value"))


def _phrase(expr: Expr, query: Query) -> str:
    return worded_for(query.where, phrase(expr))


def _points(groups: list[Group]) -> tuple[tuple[str, int], ...]:
    return tuple((group.key, int(group.value or 0)) for group in groups)


def _shown(query: Query, value: float | None) -> str:
    if value is None:
        return "none"
    if query.measure == "share":
        return f"{value:.1%}"
    unit = FIELDS[query.of].unit if query.of else ""
    if unit == "hour":
        value, unit = (value / 24, "day") if value >= 48 else (value, unit) if value >= 1 else (value * 60, "minute")
    number = f"{value:,.1f}".removesuffix(".0")
    return f"{number} {unit}{'' if number == '1' else 's'}" if unit else number


def measure_of(query: Query) -> str:
    """Such as "median time to merge"."""
    if query.part:
        is_rate = query.part == Has("is:merged") and Has("is:closed") in conjuncts(query.where)
        return "merge rate" if is_rate else f"share that is {short(_phrase(query.part, query), 80)}"
    if query.measure == "distinct":
        return f"number of {_ranked(query.of or '')[1]}s"
    return (
        f"{query.measure.replace('sum', 'total')} {FIELDS[query.of].noun}"
        if query.of
        else f"number of {noun_of(query.where)}s"
    )


def _single(result: Result, among: str) -> Line:
    query, shown = result.query, _shown(result.query, result.value)
    if query.part:
        return Note(
            f"{shown}: of the {among}, {int(result.other_value or 0):,} are {short(_phrase(query.part, query), 120)}."
        )
    if query.measure == "distinct":
        noun = f"different {_ranked(query.of or '')[1]}"
        return Note(f"{plural(int(result.value or 0), noun)}, over {among}.")
    other = {"median": "mean", "mean": "median"}.get(query.measure)
    beside = f" The {other} is {_shown(query, result.other_value)}." if other else ""
    return Note(f"{shown} is the {measure_of(query)}, over {among}.{beside}")


def _dated(side: Expr) -> Between | None:
    parts = conjuncts(side)
    return next((part for part in parts if isinstance(part, Between) and FIELDS[part.field].type is Type.DATE), None)


def _side_name(side: Expr, query: Query) -> str:
    if dated := _dated(side):
        return period(dated).removeprefix("in ").removeprefix("on ")
    return side.value if isinstance(side, Is) else _phrase(side, query).removesuffix(" with no merge recorded")


def _comparison(query: Query, groups: list[Group], among: str) -> list[Line]:
    sign = 1 if query.ascending else -1
    best, *rest = sorted(groups, key=lambda group: (group.value is None, sign * (group.value or 0)))
    is_tie = best.value == rest[0].value if rest else False
    verdict = ("Yes: " if best is groups[0] and not is_tie else "No: ") if query.is_polar else ""
    rank = "the same" if is_tie else f"the {'low' if query.ascending else 'high'}{'er' if len(rest) == 1 else 'est'}"
    pairs = list(zip(groups, query.sides, strict=True))
    described = {
        group.key: f"{noun_of(query.where)}s that are "
        for group, side in pairs
        if not isinstance(side, Is) and not _dated(side)
    }
    others = series(
        [[f"{_shown(query, one.value)} for {described.get(one.key, '')}{short(one.key, 45)}"] for one in rest], 170
    )
    leader = f"{described.get(best.key, '')}{short(best.key, 60)} {'have' if best.key in described else 'has'}"
    leader = leader[0].upper() + leader[1:] if best.key in described and not verdict else leader
    lead = f"{verdict}{leader} {rank} {measure_of(query)}, {_shown(query, best.value)}"
    sides = series([[f"{group.size:,} {short(_phrase(side, query), 80)}"] for group, side in pairs], 600)
    return [Note(lead, *([", against ", *others] if rest else []), "."), Note(f"That is over {among}: ", *sides, ".")]


def _ranking(query: Query, groups: list[Group], among: str) -> list[Line]:
    assert query.by
    best = groups[0].value
    tied = [[short(group.key, 45)] for group in groups if group.value == best]
    score = f"{_shown(query, best)}{' each' if len(tied) > 1 else ''}"
    if query.measure in ("list", "count"):
        leads = f"{_ranked(query.by)[0]} the {'fewest' if query.ascending else 'most'} ({score}) of the {among}"
    else:
        verb, extreme = "have" if len(tied) > 1 else "has", "lowest" if query.ascending else "highest"
        leads = f"{verb} the {extreme} {measure_of(query)} ({score}), over {among}"
    rest = [[f"{short(group.key, 45)} ({_shown(query, group.value)})"] for group in groups if group.value != best]
    return [Note(*series(tied, 100), f" {leads}."), *([Note("Then come ", *series(rest, 700), ".")] if rest else [])]


def _backlog(result: Result, groups: list[Group], among: str) -> tuple[list[Line], Chart]:
    peak, chart = max(groups, key=lambda group: group.size), f"Open at each {result.step}'s end, of {among}"
    first = f"{groups[-1].size:,} are open now, of the {among}. At the end of a {result.step}, the most were open in"
    drawn = Chart("trend", chart, _points(groups))
    return [Note(f"{first} {peak.key} ({peak.size:,})."), Figures(drawn.figures)], drawn


def _trend(result: Result, groups: list[Group], among: str) -> tuple[list[Line], Chart | None]:
    query, step = result.query, str(result.step)
    assert query.by
    verb = FIELDS[query.by].says.format("").strip()
    if not groups:
        return [Note(f"None of the {among} was {verb} in the last {plural(len(result.groups), step)}.")], None
    whole = [group for group in groups if not group.is_partial]
    peak = (
        min(whole or groups, key=lambda group: group.value or 0)
        if query.ascending
        else max(groups, key=lambda group: group.value or 0)
    )
    when = f"{ {'day': 'on', 'week': 'in the week of'}.get(step, 'in') } {peak.key} ({_shown(query, peak.value)})"
    if query.measure not in ("list", "count"):
        extreme = "lowest" if query.ascending else "highest"
        first = f"Over {among}, the {measure_of(query)} was {extreme} for those {verb} {when}."
        return [Note(first), Note(" · ".join(f"{group.key}: {_shown(query, group.value)}" for group in groups))], None
    partial = frozenset(at for at, group in enumerate(groups) if group.is_partial)
    chart = Chart("trend", f"{among}, by {step}" + ("" if verb in among else f" {verb}"), _points(groups), partial)
    is_cut = sum(group.size for group in groups) < result.total
    lately = f" in the last {len(groups)} {step}s" if is_cut else ""
    first = f"Of the {among}, the {'fewest' if query.ascending else 'most'}{lately} were {verb} {when}"
    if len(whole) > 1:
        mean = fmean(group.value or 0 for group in whole)
        first += f"; the average of the {len(whole)} {'whole ' if partial else ''}{step}s is {mean:,.{int(mean < 10)}f}"
    lines: list[Line] = [Note(f"{first}."), Figures(chart.figures)]
    if Has("is:open") in conjuncts(query.where):
        lines.append(Note(f"These are the {noun_of(query.where)}s that are open now, not those that were open then."))
    return lines, chart
