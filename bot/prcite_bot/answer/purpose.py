"""What a PR is for: the sentence that gives the problem, and the one that gives the change."""

import re
from collections.abc import Iterator

from prcite_bot.answer import outcomes
from prcite_bot.answer.model import Claim, Field, Finding, Line, Quoted, not_recorded
from prcite_bot.answer.phrasing import QUOTE_LENGTH, quote, silent_on
from prcite_bot.answer.sentences import Sentence, run_from, sentences, substance
from prcite_index.conventions import TRAILER
from prcite_index.record import PullRequest, value_of
from prcite_index.search.words import stems_in

_PROBLEM_SECTION = re.compile(r"problem|motivation|rationale|why|background|context|issue|cause|bug")
_CHANGE_SECTION = re.compile(r"solution|\bfix\b|change|what|summary|description")
_ASIDE_SECTION = re.compile(
    r"test|check|screenshot|release note|todo|to do|reproduc|review|related|disclos|reference|type of"
)
_PROBLEM = re.compile(
    r"\b(?:currently|previously|before|when|because|since|otherwise|fail\w*|crash\w*|error\w*|bugs?|broken?|breaks?|wrong\w*|incorrect\w*"
    r"|can ?not|\w+n['’]t|not|never|leak\w*|slow\w*|hang\w*|race|problem\w*|missing|unnecessar\w+|confus\w+|caus\w+|in order to|so that"
    r"|needed|avoid\w*|prevent\w*|unused|no longer|too|hard|difficult|however|but)\b",
    re.I,
)
_CHANGE = re.compile(
    r"\b(?:this (?:pr|patch|change|commit|pull)|this \w+s|now|instead|fix\w*|so)\b"
    r"|^(?:add|remove|make|use|move|replace|allow|change|introduce|drop|rename|implement|switch|update|avoid|check|close|set|keep)\w{0,2}\b",
    re.I,
)
_POINTER = re.compile(
    r"^\W*(?:follow[ -]?up|see|cc|ref|refs|related|based on|depends on|part of|split (?:out |off )?from|supersedes|alternative to|closes?"
    r"|fix(?:es)?:? (?:#|http)|resolves|thanks|thank you|hi\b|hello|hey|note|edit|sorry|imported from|co-authored)",
    re.I,
)


def purpose(pull: PullRequest, with_outcome: bool = True) -> Finding:
    after = outcomes.outcome_line(pull) if with_outcome else []
    for field, text, source in _texts(pull):
        if quotes := _key_quotes(pull, field, text, source):
            where = "description" if field == "description" else "commit message"
            rest: list[Line] = [Claim("It goes on: ", later) for later in quotes[1:]]
            return Finding([Claim(pull, f"'s {where} says: ", quotes[0]), *rest, *after])
    if not pull.title:
        return not_recorded(silent_on(pull, "what", "does"), *after)
    title = quote(pull, "title", pull.title.quote, pull.title.source)
    if pull.description:
        return Finding([Claim(pull, " is ", title, "; its description explains no more."), *after])
    lacks = "has no description" if "description" in pull.complete else "has no description in the dump"
    return not_recorded(Claim(pull, f" {lacks}, so its title is all there is: ", title), *after)


def _texts(pull: PullRequest) -> Iterator[tuple[Field, str, str]]:
    if pull.description:
        yield "description", pull.description.value, pull.description.source
    yield from (("commit", commit.message, commit.source) for commit in pull.commits[:3] if commit.place == "own")


def _key_quotes(pull: PullRequest, field: Field, text: str, source: str) -> list[Quoted]:
    found = sentences(text)
    title = stems_in(value_of(pull.title) or "")
    telling = [sentence for sentence in found if _tells(sentence, title)]
    if not telling:
        return []
    first = max(telling, key=lambda sentence: _as_problem(sentence) - 0.4 * min(telling.index(sentence), 8))
    # What leads up to the problem is mostly needed to understand it.
    if telling.index(first) == 1 and telling[0].block is first.block and len(telling[0].through(first)) <= QUOTE_LENGTH:
        first = telling[0]
    chosen = {first: run_from(first, found, QUOTE_LENGTH)}
    if others := [sentence for sentence in telling if sentence.text not in chosen[first]]:
        second = max(others, key=lambda sentence: _as_change(sentence) - 0.4 * min(others.index(sentence), 8))
        chosen[second] = run_from(second, [sentence for sentence in found if sentence in others], QUOTE_LENGTH * 3 // 4)
        chosen[second] = second.text if chosen[first] in chosen[second] else chosen[second]
    return [quote(pull, field, chosen[sentence], source) for sentence in sorted(chosen, key=found.index)]


def _tells(sentence: Sentence, title: set[str]) -> bool:
    """Not a trailer, a pointer to elsewhere, or the title again."""
    if _ASIDE_SECTION.search(sentence.section) or (sentence.section != "summary" and _is_trailer_value(sentence)):
        return False
    least = 7 if _POINTER.match(sentence.text) else 2
    return substance(sentence.text) >= least and not stems_in(sentence.text) <= title


def _is_trailer_value(sentence: Sentence) -> bool:
    return any(found["name"].lower() == sentence.section for found in TRAILER.finditer(sentence.block))


def _as_problem(sentence: Sentence) -> float:
    in_section = bool(_PROBLEM_SECTION.search(sentence.section))
    return 3 * in_section + min(len(_PROBLEM.findall(sentence.text)), 2) - 2 * bool(_POINTER.match(sentence.text))


def _as_change(sentence: Sentence) -> float:
    in_section = bool(_CHANGE_SECTION.search(sentence.section))
    return 3 * in_section + bool(_CHANGE.search(sentence.text)) - 2 * bool(_POINTER.match(sentence.text))
