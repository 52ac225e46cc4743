"""Where an issue stands: fixed, being fixed, open, given up, or a duplicate of one that is."""

from prcite_bot.present import outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.model import Claim, Evidence, Line, Note, Part, Quoted
from prcite_bot.present.outcomes import state_of
from prcite_bot.present.phrasing import cite, on_day, quote, said, series, short, titled, voiced
from prcite_bot.present.tagging import cite_release
from prcite_index.derive.links.referrals import Referral, Role
from prcite_index.model.record import CloseReason, Outcome, PullRequest, value_of
from prcite_index.query.issues import Duplicate, Fate, Fix, State
from prcite_index.query.releases import presence_of
from prcite_index.store.catalog import Catalog
from prcite_index.threads.ending import closing_words
from prcite_index.threads.purpose import problem_reported
from prcite_index.threads.sentences import QUOTE_LENGTH
from prcite_index.threads.thread import Thread

_TITLE_LENGTH = 90


def standing(fate: Fate, catalog: Catalog, is_news: bool = True) -> list[Line]:
    """`is_news` is for someone who described a problem, and may not know that it was reported."""
    return [Claim("Issue ", fate.issue, " ", *predicate(fate, catalog, is_news), "."), *grounds(fate, catalog)]


def status(fate: Fate, catalog: Catalog) -> list[Line]:
    return standing(fate, catalog, is_news=False)


def predicate(fate: Fate, catalog: Catalog, is_news: bool = False) -> list[Part]:
    """Of "Issue #12 ...". That of a duplicate goes on to its original."""
    fix = fate.fix
    if not fate.chain or (fix and fix.issue is fate.issue and fix.settles):
        return _own_predicate(fate, catalog, is_news)
    first, last = fate.chain[0], fate.chain[-1]
    further: list[Part] = [", and so of ", *duplicating(last)[1:]] if last is not first else []
    ending = _own_predicate(fate, catalog, is_news) if last.original or fix else ["is not in the data"]
    return [*duplicating(first), *further, ", which ", *ending]


def duplicating(step: Duplicate) -> list[Part]:
    referral = step.referral
    likely = "probably " if referral.is_hedged else ""
    phrase = f"is {likely}a duplicate of " if referral.role is Role.ORIGINAL else "was closed in favour of "
    return [phrase, step.original or short(referral.name), cite_duplicate(step)]


def cite_duplicate(step: Duplicate) -> Evidence:
    return cite(step.issue, "comment" if step.referral.remark else "duplicate_of", step.referral.words)


def _own_predicate(fate: Fate, catalog: Catalog, is_news: bool) -> list[Part]:
    issue, fix = fate.original, fate.fix
    if not fix:
        if fate.state is State.OPEN and is_news:
            return ["is known, and still open", *state_of(issue)[1:]]
        if fate.state is not State.CLOSED:
            return state_of(issue)
        if fate.absent:
            absent = fate.absent[0]
            named: list[Part] = [f"; {short(absent.name)} is named as its fix", _cite_absent(issue, absent)]
            return [*state_of(issue), *named, ", and is not in the data"]
        is_duplicate = value_of(issue.close_reason) is CloseReason.DUPLICATE
        return [*state_of(issue), f", and the data names no {'original' if is_duplicate else 'PR that fixed it'}"]
    match fate.state:
        case State.FIXED | State.PROBABLY_FIXED:
            verb = "was fixed by " if fate.state is State.FIXED else "was probably fixed by "
            return [verb, *named_fix(fix), *_merged(fix.pull), *_released(fix.pull, catalog)]
        case State.REVERTED:
            return [*state_of(issue), "; its fix, ", *named_fix(fix), *_merged(fix.pull), ", was reverted"]
        case State.OPEN_AFTER_FIX:
            return [*state_of(issue), ", although ", *named_fix(fix), ", which names it,", *_merged(fix.pull, " was")]
    return [*state_of(issue), ", and a fix is open: ", *named_fix(fix)]


def cite_tie(fix: Fix) -> Evidence:
    return cite(fix.tie.holder, fix.tie.field, fix.tie.words)


def _cite_absent(issue: PullRequest, referral: Referral) -> Evidence:
    return cite(issue, "comment" if referral.remark else "closers", referral.words)


def named_fix(fix: Fix) -> list[Part]:
    pull, *title = titled(fix.pull, _TITLE_LENGTH)
    return [pull, cite_tie(fix), *title]


def _merged(pull: PullRequest, lead: str = ",") -> list[Part]:
    if pull.merged_at:
        return [f"{lead} merged{on_day(pull.merged_at.value)}", cite(pull, "merged_at", pull.merged_at)]
    return [f"{lead} ", *outcomes.in_a_word(pull)]


def _released(pull: PullRequest, catalog: Catalog) -> list[Part]:
    presence = presence_of(pull, catalog.pulls)
    if not (presence and presence.steps):
        return []
    if presence.releases:
        return [f", in {short(presence.releases[0].tag.name, 40)}", cite_release(pull, presence.releases[0])]
    has_releases = presence.history.tags.latest(presence.families[0]) and not presence.history.summary.is_shallow
    return [", and in no release yet"] if has_releases else []


def grounds(fate: Fate, catalog: Catalog) -> list[Line]:
    """What follows the first line: the words that it rests on, what became of the fix, and the other attempts."""
    issue, fix = fate.original, fate.fix
    lines: list[Line] = []
    if fix and fix.tie.remark:
        lines.append(Claim(*said(fix.issue, fix.tie.remark, fix.tie.words.quote)))
    if fix and fix.pull.outcome is Outcome.MERGED:
        lines += [of_pull(fix.pull, line) for line in aftermath(fix.pull, catalog.pulls)]
    if fate.state is State.OPEN_AFTER_FIX:
        lines.append(Note("It may have been reopened, or fixed only in part."))
    if not fix and not issue.is_open and not (fate.chain and not fate.chain[-1].original):
        lines += closing_lines(issue)
    return lines + _others(fate)


def of_pull(pull: PullRequest, line: Line) -> Line:
    """Under an issue, "it" would be the issue."""
    first = line.parts[0]
    return Claim(pull, first[2:], *line.parts[1:]) if isinstance(first, str) and first.startswith("It ") else line


def closing_lines(issue: PullRequest, count: int = 1) -> list[Line]:
    return [Claim(*voiced(issue, excerpt)) for excerpt in closing_words(Thread(issue))[:count]]


def _others(fate: Fate) -> list[Line]:
    """Once it is fixed, abandoned attempts are no news."""
    is_fixed = fate.state is State.FIXED
    others = [fix for fix in fate.candidates if fix is not fate.fix and (fix.stands or not is_fixed)]
    named: list[list[Part]] = [[fix.pull, cite_tie(fix), f" ({_in_a_word(fix)})"] for fix in others]
    lead = "Also for it: " if fate.fix else "Meant to fix it: "
    return [Claim(lead, *series(named, 200), ".")] if named else []


def _in_a_word(fix: Fix) -> str:
    outcome = "reverted" if fix.is_reverted else fix.pull.outcome or "of unknown state"
    return f"a backport, {outcome}" if fix.is_backport else outcome


def introduced(issue: PullRequest, limit: int = 120) -> list[Part]:
    return ["issue ", *titled(issue, limit)]


def problem(issue: PullRequest, length: int = QUOTE_LENGTH) -> Quoted | None:
    text = issue.description
    words = text and problem_reported(text.value, value_of(issue.title) or "", length)
    return quote(issue, "description", words, text.source, limit=length) if text and words else None
