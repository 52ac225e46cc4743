"""Which releases hold a PR: the first, or the one that is asked about."""

from prcite_bot.present import outcomes
from prcite_bot.present.links import named as linked
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import cite, on_day, series, short, silent_on
from prcite_bot.present.tagging import ReleaseWording
from prcite_index.model.history import iso_time
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.model.tags import Tag, order_of
from prcite_index.model.versions import version_of
from prcite_index.query.links import backports
from prcite_index.query.releases import How, Presence, presence_of
from prcite_index.query.spans import LATEST, tags_named
from prcite_index.store.catalog import Catalog

_BACKPORTS_SHOWN = 4
NEEDS_A_CLONE = Note("Releases are read from a git clone of the repository, and none is indexed.")


def release(pull: PullRequest, asked: list[str], catalog: Catalog) -> Finding:
    if pull.outcome is not Outcome.MERGED and not outcomes.is_unclear(pull):
        line = Claim(pull, " is in no release: it ", *outcomes.standing(pull), ".")
        return Finding([line.answering(False) if asked else line, *_milestone(pull)])
    if not (presence := presence_of(pull, catalog)):
        unknown = silent_on(pull, "which releases hold")
        return not_recorded(unknown, *_landing(pull), *_backports(pull, catalog), *_milestone(pull), NEEDS_A_CLONE)
    found = _in_versions(presence, asked) if presence.steps else _not_cloned(presence, asked)
    lines = found.lines + ([] if presence.releases else _milestone(pull))
    return found._replace(lines=lines, as_of=presence.history.summary.as_of)


def _landing(pull: PullRequest) -> list[Line]:
    if not (pull.base_branch and pull.outcome is Outcome.MERGED):
        return outcomes.outcome_line(pull)
    branch: list[Part] = [
        f", into the branch {short(pull.base_branch.value, 50)}",
        cite(pull, "branch", pull.base_branch),
    ]
    return [Claim("It ", *outcomes.standing(pull, detailed=False), *branch, ".")]


def _backports(pull: PullRequest, catalog: Catalog) -> list[Line]:
    """A branch and a milestone hint at a version, and neither is one."""
    lines: list[Line] = []
    for link in sorted(backports(pull, catalog), key=lambda link: not link.landed)[:_BACKPORTS_SHOWN]:
        assert link.actor
        actor, to = link.actor, f" to the branch {short(link.branch, 50)}" if link.branch else ""
        parts: list[Part] = [f"It {'was backported' if link.landed else 'has a proposed backport'}{to} in "]
        parts += [*linked(link, actor), *outcomes.which_clause(actor)]
        if actor.milestone:
            parts += [
                f", under the milestone {short(actor.milestone.value)}",
                cite(actor, "milestone", actor.milestone),
            ]
        lines.append(Claim(*parts, "."))
    return lines


def _milestone(pull: PullRequest) -> list[Line]:
    if not pull.milestone:
        return []
    planned = cite(pull, "milestone", pull.milestone)
    return [Claim(f"Its milestone is {short(pull.milestone.value)}", planned, ", which is a plan and not a release.")]


def _not_cloned(presence: Presence, asked: list[str]) -> Finding:
    """The dates alone can still rule a release out."""
    pull, history, tell = presence.pull, presence.history, ReleaseWording(presence)
    merged_at = value_of(pull.merged_at) or ""
    named = tags_named(asked[0], history) if len(asked) == 1 else []
    if pull.merged_at and named and all(tag.committed_at[:10] < merged_at[:10] for tag in named):
        merged: list[Part] = [f"was merged{on_day(merged_at)}", cite(pull, "merged_at", pull.merged_at)]
        older = f", which is from {named[-1].committed_at[:10]}: it "
        return Finding([Claim("No, ", pull, " is not in ", *tell.tag(named[-1]), older, *merged, ".")])
    if not pull.merge_commit:
        why = "The dumps give no commit for it, and no commit in the clone names it."
    elif merged_at > history.summary.as_of:
        why = f"It is newer than the clone, which ends{on_day(history.summary.as_of)}."
    elif history.summary.is_shallow:
        why = "The clone is shallow, and lacks its commit."
    else:
        why = "Its commit is on none of the clone's main branches, release branches and tags."
    return not_recorded(silent_on(pull, "which releases hold"), Note(why), *outcomes.outcome_line(pull))


def _in_versions(presence: Presence, asked: list[str]) -> Finding:
    first = _first(presence)
    findings = [_in_version(presence, written) for written in asked]
    if not (answers := [finding for finding in findings if finding]):
        return first
    lines = [line for finding in answers for line in finding.lines]
    # A plain yes for the very release that was the first has said it all.
    firsts = [tags_named(written, presence.history, presence.families[0])[:1] for written in asked]
    is_told = len(presence.steps) == 1 and [found.tag for found in presence.releases[:1]] in filter(None, firsts)
    return answers[0]._replace(lines=lines + ([] if is_told else first.lines[: 1 if presence.releases else None]))


def _in_version(presence: Presence, written: str) -> Finding | None:
    pull, history, tell = presence.pull, presence.history, ReleaseWording(presence)
    if not (named := tags_named(written, history, presence.families[0])):
        return _in_unknown_version(presence, written)
    tag = named[0]
    label = tell.tag(tag) + ([", the latest release"] if written == LATEST else _kind_of(tag, presence))
    if held := presence.holding(named):
        since = held[0].tag
        if since != tag:
            later = ["Yes, ", pull, f" is in the {short(written)} series from ", *tell.tag(since), " on"]
            return Finding([Claim(*later, *tell.by_way_of(held[0].step), ", but not in ", *tell.tag(tag), ".")])
        if held[0].step.how is How.COPY:
            return Finding([Claim("Yes, ", *label, " has ", pull, ": not itself, but ", *tell.step(held[0].step), ".")])
        return Finding([Claim("Yes, ", pull, " is in ", *label, *tell.by_way_of(held[0].step), ".")])
    if step := presence.last_step(tag):
        return Finding([Claim("No, ", *label, " has ", pull, ", but also ", *tell.step(step), ".")])
    if presence.in_part & tag.bit:
        return Finding([Claim("In part: ", *label, " has a backport of only some of ", pull, ".")])
    landed_later = all(iso_time(step.node.gist.at) > named[-1].committed_at for step in presence.steps)
    if history.summary.is_shallow and not landed_later:
        return not_recorded(Claim("The clone is shallow, so I can't tell whether ", *label, " has ", pull, "."))
    rest = [" or in its later fixes, up to ", *tell.tag(named[-1])] if len(named) > 1 else []
    return Finding([Claim("No, ", pull, " is not in ", *label, *rest, ".")])


def _kind_of(tag: Tag, presence: Presence) -> list[Part]:
    if tag.is_release:
        return []
    if tag.version:
        return [" (a pre-release)"]
    kind = "branch" if tag in presence.history.tags.branches else "tag"
    return [f" (a {kind} that moves, as it stood{on_day(tag.committed_at)})"]


def _in_unknown_version(presence: Presence, written: str) -> Finding | None:
    version = version_of(written.lower().removesuffix(".x"))
    latest = presence.history.tags.latest(version.family or presence.families[0]) if version else None
    if not version or not latest:
        return None
    tell, older = ReleaseWording(presence), version.numbers[:-1]
    siblings = presence.history.tags.named(version.family + ".".join(map(str, older)), presence.families[0])
    last = siblings[-1] if len(older) > 1 and siblings else latest
    if version.order > order_of(last) and not presence.history.summary.is_shallow:
        which = "the latest release" if last == latest else "the latest of its series"
        not_yet = Claim(f"{short(written)} is not released yet: {which} is ", *tell.tag(last), ".")
        return Finding([not_yet, *(tell.waiting_backports() if presence.releases else [])])
    newest = tell.tag(latest)
    return not_recorded(Claim(f"The clone has no tag {short(written)}; its latest release is ", *newest, "."))


def _first(presence: Presence) -> Finding:
    pull, history, tell = presence.pull, presence.history, ReleaseWording(presence)
    after = [*tell.earlier_previews(), *tell.packages(), *tell.waiting_backports()]
    if undone := tell.reverted_before_release():
        return Finding([Claim(*undone, "."), *tell.backport_lines(), *after])
    if presence.releases:
        first = presence.releases[0]
        own = next((found for found in presence.releases if found.step.how is not How.COPY), None)
        verb = " is in " if history.summary.is_shallow else " was first released in "
        parts: list[Part] = [pull, verb, *tell.tag(first.tag), f", tagged{on_day(first.tag.at)}"]
        if own is not first:
            itself = [" is in ", *tell.tag(own.tag)] if own else [" is not released yet"]
            parts += [", through ", *tell.step(first.step), "; the PR itself", *itself]
        elif later := tell.backports():
            parts += [", and was backported to ", *series([tell.tag(found.tag) for found in later], 120)]
        shallow = (
            [Note("The clone is shallow, so an earlier release may have it too.")] if history.summary.is_shallow else []
        )
        return Finding([Claim(*parts, *tell.later_revert(), "."), *shallow, *tell.backport_lines(), *after])
    latest = history.tags.latest(presence.families[0])
    if not latest or history.summary.is_shallow:
        why = "is shallow, and shows none that does" if history.summary.is_shallow else "has no release tags"
        return not_recorded(silent_on(pull, "which releases hold", f"as the clone {why}"), tell.standing(), *after)
    not_yet = Claim(pull, " is not released yet: the latest release, ", *tell.tag(latest), ", doesn't have it.")
    return Finding([not_yet, tell.standing(), *after, Note(f"The clone is as of {history.summary.as_of[:10]}.")])
