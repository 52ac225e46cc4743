"""Saying no, and saying what would work instead."""

from collections.abc import Sequence

from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Context, NotUnderstood, Refusal
from prcite_bot.present.issues import introduced
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import series, short, titled
from prcite_bot.present.restating import describe
from prcite_bot.present.wording import holdings
from prcite_index.model.record import value_of
from prcite_index.query.execute import execute
from prcite_index.query.expr import EVERY_PULL, And, Has, Not, Query, all_of
from prcite_index.query.fields import ISSUE
from prcite_index.query.lookup import Reference, in_repo
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog, Entry

_GUESSES = 3
_OPENINGS = {
    "help": "I answer questions about pull requests and issues, and quote the words that prove each answer.",
    "action": "I can't act on pull requests; I only answer questions about them.",
    "chatter": "I only answer questions about pull requests.",
}
_REFUSALS = {
    "too long": (Status.UNSUPPORTED, f"That is too long for me. Please keep it to {QUESTION_LIMIT:,} characters."),
    "bad query": (Status.UNSUPPORTED, "I can't use {}: {}."),
    "who is me": (Status.AMBIGUOUS, "I don't know your GitHub login. Say \"I'm LOGIN\", and ask again."),
    "no such login": (Status.NO_MATCH, 'No PR here names {0}. If that is your GitHub login, say "I\'m @{0}".'),
    "not a login": (Status.UNSUPPORTED, "That is no GitHub login: one has up to 39 letters, digits and hyphens."),
    "no list": (Status.UNSUPPORTED, 'A file holds a list, a ranking or a trend. Try "open PRs as csv".'),
    "which ones": (Status.AMBIGUOUS, "Which PRs do you mean? I have no earlier list to go on from."),
    "no subject": (Status.AMBIGUOUS, "Tell me what it is about: a few words, or the error itself."),
    "unwatch": (Status.UNSUPPORTED, "In Discord, /watches lists what you wait for, and cancels it."),
    "one at a time": (Status.UNSUPPORTED, "Please name one PR at a time."),
    "by numbers": (Status.UNSUPPORTED, 'For two PRs at once I need both numbers. First ask me for "{}".'),
    "no more": (Status.NO_MATCH, "There are no more results to show."),
    "forgotten": (Status.NO_MATCH, "I no longer remember that answer. Please ask again."),
}
# The same words whether it was forgotten or is kept from this place, so that neither shows.
_GONE = "That PR is not in the data that I have here."
_FILTERS = (
    "I can go by state, author, reviewer, label, branch, milestone, title, dates, size, comments, path and release."
    ' For words in the text, say "about" before them.'
)


def refuse(reason: str, status: Status = Status.UNSUPPORTED) -> Answer:
    return Answer(status, (Note(reason),))


def not_understood(plan: NotUnderstood) -> Answer:
    """No figure is given: one for the rest of the question would be taken for the answer."""
    words = series([[f'"{short(words, 60)}"'] for words in plan.words], 200)
    first = Note("I can't tell: I didn't understand ", *words, ".")
    if plan.partial.where == EVERY_PULL and plan.partial.measure in ("list", "count") and not plan.partial.by:
        return Answer(Status.UNSUPPORTED, (first, Note(_FILTERS)))
    understood = describe(plan.partial.where)
    offer = Note(f'The closest that I can answer: {understood}. Say "go ahead" to get that instead.')
    return Answer(Status.UNSUPPORTED, (first, offer, Note(_FILTERS)), offer=understood)


def refusal(plan: Refusal, catalog: Catalog) -> Answer:
    if plan.reason in _REFUSALS:
        status, words = _REFUSALS[plan.reason]
        return refuse(words.format(*(short(detail, 150) for detail in plan.details)), status)
    examples, opening = example_questions(catalog), Note(_OPENINGS[plan.reason])
    if plan.reason != "help":
        return Answer(Status.UNSUPPORTED, (opening, Note(f'Try "{examples[0]}", or ask for "help".')))
    repositories = catalog.repositories()
    known = series([[repository.name] for repository in repositories if repository.name])
    held = Note(
        f"I know {holdings(catalog.size(), catalog.issues.size())}",
        *([" from ", *known] if known else []),
        ". Try:",
    )
    return Answer(Status.UNSUPPORTED, (opening, held, *(Note(f"• {example}") for example in examples)))


def example_questions(catalog: Catalog) -> list[str]:
    """Questions that this index can answer."""
    closed = execute(Query(all_of([ISSUE, Has("linked:pr")]), limit=1), catalog).entries
    issues = closed or execute(Query(ISSUE, limit=1), catalog).entries
    of_issues = [question for one in issues for question in (f"is #{one.pull.number} fixed?", "how many open issues?")]
    return [*(_pull_questions(catalog) if catalog.size() else []), *of_issues]


def _pull_questions(catalog: Catalog) -> list[str]:
    merged = execute(Query(Has("is:merged"), limit=20), catalog).entries
    entries = merged or execute(Query(limit=20), catalog).entries
    pull, other = (
        entry.pull
        for entry in (max(entries, key=lambda e: (bool(e.pull.approvals), bool(e.pull.description))), entries[-1])
    )
    name = pull.name if len(catalog.by_number(pull.number)) > 1 else f"#{pull.number}"
    questions = [f"what did {name} do?", f"who approved {name}?" if pull.approvals else f"did {name} land?"]
    questions += [
        f"which PR was about {' '.join(words)}?" for words in [topic_words(value_of(other.title) or "")[:5]] if words
    ]
    questions += [
        f"what's holding up #{entry.pull.number}?"
        for entry in execute(Query(And((Has("is:open"), Not(Has("is:draft")))), limit=1), catalog).entries
    ]
    return [
        *questions,
        f"how many PRs did {short(pull.author.value, 45)} get merged?" if pull.author else "how many PRs were merged?",
    ]


def unknown(reference: Reference, catalog: Catalog) -> Answer:
    name, as_of = short(reference), catalog.as_of()
    if reference.kind == "key":
        return refuse(_GONE, Status.NO_MATCH)
    if reference.kind not in ("number", "issue"):
        return Answer(Status.NO_MATCH, (Note(f"No PR in the data has the {reference.kind} {name}."),), as_of=as_of)
    repositories = [repo for repo in catalog.repositories() if not reference.repo or in_repo(repo.key, reference.repo)]
    if not repositories:
        why = f"I have no PRs from {short(reference.repo)}."
    elif int(reference.value) > (highest := max(repo.highest_number for repo in repositories)):
        other = "" if any(repo.issues for repo in repositories) else "an issue, or "
        why = f"It may be {other}newer than the dumps, whose highest number is #{highest}."
    elif any(repo.issues for repo in repositories):
        why = "It may be an issue or a PR that the dumps leave out."
    else:
        why = "It may be an issue, or a PR that the dumps leave out."
    first = (
        f"No PR in the data says that it closes the issue {name}."
        if reference.kind == "issue" and not any(repo.issues for repo in repositories)
        else f"{name} is not in the data."
    )
    guesses = catalog.by_number(int(reference.value))
    return no_match([Note(first), Note(why)], guesses, as_of, "The same number, but not known to be the same PR: ")


def no_match(lines: list[Line], guesses: Sequence[Entry], as_of: str | None, label: str = "A guess: ") -> Answer:
    """A guess is no claim, so it has no citation."""
    offers = [
        Note(label, entry.pull, f' "{short(value_of(entry.pull.title) or "no title", 100)}"')
        for entry in guesses[:_GUESSES]
    ]
    context = Context(pulls=tuple(entry.key for entry in guesses[:_GUESSES]), choosing=True)
    return Answer(
        Status.NO_MATCH, (*lines, *offers), tuple(entry.pull for entry in guesses), as_of=as_of, context=context
    )


def which_one(reference: Reference | None, entries: Sequence[Entry]) -> Answer:
    if not entries:
        return refuse("Which PR do you mean? Give me its number or its link.", Status.AMBIGUOUS)
    kinds = " or ".join(dict.fromkeys("issues" if entry.pull.is_issue else "PRs" for entry in entries))
    what = f"{short(reference)} fits several {kinds}." if reference else f"That could be several {kinds}."
    shown = entries[:5]
    choices: list[list[Part]] = [
        [
            *(introduced if entry.pull.is_issue else titled)(entry.pull),
            *([] if entry.pull.repo else [" (repository unknown)"]),
        ]
        for entry in shown
    ]
    lines = (
        Note(f'{what} Which do you mean? Say "the first one", or name it.'),
        *(Claim("• ", *choice) for choice in choices),
    )
    context = Context(pulls=tuple(entry.key for entry in shown), choosing=True)
    return Answer(Status.AMBIGUOUS, lines, tuple(entry.pull for entry in entries), context=context)
