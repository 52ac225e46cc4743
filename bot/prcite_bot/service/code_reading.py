"""Run a plan that needs git. That can take many seconds, so it needs no model and may run on any thread."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from prcite_bot.plan.plans import Blame, CodePlan, Context, Diff, NameHistory, Trace
from prcite_bot.present import clone_faults, diffs
from prcite_bot.present.declining import unknown
from prcite_bot.present.lookups import freshness
from prcite_bot.present.model import Answer, Finding, Line, Status
from prcite_bot.present.origins import Origins
from prcite_index.errors import PrciteError
from prcite_index.model.code import FileChange, Location
from prcite_index.model.record import PullRequest
from prcite_index.query.code import changes, lines, names
from prcite_index.query.code.clones import OpenClone, Span, clone_with, clones_of, opened
from prcite_index.query.code.definitions import definitions_of
from prcite_index.query.code.frames import suspects
from prcite_index.sources.git.process import TimeLimit
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import StoredHistory

log = logging.getLogger(__name__)

SECONDS = 60  # a search for a name reads the whole history
_TRACE_SECONDS = 5  # the suggestions are an extra, which the search's own answer waits for
_MOST_CLONES = 3  # that one answer speaks of
_ENOUGH = {"prose": ("prose", "code", "definition"), "code": ("code", "definition"), "definition": ("definition",)}


class Told(NamedTuple):
    """With no answer, the plan's other reading is answered, and the lines follow that."""

    answer: Answer | None = None
    lines: Sequence[Line] = ()


def read_code(plan: CodePlan, catalog: Catalog, stop: threading.Event | None = None) -> Told:
    limit = TimeLimit(_TRACE_SECONDS if isinstance(plan, Trace) else SECONDS, stop)
    if isinstance(plan, Diff):  # which names its PR by its key
        return _of_pull(plan, catalog, limit)
    told = [_in_clone(plan, history, catalog, limit) for history in clones_of(catalog, plan.repo)]
    if isinstance(plan, Blame):
        return _one_of(told, plan, catalog)
    if isinstance(plan, Trace):
        return next((one for one in told if one.lines), Told())
    return _any_of(told, plan)


def _any_of(told: Sequence[Told], plan: NameHistory) -> Told:
    """Where several clones have the name, the first tells of it in full."""
    if answers := [one.answer for one in told if one.answer]:
        first, *others = answers[:_MOST_CLONES]
        lines = (*first.lines, *(other.lines[0] for other in others))
        pulls = (*first.pulls, *(pull for other in others for pull in other.pulls[:1]))
        return Told(replace(first, lines=lines, pulls=pulls, subject=None) if others else first)
    fault = next((one.lines for one in told if one.lines), None)
    if not plan.otherwise:
        return Told(Answer(Status.NOT_RECORDED, tuple(fault or clone_faults.unsettled(plan))))
    excuse = fault or (clone_faults.not_in_history() if told else clone_faults.only_searched())
    return Told(None, excuse if plan.is_plain else ())


def _one_of(told: Sequence[Told], plan: Blame, catalog: Catalog) -> Told:
    """Of the clones that may have the file."""
    answers = [one.answer or Answer(Status.NOT_RECORDED, tuple(one.lines)) for one in told]
    if not answers:
        return Told(Answer(Status.NOT_RECORDED, tuple(clone_faults.no_clone(plan.repo))))
    clones = zip(clones_of(catalog, plan.repo), told, strict=True)
    having = [history.name for history, one in clones if one.answer and one.answer.status is not Status.NO_MATCH]
    if len(having) > 1:
        return Told(Answer(Status.AMBIGUOUS, (clone_faults.several(having),)))
    return Told(min(answers, key=lambda answer: (answer.status is Status.NO_MATCH, not answer.context.code)))


def _fault(error: PrciteError, history: StoredHistory) -> list[Line]:
    log.warning("Cannot read the code in %s: %s (%s).", history.path, error, type(error).__name__)
    return clone_faults.fault(error, history.name)


def _in_clone(plan: Blame | NameHistory | Trace, history: StoredHistory, catalog: Catalog, limit: TimeLimit) -> Told:
    words = Origins(history, catalog)
    try:
        with opened(history, catalog, limit) as clone:
            if isinstance(plan, Trace):
                found = suspects(plan.frames, clone)
                return Told(None, words.suspects(found) if found else ())
            answer = _lines(plan, clone, words) if isinstance(plan, Blame) else _name(plan, clone, words)
            left_out = clone_faults.unsearched(clone.content.unsearched)
    except PrciteError as error:
        fault = _fault(error, history)
        return Told(None, () if isinstance(plan, Trace) else fault)
    if not answer:
        return Told()
    context = structs.replace(answer.context, code=answer.context.code or plan)
    return Told(replace(answer, lines=(*answer.lines, *left_out), context=context))


def _lines(plan: Blame, clone: OpenClone, words: Origins) -> Answer:
    try:
        place, text = lines.locate(plan.location, clone)
    except lines.NoSuchPlace as error:
        return words.no_such_place(plan, error)
    story = lines.story_of(place, text, clone)
    for _ in range(plan.back):
        if not (before := lines.earlier_story(story, clone)):
            return words.nothing_before(story)
        story = before
    return words.line(plan, story)


def _name(plan: NameHistory, clone: OpenClone, words: Origins) -> Answer | None:
    if not plan.name:
        file = names.file_turn(plan.path, plan.deed == "added", clone)
        return file and words.name(plan, file)
    paths = clone.paths_within(plan.path) if plan.path else []
    if plan.path and not paths:
        return None
    if plan.deed == "changed":
        return _last_change(plan, paths, clone, words)
    found = (names.addition if plan.deed == "added" else names.removal)(plan.name, clone, paths)
    if isinstance(found, lines.Place):
        is_meant = plan.needs != "definition" or definitions_of(plan.name, clone, paths)
        return words.still_there(plan, lines.story_of(found, (), clone)) if is_meant else None
    return words.name(plan, found) if found and found.kind in _ENOUGH[plan.needs] else None


def _last_change(plan: NameHistory, paths: Sequence[str], clone: OpenClone, words: Origins) -> Answer | None:
    found = definitions_of(plan.name, clone, paths)
    if len({place.path for place, _ in found}) > 1:
        return words.several_definitions(plan, [place for place, _ in found])
    if not found:
        return None
    place, text = max(found, key=lambda one: len(one[0].lines))  # an overload has no body
    blame = Blame(Location(f"{place.sha}/{place.path}", place.lines[0], place.lines[-1], is_linked=True), plan.repo)
    answer = words.line(blame, lines.story_of(place, text, clone), plan.name)
    return replace(answer, context=structs.replace(answer.context, code=blame))


def _of_pull(plan: Diff, catalog: Catalog, limit: TimeLimit) -> Told:
    if not (entry := catalog.by_key(plan.pulls[0].value)):
        return Told(unknown(plan.pulls[0], catalog))
    found = None
    pull, history = entry.pull, clone_with(entry.pull, catalog)
    why = diffs.not_cloned(pull) if history else clone_faults.no_clone(pull.repo)
    if history:
        try:
            with opened(history, catalog, limit) as clone:
                span = clone.span_of(pull)
                found = _change(plan, pull, span, clone) if span and not clone.content.is_edge(span.head) else None
        except PrciteError as error:
            why = _fault(error, history)
    if not found and plan.otherwise:
        return Told()
    found = found or diffs.without_diff(pull, why)
    context = Context((entry.key,), code=structs.replace(plan, otherwise=None))
    as_of = freshness([pull], catalog)
    return Told(Answer(found.status, tuple(found.lines), (pull,), as_of=as_of, context=context, subject=pull))


def _change(plan: Diff, pull: PullRequest, span: Span, clone: OpenClone) -> Finding:
    content, source = clone.content, clone.history.summary.source
    if plan.shows == "files":
        return diffs.Diffs(pull, span, source, content.files(span.head, span.base)).files()
    every = content.diff(span.head, span.base)
    is_a_folder = plan.name and not plan.path and changes.files_within(plan.name, every)  # as `docs` is
    if is_a_folder and plan.deed == "changed":
        is_defined = any(one.is_inside for one in changes.touches(plan.name, every, content)[0])
        plan = plan if is_defined else structs.replace(plan, name="", path=plan.name)
    files = changes.files_within(plan.path, every) if plan.path else every
    if plan.path and not files:
        return diffs.Diffs(pull, span, source, every).untouched(plan)
    words = diffs.Diffs(pull, span, source, files, plan.path)
    if plan.shows == "tests":
        return words.tests(plan, changes.tests_in(files))
    if plan.name:
        return _name_in_change(plan, span, files, clone, words)
    if plan.shows == "diff" and diffs.is_small(files):
        found = words.whole()
    else:
        functions = changes.functions_touched(diffs.largest(files), content)
        found = (
            words.functions(functions) if plan.shows == "functions" else words.summary(functions, plan.shows == "diff")
        )
    return words.of_path(plan, found) if plan.path and plan.is_polar else found


def _name_in_change(plan: Diff, span: Span, files: list[FileChange], clone: OpenClone, words: diffs.Diffs) -> Finding:
    if plan.deed == "changed":
        touches, is_whole = changes.touches(plan.name, files, clone.content)
        near = None if touches else changes.near_miss(plan.name, "+-", files, clone.content)
        return words.unsure(plan, *near) if near else words.name(plan, touches, is_whole)
    is_added = plan.deed == "added"
    found, is_there = changes.turns(plan.name, is_added, span, files, clone)
    near = None if found else changes.near_miss(plan.name, "+" if is_added else "-", files, clone.content)
    return words.unsure(plan, *near) if near else words.name_turned(plan, found, is_there)
