"""What goes into release notes: the changes by section, what was reverted, and who is new. No English."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from prcite_index.derive.changes import Breaking, area_labels, breaking
from prcite_index.derive.conventions import Title, split_title
from prcite_index.derive.links.titles import is_backport, is_for_a_release, is_revert, without_backport_tag
from prcite_index.model.links import Kind
from prcite_index.model.record import PullRequest, value_of
from prcite_index.model.text import is_bot
from prcite_index.query.execute import Result, execute
from prcite_index.query.expr import Has, Query, all_of
from prcite_index.query.links import Link, links_from
from prcite_index.query.undone import Reverts, Undone
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories
from prcite_index.store.sql import Clause

MOST_NOTED = 1000  # PRs
# Conventional Commits' types in the order of their sections, each with its other spellings.
TYPES = {
    "feat": ("feature", "features"), "fix": ("fixes", "bugfix"), "perf": (), "revert": (), "docs": ("doc",),
    "refactor": ("refactoring",), "style": (), "test": ("tests",), "build": (), "ci": (), "chore": (),
}  # fmt: skip

_TYPE_OF = {spelling: name for name, others in TYPES.items() for spelling in (name, *others)}
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_MOST_ANONYMOUS = 0.1  # of the merged PRs; any of those may be a seeming newcomer's


@dataclass
class Change:
    pull: PullRequest
    backports: list[Link]  # what it is a backport of
    reverts: list[Link]  # of a part of it, or after the span
    copies: list[PullRequest] = field(default_factory=list)  # its own backports, which have no line of their own

    @property
    def originals(self) -> list[PullRequest]:
        return [link.subject for link in self.backports if link.subject]

    @property
    def is_backport(self) -> bool:
        """ "[1.4] Bump the version" is none."""
        names = f"{value_of(self.pull.title)} {value_of(self.pull.head_branch)}"
        return bool(self.backports) or (is_backport(self.pull) and "backport" in names.lower())

    @property
    def source(self) -> PullRequest:
        """The PR that says what the change is: a backport's own title often only says that it is one."""
        if len(self.backports) != 1 or self.backports[0].partial or not self.originals:
            return self.pull
        ours, theirs = value_of(self.pull.commit_count), value_of(self.originals[0].commit_count)
        return self.pull if ours and theirs and ours > theirs else self.originals[0]  # a batch may name only one

    @property
    def written(self) -> str:
        title = re.sub(rf" (?:#{self.source.number}|\(#{self.source.number}\))$", "", value_of(self.source.title) or "")
        untagged = without_backport_tag(title).strip() if title.startswith("[") else title
        return untagged or title

    @property
    def title(self) -> Title:
        return split_title(self.written)

    @property
    def kind(self) -> str:
        """Its type or area, in lower case; "" if the title names none."""
        kind = next(iter(self.title.kinds), "revert" if is_revert(self.source) else "").lower()
        return _TYPE_OF.get(kind, kind)

    @property
    def breaking(self) -> Breaking | None:
        return breaking(self.source)

    @property
    def credited(self) -> list[PullRequest]:
        """The PRs whose authors wrote it: none for a backport of something that the data lacks."""
        return self.originals if self.is_backport else [self.pull]


@dataclass(frozen=True)
class Notes:
    result: Result  # of the PRs that the filter matches
    by: str = "prefix"
    breaking: list[Change] = field(default_factory=list)
    sections: dict[str, list[Change]] = field(default_factory=dict)  # "" is last, and holds the rest
    undone: list[Undone] = field(default_factory=list)
    left_out: int = 0  # those, and their reverts
    untraced: list[PullRequest] = field(default_factory=list)  # reverts that lead to no PR, which may thus be listed
    newcomers: list[PullRequest] = field(default_factory=list)  # the first merged PR of each
    newcomers_need: Literal["authors", "history"] | None = None  # why some may be missing

    @property
    def changes(self) -> list[Change]:
        return [*self.breaking, *(change for changes in self.sections.values() for change in changes)]


def notes_for(query: Query, scope: Catalog) -> Notes:
    where = all_of([Has("is:merged"), query.where])
    result = execute(replace(query, where=where, measure="list", by=None, limit=query.limit or MOST_NOTED), scope)
    entries = result.entries if query.sort else result.entries[::-1]
    reverts = Reverts(where, result.spans.values(), scope)
    undone = [found for entry in entries if (found := reverts.of(entry))]
    reverted = [found.pull for found in undone]
    undoing = [found.by.actor for found in undone if isinstance(found.by, Link) and found.by.actor]
    gone = reverted + [pull for pull in undoing if reverts.cancels_out(pull, reverted)]
    kept = [entry for entry in entries if entry.pull not in gone]
    changes = _folded([Change(entry.pull, _backported(entry.pull, scope), reverts.others(entry)) for entry in kept])
    by, rest = query.by or _grouping(changes), [change for change in changes if not change.breaking]
    newcomers, need = _newcomers([change.pull for change in changes if not change.is_backport], scope)
    return Notes(
        result,
        by,
        [change for change in changes if change.breaking],
        _sections(rest, by, keeps_order=bool(query.sort)),
        undone,
        len(entries) - len(kept),
        [change.pull for change in changes if not change.is_backport and reverts.is_untraced(change.pull)],
        newcomers,
        need,
    )


def _backported(pull: PullRequest, scope: Catalog) -> list[Link]:
    is_possible = is_backport(pull) or is_for_a_release(pull) or not pull.base_branch
    return links_from(pull, scope, [Kind.BACKPORT]) if is_possible else []


def _folded(changes: list[Change]) -> list[Change]:
    """A span of dates may hold a change and its backport too."""
    by_name = {(change.pull.project, change.pull.number): change for change in changes if not change.backports}
    kept = []
    for change in changes:
        if change.backports and (original := by_name.get((change.source.project, change.source.number))):
            original.copies.append(change.pull)
        else:
            kept.append(change)
    return kept


def _grouping(changes: list[Change]) -> str:
    prefixed = sum(bool(change.title.kinds) for change in changes)
    labelled = sum(bool(area_labels(change.source)) for change in changes)
    return "prefix" if 2 * prefixed > len(changes) or prefixed >= labelled else "label"


def _sections(changes: list[Change], by: str, keeps_order: bool) -> dict[str, list[Change]]:
    choices = [_keys(change, by) for change in changes]
    sizes = Counter(key for keys in choices for key in keys)
    sections = defaultdict[str, list[Change]](list)
    for change, keys in zip(changes, choices, strict=True):
        # A change stands once, under its commonest label, unless nearly all have that one.
        key = min(keys, key=lambda key: (sizes[key] > 0.8 * len(changes), -sizes[key], key), default="")
        is_stray = by == "prefix" and key not in TYPES and sizes[key] < 2
        sections["" if is_stray else key].append(change)
    if by == "prefix" and not keeps_order:
        for key in sections.keys() - {""}:
            sections[key].sort(key=lambda change: [scope.lower() for scope in change.title.scopes])
    places = {key: place for place, key in enumerate(TYPES if by == "prefix" else ())}
    order = sorted(sections, key=lambda key: (not key, places.get(key, len(places)), -len(sections[key]), key.lower()))
    return {key: sections[key] for key in order}


def _keys(change: Change, by: str) -> list[str]:
    if by == "author":
        return [pull.author.value for pull in change.credited if pull.author]
    if by == "label":
        return [label.value for label in area_labels(change.source)]
    return [change.kind] if change.kind else []


def _newcomers(
    pulls: list[PullRequest], scope: Catalog
) -> tuple[list[PullRequest], Literal["authors", "history"] | None]:
    """Those that are their author's first merged PR, where the data can tell that."""
    found: list[PullRequest] = []
    need = None
    for repo_key in dict.fromkeys(pull.repo_key for pull in pulls if pull.repo_key):
        own = [pull for pull in pulls if pull.repo_key == repo_key]
        merged = Clause("repo_key = ? AND outcome = 'merged'", [repo_key])
        if lack := _lack(repo_key, merged, own, scope):
            need = lack
        else:
            found += (pull for pull in own if _is_first(pull, merged, scope))
    return found, need


def _lack(
    repo_key: str, merged: Clause, pulls: list[PullRequest], scope: Catalog
) -> Literal["authors", "history"] | None:
    if scope.count(merged, Clause("author IS NULL")) > _MOST_ANONYMOUS * scope.count(merged):
        return "authors"
    start = min(value_of(pull.merged_at) or "9" for pull in pulls)
    is_cut = any(repo.sync and repo.sync.since for repo in scope.repositories() if repo.key == repo_key)
    is_cut = is_cut or any(one.summary.is_shallow for one in histories(scope) if one.repo_key == repo_key)
    # With less before the span than in it, regulars would look new.
    return "history" if is_cut or scope.count(merged, Clause("merged_at < ?", [start])) < len(pulls) else None


def _is_first(pull: PullRequest, merged: Clause, scope: Catalog) -> bool:
    author = value_of(pull.author)
    if not author or pull.author_is_bot or is_bot(author) or (value_of(pull.association) or "").upper() in _INSIDERS:
        return False
    earlier = "author = ? AND number != ? AND coalesce(merged_at < ?, number < ?)"
    return not scope.count(merged, Clause(earlier, [author, pull.number, value_of(pull.merged_at), pull.number]))
