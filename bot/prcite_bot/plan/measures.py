"""What is wanted of the PRs: a list and its order, a count, a statistic or a share, by group or compared."""

from typing import Any

from msgspec.structs import replace

from prcite_bot.plan import logic
from prcite_bot.plan.lexicon import Role
from prcite_bot.plan.logic import CLOSED, MERGED, slot
from prcite_bot.plan.ordering import SORTING, Order
from prcite_bot.plan.sentence import NOUNS, OPEN, Defaults, Sentence
from prcite_bot.plan.tokens import Token
from prcite_index.query.expr import EVERY_PULL, Expr, Or, Query, all_of, conjuncts
from prcite_index.query.fields import Type

_COMPARING = (Role.COMPARE, Role.MORE, Role.FEWER, Role.FASTER, Role.SLOWER)
_CROWDS = ("people", "persons", "folks", "ppl")  # "PRs by people" is no grouping
_RELATIVES = (("that",), ("which",), ("with",), ("having",))
_ADDED_UP = ("size", "additions", "deletions", "commits")  # "who changed the most lines"
_OF_TIME = ("longest", "shortest", "fastest", "quickest", "slowest")
_BEING = ("is", "are", "was", "were", "get", "got", "have", "has", "had")


class Asked:
    """Takes the words that say what is wanted out of a sentence."""

    def __init__(self, sentence: Sentence, defaults: Defaults) -> None:
        self._sentence, self._defaults = sentence, defaults
        self.unused: list[Token] = []
        self.share, self.rate = list(sentence.having(Role.SHARE)), sentence.take(Role.MERGE_RATE)
        for token in sentence.having(Role.COMPARISON):  # with no number, "more than" compares two sets of PRs
            token.role = Role.VERSUS if token.detail in ("<", ">") and "than" in token.text else token.role
        self.comparing = list(sentence.having(*_COMPARING, Role.VERSUS))

    def read(self) -> dict[str, Any]:
        sentence = self._sentence
        order = Order(sentence)
        options: dict[str, Any] = {"limit": order.limit} if order.limit else {}
        extremes = list(sentence.having(Role.MOST, Role.LEAST))
        for token in sentence.having(Role.SORT):  # "the biggest contributors"
            if token.detail == "size-desc" and (noun := sentence.beside(token, 1).cue) and noun.type is Type.PERSON:
                token.role = Role.MOST
                extremes.append(token)
        is_bare_noun = len(sentence.tokens) == 1 and self._defaults.is_ranking  # "what about reviewers?"
        group = self._group(bool(extremes) or is_bare_noun)
        number = self._number(order.is_asked)
        counts, statistics = sentence.take(Role.COUNT), sentence.take(Role.STATISTIC)
        steps, sorts = sentence.take(Role.STEP), sentence.take(Role.SORT)
        number = number or (self._defaults.measured if statistics else "")  # "the mean instead"
        self.unused += [token for token in extremes if token.role is Role.LEAST and sorts]
        self.unused += [
            token for token in sentence.having(Role.CUE) if token.detail == "author" and self._is_described(token)
        ]
        is_chart = bool(sentence.take(Role.CHART))
        sentence.take(Role.MOST, Role.LEAST, Role.LIST, Role.WHO, Role.DISTINCT, *_COMPARING)
        is_rising = any(token.detail == "*-asc" for token in sorts)
        if is_rising or any(token.role in (Role.LEAST, Role.FEWER, Role.FASTER) for token in extremes + self.comparing):
            options["ascending"] = True
        if steps or (is_chart and not group and not self.comparing):
            self.unused += steps if "by" in group else []
            group |= {} if "by" in group else {"by": "date", "step": steps[0].detail or None if steps else None}
        is_counted = not (number or self.share or self.rate)
        options |= self._as_backlog(group) if is_counted and (steps or is_chart) else group
        self.unused += self._ambiguous_states() if steps or self.comparing else []
        if number and (statistics or group or not (extremes or sorts or order.is_asked)):
            is_total = (counts or (group and extremes and number in _ADDED_UP)) and not statistics
            is_total = is_total and not number.startswith("time")
            measure = statistics[-1].detail if statistics else "sum" if is_total else "median"
            return options | {"measure": measure, "of": number}
        # A trend tells its average, and a ranking doesn't. "Who usually reviews" asks for none.
        averages = [token for token in statistics if token.detail == "mean" or token.text.lower() == "median"]
        self.unused += statistics if not group else [] if steps or not is_counted else averages
        if group or (counts and not (sorts or number)):
            self.unused += [] if group else extremes
            return {"measure": "count"} | options
        sorting = order.options(sorts, extremes, number)
        self.unused += [] if sorting or order.limit else extremes  # "the top 10" are the first ten
        return options | sorting

    def _as_backlog(self, group: dict[str, Any]) -> dict[str, Any]:
        """ "The backlog per month" is what was open then, and not what is open now by its month of opening."""
        sentence = self._sentence
        named = [token for token in sentence.tokens if token.expr == OPEN and _is_of_then(token)]
        if not named or group.get("by") != "date":
            return group
        sentence.drop(*named)
        self.unused += [token for token in sentence.tokens if token.period]
        return group | {"by": "open-on"}

    def _ambiguous_states(self) -> list[Token]:
        """ "Opened and closed per month" are two trends, and "were open each month" is a backlog."""
        sentence, links = self._sentence, (Role.AND, Role.OR, Role.VERSUS)
        return [
            token
            for token in sentence.tokens
            if (token.expr == OPEN and token.follows("were", "was"))
            or (
                token.detail == "open"
                and sentence.beside(token, 1).role in links
                and sentence.beside(token, 1, links).verb
            )
        ]

    def _group(self, is_ranking: bool) -> dict[str, Any]:
        """ "By author", "top reviewers", "who reviews the most"; and "how many people", which counts the groups."""
        sentence = self._sentence
        for token in sentence.having(Role.CUE):
            before, field = sentence.beside(token, -1, (Role.DISTINCT,)), token.cue
            is_of_pulls = any(other.role in NOUNS for other in sentence.tokens[: sentence.tokens.index(token)])
            is_ranked = (before.role is Role.MOST and not is_of_pulls) or token.follows("which")
            key = "path" if token.detail == "files" and is_ranked else ""
            if not field or not (key or field.is_groupable) or before.role is Role.NOT:
                continue
            is_plain = not token.follows("with", "have", "has", "a") and not token.text.lower().endswith("ed")
            is_counted = before.role is Role.COUNT or sentence.beside(token, -1).role is Role.DISTINCT
            if is_counted and is_plain and not token.follows("by", "per", "each"):
                sentence.drop(token)
                return {"measure": "distinct", "of": self._deed(before) or field.key}
            is_split = token.follows("per", "each", "which", "what") or token.lead[-1:] == ("by",)
            if is_plain and (
                is_ranking or (is_split and token.text.lower() not in _CROWDS and not self._is_described(token))
            ):
                deed = self._deed(token) if field.key == "author" else ""
                sentence.drop(token)
                return {"by": key or deed or field.key}
        who = next(sentence.having(Role.WHO), None)
        is_asking = who and (is_ranking or not any(sentence.having(Role.SORT, Role.VERSUS, *_COMPARING)))
        if who and is_asking and (is_ranking or sentence.beside(who, -1).role in (Role.STOP, Role.COMMA, Role.AND)):
            return {"by": self._deed(who) or "author"}
        return (
            {"by": "author"} if is_ranking and self._is_bare_ranking() and not any(sentence.having(Role.STEP)) else {}
        )

    def _is_described(self, noun: Token) -> bool:
        """ "By people who ..." says something of them, which no field holds."""
        after = self._sentence.beside(noun, 1)
        is_aged = after.expr is not None and slot(after.expr) == "age" and not after.lead
        return after.role in (Role.UNKNOWN, Role.WHO) or after.lead[:1] in _RELATIVES or is_aged

    def _is_bare_ranking(self) -> bool:
        """ "Leaderboard for 2020" and "most PRs opened" rank authors."""
        return any(
            token.text.lower().startswith(("lead", "rank", "league", "hall"))
            or (self._sentence.beside(token, 1).role is Role.PULLS and token.text.lower() == "most")
            for token in self._sentence.having(Role.MOST)
        )

    def _deed(self, subject: Token) -> str:
        """What the people who are ranked did. In "who has the most merged PRs" they wrote them."""
        sentence = self._sentence
        for token in sentence.having(Role.VERB):
            verb = token.verb
            if verb and verb.doer and not verb.date and sentence.beside(token, 1).role not in (Role.PULL, Role.PULLS):
                sentence.drop(token)
                return verb.doer
            if (
                verb
                and verb.doer
                and sentence.beside(token, -1, (Role.STATISTIC,)) is subject
                and not token.follows("by", "of", "with")
            ):
                sentence.drop(*([] if verb.date else [token]))
                return verb.doer
        return ""

    def _number(self, is_sorted: bool) -> str:
        """The field that is averaged or sorted by."""
        sentence = self._sentence
        timing = list(sentence.having(Role.HOW_LONG, Role.FASTER, Role.SLOWER))
        timing += [token for token in sentence.having(Role.MOST, Role.LEAST) if token.text.lower() in _OF_TIME]
        is_measured = (
            timing or is_sorted or any(sentence.having(Role.STATISTIC, Role.MOST, Role.LEAST, Role.SORT, Role.COUNT))
        )
        for token in sentence.having(Role.CUE, Role.VERB):
            key = token.verb.counts if token.verb else token.detail if token.cue and token.cue.unit else ""
            before = sentence.beside(token, -1, (Role.COUNT,) if token.verb else ())
            after = sentence.beside(token, 1)
            is_named = (
                before.role in (Role.MOST, Role.LEAST)
                or (token.verb and before.role is Role.STATISTIC)
                or (sentence.beside(token, -1).role is Role.COUNT and token.text.lower().endswith("s"))
                or token.lead[-1:] == ("by",)
                or token.follows(*SORTING)
                or (after.role in (Role.MOST, Role.LEAST) and sentence.beside(after, 1).role not in NOUNS)
            )
            is_adjective = after.role is Role.PULLS and not after.lead
            if token.cue and not is_adjective:  # as it is in "how many big PRs"
                is_named = is_named or before.role is Role.COUNT or any(sentence.having(Role.STATISTIC))
            if key.startswith("time") or (key and is_measured and is_named):
                sentence.drop(*(unit for unit in sentence.having(Role.CUE) if unit.detail == key))  # "size in lines"
                sentence.drop(token, *sentence.having(Role.HOW_LONG))
                sentence.drop(*(word for word in sentence.tokens if word.detail == "touch"), *self._waiting())
                return key
        verb = next((word for word in sentence.having(Role.VERB) if word.verb and word.verb.takes), None)
        reply = next((word for word in sentence.having(Role.VERB) if word.detail == "reply"), None)
        is_of_merged = self._defaults.date == "merged" and not any(sentence.having(Role.VERB, Role.CUE))
        if not timing or not (verb or reply or is_of_merged):
            return ""
        sentence.drop(*sentence.having(Role.HOW_LONG), *self._waiting())
        if awaited := reply or verb:  # "before merge", "until the first reply"
            ending = sentence.beside(awaited, -1)
            is_ending = ending.detail == "<=date" or (reply and ending.text.lower() == "first")
            sentence.drop(*filter(None, [reply]), *([ending] if is_ending else []))
        for word in sentence.having(Role.VERB):
            word.lead = tuple(lead for lead in word.lead if lead != "to")
        return "time-to-response" if reply else verb.verb.takes if verb and verb.verb else "time-to-merge"

    def _waiting(self) -> list[Token]:
        """Beside a measure of time, "people wait" and "time" say nothing more."""
        sentence = self._sentence
        waits = [word for word in sentence.tokens if word.detail in ("wait", "time")]
        subjects = (sentence.beside(word, -1, (Role.STATISTIC,)) for word in waits)
        return waits + [word for word in subjects if word.cue and word.detail == "author"]


def _is_of_then(state: Token) -> bool:
    return state.text.lower() == "backlog" or state.follows("were", "was")


def take_part(sentence: Sentence, share: list[Token]) -> Expr | None:
    """In "what share of A are B", B starts at the last "are"; failing that it is the last condition."""
    start = sentence.tokens.index(share[0])
    has_whole_first = any(token.expr for token in sentence.tokens[:start])
    sentence.drop(*share)
    rest = sentence.tokens[start:]
    being = [token for token in rest if token.follows(*_BEING) or token.text.lower().startswith(("got ", "get "))]
    conditions = [token for token in rest if token.expr and slot(token.expr) not in ("created", "merged", "closed")]
    if not conditions:
        return None
    among = [token for token in conditions[1:] if token.follows("among", "in", "across")]
    if among and not being and not has_whole_first:  # "the share of drafts among open PRs"
        end = sentence.tokens.index(among[0])
        part, sentence.tokens[start:end] = logic.compose(Sentence(sentence.tokens[start:end]))
        return part
    first = being[-1] if being else rest[0] if has_whole_first else conditions[-1]
    if sentence.beside(first, -1).role is Role.NOT:
        first = sentence.beside(first, -1)
    at = sentence.tokens.index(first)
    part, left = logic.compose(Sentence(sentence.tokens[at:]))
    # A date belongs to the whole: "what share were drafts in 2022".
    dates = [item for item in conjuncts(part) if slot(item) in ("created", "merged", "closed")]
    sentence.tokens[at:] = [*left, *(Token(Role.CONDITION, "", expr=item) for item in dates)]
    part = all_of(item for item in conjuncts(part) if item not in dates)
    if any(slot(item) != "created" for item in dates) and slot(part) == "state":
        sentence.tokens.append(Token(Role.UNKNOWN, share[0].text))  # merged in 2022, of which PRs?
    return None if part == EVERY_PULL else part


def as_share(query: Query, part: Expr | None, asked: Asked) -> Query:
    if asked.rate:
        kept = (item for item in conjuncts(query.where) if slot(item) != "state")
        return replace(query, where=all_of([*kept, CLOSED]), measure="share", part=MERGED, of=None)
    return replace(query, measure="share", part=part, of=None) if part else query


def with_sides(query: Query, is_polar: bool) -> Query:
    choices = [item for item in conjuncts(query.where) if isinstance(item, Or)]
    if len(choices) != 1 or query.step:
        return query
    where = all_of(item for item in conjuncts(query.where) if item != choices[0])
    measure = "count" if query.measure == "list" else query.measure
    is_polar = is_polar and len(choices[0].items) == 2
    return replace(query, where=where, sides=choices[0].items, measure=measure, by=None, is_polar=is_polar)
