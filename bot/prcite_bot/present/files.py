"""A whole list, or the groups of a figure, as a file that goes with its answer."""

from collections.abc import Sequence
from dataclasses import replace

from msgspec import structs

from prcite_bot.plan.plans import Export, Format
from prcite_bot.present.model import Answer, Attachment, Note
from prcite_bot.present.restating import describe, noun_of
from prcite_bot.present.tables import Row, Table, encoded
from prcite_bot.present.wording import plural
from prcite_index.model.record import PullRequest, value_of
from prcite_index.query import syntax
from prcite_index.query.execute import execute, ids_in_order, order_of, with_kind
from prcite_index.query.expr import Query
from prcite_index.query.fields import FIELDS, Type
from prcite_index.store.catalog import Catalog

MOST_ROWS = 10_000  # as JSON, about half of the 10 MiB that Discord takes

_ENDS = {Type.DATE: ("newest", "oldest"), Type.NUMBER: ("highest", "lowest")}
_OF_CODE = ("merged_at", "base", "additions", "deletions")
_BATCH = 100  # records in memory at once; each holds its whole thread


def is_of_pulls(query: Query) -> bool:
    """It is a list, or the count of one."""
    return query.measure in ("list", "count") and not (query.by or query.sides)


def summary_of(query: Query) -> Query:
    """What the answer itself says, beside the file."""
    return structs.replace(query, measure="count", limit=None) if is_of_pulls(query) else query


def with_file(answer: Answer, catalog: Catalog) -> Answer:
    """Make the file that `answer.export` asks for. That reads every PR of the list, and can take seconds."""
    export = answer.export
    assert export and export.query
    make = _pulls if is_of_pulls(export.query) else _groups
    attachment, held = make(export, with_kind(export.query), answer, catalog)
    lines = (*answer.lines, Note(f"The file {attachment.name} holds {held}"))
    return replace(answer, lines=lines, attachment=attachment, export=None)


def _pulls(export: Export, query: Query, answer: Answer, catalog: Catalog) -> tuple[Attachment, str]:
    listed = structs.replace(query, measure="list", skip=0)
    ids, total = ids_in_order(structs.replace(listed, limit=query.limit or MOST_ROWS), catalog), answer.matched or 0
    field, noun = FIELDS[order_of(query)], noun_of(query.where)
    first = f", the {_ENDS[field.type][query.ascending]} first" if field.type in _ENDS else ""
    held = f"the first {len(ids):,}" if len(ids) < total else f"all {len(ids):,}"
    held = f"{held}, by {field.noun}{first}." if total > 1 else "it."
    if len(ids) == MOST_ROWS < total:
        held += f" A file is limited to {MOST_ROWS:,} {noun}s: ask for a year at a time to get the rest."
    title = f"{total:,} {describe(query.where, total)}{_as_of(answer.as_of)}. This file holds {held}"
    facts: Row = {"query": syntax.show(listed), "total": total, "as_of": answer.as_of and answer.as_of[:10]}
    return pulls_file(ids, title, facts, export.format, catalog), held


def _groups(export: Export, query: Query, answer: Answer, catalog: Catalog) -> tuple[Attachment, str]:
    groups = answer.groups
    if query.by and FIELDS[query.by].type is not Type.DATE and not (query.limit or query.sides):
        ranking = execute(structs.replace(query, limit=MOST_ROWS), catalog).groups
        groups = tuple((group.key, group.value) for group in ranking if group.value is not None)
    unit = (
        "shares from 0 to 1" if query.part else f"{FIELDS[query.of].unit}s" if query.of else f"{noun_of(query.where)}s"
    )
    held = plural(len(groups), "row") + ("." if unit == "s" else f"; the values are {unit}.")
    if len(groups) == MOST_ROWS:
        held += " That is the limit of a file."
    facts: Row = {"query": answer.query, "total": answer.matched, "as_of": answer.as_of and answer.as_of[:10]}
    rows: list[Row] = [{"key": key, "value": value} for key, value in groups]
    table = Table(f"{answer.query}{_as_of(answer.as_of)}. This file holds {held}", "groups", rows, facts)
    return Attachment(f"figures.{export.format}", encoded(table, export.format)), held


def _as_of(time: str | None) -> str:
    return f", as of {time[:10]}" if time else ""


def pulls_file(ids: Sequence[int], title: str, facts: Row, form: Format, catalog: Catalog) -> Attachment:
    batches = (catalog.both.by_ids(ids[start : start + _BATCH]) for start in range(0, len(ids), _BATCH))
    rows = [_row(entry.pull) for batch in batches for entry in batch]
    name, kind = ("issues", "issues") if catalog.issues.keys_of(ids[:1]) else ("prs", "pull_requests")
    return Attachment(f"{name}.{form}", encoded(Table(title, kind, rows, facts), form))


def _row(pull: PullRequest) -> Row:
    has_labels = pull.labels or "labels" in pull.complete
    row: Row = {
        "repo": pull.repo,
        "number": pull.number,
        "title": value_of(pull.title),
        "author": value_of(pull.author),
        "outcome": pull.outcome and pull.outcome.value,
        "created_at": value_of(pull.created_at),
        "updated_at": value_of(pull.updated_at),
        "merged_at": value_of(pull.merged_at),
        "closed_at": value_of(pull.closed_at),
        "base": value_of(pull.base_branch),
        "labels": [label.value for label in pull.labels] if has_labels else None,
        "additions": value_of(pull.additions),
        "deletions": value_of(pull.deletions),
        "url": pull.url,
    }
    if pull.is_issue:
        return {name: cell for name, cell in row.items() if name not in _OF_CODE} | {
            "close_reason": None if pull.is_open or not pull.close_reason else pull.close_reason.value.value
        }
    return row
