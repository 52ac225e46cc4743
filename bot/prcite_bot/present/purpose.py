"""What a PR is for: the sentence that gives the problem, and the one that gives the change."""

import re

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Quoted, not_recorded
from prcite_bot.present.phrasing import authored_texts, place_of, quote, silent_on, titled
from prcite_index.model.record import PullRequest, value_of
from prcite_index.search.words import stems_in
from prcite_index.store.catalog import Catalog
from prcite_index.threads.sentences import QUOTE_LENGTH, Sentence, run_from, sentences, substance

_ENOUGH = 380  # characters quoted, after which nothing more is added
_PROBLEM_SECTION = re.compile(r"problem|motivation|rationale|why|background|context|issue|cause|bug")
_CHANGE_SECTION = re.compile(r"solution|\bfix\b|change|what|summary|description")
_ASIDE_SECTION = re.compile(
    r"test|check|screenshot|release note|todo|to do|reproduc|review|related|disclos|reference|type of"
)
_PROBLEM = re.compile(
    r"\b(?:currently|previously|before|when|because|since|otherwise|fail\w*|crash\w*|error\w*|bugs?|broken?"
    r"|breaks?|wrong\w*|incorrect\w*"
    r"|can ?not|\w+n['’]t|not|never|leak\w*|slow\w*|hang\w*|race|problem\w*|missing|unnecessar\w+|confus\w+"
    r"|caus\w+|in order to|so that"
    r"|needed|avoid\w*|prevent\w*|unused|no longer|too|hard|difficult|however|but)\b",
    re.I,
)
_SYMPTOM = re.compile(
    r"\b(?:currently|previously|fail(?:s|ed|ing)?|crash\w*|broken?|wrong\w*|incorrect\w*|can ?not|\w+n['’]t|never"
    r"|leak\w*|hang\w*|no longer)\b",
    re.I,
)
_DEED = re.compile(
    r"^(?:this (?:pr|patch|change|commit|pull request)\b|this \w{2,}s\b(?<!means)(?<!causes)(?<!happens)(?<!leads)"
    r"(?<!results)(?<!was)(?<!has)(?<!seems)|fix (?:it|this|that)\b"
    r"|(?:add|remove|make|use|move|replace|allow|introduce|drop|rename|implement|switch|update|avoid|stop)s? )",
    re.I,
)
_FIXES = re.compile(r"\b(?:bug)?fix", re.I)
_CHANGE = re.compile(
    r"\b(?:this (?:pr|patch|change|commit|pull)|this \w+s|now|instead|fix\w*|so)\b"
    r"|^(?:add|remove|make|use|move|replace|allow|change|introduce|drop|rename|implement|switch|update|avoid"
    r"|check|close|set|keep)\w{0,2}\b",
    re.I,
)
_POINTER = re.compile(
    r"^\W*(?:follow[ -]?up|see|cc|ref|refs|related|based on|depends on|part of|split (?:out |off )?from"
    r"|supersedes|(?:this )?reverts|alternative to|closes?"
    r"|fix(?:es)?:? (?:#|http)|resolves|thanks|thank you|hi\b|hello|hey|note|todo|edit|sorry|imported from"
    r"|co-authored)",
    re.I,
)


def purpose(pull: PullRequest, catalog: Catalog, with_title: bool = False) -> Finding:
    after = outcomes.outcome_line(pull)
    if quotes := explanation(pull):
        lines = [Claim(f"{label}: ", words) for label, words in quotes]
        if with_title and pull.title:
            return Finding([Claim(*titled(pull), *outcomes.which_clause(pull), "."), *lines])
        return Finding([*lines, *after])
    if not pull.title:
        return not_recorded(silent_on(pull, "what", "does"), *after)
    title = quote(pull, "title", pull.title.quote, pull.title.source)
    if pull.description:
        return Finding([Claim(pull, " is ", title, "; its description explains no more."), *after])
    if "description" in pull.complete:
        return Finding([Claim(pull, " has no description; its title says: ", title), *after])
    return not_recorded(Claim("The dump holds no description of ", pull, ", only its title: ", title), *after)


def explanation(pull: PullRequest) -> list[tuple[str, Quoted]]:
    """Its author's own words, where they say more than the title, each with what it is."""
    texts = authored_texts(pull, own_only=True)[:3]
    return next(filter(None, (_key_quotes(pull, field, text, source) for field, text, source in texts)), [])


def _key_quotes(pull: PullRequest, field: str, text: str, source: str) -> list[tuple[str, Quoted]]:
    found = sentences(text)
    title = stems_in(value_of(pull.title) or "")
    telling = [sentence for sentence in found if _tells(sentence, title)]
    if not telling:
        return []
    # People start with what matters, so the opening is always quoted, unless a template put another section first.
    labelled = [sentence for sentence in telling if _PROBLEM_SECTION.search(sentence.section)]
    lead = next(iter(labelled + [sentence for sentence in telling if not _POINTER.match(sentence.text)] + telling))
    # The problem and its fix often share a paragraph.
    turn = next((at for at, one in enumerate(found) if at > found.index(lead) and _DEED.search(one.text)), len(found))
    chosen = {lead: run_from(lead, found if _DEED.search(lead.text) else found[:turn], QUOTE_LENGTH)}
    for score in (_as_change,) if labelled else (_as_problem, _as_change):
        others = [sentence for sentence in telling if not any(sentence.text in run for run in chosen.values())]
        best = max(others, key=lambda sentence: score(sentence) - 0.2 * others.index(sentence), default=None)
        if best and score(best) >= (len(chosen) > 1) and sum(map(len, chosen.values())) < _ENOUGH:
            run = run_from(best, found, QUOTE_LENGTH * 3 // 4)
            chosen[best] = best.text if any(earlier.text in run for earlier in chosen) else run
    ordered = sorted(chosen, key=found.index)
    labels = _labels(ordered, place_of(field).capitalize(), bool(_FIXES.search(value_of(pull.title) or "")))
    return [(label, quote(pull, field, chosen[one], source)) for label, one in zip(labels, ordered, strict=True)]


def _labels(quoted: list[Sentence], place: str, is_a_fix: bool) -> list[str]:
    """ "Problem" and "Fix" only where a heading or the words make that plain."""
    labels: list[str] = []
    for at, sentence in enumerate(quoted):
        is_change = _DEED.search(sentence.text) or ("Problem" in labels and _as_change(sentence) >= 1)
        leads_to_it = _PROBLEM.search(sentence.text) and any(_DEED.search(later.text) for later in quoted[at + 1 :])
        if _PROBLEM_SECTION.search(sentence.section) or (
            not is_change and (leads_to_it or _SYMPTOM.search(sentence.text))
        ):
            label = "Problem"
        elif is_change:
            label = "Fix" if is_a_fix or "Problem" in labels else "Change"
        else:
            label = place
        labels.append("Also" if labels and label in (labels[-1], place) else label)
    return labels


def _tells(sentence: Sentence, title: set[str]) -> bool:
    """Not a trailer, a pointer to elsewhere, or the title again."""
    if _ASIDE_SECTION.search(sentence.section) or sentence.is_bookkeeping:
        return False
    least = 7 if _POINTER.match(sentence.text) else 2
    return substance(sentence.text) >= least and not stems_in(sentence.text) <= title


def _as_problem(sentence: Sentence) -> float:
    in_section = bool(_PROBLEM_SECTION.search(sentence.section))
    return 3 * in_section + min(len(_PROBLEM.findall(sentence.text)), 2) - 2 * bool(_POINTER.match(sentence.text))


def _as_change(sentence: Sentence) -> float:
    in_section = bool(_CHANGE_SECTION.search(sentence.section))
    return 3 * in_section + bool(_CHANGE.search(sentence.text)) - 2 * bool(_POINTER.match(sentence.text))
