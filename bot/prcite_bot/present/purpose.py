"""What a PR is for: its problem and its fix, and the issues that it closes."""

from prcite_bot.present import outcomes
from prcite_bot.present.issues import introduced, problem
from prcite_bot.present.links import proof
from prcite_bot.present.model import Claim, Finding, Line, Part, Quoted, not_recorded
from prcite_bot.present.phrasing import authored_texts, cite, place_of, quote, series, short, silent_on, titled
from prcite_index.model.links import Kind
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.query.issues import Tie, issues_fixed_by
from prcite_index.query.links import Link, links_from
from prcite_index.store.catalog import Catalog
from prcite_index.threads.purpose import points_in

_PROBLEMS = 3
_PROBLEM_LENGTH = 200  # with a title, it must fit the first line


def purpose(pull: PullRequest, catalog: Catalog, with_title: bool = False) -> Finding:
    """A backport seldom explains itself, so its original does."""
    originals = [link for link in links_from(pull, catalog, [Kind.BACKPORT]) if link.subject]
    if originals:
        return _of_backport(pull, originals, catalog)
    closes, after = closed_issues(pull, catalog), outcomes.outcome_line(pull)
    lines = explained(pull)
    if not lines and (told := which_issues(pull, catalog)):  # it may say no more than "Fixes #12"
        itself = Claim(*titled(pull), *([" ", *state] if (state := outcomes.standing(pull)) else []), ".")
        return Finding([*told.lines, itself])
    if lines:
        if with_title and pull.title:
            return Finding([Claim(*titled(pull), *outcomes.which_clause(pull), "."), *lines, *closes])
        return Finding([*lines, *closes, *after])
    if not pull.title:
        return not_recorded(silent_on(pull, "what", "does"), *closes, *after)
    title = quote(pull, "title", pull.title.quote, pull.title.source)
    if pull.description:
        return Finding([Claim(pull, " is ", title, "; its description explains no more."), *closes, *after])
    if "description" in pull.complete:
        return Finding([Claim(pull, " has no description; its title says: ", title), *closes, *after])
    silence = Claim("The dump holds no description of ", pull, ", only its title: ", title)
    return not_recorded(silence, *closes, *after)


def _of_backport(pull: PullRequest, links: list[Link], catalog: Catalog) -> Finding:
    originals = [link.subject for link in links if link.subject]
    to = f", to {short(links[0].branch, 50)}," if links[0].branch else ""
    named = [[*titled(original, 100), proof(link)] for original, link in zip(originals, links, strict=True)]
    first = Claim(pull, f" is a backport{to} of ", *series(named, 280), ".")
    is_one = len(originals) == 1
    told = (explained(originals[0]) if is_one else []) or explained(pull)
    closes = closed_issues(pull, catalog) or (closed_issues(originals[0], catalog, by_name=True) if is_one else [])
    ending = [Claim(pull, " ", *standing, ".")] if (standing := outcomes.standing(pull)) else []
    return Finding([first, *told, *closes, *ending])


def closed_issues(pull: PullRequest, catalog: Catalog, by_name: bool = False, problems: int = 1) -> list[Line]:
    """With the problems that the first few report, where the data holds them."""
    known = issues_fixed_by(pull, catalog)
    if not (named := _issues_named(pull, known)):
        return []
    parts: list[Part] = [
        *([pull, " "] if by_name else ["It "]),
        f"{_closing(pull)} ",
        *series(named, 280 if known else 160),
    ]
    reported = [(issue, words) for issue, _ in known[:problems] if (words := problem(issue, _PROBLEM_LENGTH))]
    if reported and len(named) == 1:
        return [Claim(*parts, ", which reports: ", reported[0][1])]
    return [Claim(*parts, "."), *(Claim("• Issue ", issue, " reports: ", words) for issue, words in reported)]


def which_issues(pull: PullRequest, catalog: Catalog) -> Finding | None:
    """None where the data holds none of them."""
    is_known = issues_fixed_by(pull, catalog)
    return Finding(closed_issues(pull, catalog, by_name=True, problems=_PROBLEMS)) if is_known else None


def _closing(pull: PullRequest) -> str:
    return {Outcome.MERGED: "closes", Outcome.CLOSED: "was to close"}.get(pull.outcome or Outcome.OPEN, "would close")


def _issue_named(issue: PullRequest, tie: Tie) -> list[Part]:
    noun, number, *title = introduced(issue, 110)
    return [noun, number, cite(tie.holder, tie.field, tie.words), *title]


def _issues_named(pull: PullRequest, known: list[tuple[PullRequest, Tie]]) -> list[list[Part]]:
    held = [tie.words for _, tie in known]
    absent = sorted((fact for fact in pull.closes if fact not in held), key=lambda fact: not fact.value.startswith("#"))
    bare: list[list[Part]] = [[short(fact.value), cite(pull, "closes", fact)] for fact in absent]
    return [*(_issue_named(issue, tie) for issue, tie in known), *bare]


def explained(pull: PullRequest) -> list[Line]:
    return [Claim(f"{label}: ", words) for label, words in explanation(pull)]


def explanation(pull: PullRequest) -> list[tuple[str, Quoted]]:
    """Its author's own words, where they say more than the title, each with what it is."""
    for field, text, source in authored_texts(pull, own_only=True)[:3]:
        told: list[tuple[str, Quoted]] = []
        for role, words in points_in(text, value_of(pull.title) or ""):
            is_more = told and (not role or any(label.lower() == role for label, _ in told))
            label = "Also" if is_more else (role or place_of(field)).capitalize()
            told.append((label, quote(pull, field, words, source)))
        if told:
            return told
    return []
