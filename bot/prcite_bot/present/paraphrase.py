"""A language model's sentences over an answer's quotes. Only those that the quotes bear out are kept.

The checks go by words. They stop what is made up, but not every twist of what is there.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from prcite_bot.present.model import FIRST_LINE_LIMIT, PLAIN, Answer, Evidence, Paraphrase, Part, Quoted
from prcite_index.search.words import STOP_WORDS, stem, word_set


def _stem(word: str) -> str:
    """Stop words stay whole, or "one" would be "on"."""
    plain = re.split("['’]", word.lower())[0]
    return plain if plain in STOP_WORDS else stem(plain)


_LABEL = "Written by a language model, from the quotes below:"
_MOST_QUOTES, _QUOTES_LENGTH = 8, 4000  # characters; a small server's context is 4,096 tokens
_MOST_SENTENCES, _MARKER_LENGTH = 3, 5
_LEAST_SHARED = 0.85  # of a sentence's words, those that its quotes must hold

_MARKERS = r"(?<![\w)])\[\d{1,3}(?:, ?\d{1,3})*\]"
# A sentence ends with a stop, a line or its markers, on whichever side of the stop they are.
_SENTENCE = re.compile(rf"\S.*?(?:[.!?](?:\s*{_MARKERS})+[.!?]?|(?<!e\.g)(?<!i\.e)[.!?](?=\s|$)|$)", re.M)
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
# A number, a date, a hash, a link, a path, an identifier, a login or a ping.
_LITERAL = re.compile(r"\d|\w[._/\\:=-]+\w|[@<>#$%&]|[^\x00-\x7f’‘“”–—…]")
_NEGATED = re.compile(
    r"(?:\b(?:no|not|never|none|nobody|nothing|neither|nor|without|cannot)|n['’]t)\b(?=([^.,;]*))", re.I
)
_SPEAKER = re.compile(
    r"(\w+) (?=says|said|wrote|asks|asked|thinks|wants|suggest|propose|noted)"
    r"|\b(?:says|said|by|according to) (\w+)(?<!ing)\b"
)
_UNCERTAIN = re.compile(r"\b(?:would|should|could|might|will|if|until|once|after|when|was to)\b[^.,;:]*", re.I)
_OUTCOMES = frozenset(map(_stem, word_set("""
    merged landed closed reopened reverted approved accepted rejected released abandoned superseded against agreed
    disagreed objected opposed ack nack
""")))  # fmt: skip
# Facts that can be told in plain lower-case words.
_FACTS = _OUTCOMES | frozenset(map(_stem, word_set("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion dozen half
    twice double triple percent all everyone everybody always january february march april june july august september
    october november december monday tuesday wednesday thursday friday saturday sunday yesterday today tomorrow hour day
    week month year
""")))  # fmt: skip
# What a summary may say although no quote does. Any other word that the quotes lack counts against it.
_FRAME = frozenset(map(_stem, word_set("""
    change fix problem issue author reviewer says said wrote notes noted asks suggests proposes thinks wants offered
    explains mentions points concern since however instead currently previously need use way work add new
""")))  # fmt: skip


class Source(NamedTuple):
    evidence: Evidence
    words: str  # the quote, after the words that say whose it is


class Sentence(NamedTuple):
    words: str
    numbers: tuple[int, ...]


def numbered_quotes(answer: Answer) -> dict[int, Source]:
    """Empty unless there is more than a title to sum up."""
    sources: list[Source] = []
    room = _QUOTES_LENGTH
    for line in answer.lines:
        if not isinstance(quoted := line.parts[-1], Quoted) or quoted.evidence.field == "title":
            continue
        words = answer.write(line, PLAIN._replace(marker=lambda *_: ""))
        if (room := room - len(words)) > 0:
            sources.append(Source(quoted.evidence, words))
    return dict(enumerate(sources[:_MOST_QUOTES], start=1))


def sentences_in(reply: str) -> Iterator[Sentence]:
    for found in _SENTENCE.findall(reply):
        numbers = (int(number) for markers in re.findall(_MARKERS, found) for number in re.findall(r"\d+", markers))
        words = " ".join(re.sub(rf"\s*{_MARKERS}", "", found).split()).lstrip("-*• ").rstrip(".!?,; ")
        yield Sentence(words, tuple(dict.fromkeys(numbers)))


def is_borne_out(sentence: Sentence, sources: Mapping[int, Source]) -> bool:
    if not (sentence.numbers and sources.keys() >= set(sentence.numbers)):
        return False
    cited = [sources[number] for number in sentence.numbers]
    said = " ".join(source.words for source in cited)
    if not _literals(sentence.words) <= _literals(said) or _is_reversed(sentence.words, said):
        return False
    if _outcomes(sentence.words) - _outcomes(said):
        return False
    held, words = _stems(said), _WORD.findall(sentence.words)
    new = [(at, word) for at, word in enumerate(words) if _stem(word) not in held]
    # A login has no capital to tell it by: it stands before another quote, or where a speaker would.
    names = _stems(" ".join(source.words.partition('"')[0] for source in sources.values()))
    names |= {_stem(before or after) for before, after in _SPEAKER.findall(sentence.words)}
    if any(_is_a_fact(word, is_first=not at) or (_is_content(word) and _stem(word) in names) for at, word in new):
        return False
    content = {_stem(word) for word in words if _is_content(word)}
    is_each_used = all(content & _stems(source.words) for source in cited)
    return is_each_used and len(content & held) >= _LEAST_SHARED * len(content)


def _outcomes(text: str) -> set[str]:
    """Those that it gives as facts: "it would close #12" gives none."""
    return _stems(_UNCERTAIN.sub(" ", text)) & _OUTCOMES


def _is_reversed(words: str, said: str) -> bool:
    """One of the two denies a thing that the other speaks of and doesn't deny."""
    ours, theirs = _denied(words), _denied(said)
    return bool(ours - theirs or (theirs - ours) & _stems(words))


def _denied(text: str) -> set[str]:
    """The first word of substance after each negation."""
    clauses = (_WORD.findall(clause) for clause in _NEGATED.findall(text))
    return {_stem(next((word for word in clause if word.lower() not in STOP_WORDS), "not")) for clause in clauses}


def _literals(text: str) -> set[str]:
    pieces = (re.sub(r"['’]s$", "", piece.strip("\"'`*()[].,;:!?“”‘’…")) for piece in text.lower().split())
    return {piece for piece in pieces if _LITERAL.search(piece)}


def _stems(text: str) -> set[str]:
    return set(map(_stem, _WORD.findall(text)))


def _is_content(word: str) -> bool:
    return _stem(word) not in STOP_WORDS and _stem(word) not in _FRAME


def _is_a_fact(word: str, is_first: bool) -> bool:
    """The first word may be a name in any case, so it must be a plain one."""
    return _stem(word) in _FACTS or (_is_content(word) and (is_first or not word.islower()))


def with_paraphrase(answer: Answer, reply: str, sources: Mapping[int, Source]) -> Answer:
    """Above the first quote. All of the ordinary answer stays."""
    kept = [sentence for sentence in dict.fromkeys(sentences_in(reply)) if is_borne_out(sentence, sources)]
    parts: list[Part] = []
    room = FIRST_LINE_LIMIT - len(_LABEL)
    for sentence in kept[:_MOST_SENTENCES]:
        if (room := room - len(sentence.words) - 2 - _MARKER_LENGTH * len(sentence.numbers)) >= 0:
            parts += [f" {sentence.words}", *(sources[number].evidence for number in sentence.numbers), "."]
    if not parts:
        return answer
    first = next(at for at, line in enumerate(answer.lines) if _quotes(line.parts[-1], sources[1].evidence))
    # A line that ends in a colon introduces the quote, and not the model's words.
    while first and isinstance(lead := answer.lines[first - 1].parts[-1], str) and lead.endswith(":"):
        first -= 1
    return replace(answer, lines=(*answer.lines[:first], Paraphrase(_LABEL, *parts), *answer.lines[first:]))


def _quotes(part: Part, evidence: Evidence) -> bool:
    return isinstance(part, Quoted) and part.evidence == evidence
