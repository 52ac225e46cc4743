"""A yes or a no, and then the fact that settles it."""

from prcite_bot.plan.intents import Intent
from prcite_bot.present import facts, history, issues, outcomes, reviews
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.links import details, done_by, done_to, testimony
from prcite_bot.present.model import Claim, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import cite, identity, on_day, short, titled
from prcite_bot.present.progress import status
from prcite_bot.present.restating import phrase
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.columns import Linked
from prcite_index.query.execute import Verdict
from prcite_index.query.expr import Atom, Has, Is, Not, Versus
from prcite_index.query.fields import FIELDS, ONLY_OF_ISSUES, Type
from prcite_index.query.issues import fate
from prcite_index.query.links import Link, backports, links_from, links_to
from prcite_index.query.lookup import pull_written
from prcite_index.store.catalog import Catalog

_STATES = ("is:open", "is:closed", "is:merged", "is:draft")
_TELL_THE_STATE = ("base", "merged", "closed")
# For "did anyone ...?", the answer to "who did?" is the proof.
_ANYONE = {
    "acked-by": reviews.approvers, "concept-acked-by": reviews.approvers, "approvals": reviews.approvers,
    "acks": reviews.approvers, "nacked-by": reviews.objectors, "review:changes_requested": reviews.objectors,
    "reviewed-by": reviews.reviewers, "is:unanswered": reviews.reviewers, "comments": history.comment_count,
    "status:success": history.checks, "status:failure": history.checks, "status:pending": history.checks,
}  # fmt: skip


def present(pull: PullRequest, verdict: Verdict, catalog: Catalog) -> Finding:
    reasons = dict(verdict.reasons)
    if verdict.holds is None:
        return _unknown(pull, next(iter(reasons)), catalog)
    states = [atom for atom in reasons if atom.field in _STATES or atom.field in ONLY_OF_ISSUES]
    for atom in states if any(atom.field in _TELL_THE_STATE for atom in reasons) else states[:-1]:
        del reasons[atom]
    found = [_reason(pull, atom, bool(holds), catalog) for atom, holds in reasons.items()]
    first, *rest = (line for lines in found for line in lines)
    after = aftermath(pull, catalog, also=()) if states and not pull.is_issue else []
    if not isinstance(first, Claim):
        first = Claim(*first.parts[:-1], identity(pull), first.parts[-1])
    return Finding([first.answering(verdict.holds), *rest, *after])


def _unknown(pull: PullRequest, atom: Atom, catalog: Catalog) -> Finding:
    field = FIELDS[atom.field]
    if atom.field in _STATES:
        return outcomes.status(pull)
    if isinstance(atom, Versus):
        known = _reason(pull, atom, False, catalog)
    elif atom.field in _ANYONE and not isinstance(atom, Is):
        return _ANYONE[atom.field](pull)
    else:
        known = (
            [*reviews.activity(pull, atom.value, "commenter")[:1]] if _is_a_deed(atom) and isinstance(atom, Is) else []
        )
        known = [line for line in known if isinstance(line, Claim)]
    question = (
        short(phrase(atom), 150).replace("with ", "has ", 1)
        if phrase(atom).startswith("with ")
        else f"is {short(phrase(atom), 150)}"
    )
    return not_recorded(Note("The data doesn't say whether ", pull, f" {question}: it lacks the {field.noun}."), *known)


def _is_a_deed(atom: Atom) -> bool:
    return FIELDS[atom.field].type is Type.PERSON and not FIELDS[atom.field].record


def _reason(pull: PullRequest, atom: Atom, holds: bool, catalog: Catalog) -> list[Line]:
    field = FIELDS[atom.field]
    if pull.is_issue and (atom.field in _STATES or atom.field in ONLY_OF_ISSUES):
        return _issue_state(pull, catalog)
    if atom.field in _STATES:
        return _state(pull, atom, catalog)
    if isinstance(atom, Versus):
        other = pull_written(atom.pull, catalog).pull
        return [
            Claim(pull, " ", *_has(pull, atom), ", and ", other, " ", *_has(other, Has(atom.theirs or atom.field)), ".")
        ]
    if isinstance(field.source, Linked) and isinstance(atom, Is):
        return _link(pull, atom, field.source, holds, catalog)
    if _is_a_deed(atom) and isinstance(atom, Is):
        return reviews.activity(pull, atom.value, atom.field)
    if atom.field in _ANYONE:
        found = _ANYONE[atom.field](pull).lines
        is_told = holds or atom.field.startswith(("status", "comments", "is:")) or identity(pull) in found[0].parts
        return found if is_told else [_denial(pull, atom), *found]
    if atom.field == "base":
        return _base(pull, atom, holds, catalog)
    if isinstance(atom, Is) and not holds and field.type is not Type.TEXT:
        return [Claim(pull, f" is {short(phrase(Not(atom)), 100)}: it ", *_has(pull, atom), ".")]
    return [Claim(pull, " ", *_has(pull, atom, only_asked=holds), ".")]


def _denial(pull: PullRequest, atom: Atom) -> Line:
    words = phrase(Not(atom)).replace("with ", "has ", 1)
    return Claim(pull, f" {words}" if words.startswith("has") else f" was {words}", identity(pull), ".")


def _state(pull: PullRequest, atom: Atom, catalog: Catalog) -> list[Line]:
    if atom.field == "is:draft" and pull.state and pull.outcome is not Outcome.DRAFT:
        return [Claim(pull, " is not a draft: it ", *outcomes.standing(pull), ".")]
    return outcomes.status(pull).lines if atom.field == "is:draft" else status(pull, catalog).lines


def _issue_state(issue: PullRequest, catalog: Catalog) -> list[Line]:
    """Its own state, and then what that doesn't tell: its fix, or its original."""
    found = fate(issue, catalog)
    own = Claim(issue, " ", *outcomes.state_of(issue), ".")
    if found.chain or (found.fix and not issue.is_open):
        return [own, Claim("It ", *issues.predicate(found, catalog), ".")]
    return [Claim(issue, " ", *issues.predicate(found, catalog), ".")] if found.fix else [own]


def _has(pull: PullRequest, atom: Atom, only_asked: bool = False) -> list[Part]:
    """What the PR has in the field, as a predicate."""
    field = FIELDS[atom.field]
    if field.record == "title":
        return ["is titled", *titled(pull)[1:]]
    if field.key == "size":
        return list(facts.state_fact(pull, Intent.SIZE).lines[0].parts[2:-1])
    if field.key in ("time-to-merge", "is:merged-same-day") and pull.created_at and pull.outcome:
        return [*facts.stated(pull, "created_at"), ", and ", *outcomes.standing(pull, detailed=False)]
    if field.key == "is:first-time":
        marked: list[Part] = (
            [", marked ", pull.association.value, cite(pull, "author", pull.association)] if pull.association else []
        )
        return [*facts.stated(pull, "author"), *marked]
    wanted = atom.value if only_asked and isinstance(atom, Is) else None
    if stated := facts.stated(pull, field.record, wanted) if field.record else []:
        return stated
    if field.record in ("merged_at", "closed_at", "merged_by", "closed_by") and (standing := outcomes.standing(pull)):
        return standing
    return [
        f"has no {field.noun} in the data" if field.record else f"is {'' if only_asked else 'not '}{phrase(atom)}",
        identity(pull),
    ]


def _base(pull: PullRequest, atom: Atom, holds: bool, catalog: Catalog) -> list[Line]:
    if not pull.base_branch:
        return [Claim(pull, " ", *_has(pull, atom), ".")]
    branch: list[Part] = [short(pull.base_branch.value), cite(pull, "branch", pull.base_branch)]
    if pull.outcome is not Outcome.MERGED:
        standing = outcomes.standing(pull, detailed=False)
        return [Claim(pull, " targets ", *branch, *([", and ", *standing] if standing else []), ".")]
    day: list[Part] = (
        [f",{on_day(pull.merged_at.value)}", cite(pull, "merged_at", pull.merged_at)] if pull.merged_at else []
    )
    copies = [] if holds else [link for link in backports(pull, catalog) if link.landed][:3]
    return [
        Claim(pull, " was merged into ", *branch, *day, "."),
        *(Claim("It ", *done_to(link), ".") for link in copies),
    ]


def _link(pull: PullRequest, atom: Is, source: Linked, holds: bool, catalog: Catalog) -> list[Line]:
    other = pull_written(atom.value, catalog).pull
    given = [link for link in links_from(pull, catalog) if link.subject and link.subject.name == other.name]
    received = [link for link in links_to(pull, catalog) if link.actor and link.actor.name == other.name]
    if holds:
        link = next(link for link in (given if source.as_actor else received) if link.kind in source.kinds)
        return _told(pull, link)
    if links := sorted(received + given, key=lambda link: link.kind not in source.kinds):
        first, *rest = _told(pull, links[0])
        reversal = "it is the other way round: " if links[0].kind in source.kinds else "the data has only this link: "
        return [Claim(reversal, *first.parts), *rest]
    asked = [*links_from(pull, catalog, source.kinds)] if source.as_actor else links_to(pull, catalog, source.kinds)
    denial = Claim("neither ", pull, identity(pull), " nor ", other, identity(other), " says so.")
    return [denial, *(line for link in asked[:2] if link.statement.other for line in _told(pull, link)[:1])]


def _told(pull: PullRequest, link: Link) -> list[Line]:
    is_actor = bool(link.actor and link.actor.name == pull.name)
    predicate = done_by(link) if is_actor else done_to(link)
    return [
        Claim(pull, " ", *predicate, *details(link, link.subject if is_actor else link.actor), "."),
        Claim(*testimony(link)),
    ]
