"""Several sightings of one PR become one record, whatever the order in which they came."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from prcite_index.derive.conventions import settled_parts
from prcite_index.derive.landing import settle_outcome
from prcite_index.model.record import Commit, Event, Fact, Outcome, PullRequest, Remark, value_of
from prcite_index.model.text import fingerprint, same_commit

_BLANK = PullRequest(number=0)
_LISTS = [name for name in PullRequest.__struct_fields__ if getattr(_BLANK, name) == ()]
_VALUES = [name for name in PullRequest.__struct_fields__ if getattr(_BLANK, name) is None]
_UNITED = [name for name in _LISTS if name != "former_titles"]
_COMPARED = 4
_TIMELINES = ("comments", "code_comments", "reviews", "commits", "events")
_FROM_CLONES = ("repo", "clone", "title", "author", "base_branch", "head_branch", "revision", "closes")


class Sighting(NamedTuple):
    """What one payload says of a PR."""

    pull: PullRequest
    digest: str
    kind: str  # of its payload

    @property
    def recency(self) -> tuple[str, bool, int, int, str, str]:
        """Sort by the sighting's own time, not the file's. On a tie, exports beat pages, and whole pages cut ones."""
        time = value_of(self.pull.updated_at) or self.pull.as_of or ""
        length = len(value_of(self.pull.description) or "")
        return time, self.kind == "export", settled_parts(self.pull), length, self.digest, self.pull.repo_key


def group_sightings(sightings: Iterable[Sighting]) -> dict[str, list[Sighting]]:
    """Sort sightings into PRs, by a key that outlasts a rebuild.

    One that names no repository joins another only on a second proof besides the number.
    """
    groups: dict[str, list[Sighting]] = defaultdict(list)
    strays: dict[int | str, list[_Strays]] = defaultdict(list)
    named: dict[int | str, set[str]] = defaultdict(set)
    for sighting in sightings:
        number = sighting.pull.serial
        if sighting.pull.repo:
            groups[key := f"{sighting.pull.repo_key}#{number}"].append(sighting)
            named[number].add(key)
        else:
            strays[number] = _joined(strays[number], sighting)
    for number, unplaced in strays.items():
        known = {key: _proofs(groups[key]) for key in named[number]}
        for group, own in unplaced:
            homes = [key for key, proofs in known.items() if proofs & own]
            key = homes[0] if len(homes) == 1 else f"{min(sighting.digest for sighting in group)[:12]}#{number}"
            groups[key] += group
    return dict(groups)


class _Strays(NamedTuple):
    """Sightings of one PR that name no repository."""

    sightings: list[Sighting]
    proofs: set[tuple[str, str]]


def _joined(groups: list[_Strays], sighting: Sighting) -> list[_Strays]:
    """The groups, with the sighting and all that share a proof with it as one."""
    own = proofs_of(sighting.pull)
    alike = [group for group in groups if not own.isdisjoint(group.proofs)]
    apart = [group for group in groups if own.isdisjoint(group.proofs)]
    joined, *others = [*alike, _Strays([sighting], own)]
    for other in others:
        joined.sightings.extend(other.sightings)
        joined.proofs.update(other.proofs)
    return [*apart, joined]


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
    if not (pull.title or pull.project):  # a table with no title has nothing better
        proofs.add(("opened", (value_of(pull.author) or "") + (value_of(pull.created_at) or "")[:10]))
    return {proof for proof in proofs if proof[1]}


def merge(sightings: Sequence[Sighting]) -> PullRequest:
    """The newest sighting wins field by field, but a thin one never blanks a full one."""
    if len(sightings) == 1:
        return settle_outcome(sightings[0].pull)
    if 0 < len(pulls := [one for one in sightings if not one.pull.is_issue]) < len(sightings):
        # GitHub lists PRs among its issues, so a thin row is easily taken for one. Only its privacy still counts.
        pull = merge(pulls)
        return replace(pull, private=True) if any(one.pull.private for one in sightings) else pull
    newest_first = sorted(sightings, key=lambda sighting: sighting.recency, reverse=True)
    dumped = [sighting.pull for sighting in newest_first if sighting.kind != "git"]
    cloned = [sighting.pull for sighting in newest_first if sighting.kind == "git"]
    fullest = max(cloned, key=lambda pull: (bool(pull.repo), "files" in pull.complete), default=None)
    if fullest and not dumped:
        return settle_outcome(fullest)
    pull = dumped[0] if len(dumped) == 1 else _combine(dumped)
    return settle_outcome(_with_clone(pull, fullest) if fullest else pull)


def _with_clone(pull: PullRequest, cloned: PullRequest) -> PullRequest:
    """A clone's facts are thin, so however new it is, it only fills in what the dumps don't know."""
    filled: dict[str, Any] = {
        name: getattr(cloned, name) for name in _FROM_CLONES if not getattr(pull, name) and name not in pull.complete
    }
    filled |= {"host": cloned.host} if "repo" in filled else {}
    filled["reverts"] = _union([pull, cloned], "reverts")
    # The text that is embedded falls back on a PR's own commits, and must not change.
    listed = {commit.sha[:7] for commit in pull.commits if commit.sha and commit.place == "own"}
    added = [commit for commit in cloned.commits if commit.sha and commit.sha[:7] not in listed]
    filled["commits"] = pull.commits + tuple(replace(one, place="history") if pull.title else one for one in added)

    known = settle_outcome(pull)
    if known.is_open and (value_of(pull.updated_at) or pull.as_of or "") > (value_of(cloned.merged_at) or ""):
        return replace(pull, **filled)  # it was reverted and reopened
    if known.is_open or "files" not in pull.complete:
        filled["files"] = cloned.files or pull.files
    if known.is_open or not pull.state:
        filled["state"] = cloned.state
    commit, landed_as = value_of(known.merge_commit), value_of(cloned.merge_commit) or ""
    if not commit or (landed_as.startswith(commit) and commit != landed_as):
        filled["merge_commit"] = cloned.merge_commit
    if not commit or same_commit(commit, landed_as):  # else the clone may have only a cherry-pick of it
        filled |= {name: getattr(known, name) or getattr(cloned, name) for name in ("merged_at", "merged_by")}
        filled["closed_at"] = known.closed_at or cloned.closed_at
    filled["landed"] = known.landed if value_of(known.landed) else cloned.landed
    return replace(pull, **filled, complete=pull.complete | cloned.complete)


def uncovered(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Without those to which a newer one leaves nothing to add, so that nightly dumps need not all be kept.

    Each is compared only with the newest few and the nearest few, since a busy PR's events come in thousands.
    """
    if len(sightings) == 1:
        return list(sightings)
    kept: list[_Cover] = []
    for cover in sorted(
        (_Cover(one) for one in sightings if one.kind != "git"), key=attrgetter("recency"), reverse=True
    ):
        if not any(newer.covers(cover) for newer in kept[:_COMPARED] + kept[max(_COMPARED, len(kept) - _COMPARED) :]):
            kept.append(cover)
    # A clone takes back what its history no longer holds, so it neither covers nor is covered.
    return [cover.sighting for cover in kept] + [one for one in sightings if one.kind == "git"]


class _Cover:
    """A sighting with its long lists set apart, so that a comparison takes no longer than the older one is long."""

    def __init__(self, sighting: Sighting) -> None:
        self.sighting, self.recency = sighting, sighting.recency
        self._items = {name: list(map(_identities, getattr(sighting.pull, name))) for name in _UNITED}
        self._seen = {name: set(chain.from_iterable(items)) for name, items in self._items.items()}
        self._bare = replace(sighting.pull, **dict.fromkeys(_UNITED, ()))

    def covers(self, older: "_Cover") -> bool:
        partial = (name for name in _UNITED if name not in self._bare.complete)
        return (
            self.recency > older.recency
            and self._bare.is_issue == older._bare.is_issue
            and not any(self._seen[name].isdisjoint(item) for name in partial for item in older._items[name])
            and _combine([self._bare, older._bare]) == _combine([self._bare])
        )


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
    additions: list[list[tuple[str, Any]]] = []
    seen: set[Hashable] = set()
    for pull in pulls:
        time, added = "", []
        for item in getattr(pull, name):
            time = getattr(item, "at", None) or time  # an undated item keeps its place on the page
            if seen.isdisjoint(_identities(item)):
                added.append((time, item))
        seen.update(identity for item in getattr(pull, name) for identity in _identities(item))
        additions.append(added)
        if name in pull.complete:
            break
    dated = list(chain.from_iterable(reversed(additions)))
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
