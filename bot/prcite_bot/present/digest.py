"""Catching up on a PR: the whole of its thread in a few lines, or what was said in a stretch of time."""

from collections import Counter

from prcite_bot.plan.plans import Aspect
from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import (
    asked_last,
    cite,
    cite_remark,
    cite_start,
    on_day,
    series,
    short,
    speaker,
    titled,
    voiced,
)
from prcite_bot.present.progress import standing_lines
from prcite_bot.present.purpose import closed_issues, explanation, purpose
from prcite_bot.present.stands import role_of, roll_call
from prcite_bot.present.wording import plural
from prcite_index.derive.readiness import last_push
from prcite_index.model.record import Outcome, PullRequest, Remark, value_of
from prcite_index.store.catalog import Catalog
from prcite_index.threads.digest import MOST_QUOTES, between, debate, highlights, latest
from prcite_index.threads.ending import closing_words, is_a_reason
from prcite_index.threads.remaining import last_request, remaining
from prcite_index.threads.stands import OPPOSED, Lean, Stand, stands
from prcite_index.threads.thread import Excerpt, Thread

_SHORT_THREAD = 5  # comments; the description of such a PR says more than they do


def digest(pull: PullRequest, catalog: Catalog) -> Finding:
    thread = Thread(pull)
    everyone = stands(thread)
    what = explanation(pull)[: 2 if len(thread.remarks) <= _SHORT_THREAD else 1]
    lines: list[Line] = [Claim(f"{label}: ", words) for label, words in what]
    if pull.is_open:
        left = remaining(thread, everyone, catalog)
        lines = [*standing_lines(pull, left, in_brief=True), *lines]
        last = last_request(left.requests)
        ending = [Claim(*asked_last(pull, last))] if last else []
    elif pull.title and thread.remarks:
        lines = [
            Claim(*titled(pull), *outcomes.which_clause(pull), "."),
            *lines,
            *closed_issues(pull, catalog, problems=0),
        ]
        said = closing_words(thread)[:1] if pull.outcome is Outcome.CLOSED else []
        last = next((one for one in said if is_a_reason(one, thread)), None)
        ending = [Claim("On its closing, ", *voiced(pull, last))] if last else []
    else:
        return purpose(pull, catalog, with_title=True)
    # Of a PR that went in, the to and fro matters less than what it is.
    room = MOST_QUOTES - len(what) - len(ending) - (pull.outcome is Outcome.MERGED)
    return Finding([*lines, *_sides(thread, everyone, room, [last] if last else []), *ending])


def reception(pull: PullRequest) -> Finding:
    """What people think of it."""
    thread = Thread(pull)
    if not (lines := _sides(thread, stands(thread), MOST_QUOTES - 1, [])):
        lines = [Claim(*voiced(pull, one)) for one in _very_last(thread, thread.remarks)]
    if not lines:
        return not_recorded(Note("The data holds no comment on ", pull, "."))
    is_long = len(thread.remarks) > MOST_QUOTES
    return Finding(
        lines + ([Note(f"That is the gist of {plural(len(thread.remarks), 'comment')}.")] if is_long else [])
    )


def last_words(pull: PullRequest) -> list[Line]:
    """Where its thread left off."""
    thread = Thread(pull)
    everyone = stands(thread)
    return [_quoted(thread, one, everyone) for one in latest(thread, thread.remarks, 3)]


def _sides(thread: Thread, everyone: list[Stand], room: int, besides: list[Excerpt]) -> list[Line]:
    pull, found = thread.pull, debate(thread, everyone, room, besides)
    quotes = [*found.against, *found.in_favour, *found.others]
    names = roll_call(pull, everyone, (Lean.FOR, *OPPOSED), quotes)
    return [*([Claim(*names)] if names else []), *(_quoted(thread, one, everyone) for one in quotes)]


def _quoted(thread: Thread, excerpt: Excerpt, everyone: list[Stand]) -> Line:
    role = "its author" if thread.is_authors(excerpt.remark) else role_of(excerpt, everyone)
    return Claim(*voiced(thread.pull, excerpt, role))


def _very_last(thread: Thread, remarks: list[Remark]) -> list[Excerpt]:
    """The last words, however slight."""
    return [excerpt for remark in remarks[-2:] if (excerpt := thread.excerpt(remark, {}))][-1:]


def recent(pull: PullRequest, aspect: Aspect) -> Finding:
    thread, people = Thread(pull), {person.lower() for person in aspect.people}
    everyone, is_dated = stands(thread), bool(aspect.since or aspect.until)
    said = [remark for remark in thread.remarks if not people or (remark.author or "").lower() in people]
    remarks, when = between(said, aspect.since, aspect.until), _period(aspect)
    by = f" by {short(aspect.people[0], 45)}" if len(people) == 1 else ""
    changes = _changes(pull, aspect.since or "", aspect.until or "9")
    if not remarks:
        before = between(said, None, aspect.since) if aspect.since else []
        last = [Claim("Before that, ", *voiced(pull, one)) for one in _very_last(thread, before)]
        if not ("comments" in pull.complete and before):
            return not_recorded(Note(f"The data holds no comment{by} on ", pull, f"{when}."), *changes, *last)
        silence: list[Part] = [pull, f" has had no comment{by}{when}; the last before was{on_day(before[-1].at)}"]
        return Finding([Claim(*silence, cite_start(pull, before[-1]), "."), *changes, *last])
    quotes = highlights(thread, remarks, MOST_QUOTES if is_dated else MOST_QUOTES - 1) or _very_last(thread, remarks)
    newest = remarks[-1]
    shown = next((one for one in quotes if one.remark is newest), None)
    proof = cite_remark(pull, newest, shown.words) if shown else cite_start(pull, newest)
    first: list[Part] = [
        f"The last comment{by} on ",
        pull,
        f" is{'' if by else f' by {speaker(newest)},'} from {(newest.at or 'an unknown day')[:10]}",
    ]
    if is_dated:
        names = [[short(name, 45)] for name, _ in Counter(one.author for one in remarks if one.author).most_common()]
        first = [
            pull,
            f" has had {plural(len(remarks), 'comment')}{when}",
            *([", from ", *series(names, 90)] if names else []),
        ]
        first.append(f"; the last was{on_day(newest.at)}")
    return Finding([Claim(*first, proof, "."), *changes, *(_quoted(thread, one, everyone) for one in quotes)])


def _period(aspect: Aspect) -> str:
    if aspect.since and aspect.until:
        return f" on {aspect.since}" if aspect.since == aspect.until else f" from {aspect.since} to {aspect.until}"
    return f" since {aspect.since}" if aspect.since else f" up to {aspect.until}" if aspect.until else ""


def _changes(pull: PullRequest, first: str, last: str) -> list[Line]:
    """Its end and its last push, where they fall in the time."""
    lines: list[Line] = []
    ended, pushed = (value_of(pull.merged_at) or value_of(pull.closed_at) or "")[:10], last_push(pull)
    if not pull.is_open and first <= ended <= last:
        lines += outcomes.outcome_line(pull)
    for event in [event for event in pull.events if event.kind == "push" and event.at == pushed][-1:]:
        if pushed and first <= pushed[:10] <= last:
            lines.append(Claim(f"It was last pushed to{on_day(pushed)}", cite(pull, "event", event.fact), "."))
    return lines
