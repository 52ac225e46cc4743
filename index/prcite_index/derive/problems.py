"""The problem that an issue reports, without the form that it was filled into."""

import re
from collections.abc import Iterator

from prcite_index.model.text import CODE_FENCE, own_words

# A fence is matched too, so that a shell comment inside one is not taken for a heading.
_HEADING = re.compile(
    rf"{CODE_FENCE}|^(?:#{{1,6}}[ \t]+(?P<marked>[^\n]{{1,150}})|\*\*(?P<bold>[^\n*]{{1,150}})\*\*:?[ \t]*)$",
    re.S | re.M,
)
_SETUP = (
    r"versions?|operating system|os|platform|environment|system info\w*|machine|terminal|shell|browsers?|device"
    r"|install(?:ation|ed)|obtain|checklist|code of conduct|existing issues?|behaves (?:the same|differently)|\$\w+"
)
_ASKS_FOR_SETUP = re.compile(rf"(?<!\w)(?:{_SETUP})\b", re.I)
_ASKS_FOR_PROBLEM = re.compile(r"\b(?:problem|bug|descri|summary|actual|current|observed|happen)", re.I)
_ASKS_FOR_STEPS = re.compile(r"\b(?:steps|repro|logs?\b)", re.I)
_LISTED_QUESTION = re.compile(r"^[ \t]*[-*] (?P<asked>[^\n:?]{1,60})[:?][^\n]*", re.M)
_FILLER = re.compile(
    r"_No response_|^[ \t]*(?:```|~~~)[^\n]*|</?(?:details|summary|img|br)\b[^<>\n]*>|!\[[^\]\n]*\]\(", re.M
)
_LONGEST_READ = 20_000  # characters
_FEWEST_WORDS = 8  # with less prose, the report is its error message


def problem_in(description: str) -> str:
    """What went wrong, what was expected, and how to see it. The reporter's set-up is left out."""
    told, hoped, steps = [], [], []
    for heading, text in _sections(description[:_LONGEST_READ]):
        text = _LISTED_QUESTION.sub(lambda line: "" if _ASKS_FOR_SETUP.search(line["asked"]) else line[0], text)
        if _ASKS_FOR_STEPS.search(heading):
            steps.append(text)
        elif "expected" in heading.lower().split():
            hoped.append(text)
        elif _ASKS_FOR_PROBLEM.search(heading) or not _ASKS_FOR_SETUP.search(heading):
            told.append(text)
    prose = [_FILLER.sub(" ", own_words(text)) for text in told if text.strip()]
    if prose and len(prose[0].split()) < _FEWEST_WORDS:
        prose[0] = _FILLER.sub(" ", next(text for text in told if text.strip()))
    return "\n".join([*prose, *(_FILLER.sub(" ", own_words(text)) for text in hoped + steps)]).strip()


def _sections(text: str) -> Iterator[tuple[str, str]]:
    """Each heading with the text under it. What comes before the first has none."""
    heading, start = "", 0
    for found in _HEADING.finditer(text):
        if not found["fence"]:
            yield heading, text[start : found.start()]
            heading, start = found["marked"] or found["bold"], found.end()
    yield heading, text[start:]
