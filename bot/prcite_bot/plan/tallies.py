"""The conditions of a count, a list or a ranking. Each rule takes its words out, and what is left is accounted for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import reduce

from prcite_bot.plan import tally_words as words
from prcite_bot.plan.lookup import in_repo
from prcite_bot.plan.people import known_people
from prcite_bot.plan.periods import find_periods
from prcite_bot.plan.spans import Span, find_span
from prcite_bot.plan.tally_people import role_patterns
from prcite_bot.plan.tally_words import NEGATION
from prcite_bot.plan.vocabulary import misspelt
from prcite_index.model.record import Outcome
from prcite_index.search.words import stems_in
from prcite_index.store.catalog import Catalog
from prcite_index.store.sql import Condition, Filter, Measure, Period, TimeField
from prcite_index.store.terms import Term

ASKER = "me"  # the login in "my PRs" and "by me"

_TAKEN = "\0"
_MOST_PATHS_TRIED = 3
_LABEL_CUE = r"(?:labell?ed(?: as| with)?|labels?|tagged(?: as| with)?|tags?|marked(?: as)?)"
_TOPIC_CUE = (
    r"\b(?:about|regarding|concerning|mention\w*|related to|relating to|relate to|involv\w+|touch(?:e[sd]|ing)?"
    r"|fix(?:e[sd]|ing)?"
    r"|deal\w* with"
    r"|to do with|around|affect\w*|on|for|in|that|with)"
)
_VALUE = r"(?:\"(?P<quoted>[^\"]+)\"|(?P<bare>[^\s\0,?]*[^\s\0,?.]))"
_ASKS = re.compile(rf"{_TAKEN}|\b(?:{words.PULLS}|many|count|only|just|about|with|without|except|excluding)\b", re.I)
_AFTER_CUE = re.compile(rf"{_TOPIC_CUE} [^{_TAKEN}]*$", re.I)
_TOPIC_BEGINS = re.compile(r'\b(?:(?<!what )(?<!how )about|regarding|mention\w*|related to|label\w*|tagged)\b|"', re.I)
_PLAIN_TOPIC = re.compile(r"\b(?:about|regarding|mention\w*|related to) (?:\w+ )?$", re.I)
_BEFORE_PULLS = re.compile(rf"(?: [\w.-]+| {_TAKEN}+){{0,2}} {words.PULLS}\b", re.I)


@dataclass(frozen=True)
class Tally:
    filter: Filter = field(default_factory=Filter)
    topic: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()  # words that may have been a condition
    ranked: Term = Term.AUTHOR
    oldest: bool = False
    limit: int | None = None
    measure: Measure | None = None  # what to order by, if not time
    step: words.Step | None = None  # for a trend, what to count by
    span: Span | None = None  # the versions that the PRs lie between
    beyond: str | None = None  # words that ask for a figure which no count gives
    skip: int = 0  # of a list, how many were shown before

    def over(self, earlier: "Tally") -> "Tally":
        """ "And in 2021?" keeps the earlier question's other conditions."""
        new, old = self.filter, earlier.filter
        kept = tuple(item for item in old.conditions if item.term not in {other.term for other in new.conditions})
        outcomes = new.outcomes or old.outcomes
        periods = tuple(period._replace(field=time_field(outcomes)) for period in new.periods or old.periods)
        merged = Filter(new.repos or old.repos, outcomes, kept + new.conditions, periods)
        topic, step, span = self.topic or earlier.topic, self.step or earlier.step, self.span or earlier.span
        return replace(
            earlier, filter=merged, topic=topic, ignored=self.ignored, step=step, span=span, beyond=self.beyond
        )


def time_field(outcomes: frozenset[Outcome]) -> TimeField:
    return (
        "merged_at" if outcomes == {Outcome.MERGED} else "closed_at" if outcomes == {Outcome.CLOSED} else "created_at"
    )


def read_tally(text: str, catalog: Catalog, today: date, is_ranking: bool = False) -> Tally:
    """Each line is one turn of a conversation, and changes what the turns before it asked."""
    turns = [_Reader(turn, catalog).read(today, is_ranking) for turn in reversed(text.split("\n"))]
    return reduce(Tally.over, map(_with_loose_topic, turns) if any(turn.span for turn in turns) else turns)


def _with_loose_topic(tally: Tally) -> Tally:
    """Versions say so plainly that a question is about changes, that any other word is their topic."""
    loose = tuple(word for word in tally.ignored if not is_conditional(word))
    return replace(tally, topic=tally.topic + loose, ignored=tuple(filter(is_conditional, tally.ignored)))


def _beyond(asked: str, is_ranking: bool, is_trend: bool) -> str | None:
    asked = re.sub("|".join([*words.MEASURES.values(), "at least"]), "", asked, flags=re.I)
    patterns = [words.BEYOND.pattern, *[words.BEYOND_A_TREND.pattern] * is_trend]
    patterns += [rf"\b(?:{cue})\b" for cue in words.STEPS.values() if is_ranking]
    found = re.search("|".join(patterns), asked, re.I)
    return found[0] if found else None


class _Reader:
    def __init__(self, text: str, catalog: Catalog) -> None:
        self._catalog = catalog
        self._conditions: list[Condition] = []
        text = re.sub(r"[“”`]|(?<!\w)'|'(?!\w)", '"', text.replace("’", "'")).replace("n't", "nt")
        text = re.sub(r"\bw/(o\b)?", lambda found: "without" if found[1] else "with ", text)
        self._people = known_people(text, catalog, unless=words.FILLER | words.CONDITIONAL, first_names=True)
        # A first name that titles use is a topic: "wallet" is not wallet-dev.
        for word, login in list(self._people.items()):
            if login.lower().startswith(f"{word}-") and catalog.holding([word], "title"):
                del self._people[word]
        self._asked = _TOPIC_BEGINS.split(text)[0]  # as typed: "fewest" is one slip from "newest"
        self._text = re.sub(r"(?<![\w/.@-])[A-Za-z]{4,}(?![\w/-])", self._corrected, text)

    def _corrected(self, found: re.Match[str]) -> str:
        word = found[0].lower()
        fixed = None if word in words.FILLER or word in self._people else misspelt(word, words.KEYWORDS)
        return fixed if fixed and len(self._catalog.holding([word], "title")) < 2 else found[0]

    def _take(self, pattern: str) -> Iterator[re.Match[str]]:
        for found in list(re.finditer(rf"(?<![\w/.-])(?:{pattern})(?![\w/-]|\.\w)", self._text, re.I)):
            self._blank(*found.span())
            yield found

    def _blank(self, start: int, end: int) -> None:
        self._text = self._text[:start] + _TAKEN * (end - start) + self._text[end:]

    def _add(self, term: Term, value: str, found: re.Match[str]) -> None:
        """Values of one term joined by "or" are alternatives; so are two authors, since a PR has one."""
        negated = bool(found.groupdict().get("negated"))
        either = term in (Term.AUTHOR, Term.BASE, Term.MILESTONE, Term.MERGER) or re.search(r"\bor\b", found.string)
        for at, other in enumerate(self._conditions):
            if either and (other.term, other.negated) == (term, negated):
                self._conditions[at] = other._replace(values=(*other.values, value))
                return
        self._conditions.append(Condition(term, (value,), negated))

    def read(self, today: date, is_ranking: bool) -> Tally:
        asks_who_changed = bool(words.LAST_CHANGE.search(self._text))
        asks_what_changed = bool(words.WHAT_CHANGED.search(self._text))
        span = self._read_span()
        list(self._take(words.WHAT_CHANGED.pattern))
        cues = [*words.GROUPS.items(), *words.RANKED.items()] if is_ranking else []
        ranked = next((term for term, cue in cues if self._ranks(cue)), Term.AUTHOR)
        step = self._read_step(is_ranking)
        self._read_named(Term.LABEL, _LABEL_CUE, _LABEL_CUE)
        self._read_named(Term.MILESTONE, "milestoned?(?: for)?", "milestone")
        self._read_named(Term.BASE, r"(?:base:|branch|against|into|target\w*|aimed at)(?: the)?(?: branch)?", "branch")
        repos = self._read_repos()
        newest = self._catalog.as_of()
        stretches = list(find_periods(self._text, today, date.fromisoformat(newest[:10]) if newest else today))
        opening = [
            bool(re.search(rf"{words.OPENING}\W*$", self._text[: stretch.span[0]], re.I)) for stretch in stretches
        ]
        for stretch in stretches:
            self._blank(*stretch.span)
        self._read_paths(asks_who_changed)
        self._read_people()
        outcomes = self._read_outcomes()
        terms = {condition.term for condition in self._conditions}
        # A PR that is open or was dropped has changed nothing.
        has_changed = not outcomes and (asks_what_changed or (asks_who_changed and Term.PATH in terms))
        if span or has_changed or Term.MERGER in {ranked, *terms}:
            outcomes = frozenset({Outcome.MERGED})
        self._read_bare_names()
        periods = tuple(
            Period(
                "created_at" if opened else time_field(outcomes),
                str(start) if start else None,
                str(end) if end else None,
            )
            for (start, end, _), opened in zip(stretches, opening, strict=True)
        )
        limit = next(
            (
                int(found[1] or found[2])
                for found in self._take(
                    r"(?:top|last|latest|first|newest|oldest) (\d\d?)|(\d\d?)(?= (?:most|newest|latest|oldest))"
                )
            ),
            None,
        )
        oldest = bool(re.search(rf"\b(?:{words.OLDEST})\b", self._text, re.I))
        measure: Measure | None = next(
            (name for name, cue in words.MEASURES.items() if not is_ranking and list(self._take(cue))), None
        )
        topic, ignored = self._leftovers()
        if label := self._label_meaning(topic + ignored):
            self._conditions.append(Condition(Term.LABEL, (label,)))
            topic = ignored = ()
        if span and not (topic or ignored) and re.search(r"\bfix(?:e[sd])?\b", self._text, re.I):
            topic = ("fix",)
        wanted = Filter(repos, outcomes, tuple(self._conditions), periods)
        beyond = None if span else _beyond(self._asked, is_ranking, bool(step))
        return Tally(wanted, topic, ignored, ranked, oldest, limit, measure, step, span, beyond)

    def _read_span(self) -> Span | None:
        if not (found := find_span(self._text, self._catalog)):
            return None
        self._blank(*found[1])
        list(self._take(words.OF_CHANGES))
        return found[0]

    def _read_paths(self, wants_one_file: bool) -> None:
        def add(path: str, found: re.Match[str]) -> None:
            # Of a repository's many README.md, the one at the top is meant.
            at_top = wants_one_file and "/" not in path and self._catalog.known([Term.PATH], [path])
            self._add(Term.PATH, f"./{at_top[0]}" if at_top else path, found)

        opening = rf"{NEGATION}(?:(?:{words.TOUCHING}) )?\"?"
        for found in self._take(rf"{opening}(?P<path>{words.PATH})\"?"):
            add(found["path"], found)
        for found in list(re.finditer(opening + words.MAYBE_PATH, self._text, re.I))[:_MOST_PATHS_TRIED]:
            path = found["folder"] or found["file"]
            if self._catalog.count(Filter(conditions=(Condition(Term.PATH, (path,)),))):
                self._blank(*found.span())
                add(path, found)
        if any(condition.term is Term.PATH for condition in self._conditions):
            list(self._take(words.OF_PATHS))

    def _read_step(self, is_ranking: bool) -> words.Step | None:
        pictured = list(self._take(words.PICTURE))
        if is_ranking:
            return None
        steps = [step for step, cue in words.STEPS.items() if list(self._take(cue))]
        if steps:  # a trend gives all of these
            list(self._take("(?:on )?average|activity|had|saw|breakdown"))
        return steps[0] if steps else "any" if pictured else None

    def _ranks(self, cue: str) -> bool:
        """In "top authors of PRs reviewed by X", the verb is a condition."""
        return bool(list(self._take(rf"(?:{cue})(?! by\b)")))

    def _values(self, term: Term) -> list[str]:
        return sorted(self._catalog.values(term), key=len, reverse=True)

    def _read_named(self, term: Term, cue_before: str, cue_after: str) -> None:
        """A value that a cue word announces. One that no PR has is still a condition, and matches nothing."""
        if not re.search(rf"\b(?:{cue_before}|{cue_after})", self._text, re.I):
            return
        known = False
        for value in self._values(term):
            named = rf"\"?v?{re.escape(value)}\"?"
            joined = rf"|(?<={_TAKEN} )(?:or|and) {named}" if known else ""
            for found in self._take(
                rf"{NEGATION}(?:{cue_before}[ :=]*{named}(?: {cue_after})?|{named}[ -]"
                rf"(?:as (?:a|their|the) )?{cue_after}{joined})"
            ):
                self._add(term, value, found)
                known = True
        for value in self._values(term) if known else ():
            for found in self._take(
                rf"(?<={_TAKEN} )(?:or|and) \"?{re.escape(value)}\"?|\"?{re.escape(value)}\"? (?:or|and)(?= {_TAKEN})"
            ):
                self._add(term, value, found)
        for pattern in (
            () if known else (rf"{NEGATION}{cue_before}[ :=]+{_VALUE}", rf"{NEGATION}the {_VALUE} {cue_after}")
        ):
            found_value = re.search(rf"\b{pattern}", self._text, re.I)
            value = found_value["quoted"] or found_value["bare"] if found_value else ""
            if found_value and value.lower() not in words.FILLER and not re.fullmatch(r"20\d\d", value):
                self._blank(*found_value.span())
                self._add(term, value, found_value)

    def _read_bare_names(self) -> None:
        """A label, a branch or a milestone with no cue word: "open lsp PRs", "merged to main", "PRs for 1.4"."""
        for term, before in ((Term.BASE, "(?:to|on|in) "), (Term.MILESTONE, "(?:for|in) v?"), (Term.LABEL, "")):
            for value in self._values(term):
                if value.lower() in self._text.lower() and value.lower() not in words.FILLER:
                    # "PRs about the wallet" is a topic, though there is such a label.
                    pattern = (
                        rf"(?<!about )(?<!about the )(?<!mention )"
                        rf"(?<!mentioning ){NEGATION}{before}\"?{re.escape(value)}\"?(?: branch| milestone)?"
                    )
                    for found in self._take(pattern):
                        self._add(term, value, found)

    def _label_meaning(self, topic: tuple[str, ...]) -> str | None:
        """A label in other words: "PRs that need a rebase" are those labelled "Needs rebase"."""
        asked = stems_in(self._text)
        labels = (label for label in self._values(Term.LABEL) if len(stems_in(label)) > 1) if topic else ()
        return next((label for label in labels if stems_in(" ".join(topic)) <= stems_in(label) <= asked), None)

    def _read_repos(self) -> tuple[str, ...]:
        named: list[str] = []
        repositories = self._catalog.repositories()
        for found in re.finditer(r"(?<![\w/.-])(?:repo:)?([\w-]+(?:\.\w+)*(?:/[\w.-]*\w)?)(?![\w/])", self._text):
            keys = [repository.key for repository in repositories if in_repo(repository.key, found[1])]
            is_topic = "/" not in found[1] and re.search(r"\bmention\w* (?:the )?$", self._text[: found.start()], re.I)
            if keys and found[1].lower() not in words.FILLER and not is_topic:
                self._blank(*found.span())
                named += keys
        return tuple(dict.fromkeys(named))

    def _read_people(self) -> None:
        for term, pattern in role_patterns(self._people):
            for found in self._take(pattern):
                login = found["login"] or ASKER
                self._add(term, self._people.get(login.lower(), login), found)

    def _read_outcomes(self) -> frozenset[Outcome]:
        named = [outcomes for pattern, outcomes in words.STATES for _ in self._take(pattern)]
        # "Open, excluding drafts" narrows; "merged or closed" widens.
        common = frozenset(Outcome).intersection(*named)
        return common if named and common and not re.search(r"\bor\b", self._text, re.I) else frozenset().union(*named)

    def _leftovers(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The words that no rule took: those that stand where a topic does, and the others."""
        topic: list[str] = []
        ignored = [found[0].split()[-1] for found in re.finditer(words.PEOPLE, self._text, re.I)]
        clauses = re.split(r"[,;:]\s|[.!?]\s|\s[-–]\s", self._text)
        # "For the report, how many ..." opens with a clause that asks nothing.
        for clause in [clause for clause in clauses if _ASKS.search(clause)] or clauses:
            for found in re.finditer(r"[^\W_][\w+.-]*\w|[^\W_]", re.sub(r"'\w*", "", clause)):
                word, before, after = found[0].lower(), found.string[: found.start()], found.string[found.end() :]
                if is_conditional(word) and not _PLAIN_TOPIC.search(before):
                    ignored.append(word)
                elif word not in words.FILLER and not re.fullmatch(rf"{_TOPIC_CUE}|{words.PULLS}|all-time|1", word):
                    (topic if _AFTER_CUE.search(before) or _BEFORE_PULLS.match(after) else ignored).append(word)
        return tuple(topic), tuple(ignored)


def is_conditional(word: str) -> bool:
    return not words.CONDITIONAL.isdisjoint(word.split("-")) or (word.isdigit() and word != "1")
