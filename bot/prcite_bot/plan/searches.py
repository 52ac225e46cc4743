"""What to search for: a question without its frame, or a pasted log without its noise."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import chain, groupby, product
from typing import NamedTuple

from prcite_bot.plan.lexicon import Words, expand
from prcite_bot.plan.vocabulary import names_subjects
from prcite_index.query.finding import Wanted
from prcite_index.search.ranking import Seeks
from prcite_index.search.words import STOP_WORDS, topic_words, word_set

_FILLER, _PULL, _ISSUE = "filler", "pull", "issue"
_ASKS = ("asking", _ISSUE, Seeks.ONGOING, Seeks.ATTEMPT)
# The stop words that can frame a question. The others may belong to its subject.
_FRAMING = STOP_WORDS - word_set("""
    no nor not cannot cant dont doesnt didnt isnt wont only off on out over up before after while more too pull request
    requests id
""")
_LONGEST_PHRASE = 4  # words
_CLAUSE_END = re.compile(r"(?<=[,;:.!?]) +| +[-–—] +|\n")
_PUNCTUATION = ",;.!?()"
_LOG_LINE = re.compile(
    r"error|fail|assert|exception|fatal|panic|abort|cannot|can't|unable|invalid|undefined|warning|\bE\d+\b|attempt to",
    re.I,
)
_LOG_NOISE = re.compile(
    r"0x[0-9a-f]+|\b\d[\d:.TZ-]{4,}\b|(?:[A-Z]:)?[\w.~-]*(?:[/\\][\w.@+-]+)*[/\\](?=\w)|```\w*|:\d+", re.I
)
_MACHINE_MADE = re.compile(r"\w: \S|[`\"“]|\w\(|::|\w_\w|(?<!\w)'\w+'|\b[A-Z]\d{3}")  # no sentence of someone's own
_TROUBLE = re.compile(
    r"error|crash|fail|```|segfault|\b(?:bug|broken|hangs?|freez\w+|wrong\w*|incorrect\w*|leaks?)\b"
    r"|\b(?:does|do|is|wo|ca)n'?t (?!(?:there|we|it)\b)|\bnot work",
    re.I,
)


class _Piece(NamedTuple):
    text: str
    roles: frozenset[str]  # none for a word of the subject


@cache
def _phrases() -> dict[Words, frozenset[str]]:
    tables = tomllib.loads((files(__package__) / "seeking.toml").read_text("utf-8"))
    roles = defaultdict(set)
    for role, phrases in (tables.pop("seeks") | tables).items():
        for words in expand(phrases):
            roles[words].add(role)
    return {words: frozenset(found) for words, found in roles.items()}


def _pieces(clause: str) -> list[_Piece]:
    """Each word with the roles of all the phrases that it is in."""
    typed, phrases = clause.split(), _phrases()
    words = tuple(re.sub("['’]", "", word.lower().strip(_PUNCTUATION).rstrip(":")) for word in typed)
    roles = [{_FILLER} if word in _FRAMING else set() for word in words]
    for start, size in product(range(len(words)), range(1, _LONGEST_PHRASE + 1)):
        if found := phrases.get(words[start : start + size]):
            for own in roles[start : start + size]:
                own.update(found)
    return [_Piece(word, frozenset(own)) for word, own in zip(typed, roles, strict=True)]


def _unframed(text: str) -> tuple[list[_Piece], list[_Piece]]:
    """The subject, and the frame around it."""
    subject: list[_Piece] = []
    frame: list[_Piece] = []
    for clause in _CLAUSE_END.split(text):
        runs = [list(run) for _, run in groupby(_pieces(clause), key=lambda piece: bool(piece.roles))]
        ends = [run for run in runs[:1] + runs[-1:] if run[0].roles]
        is_question = len(runs) == 1 or _has(chain(*ends), *_ASKS) or _has(chain(*runs), _PULL)
        for run in runs:
            is_frame = _has(run, _PULL) or (is_question and any(run is end for end in ends))
            (frame if is_frame else subject).extend(run)
    return subject, frame


def _has(pieces: Iterable[_Piece], *roles: str) -> bool:
    return any(not piece.roles.isdisjoint(roles) for piece in pieces)


def _sought(pieces: list[_Piece], among: tuple[Seeks, ...]) -> Seeks | None:
    return next((seeks for seeks in among if _has(pieces, seeks)), None)


def has_subject(text: str) -> bool:
    """ "Which PR fixed this?" has none, but "fix" alone may be looked for."""
    subject, frame = _unframed(text)
    return bool(subject) or not _has(frame, _PULL)


def hands_over(text: str) -> bool:
    """After "is there a fix for this?" comes a report, whatever else its words could be taken for."""
    opening, *report = _CLAUSE_END.split(text, maxsplit=1)
    pieces = _pieces(opening)
    is_a_frame = all(piece.roles for piece in pieces) and _has(pieces, Seeks.FIX) and _has(pieces, _PULL, *_ASKS)
    return is_a_frame and opening.endswith((":", "?")) and names_subjects("".join(report), 2)


def sought_by_frame(text: str) -> Seeks | None:
    return _sought(_unframed(text)[1], (Seeks.FIX, Seeks.ONGOING, Seeks.ATTEMPT, Seeks.REMOVAL, Seeks.ADDITION))


def wanted_by(text: str, attempts: bool = False, doubt: float = 0.0) -> Wanted:
    """`attempts` is for a question that asks what was tried, in whatever words."""
    lines = [line for line in text.split("\n") if line.strip()]
    is_log = len(lines) > 2
    if is_log:
        lines = list(dict.fromkeys(_LOG_NOISE.sub(" ", line[:500]) for line in lines))
    errors = [line for line in lines if _LOG_LINE.search(line) and (is_log or _MACHINE_MADE.search(line))]
    # The model reads only the start, so the errors go first.
    subject, frame = _unframed("\n".join(dict.fromkeys(errors + lines if is_log else lines)))
    words = " ".join(piece.text for piece in subject).strip(" ,?")
    seeks = (
        _sought(frame, (Seeks.FIX, Seeks.ONGOING, Seeks.ATTEMPT))
        or (attempts and Seeks.ATTEMPT)
        or _sought(frame, (Seeks.REMOVAL,))
        or (errors and Seeks.FIX)
        or _sought(frame, (Seeks.ADDITION,))
        or _sought(subject[:1] + subject[-1:], (Seeks.REMOVAL, Seeks.FIX))
        or (Seeks.FIX if _TROUBLE.search(text) else Seeks.ANY)
    )
    of_issues = _has(frame, _ISSUE) and not _has(frame, Seeks.FIX)
    is_whole = topic_words(words) or (words and re.search("mention|sa(?:ys|id)", text))  # even if it is "can't"
    return Wanted(words if is_whole else text, tuple(errors), seeks, doubt, "\n" in text, of_issues=of_issues)
