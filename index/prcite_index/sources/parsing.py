"""Files to records, without an index: what `prcite parse` prints."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from prcite_index.derive.conventions import trailers
from prcite_index.derive.merge import Sighting, group_sightings, merge
from prcite_index.model.record import PullRequest, Remark, value_of
from prcite_index.model.text import storable
from prcite_index.sources.finding import sources_under
from prcite_index.sources.git.clone import clone_payloads
from prcite_index.sources.payload import Payload, Skipped
from prcite_index.sources.reading import read_payloads, read_pull, repo_in_path, repo_of_clone, with_repo

_VALUES = (
    "title", "description", "author", "landed", "merge_commit", "merged_by", "created_at", "updated_at", "merged_at",
    "closed_at", "base_branch", "head_branch", "milestone", "additions", "deletions", "changed_files",
    "checks", "revision",
)  # fmt: skip
_LISTS = ("former_titles", "labels", "files", "closes", "reverts", "stack")


def parse(
    path: str | os.PathLike[str], on_skip: Callable[[str], object] = lambda _: None, *, issues: bool = False
) -> list[dict[str, Any]]:
    """The records that `prcite parse` prints. `on_skip` is told the file and the cause of each skip."""
    records = []
    for item in parse_path(Path(path), issues):
        if isinstance(item, Skipped):
            on_skip(str(item))
        else:
            records.append(as_json(item))
    return records


def parse_path(path: Path, issues: bool = False) -> Iterator[PullRequest | Skipped]:
    """Yield what was skipped, then one record for each PR, and if asked each issue, however often the input has it."""
    sightings = []
    for file in sources_under([path]):
        for item in _payloads(file):
            if isinstance(item, Skipped):
                yield item
            elif isinstance(pull := read_pull(item), Skipped):
                yield pull
            elif isinstance(file, Path):
                sightings.append(Sighting(with_repo(pull, repo_in_path(file, item.source)), item.digest, item.kind))
    records = [merge(group) for group in group_sightings(sightings).values()]
    wanted = [pull for pull in records if issues or not pull.is_issue]
    if left_out := len(records) - len(wanted):
        what = f"{left_out:,} of its records are issues" if wanted else "it holds no pull request, only issues"
        yield Skipped(storable(path.name or str(path)), f"{what}; `parse --issues` gives those too", None, bool(wanted))
    yield from wanted


def _payloads(source: Path | Skipped) -> Iterable[Payload | Skipped]:
    if isinstance(source, Skipped):
        return [source]
    return clone_payloads(source, repo_of_clone(source)) if source.is_dir() else read_payloads(source)


def as_json(pull: PullRequest) -> dict[str, Any]:
    """The public record. A list is null where the input doesn't carry it, and empty where it says there is none."""

    def listed(name: str, items: list[Any]) -> list[Any] | None:
        return items if getattr(pull, name) or name in pull.complete else None

    record: dict[str, Any] = {"repo": pull.repo, "number": pull.number, "url": pull.url, "outcome": pull.outcome}
    record |= {name: value_of(getattr(pull, name)) for name in _VALUES}
    record["approvers"] = listed("reviews", [review.author for review in pull.approvals])
    record |= {name: listed(name, [fact.value for fact in getattr(pull, name)]) for name in _LISTS}
    record |= {
        name: listed(name, [_remark(item) for item in getattr(pull, name)])
        for name in ("reviews", "comments", "code_comments")
    }
    commits = [
        {"sha": commit.sha, "message": commit.message, "on_branch": commit.place in ("own", "history"),
         "trailers": {name: value for name, value, _ in trailers(commit.message)}}
        for commit in pull.commits
    ]  # fmt: skip
    record["commits"] = listed("commits", commits)
    pushes = [
        {"by": push.actor, "at": push.at, "from": push.before, "to": push.after}
        for push in pull.events
        if push.kind == "push"
    ]
    record["pushes"] = pushes or None
    if pull.is_issue:
        record |= {"is_issue": True, "closers": listed("closers", [fact.value for fact in pull.closers])}
        record |= {name: value_of(getattr(pull, name)) for name in ("close_reason", "closed_by", "duplicate_of")}
    return record


def _remark(remark: Remark) -> dict[str, Any]:
    shown = {"author": remark.author, "at": remark.at, "body": remark.body or None}
    return shown | {key: value for key, value in (("verdict", remark.verdict), ("path", remark.path)) if value}
