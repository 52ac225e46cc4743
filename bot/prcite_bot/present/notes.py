"""Release notes as an answer: the document is its file, and its lines cite each choice that was made for it."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from prcite_bot.present import changelog, lists, restating
from prcite_bot.present.links import proof
from prcite_bot.present.model import Answer, Attachment, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import cite, evidence, identity, series, short
from prcite_bot.present.wording import plural
from prcite_index.model.record import PullRequest
from prcite_index.query import syntax
from prcite_index.query.expr import Has, Is, Query, conjuncts
from prcite_index.query.links import Link
from prcite_index.query.notes import MOST_NOTED, Change, Notes
from prcite_index.query.undone import Undone
from prcite_index.store.catalog import Catalog

_FILE = "release-notes.md"
_GROUPINGS = {"prefix": "title prefix", "label": "label", "author": "author"}
_NEWCOMERS_NEED = {
    "authors": "too many merged PRs have no author in the data",
    "history": "the data holds too little from before these PRs",
}


def present(query: Query, notes: Notes, catalog: Catalog) -> Answer:
    result = notes.result
    # What is said of an empty list, or of one that the data can't tell, holds for its notes too.
    listed = lists.present(result, catalog)
    shown = syntax.show(structs.replace(query, where=result.query.where)) if listed.query else None
    if not result.entries:
        why = (Note("Release notes hold only merged PRs."),) if listed.total == 0 else ()
        return replace(listed, lines=(*listed.lines, *why), query=shown)
    what = restating.describe(result.query.where, result.total, result.spans)
    cut = _cut(query, notes)
    lines = [
        Note(f"Release notes for {f'{len(result.entries):,} of ' if cut else ''}the {result.total:,} {what}."),
        *(Note(restating.no_such(stranger)) for stranger in result.strangers[:3]),
        *([Note(cut + (" Narrow the span for the rest." if not query.limit else ""))] if cut else []),
        _contents(notes),
        *_choices(notes),
        *restating.caveats(result),
    ]
    document = changelog.markdown(notes, _title(notes), cut)
    named = (part for line in lines for part in line.parts if isinstance(part, PullRequest))
    return Answer(
        Status.ANSWERED,
        tuple(lines),
        tuple({(pull.project, pull.number): pull for pull in named}.values()),
        result.total,
        result.as_of,
        query=shown,
        markdown=document,
        attachment=Attachment(_FILE, document.encode()),
    )


def _cut(query: Query, notes: Notes) -> str:
    count, total = len(notes.result.entries), notes.result.total
    which = "first" if query.sort or query.ascending else "newest"
    limit = "" if query.limit else f": release notes hold at most {MOST_NOTED:,}"
    return f"Only the {which} {count:,} of the {total:,} PRs are here{limit}." if count < total else ""


def _title(notes: Notes) -> str:
    """The version alone, where that is all that was asked for."""
    result = notes.result
    parts = [part for part in conjuncts(result.query.where) if part != Has("is:merged")]
    match [part for part in parts if not (isinstance(part, Is) and part.field == "repo")]:
        case [Is("milestone", name)]:
            return name
        case [Is("release", written)]:
            span = result.spans[written]
            name = span.stop.name if span.asked.stop else "Unreleased"
            return f"{name}, since {span.start.name}" if span.start and span.asked.start else name
    what = restating.describe(result.query.where, 0, result.spans)
    return what[0].upper() + what[1:]


def _contents(notes: Notes) -> Note:
    if not notes.changes:
        return Note("Nothing is left to list.")
    sizes = [("Breaking changes", notes.breaking)] if notes.breaking else []
    sizes += [(changelog.heading_of(key, notes), changes) for key, changes in notes.sections.items()]
    sections = series([[f"{short(heading, 40)} ({len(changes):,})"] for heading, changes in sizes])
    grouped = f", by {_GROUPINGS[notes.by]}" if any(notes.sections) else ""
    return Note(f"They list {plural(len(notes.changes), 'change')}{grouped}: ", *sections, ".")


def _choices(notes: Notes) -> Iterator[Line]:
    if notes.breaking:
        yield Claim("Breaking: ", *series([_breaking(change) for change in notes.breaking], 100), ".")
    if notes.undone:
        reverted = series([_undone(one) for one in notes.undone], 300)
        yield Claim(f"I left out {plural(notes.left_out, 'PR')} for reverts in that span: ", *reverted, ".")
    if later := [_reverted(change.pull, link) for change in notes.changes for link in change.reverts[:1]]:
        yield Claim("Still listed, with no whole revert in that span: ", *series(later), ".")
    if notes.untraced:
        untraced = series([[pull, identity(pull)] for pull in notes.untraced])
        yield Claim("I can't tell which PR is reverted by ", *untraced, ", so that one may still be listed.")
    if backports := [_backport(link) for change in notes.changes for link in change.backports if link.subject]:
        yield Claim("A backport is credited to its original's author: ", *series(backports), ".")
    if copies := sum(len(change.copies) for change in notes.changes):
        yield Note(f"{plural(copies, 'backport')} {'is' if copies == 1 else 'are'} on the line of the original.")
    if notes.newcomers:
        yield Claim("Thanked for their first merged PR in the data: ", *series([*map(_first, notes.newcomers)]), ".")
    if notes.newcomers_need:
        yield Note(f"I can't tell who contributed for the first time: {_NEWCOMERS_NEED[notes.newcomers_need]}.")


def _breaking(change: Change) -> list[Part]:
    assert change.breaking
    place, words = change.breaking
    return [change.source, cite(change.source, place, words)]


def _undone(undone: Undone) -> list[Part]:
    pull, by = undone
    if isinstance(by, Link):
        return _reverted(pull, by)
    return [pull, f" (reverted by the commit {by.sha[:7]}", evidence(pull, "revert", by.sha, by.source), ")"]


def _reverted(pull: PullRequest, link: Link) -> list[Part]:
    by: list[Part] = [" by ", link.actor] if link.actor else []
    return [pull, identity(pull), f" ({'partly ' if link.partial else ''}reverted", *by, proof(link), ")"]


def _backport(link: Link) -> list[Part]:
    assert link.actor and link.subject
    original = link.subject
    credit: list[Part] = [identity(original)]
    if original.author:
        credit = [f" by {short(original.author.value, 40)}", cite(original, "author", original.author)]
    return [link.actor, " is of ", original, proof(link), *credit]


def _first(pull: PullRequest) -> list[Part]:
    assert pull.author
    return [f"{short(pull.author.value, 40)} in ", pull, cite(pull, "author", pull.author)]
