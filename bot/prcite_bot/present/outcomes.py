"""Whether a PR is in. "Closed" is never worded as "rejected"."""

from prcite_bot.present.model import Claim, Finding, Line, Note, Part, Quoted, not_recorded
from prcite_bot.present.phrasing import cite, identity, on_day, short, silent_on
from prcite_index.model.record import CloseReason, Outcome, PullRequest, value_of

_REASONS = {
    CloseReason.COMPLETED: "completed",
    CloseReason.NOT_PLANNED: "not planned",
    CloseReason.DUPLICATE: "a duplicate",
}


def standing(pull: PullRequest, detailed: bool = True) -> list[Part]:
    """The predicate of "#12 ...", with its evidence; empty if the data gives no outcome."""
    if pull.is_issue:
        return state_of(pull) if pull.state else []
    if pull.landed and pull.landed.value:
        return _landed(pull, detailed)
    if not pull.state:
        return []
    state = cite(pull, "outcome", pull.state)
    if pull.state.value is not Outcome.CLOSED:
        return ["is open, as a draft" if pull.state.value is Outcome.DRAFT else "is still open", state]
    closed: list[Part] = ["was closed", state]
    if pull.closed_at:
        closed = [f"was closed{on_day(pull.closed_at.value)}", cite(pull, "closed_at", pull.closed_at)]
    return [*closed, ", with no merge recorded" if pull.landed else "; the dump doesn't say whether it landed"]


def state_of(issue: PullRequest) -> list[Part]:
    """An issue's own state as a predicate, whatever became of its fixes."""
    if not issue.state:
        return ["has no state in the data", identity(issue)]
    if issue.is_open:
        return ["is still open", cite(issue, "outcome", issue.state)]
    parts: list[Part] = ["was closed"]
    if reason := issue.close_reason:
        parts += [f" as {_REASONS[reason.value]}", cite(issue, "close_reason", reason)]
    if issue.closed_at:
        parts += [on_day(issue.closed_at.value), cite(issue, "closed_at", issue.closed_at)]
    return parts if len(parts) > 1 else [*parts, cite(issue, "outcome", issue.state)]


def _landed(pull: PullRequest, detailed: bool) -> list[Part]:
    assert pull.landed
    shown_closed = value_of(pull.state) is Outcome.CLOSED
    parts: list[Part] = ["was merged" if value_of(pull.state) is Outcome.MERGED else "landed"]
    if pull.merged_at:
        parts += [on_day(pull.merged_at.value), cite(pull, "merged_at", pull.merged_at)]
    if pull.merge_commit and (detailed or not pull.merged_at):
        parts += [f" as {pull.merge_commit.value[:7]}", cite(pull, "merge_commit", pull.merge_commit)]
    if len(parts) == 1 or (not pull.merge_commit and value_of(pull.state) is not Outcome.MERGED):
        parts.append(cite(pull, "outcome", pull.landed))
    if shown_closed and pull.state and detailed:
        parts += [", although GitHub shows it as closed", cite(pull, "outcome", pull.state)]
    return parts


def which_clause(pull: PullRequest) -> list[Part]:
    return [", which ", *parts] if (parts := standing(pull, detailed=False)) else []


def in_a_word(pull: PullRequest) -> list[Part]:
    """For a list."""
    proof = pull.landed if pull.outcome is Outcome.MERGED else pull.state
    return [str(pull.outcome), cite(pull, "outcome", proof)] if proof else []


def outcome_line(pull: PullRequest) -> list[Line]:
    """To follow a line about something else."""
    return [Claim("It ", *parts, ".")] if (parts := standing(pull)) else []


def is_unclear(pull: PullRequest) -> bool:
    return pull.outcome is None or (pull.outcome is Outcome.CLOSED and not (pull.landed or pull.is_issue))


def status(pull: PullRequest) -> Finding:
    if not pull.outcome:
        return not_recorded(silent_on(pull, "whether", "is open, merged or closed"))
    line = Claim(pull, " ", *standing(pull), ".")
    return not_recorded(line, *_why_unclear(pull)) if is_unclear(pull) else Finding([line])


def _why_unclear(pull: PullRequest) -> list[Line]:
    lines: list[Line] = []
    if pull.imported:
        imported = Quoted(cite(pull, "comment", pull.imported))
        lines.append(Claim(f"It went through {pull.imported.value}, where it may have landed unseen: ", imported))
    for event in pull.events:
        if event.kind == "closed" and event.after:
            closing = cite(pull, "event", event.fact)
            lines.append(Claim(f"The commit {short(event.after[:7])} closed it", closing, ", and may hold its change."))
    return lines[:2] or [Note("This dump has no field for merges.")]
