"""Give every word of a question a role. What has none is UNKNOWN, and is never dropped in silence."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from prcite_bot.plan.intents import PULL_MASK
from prcite_bot.plan.lexicon import (
    PERSON,
    WORD,
    Names,
    Role,
    Verb,
    keys_by_word,
    known_words,
    meanings,
    verbs,
    words_of,
)
from prcite_bot.plan.periods import COUNTS, Period, find_periods, newest_day
from prcite_bot.plan.versions import find_span
from prcite_index.model.text import LOGIN
from prcite_index.query import syntax
from prcite_index.query.expr import Expr, Is
from prcite_index.query.fields import FIELDS, Field
from prcite_index.search.words import one_slip_from
from prcite_index.store.catalog import Catalog

FILLERS = (Role.FILLER, Role.LIST_FILLER)

_LONGEST_PHRASE = 9  # words
_CONTRACTION = re.compile(
    r"n't\b|\b(?:what|that|who|it|there|here|let|how|where|i|we|you|they)'\w{1,2}\b|ack'e?d", re.I
)
_QUOTED = re.compile(r"\"([^\"]+)\"|`([^`]+)`|(?<!\w)'([^']+)'(?!\w)")
_PATH = re.compile(
    r"(?<![\w/.@-])(?:[\w.@-]+/[\w./@+-]*|\.?[A-Za-z_][\w.-]*\.[A-Za-z]\w{0,5}|[A-Z][a-z]+file)(?![\w/])"
)
_PIECE = re.compile(rf"\d{{1,3}}(?:,\d\d\d)+|@{LOGIN}|{WORD.pattern}|'s\b|(?<=s)'|[<>]=?|(?<!\S)[-–—](?!\S)|\S")
_LOGIN = re.compile(rf"(?:app/)?{LOGIN}")
_NUMBER = re.compile(r"([0-9]{1,9})(k)?")
_SIGNS = {
    **dict.fromkeys(".?!;:-–—", Role.STOP), **dict.fromkeys(",()", Role.COMMA), **dict.fromkeys("&+", Role.AND),
    **dict.fromkeys("/|", Role.OR), **dict.fromkeys(("<", "<=", ">", ">="), Role.COMPARISON),
    "'s": Role.OWNS, "'": Role.OWNS, "%": Role.SHARE, "#": Role.COUNT,
}  # fmt: skip
# A label of these words means the label: where "CI failed" is one, the dump seldom holds the checks.
_YIELDS_TO_LABELS = ("status:", "is:conflicting")


@dataclass(eq=False)
class Token:
    role: Role
    text: str
    detail: str = ""
    values: dict[str, str] = field(default_factory=dict)  # by field, the names that these words can be
    expr: Expr | None = None  # of a CONDITION
    period: Period | None = None
    low: float | None = None  # of a NUMBER; a DURATION's are hours
    high: float | None = None
    lead: tuple[str, ...] = ()  # the filler just before it, such as "into the"
    is_joined: bool = False  # to the token before it, with no space between

    @property
    def verb(self) -> Verb | None:
        return verbs()[self.detail] if self.role is Role.VERB else None

    @property
    def cue(self) -> Field | None:
        return FIELDS[self.detail] if self.role is Role.CUE else None

    def follows(self, *words: str) -> bool:
        return any(word in self.lead for word in words)

    def become(self, expr: Expr) -> None:
        self.role, self.expr = Role.CONDITION, expr


Nickname = Callable[[str], str | None]


def tokenise(
    text: str, catalog: Catalog, today: date, nickname: Nickname = lambda _: None, with_spans: bool = True
) -> list[Token]:
    """`nickname` knows the people of the PR that the question is about."""
    text = re.sub("[‘’]", "'", re.sub("[“”]", '"', " ".join(text.split())))
    text = re.sub(r"\b(pr)'s\b", r"\1s", _CONTRACTION.sub(lambda found: found[0].replace("'", ""), text), flags=re.I)
    text, names = re.sub(r"#1\b", "number one", re.sub(r"(?i)\bno\. of\b", "no of", text)), Names.of(catalog)
    pieces: list[str | Token] = [re.sub(r"\bw/o\b", "without", re.sub(r"\bw/(?!o\b)", "with ", text))]
    for find in (_qualifiers, _quotations, _pulls, *([_spans] if with_spans else []), _periods, _paths):
        pieces = [part for piece in pieces for part in _cut(piece, find, _Index(catalog, names, today))]
    reader = _Reader(names, nickname)
    tokens = [token for piece in pieces for token in (reader.read(piece) if isinstance(piece, str) else [piece])]
    return _with_compounds(tokens)


@dataclass(frozen=True)
class _Index:
    catalog: Catalog
    names: Names
    today: date


Found = Iterator[tuple[tuple[int, int], Token]]


def _cut(piece: str | Token, find: Callable[[str, _Index], Found], index: _Index) -> Iterator[str | Token]:
    position = 0
    for (start, end), token in find(piece, index) if isinstance(piece, str) else ():
        assert isinstance(piece, str)
        yield from (piece[position:start], token)
        position = end
    yield piece[position:] if isinstance(piece, str) else piece


def _qualifiers(text: str, _: _Index) -> Found:
    for found in re.finditer(rf"(?<![\w:/])-?{syntax.QUALIFIER.pattern}", text):
        if found["key"].lower() in syntax.KEYS:
            written = found[0].rstrip("?.!")
            try:
                yield found.span(), Token(Role.CONDITION, written, expr=syntax.parse(written).where)
            except syntax.BadQuery:
                yield found.span(), Token(Role.UNKNOWN, written)


def _quotations(text: str, index: _Index) -> Found:
    for found in _QUOTED.finditer(text):
        words = found[found.lastindex or 0]
        paths = [token for (start, end), token in _paths(words, index) if end - start == len(words)]
        values = index.names.readings(words_of(words), words)
        yield found.span(), paths[0] if paths else Token(Role.VALUE, words, "quoted", values)


def _pulls(text: str, _: _Index) -> Found:
    return ((found.span(), Token(Role.PULL_NAMED, found[0])) for found in re.finditer(PULL_MASK, text))


def _spans(text: str, index: _Index) -> Found:
    if found := find_span(text, index.catalog):
        span, (start, end) = found
        yield (start, end), Token(Role.CONDITION, text[start:end], expr=Is("release", str(span)))


def _periods(text: str, index: _Index) -> Found:
    for period in find_periods(text, index.today, newest_day(index.catalog, index.today)):
        yield period.span, Token(Role.DATE, text[slice(*period.span)], period=period)


def _paths(text: str, index: _Index) -> Found:
    """Not `RPC/REST/ZMQ`, `acme/relay`, "lsp/api" or "and/or"."""

    def is_known(name: str) -> bool:
        return bool(index.names.readings(words_of(name), name) or words_of(name) in meanings())

    for found in _PATH.finditer(text):
        path = found[0].rstrip(".")
        is_name = not path.endswith("/") and (is_known(path) or all(map(is_known, path.split("/"))))
        if not (is_name or path.startswith("app/") or re.fullmatch(r"\w\.\w|[\d./x]+", path)):
            yield found.span(), Token(Role.VALUE, path, values={"path": path})


class _Reader:
    def __init__(self, names: Names, nickname: Nickname) -> None:
        self._names, self._nickname = names, nickname

    def read(self, text: str) -> Iterator[Token]:
        pieces, at = list(_PIECE.finditer(text)), 0
        words = [self._respelt(piece[0].lower()) for piece in pieces]
        while at < len(pieces):
            start = pieces[at].start()
            size, token = max(self._readings(text, pieces[at:], words[at:]), key=lambda reading: reading[0])
            token.text = text[start : pieces[at + size - 1].end()]
            token.is_joined = start > 0 and text[start - 1] != " "
            if token.is_joined and token.text == "-":
                token.role = Role.FILLER
            yield token
            at += size

    def _respelt(self, word: str) -> str:
        """One slip from a word of ours is that word, unless it is a word or a login in its own right."""
        if (spelt := keys_by_word("spellings").get(word)) and not self._names.login(word):
            return spelt
        if not word.isalpha() or word in known_words() or word in self._names.words or word in COUNTS:
            return word
        meant = _slip_for(word, known_words()) or _slip_for(word, self._names.words)
        is_own = meant and (
            self._names.is_a_word(word, beside=meant) or self._names.login(word) or self._nickname(word)
        )
        return meant if meant and not is_own else word

    def _readings(self, text: str, pieces: Sequence[re.Match[str]], words: list[str]) -> Iterator[tuple[int, Token]]:
        """Each with the number of pieces that it takes. Of two as long, the first wins."""
        start, run, has_meaning = pieces[0].start(), list[str](), False
        for size, (piece, word) in enumerate(zip(pieces[: 2 * _LONGEST_PHRASE], words, strict=False), start=1):
            if not WORD.fullmatch(word):
                if not run or word in ",;?!.<>+&#" or word.startswith(("'", "@")):
                    break
                continue
            run.append(word)
            if len(run) > 1 and re.match(r"-\d", text[piece.end() :]):
                continue  # "target release-1.4" has a branch's name, and no "target release"
            written = text[start : piece.end()]
            values = self._names.readings(tuple(run), written)
            meaning = self._names.meanings.get(tuple(run)) if re.fullmatch(r"[\w -]+|and/or|y/n", written) else None
            if meaning and not ("label" in values and meaning.detail.startswith(_YIELDS_TO_LABELS)):
                has_meaning = True
                yield size, _token_of(meaning.role, meaning.detail, values)
            elif (values and not word.isdigit()) or (values and len(run) > 1):
                closes = written.count("(") > written.count(")") and words[size : size + 1] == [")"]
                yield size + closes, Token(Role.VALUE, "", values=values)
        if (login := _LOGIN.match(text, start)) and not (has_meaning and login[0].isalpha()):
            yield from self._people(login[0], pieces)
        yield 1, self._lone(words[0])

    def _people(self, written: str, pieces: Sequence[re.Match[str]]) -> Iterator[tuple[int, Token]]:
        """ "fanquake-authored" starts with a login too."""
        for name in dict.fromkeys([written, written.partition("-")[0]]):
            if not name.isdigit() and (login := self._nickname(name) or self._names.login(name)):
                size = sum(piece.start() < pieces[0].start() + len(name) for piece in pieces)
                yield size, Token(Role.VALUE, "", values={PERSON: login})

    def _lone(self, word: str) -> Token:
        if number := _NUMBER.fullmatch(word.replace(",", "")):
            amount = int(number[1]) * (1000 if number[2] else 1)
            return Token(Role.NUMBER, "", values=self._names.readings((word,), word), low=amount, high=amount)
        if word.startswith("@") and len(word) > 1:
            login = self._nickname(word[1:]) or self._names.login(word[1:]) or word[1:]
            return Token(Role.ME, "") if word == "@me" else Token(Role.VALUE, "", values={PERSON: login})
        return Token(
            _SIGNS.get(word, Role.UNKNOWN if WORD.match(word) else Role.FILLER if word.isascii() else Role.STOP),
            "",
            word,
        )


def _slip_for(word: str, words: Collection[str]) -> str | None:
    """Among short words, another letter mostly makes another word: "fast" is no "last"."""
    near = one_slip_from(word, words)
    swapped = [other for other in near if sorted(other) == sorted(word)]
    alike = [other for other in near if other[0] == word[0] and (len(word) > 5 or len(other) > len(word))]
    return next(iter(swapped + alike), None)


def _token_of(role: Role, detail: str, values: dict[str, str]) -> Token:
    return Token(role, "", detail, values, syntax.condition(detail) if role is Role.CONDITION else None)


def _with_compounds(tokens: list[Token]) -> list[Token]:
    """A hyphenated word with a part that is unknown is unknown as a whole: it may be someone's login."""
    joined: list[Token] = []
    for token in tokens:
        parts = [*joined[-2:], token]
        is_compound = len(parts) == 3 and token.is_joined and parts[1].is_joined and parts[1].text in ("-", "_")
        if is_compound and Role.UNKNOWN in (parts[0].role, token.role):
            joined[-2:] = [Token(Role.UNKNOWN, "".join(part.text for part in parts))]
        else:
            joined.append(token)
    return joined


def without_fillers(tokens: list[Token]) -> list[Token]:
    kept, lead = [], list[str]()
    for token in tokens:
        if token.role in FILLERS:
            lead += words_of(token.text)
        else:
            token.lead, lead = (*lead, *token.lead), []
            kept.append(token)
    return kept
