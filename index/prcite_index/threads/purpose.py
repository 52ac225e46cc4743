"""What a PR is for, in its author's words: the problem, the error that shows it, and the change.

Of an issue, only the problem.
"""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from prcite_index.derive.problems import problem_in
from prcite_index.model.text import CODE_FENCE
from prcite_index.search.words import stems_in
from prcite_index.threads.cues import Cue
from prcite_index.threads.sentences import FOLDED, GOES_ON, QUOTE_LENGTH, Sentence, run_from, sentences, substance

_ENOUGH = 380  # characters quoted, after which nothing more is added
_OPENING = 4  # sentences
_MUCH = 8  # words of substance
_SEARCHED = 20_000  # characters, for an error
_PROBLEM_SECTION = re.compile(r"problem|motivation|rationale|why|background|context|issue|cause|bug")
_SOLUTION_SECTION = re.compile(r"solution|\bfix\b")
_CHANGE_SECTION = re.compile(r"solution|\bfix\b|change|what|summary|description")
_ASIDE_SECTION = re.compile(
    r"test|check|screenshot|release note|todo|to do|reproduc|review|related|disclos|reference|type of"
)
_PROBLEM = re.compile(
    r"\b(?:currently|previously|before|when|because|since|otherwise|without|fail\w*|crash\w*|error\w*|bugs?|broken?"
    r"|breaks?|wrong\w*|incorrect\w*|can ?not|\w+n['’]t|not|never|leak\w*|slow\w*|hang\w*|race|problem\w*|missing"
    r"|unnecessar\w+|confus\w+|caus\w+|in order to|so that|needed|avoid\w*|prevent\w*|unused|no longer|too|hard"
    r"|difficult|however|but)\b",
    re.I,
)
_SYMPTOM = re.compile(
    r"\b(?:currently|previously|fail(?:s|ed|ing|ure)?|crash\w*|broken?|wrong\w*|incorrect\w*|can ?not|never"
    r"|(?<!\bI )(?<!\bwe )\w+n['’]t|leak\w*|hang\w*|deadlock\w*|no longer|without this|(?:before|prior to) this"
    r"|the (?:issue|problem|bug) (?:here )?(?:is|was))\b",
    re.I,
)
_DEED = re.compile(
    r"^(?:(?:in )?this (?:pr|patch|change|commit|diff|pull)\b|this (?:\w+ly |also |just )?\w{2,}s\b(?<!means)"
    r"(?<!causes)(?<!happens)(?<!leads)(?<!results)(?<!was)(?<!has)(?<!seems)(?<!occurs)|fix (?:it|this|that)\b"
    r"|(?:add|remove|make|use|move|replace|allow|introduce|drop|rename|implement|switch|update|avoid|stop|upgrade"
    r"|bump|enable|disable|change|fix)(?:e?s)? )",
    re.I,
)
# After a problem, these mark what is done about it.
_REMEDY = re.compile(
    r"^(?:instead|now|so|check|close|set|keep|the (?:fix|solution))\b"
    r"|\b(?:we now|now we|is now|are now|to (?:fix|avoid) this|this (?:pr|patch|change|commit))\b",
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
    r"^\W*(?:(?:this )?fix(?:es)?:? (?:part of )?(?:#|http)|(?:follow[ -]?ups?|see|cc|refs?|references?|resolves"
    r"|based on|depends on|part of|split (?:out |off )?from|supersedes|(?:this )?reverts|closes?|backport of"
    r"|(?:\w+ly )?related|(?:opened as an )?alternative to|thanks|thank you|hi|hello|hey|note|todo|edit|sorry"
    r"|imported from|co-authored)\b)",
    re.I,
)
_ASIDE_IN_A_REPORT = re.compile(r"expected|steps|repro|\blogs?\b|screenshot|related|reference")
_FORM_LINE = re.compile(r"[^:\n]{0,40}\b(?:version|os|system|terminal|platform)\b[^:\n]{0,20}:|_?No response", re.I)
_FENCED = re.compile(CODE_FENCE, re.S | re.M)
_ERROR = re.compile(
    r"(?:\w*(?:error|exception)|fatal|panic|warning|\w+sanitizer|\bE\d{2,4})(?: \w+|\[\w+\])?: \S.{8,}"
    r"|assertion .{3,} failed|segmentation fault|undefined reference to",
    re.I,
)
_SOURCE_LINE = re.compile(r"^(?:[+-] |#|//|(?:raise|throw|except|catch|return|if)\b)|[;{]$")
_SHOWS_THE_RESULT = re.compile(r"\b(?:after|now|new|(?<!out )with this)\b[^.\n]*\W*\Z", re.I)


class Role(StrEnum):
    PROBLEM = auto()
    ERROR = auto()
    FIX = auto()
    CHANGE = auto()  # where there is no problem that it fixes


class Point(NamedTuple):
    role: Role | None  # None unless a heading or the words make it plain
    words: str


def points_in(text: str, title: str) -> list[Point]:
    """Of a description or a commit message; none where it says no more than the title."""
    found, known = sentences(text), stems_in(title)
    error = _error_in(text)
    chosen = _chosen([sentence for sentence in found if _tells(sentence, known)], found)
    ordered = sorted(chosen, key=found.index)
    is_a_fix = bool(_FIXES.search(title))
    points: list[Point] = []
    for sentence, role in zip(ordered, _roles(ordered, is_a_fix), strict=True):
        # Past the opening, a quote must add a part of the story, or at least say much.
        is_new = role and all(role is not point.role for point in points)
        if is_new or not points or (len(points) == 1 and substance(sentence.text) > _MUCH):
            points.append(Point(role, chosen[sentence]))
    problems = [at for at, point in enumerate(points) if point.role is Role.PROBLEM]
    is_of_a_fault = problems or is_a_fix or any(_FIXES.search(point.words) for point in points)
    if is_of_a_fault and error and not any(error in point.words for point in points):
        points.insert(problems[0] + 1 if problems else min(len(points), 1), Point(Role.ERROR, error))
    return points[:3]


def problem_reported(text: str, title: str, length: int = QUOTE_LENGTH) -> str | None:
    """What an issue's description says is wrong: its first words that are no part of a form, or else its error."""
    report, known = problem_in(text), stems_in(title)
    found = [one for one in sentences(text) if one.text in report and one.section != FOLDED]
    prose = [one for one in found if not (_ASIDE_IN_A_REPORT.search(one.section) or _is_aside(one))]
    prose = [one for one in prose if not _FORM_LINE.match(one.text) and substance(one.text) >= 2 + 4 * one.leads_on]
    prose.sort(key=lambda one: report.index(one.text))
    # A report often opens with a greeting or a version, and gets to its subject a little later.
    on_subject = (one for one in prose[:_OPENING] if stems_in(one.text) & known or _SYMPTOM.search(one.text))
    first = next(on_subject, prose[0] if prose else None)
    return run_from(first, found, length) if first else _error_in(text)


def _chosen(telling: list[Sentence], found: list[Sentence]) -> dict[Sentence, str]:
    if not telling:
        return {}
    # People start with what matters, so the opening is always quoted, unless a template put another section first.
    labelled = [sentence for sentence in telling if _PROBLEM_SECTION.search(sentence.section)]
    lead = next(iter(labelled + [sentence for sentence in telling if not _POINTER.match(sentence.text)] + telling))
    chosen = {lead: _thought(lead, found, QUOTE_LENGTH)}
    # Of several problems with their solutions, the first solution is the first problem's.
    solutions = [one for one in telling[telling.index(lead) :] if _SOLUTION_SECTION.search(one.section)]
    if labelled and solutions and solutions[0] is not lead:
        return chosen | {solutions[0]: _thought(solutions[0], found, QUOTE_LENGTH)}
    for score in (_as_change,) if labelled else (_as_problem, _as_change):
        others = [
            sentence
            for sentence in telling
            if not any(sentence.text in run for run in chosen.values()) and _stands_alone(sentence, found, chosen)
        ]
        best = max(others, key=lambda sentence: score(sentence) - 0.2 * others.index(sentence), default=None)
        if best and score(best) >= (len(chosen) > 1) and sum(map(len, chosen.values())) < _ENOUGH:
            run = _thought(best, found, QUOTE_LENGTH * 3 // 4)
            chosen[best] = best.text if any(earlier.text in run for earlier in chosen) else run
    return chosen


def _thought(first: Sentence, found: list[Sentence], length: int) -> str:
    """The problem and its fix often share a paragraph, and so does a word to the reviewers."""
    later = found[found.index(first) + 1 :]
    is_deed = _DEED.search(first.text)
    ends = (at for at, one in enumerate(later) if _is_aside(one) or (not is_deed and _DEED.search(one.text)))
    return run_from(first, [first, *later[: next(ends, len(later))]], length)


def _stands_alone(sentence: Sentence, found: list[Sentence], chosen: dict[Sentence, str]) -> bool:
    """ "However, it …" means little, unless the sentence before it is quoted too."""
    at = found.index(sentence)
    leans = GOES_ON.match(sentence.text) or sentence.leads_on
    return not (at and leans) or any(found[at - 1].text in run for run in chosen.values())


def _roles(quoted: list[Sentence], is_a_fix: bool) -> list[Role | None]:
    roles: list[Role | None] = []
    for at, sentence in enumerate(quoted):
        is_remedy = Role.PROBLEM in roles and _REMEDY.search(sentence.text)
        is_change = is_remedy or _DEED.search(sentence.text) or _SOLUTION_SECTION.search(sentence.section)
        leads_to_it = _PROBLEM.search(sentence.text) and any(_DEED.search(later.text) for later in quoted[at + 1 :])
        if _PROBLEM_SECTION.search(sentence.section) or (
            not is_change and (leads_to_it or _SYMPTOM.search(sentence.text))
        ):
            roles.append(Role.PROBLEM)
        else:
            roles.append(Role.CHANGE if is_change else None)
    is_a_fix = is_a_fix or Role.PROBLEM in roles
    return [Role.FIX if role is Role.CHANGE and is_a_fix else role for role in roles]


def _error_in(text: str) -> str | None:
    """The first message in a pasted log, unless the words before the log say that it is the new behaviour."""
    for block in _FENCED.finditer(text[:_SEARCHED]):
        lead = text[: block.start()].rstrip().rpartition("\n")[2][-200:]
        lines = (line.strip() for line in block[0].split("\n")[1:] if len(line) < 1000)
        for line in () if _SHOWS_THE_RESULT.search(lead) else lines:
            if (found := _ERROR.search(line)) and not _SOURCE_LINE.search(line):
                # A long path or a timestamp before it would take up the quote.
                return line if found.start() < 40 else line[found.start() :]
    return None


def _is_aside(sentence: Sentence) -> bool:
    """A word to the reviewers, a template's instruction, or a mere pointer to elsewhere."""
    is_pointer = _POINTER.match(sentence.text) and substance(sentence.text) < 7
    return bool(is_pointer or Cue.PROCESS.is_in(sentence.text))


def _tells(sentence: Sentence, title: set[str]) -> bool:
    """The title again says nothing, unless it is set out as the problem."""
    if _ASIDE_SECTION.search(sentence.section) or sentence.is_bookkeeping or _is_aside(sentence):
        return False
    if sentence.leads_on and substance(sentence.text) < 7:
        return False
    return substance(sentence.text) >= 2 and (sentence.section == "problem" or not stems_in(sentence.text) <= title)


def _as_problem(sentence: Sentence) -> float:
    in_section = bool(_PROBLEM_SECTION.search(sentence.section))
    return 3 * in_section + min(len(_PROBLEM.findall(sentence.text)), 2) - 2 * bool(_POINTER.match(sentence.text))


def _as_change(sentence: Sentence) -> float:
    in_section = bool(_CHANGE_SECTION.search(sentence.section))
    return 3 * in_section + bool(_CHANGE.search(sentence.text)) - 2 * bool(_POINTER.match(sentence.text))
