"""Who should review a PR: those who were asked to, and then those whose past reviews fit it."""

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Evidence, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import cite, cite_remark, cite_start, end_of, series, short
from prcite_index.derive.changes import area_labels
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.reviewers import Precedent, Review, Suggestion, may_review, reviews_of, suggest
from prcite_index.store.catalog import Catalog
from prcite_index.store.terms import Term

_SHOWN = 2  # PRs for each person
_NOUNS = {Term.PATH: "files", Term.LABEL: "labels"}


def suggested_reviewers(pull: PullRequest, catalog: Catalog) -> Finding:
    reviewed: list[list[Part]] = [[short(login, 45), _proof(review)] for login, review in reviews_of(pull).items()]
    if pull.outcome in (Outcome.MERGED, Outcome.CLOSED):
        over = Claim(pull, " needs no reviewer: it ", *outcomes.standing(pull, detailed=False), ".")
        return Finding([over, *([Claim("It was reviewed by ", *series(reviewed), ".")] if reviewed else [])])
    now = next((repo.as_of for repo in catalog.repositories() if repo.key == pull.repo_key), None)
    found = suggest(pull, catalog, now) if now else []
    asked: list[list[Part]] = [
        [short(login.value, 45), cite(pull, "assignees", login)]
        for login in pull.requested_reviewers
        if may_review(login.value, pull)
    ]
    lines: list[Line] = []
    if asked:
        lines.append(Claim(*series(asked), f" {'was' if len(asked) == 1 else 'were'} asked to review ", pull, "."))
    if found:
        lines += [_lead(pull, found, bool(asked)), *map(_reasons, found)]
    else:
        lines.append(_nobody(pull, bool(asked or reviewed)))
    if reviewed:
        lines.append(Claim("It has been reviewed by ", *series(reviewed), " already."))
    return Finding(lines) if asked or found else not_recorded(*lines)


def _proof(review: Review) -> Evidence:
    pull, remark, words = review
    return cite_remark(pull, remark, words) if words else cite_start(pull, remark)


def _lead(pull: PullRequest, found: list[Suggestion], is_second: bool) -> Claim:
    names = series([[short(one.login, 45), _proof(one.precedents[0].review)] for one in found])
    basis = " or ".join(dict.fromkeys(_NOUNS[one.by] for one in found))
    what: list[Part] = ["it too"] if is_second else [pull]
    return Claim(*names, " could review ", *what, f", going by the last year's reviews of the same {basis}:")


def _reasons(suggestion: Suggestion) -> Claim:
    def shown(precedent: Precedent) -> list[Part]:
        pull, shared = precedent.review.pull, precedent.shared
        in_common = cite(pull, _NOUNS[suggestion.by], shared)
        return [pull, _proof(precedent.review), f" ({end_of(shared.value, 60)}", in_common, ")"]

    examples = series([shown(precedent) for precedent in suggestion.precedents[:_SHOWN]])
    others = ", among others" if len(suggestion.precedents) > _SHOWN else ""
    return Claim(f"• {short(suggestion.login, 45)} reviewed ", *examples, others)


def _nobody(pull: PullRequest, has_others: bool) -> Note:
    known = [noun for noun, facts in (("files", pull.files), ("labels", area_labels(pull))) if facts]
    who = "nobody else" if has_others else "nobody"
    if not known:
        cause = "the data gives neither its files nor a label that says what it is about"
    elif not pull.repo_key:
        cause = "the data doesn't say which repository it is in"
    else:
        cause = f"in the data's last year, {who} but its author reviewed a PR with the same {' or '.join(known)}"
    return Note(f"I have {who} to suggest for ", pull, f": {cause}.")
