"""Saying no, and saying what would work instead."""

from collections.abc import Sequence

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.lookup import in_repo
from prcite_bot.plan.question import Context
from prcite_bot.plan.references import Reference
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.phrasing import series, short, titled
from prcite_bot.present.wording import plural
from prcite_index.model.record import Outcome, value_of
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.sql import EVERYTHING, Filter

_GUESSES = 3
_OPENINGS = {
    Intent.HELP: "I answer questions about pull requests, and quote the words that prove each answer.",
    Intent.ACTION: "I can't act on pull requests; I only answer questions about them.",
    Intent.CHATTER: "I only answer questions about pull requests.",
}


def refuse(reason: str, status: Status = Status.UNSUPPORTED) -> Answer:
    return Answer(status, (Note(reason),))


def unsupported(intent: Intent, catalog: Catalog) -> Answer:
    examples = example_questions(catalog)
    if intent is not Intent.HELP:
        return Answer(Status.UNSUPPORTED, (Note(_OPENINGS[intent]), Note(f'Try "{examples[0]}", or ask for "help".')))
    repositories = catalog.repositories()
    known = series([[repository.name] for repository in repositories if repository.name])
    held = Note(
        f"I know {plural(sum(repo.pull_requests for repo in repositories), 'PR')}",
        *([" from ", *known] if known else []),
        ". Try:",
    )
    return Answer(Status.UNSUPPORTED, (Note(_OPENINGS[intent]), held, *(Note(f"• {example}") for example in examples)))


def example_questions(catalog: Catalog) -> list[str]:
    """Questions that this index can answer."""
    merged = catalog.listing(Filter(outcomes=frozenset({Outcome.MERGED})), "merged_at", False, 20)
    entries = merged or catalog.listing(EVERYTHING, "created_at", False, 20)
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
        for entry in catalog.listing(Filter(outcomes=frozenset({Outcome.OPEN})), "created_at", False, 1)
    ]
    return [
        *questions,
        f"how many PRs did {short(pull.author.value, 45)} get merged?" if pull.author else "how many PRs were merged?",
    ]


def unknown(reference: Reference, catalog: Catalog) -> Answer:
    name, as_of = short(reference), catalog.as_of()
    if reference.kind not in ("number", "issue"):
        return Answer(Status.NO_MATCH, (Note(f"No PR in the data has the {reference.kind} {name}."),), as_of=as_of)
    repositories = [repo for repo in catalog.repositories() if not reference.repo or in_repo(repo.key, reference.repo)]
    if not repositories:
        why = f"I have no PRs from {short(reference.repo)}."
    elif int(reference.value) > (highest := max(repo.highest_number for repo in repositories)):
        why = f"It may be an issue, or newer than the dumps, whose highest number is #{highest}."
    else:
        why = "It may be an issue, or a PR that the dumps leave out."
    first = (
        f"No PR in the data says that it closes the issue {name}."
        if reference.kind == "issue"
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


def which_pull() -> Answer:
    return refuse("Which PR do you mean? Give me its number or its link.", Status.AMBIGUOUS)


def which_one(reference: Reference | None, entries: Sequence[Entry]) -> Answer:
    what = f"{short(reference)} fits several PRs." if reference else "That could be several PRs."
    shown = entries[:5]
    choices: list[list[Part]] = [
        [*titled(entry.pull), *([] if entry.pull.repo else [" (repository unknown)"])] for entry in shown
    ]
    lines = (
        Note(f'{what} Which do you mean? Say "the first one", or name it.'),
        *(Claim("• ", *choice) for choice in choices),
    )
    context = Context(pulls=tuple(entry.key for entry in shown), choosing=True)
    return Answer(Status.AMBIGUOUS, lines, tuple(entry.pull for entry in entries), context=context)
