"""Several sightings of one PR become one record, whatever the order in which they came."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from prcite_index.landing import settle_outcome
from prcite_index.record import Commit, Event, Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.text import fingerprint, same_commit

_BLANK = PullRequest(number=0)
_LISTS = [name for name in PullRequest.__struct_fields__ if getattr(_BLANK, name) == ()]
_VALUES = [name for name in PullRequest.__struct_fields__ if getattr(_BLANK, name) is None]
_TIMELINES = ("comments", "code_comments", "reviews", "commits", "events")


class Sighting(NamedTuple):
    """What one payload says of a PR."""

    pull: PullRequest
    digest: str
    is_export: bool

    @property
    def recency(self) -> tuple[str, bool, int, str, str]:
        """Its own time, never the file's. Then an export beats a page, and a whole page one that was cut short."""
        time = value_of(self.pull.updated_at) or self.pull.as_of or ""
        length = len(value_of(self.pull.description) or "")
        return time, self.is_export, length, self.digest, self.pull.repo_key


def group_sightings(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    """Sort sightings into PRs, by a key that outlasts a rebuild.

    One that names no repository joins another only on a second proof besides the number.
    """
    groups: dict[str, list[Sighting]] = defaultdict(list)
    strays: dict[int, list[list[Sighting]]] = defaultdict(list)
    named: dict[int, set[str]] = defaultdict(set)
    for sighting in sightings:
        number = sighting.pull.number
        if sighting.pull.repo:
            groups[key := f"{sighting.pull.repo_key}#{number}"].append(sighting)
            named[number].add(key)
        else:
            alike = [group for group in strays[number] if _proofs(group) & _proofs([sighting])]
            strays[number] = [group for group in strays[number] if group not in alike]
            strays[number].append([sighting, *(other for group in alike for other in group)])
    for number, unplaced in strays.items():
        known = {key: _proofs(groups[key]) for key in named[number]}
        for group in unplaced:
            homes = [key for key, proofs in known.items() if proofs & _proofs(group)]
            key = homes[0] if len(homes) == 1 else f"{min(sighting.digest for sighting in group)[:12]}#{number}"
            groups[key] += group
    return dict(groups)


def _proofs(sightings: list[Sighting]) -> set[tuple[str, str]]:
    return {proof for sighting in sightings for proof in proofs_of(sighting.pull)}


def proofs_of(pull: PullRequest) -> set[tuple[str, str]]:
    """What, besides the number, shows two sightings to be of one PR."""
    proofs = {
        ("title", fingerprint(title.value) or title.value) for title in (pull.title, *pull.former_titles) if title
    }
    proofs |= {
        ("commit", (value_of(settle_outcome(pull).merge_commit) or "")[:7]),
        ("revision", value_of(pull.revision) or ""),
        ("node", pull.node_id or ""),
    }
    return {proof for proof in proofs if proof[1]}


def merge(sightings: Sequence[Sighting]) -> PullRequest:
    """The newest sighting wins field by field, but a thin one never blanks a full one."""
    pulls = [sighting.pull for sighting in sorted(sightings, key=lambda sighting: sighting.recency, reverse=True)]
    return settle_outcome(pulls[0] if len(pulls) == 1 else _combine(pulls))


def covers(newer: Sighting, older: Sighting) -> bool:
    """Whether the older sighting adds nothing, so that nightly dumps need not all be kept."""
    return newer.recency > older.recency and _combine([newer.pull, older.pull]) == _combine([newer.pull])


def _combine(pulls: list[PullRequest]) -> PullRequest:
    fields: dict[str, Any] = {name: _newest(pulls, name) for name in _VALUES}
    fields |= {name: _union(pulls, name) for name in _LISTS}
    # A merge is final, and a whole description beats the excerpt that a crawler kept.
    fields["state"] = _newest([pull for pull in pulls if value_of(pull.state) is Outcome.MERGED] + pulls, "state")
    fields["landed"] = _newest([pull for pull in pulls if value_of(pull.landed)] + pulls, "landed")
    whole = [pull.description for pull in pulls if pull.description and "description" in pull.complete]
    fields["description"] = next(iter(whole + [pull.description for pull in pulls if pull.description]), None)
    if commit := fields["merge_commit"]:
        spellings = [
            p.merge_commit for p in pulls if p.merge_commit and same_commit(p.merge_commit.value, commit.value)
        ]
        fields["merge_commit"] = max(spellings, key=lambda fact: len(fact.value))
    titles = {
        fingerprint(title.value): title
        for pull in reversed(pulls)
        for title in (*pull.former_titles, pull.title)
        if title
    }
    titles.pop(fingerprint(value_of(fields["title"]) or ""), None)
    fields["former_titles"] = tuple(titles[key] for key in sorted(titles))
    host = next((pull.host for pull in pulls if pull.repo), pulls[0].host)
    return replace(pulls[0], **fields, host=host, complete=frozenset().union(*(pull.complete for pull in pulls)))


def _newest(pulls: list[PullRequest], name: str) -> Any:
    stated = (pull for pull in pulls if getattr(pull, name) is not None or name in pull.complete)
    return getattr(next(stated, _BLANK), name)


def _union(pulls: list[PullRequest], name: str) -> tuple[Any, ...]:
    """Add older sightings' items until one had the complete list."""
    dated: list[tuple[str, Any]] = []
    seen: set[Hashable] = set()
    for pull in pulls:
        time, added = "", []
        for item in getattr(pull, name):
            time = getattr(item, "at", None) or time  # an undated item keeps its place on the page
            if seen.isdisjoint(_identities(item)):
                added.append((time, item))
        seen.update(identity for item in getattr(pull, name) for identity in _identities(item))
        dated = added + dated
        if name in pull.complete:
            break
    if name in _TIMELINES:
        dated.sort(key=lambda pair: pair[0])
    return tuple(item for _, item in dated)


def _identities(item: Fact[Any] | Remark | Commit | Event) -> list[Hashable]:
    """The ways to recognise an item in another sighting: pages give no ids, and comments get edited."""
    match item:
        case Remark():
            likeness = (
                (item.author or "").lower(),
                (item.at or "")[:10],
                item.verdict,
                fingerprint(item.body[:200])[:40],
            )
            return [likeness, item.anchor] if item.anchor else [likeness]
        case Commit():
            return [item.sha[:7] if item.sha else fingerprint(item.message)]
        case Event():
            return [(item.kind, item.before, item.after, (item.at or "")[:10])]
        case _:
            return [str(item.value).lower()]
