"""What a question asks of PRs that are named, or that the conversation is about."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property

from msgspec.structs import replace

from prcite_bot.plan import issue_questions, people
from prcite_bot.plan.aspects import aspect_of
from prcite_bot.plan.intents import ABOUT_ONE_PULL, ABOUT_THE_THREAD, PULL_MASK, Intent
from prcite_bot.plan.judging import STATEMENT, SURE, Judge, after_statement, asking_clauses
from prcite_bot.plan.lexicon import word_list
from prcite_bot.plan.logic import slot
from prcite_bot.plan.plans import (
    Ask,
    Aspect,
    Await,
    Card,
    Check,
    Context,
    Lookup,
    Plan,
    Refusal,
    Search,
    Several,
    Similar,
    Which,
    by_key,
)
from prcite_bot.plan.readings import BEFORE_A_CHECK, WEAK, WHY, readings, ruled_out
from prcite_bot.plan.references import PRONOUN
from prcite_bot.plan.thread_questions import comment_ask, news_ask, thread_ask, without_title
from prcite_bot.plan.vocabulary import plain_wordings, tokens, unmasked, wording_of, words_only_of
from prcite_bot.plan.yes_no import is_polar, link_asked, read_check
from prcite_index.model.record import Outcome, PullRequest
from prcite_index.query.expr import atoms
from prcite_index.query.issues import issues_fixed_by
from prcite_index.query.lookup import Match
from prcite_index.search.words import topic_words
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term

_ALTERNATIVES = re.compile(r" or (?:is|was|are|has|does|just)\b", re.I)
_STORIES = ABOUT_THE_THREAD | {Intent.TIMELINE}
_SOMEONE = re.compile(r"\b(?:he|she|him|his|her)\b", re.I)
_SEVERAL = re.compile(rf"{PULL_MASK}(?:(?:,| and|, and| &| n| or) {PULL_MASK})+")
_COMPARING = re.compile(r"diff|compar|\bvs\b|versus|same", re.I)
_WHICH_PULL = re.compile(
    r"\b(?:(?:which|wich|what|whats|find|to|from|of) (?:the |a )?(?:pr|pull request|pull)|pr number)\b", re.I
)
_CLAUSE_END = re.compile(
    r"(?:(?:[,;:!.]+|(?<=\?)| [-–—]) +(?:(?:and|also|plus|oh|btw|so|but),? )*"
    r"| (?:and|n|[+&]|plus|as well as|(?:along|together) with) (?:also )?)(?=\S)"
    r"|(?<=\w) (?:also|btw) (?=wh|how)",
    re.I,
)
_ASKS_SOMETHING = re.compile(
    r"\W*(?:(?:on|in|to|into|onto|against|for|by|under|from) (?=wh))?"
    r"(?:wh\w+|how|is|was|did|does|has|are|were|any\w*|(?:tell|remind) me|if|whether)\b",
    re.I,
)
_OF_THE_PULL = frozenset({"it", "its", "this", "that", "new", "since", "were"})  # as in "and its labels"
# The statement before it says which event is meant.
_WHEN_WAS_THAT = re.compile(
    rf"^(?:.*[,.!] )?([^,.!?]*{PULL_MASK}[^,.!?]*)[,.!] +"
    r"(?:when|how long ago) (?:was|did) (?:that|this|it)(?: happen)?\W*$",
    re.I,
)
_WISH = re.compile(r"\b(?:need|want|like|know|tell|give)\b", re.I)
_NO_FIELD = frozenset({Intent.SAME, Intent.ACTION, Intent.COMPARE})
_BESIDE_AN_OPEN_QUESTION = frozenset({
    Intent.AUTHOR, Intent.MERGED_AT, Intent.CREATED_AT, Intent.MERGED_BY, Intent.LABELS, Intent.MILESTONE, Intent.SIZE,
})  # fmt: skip
_MOST_CLAUSES = 6


def clauses_of(text: str) -> list[str]:
    return [clause for clause in _CLAUSE_END.split(text) if tokens(clause)]


def written(match: Match) -> str:
    """A PR that a condition speaks of, as the query syntax names it."""
    if match.is_of_an_issue or not match.entries:
        return f"issue #{match.reference.value}"
    entry = match.likeliest[0]
    return entry.pull.name if entry.pull.repo else entry.key


class PullReader:
    def __init__(self, context: Context, catalog: Catalog, judge: Judge, today: date) -> None:
        self.context, self.judge, self._catalog, self._today = context, judge, catalog, today

    @cached_property
    def shown(self) -> list[Entry]:
        """The last answer's PRs and issues."""
        return [entry for key in self.context.pulls if (entry := self._catalog.both.by_key(key))]

    def of_shown(self, masked: str, entries: Sequence[Entry]) -> Plan:
        """`entries` are those that it may be about."""
        matches = [Match(by_key(entry.key)[0], (entry,)) for entry in entries[:1]]
        plan = self.read(masked, matches)
        if len(entries) == 1 or not isinstance(plan, Lookup):
            return plan
        return Which(tuple(entry.key for entry in entries), replace(plan, pulls=()))

    def thread_of_shown(self, text: str) -> Lookup | None:
        """After an answer about one PR, "what's left?" and "what's ana's take?" ask for no list."""
        last = self.context.plan
        is_one = isinstance(last, Search | Card) or (isinstance(last, Lookup) and len(last.pulls) == 1)
        if not (is_one and self.shown) or self.context.choosing or len(clauses_of(text)) > 1:
            return None
        pull, logins = self.shown[0].pull, self.judge.logins
        if self._plain_check(text, pull):
            return None
        self.judge.logins = logins | people.participants_named(text, pull)
        if ask := news_ask(text, pull, self.judge, self._catalog, self._today) or thread_ask(text, pull, self.judge):
            return Lookup(by_key(self.shown[0].key), (self._of_the_same(ask, text),))
        self.judge.logins = logins
        return None

    def issue_of_shown(self, text: str) -> Lookup | None:
        """ "Is it fixed?" after an answer about an issue, and "is the issue closed?" after one about its PR."""
        is_one = isinstance(self.context.plan, Lookup | Card | Search | Await) or len(self.shown) == 1
        if not (is_one and self.shown) or self.context.choosing:
            return None
        entry, masked = self.shown[0], issue_questions.ITS_ISSUE.sub(PULL_MASK, text, count=1)
        if entry.pull.is_issue:
            is_asked = masked != text or issue_questions.goes_on(text, self.judge)
        elif is_asked := masked != text and issue_questions.asks_more_than_which(masked, self.judge):
            closed = issues_fixed_by(entry.pull, self._catalog)
            if len(closed) != 1:
                return None
            entry = next(one for one in self._catalog.issues.by_number(closed[0][0].number) if one.pull == closed[0][0])
        if not is_asked or len(self.judge.subjects(issue_questions.without_concerns(masked))) > (masked != text):
            return None
        plan = self.of_shown(masked, [entry])
        return plan if isinstance(plan, Lookup) else None

    def _of_the_same(self, ask: Aspect, text: str) -> Aspect:
        """ "Did he change his mind?" is of whom the last question was."""
        last = self.context.plan
        earlier = [one.people for one in last.asks if isinstance(one, Aspect)] if isinstance(last, Lookup) else []
        return replace(ask, people=earlier[0]) if earlier and not ask.people and _SOMEONE.search(text) else ask

    def check_of_shown(self, text: str) -> Lookup | None:
        """ "Did luke ack it?" names a subject, yet is no search."""
        is_one = len(self.shown) == 1 or isinstance(self.context.plan, Lookup | Search)
        if not (is_one and is_polar(text)) or len(clauses_of(text)) > 1:
            return None
        where = read_check(text, self.shown[0].pull, [], self._catalog, self._today, self.judge)
        return Lookup(by_key(self.shown[0].key), (Check(where),)) if where else None

    def read(self, masked: str, matches: list[Match], text: str = "") -> Plan:
        """`text` is the question before its references were masked."""
        if len(matches) == 1 and (comment := comment_ask(text, masked, self.judge)):
            return Lookup((matches[0].reference,), (comment,))
        asked = re.sub(r"```.*?(?:```|\Z)", " ", masked, flags=re.S)
        pull = _first_pull(matches)
        if pull:
            asked = without_title(asked, pull)
            self.judge.logins |= people.participants_named(asked, pull)
        if several := self._apart(asked, matches):
            return several
        if tied := issue_questions.tie_asked(asked, matches):
            return tied
        is_of_each = _SEVERAL.search(asked) and "same" not in tokens(asked)
        is_concern = pull and pull.is_issue and issue_questions.concern_in(asked)
        if not (is_of_each or is_concern) and (checked := self._check_among(asked, matches)):
            return checked
        distinct = {tuple(entry.key for entry in match.entries) or match.reference: match for match in matches[::-1]}
        references = tuple(match.reference for match in matches if match in distinct.values())
        # To the classifier, "who wrote #1 and #2" is the question "who wrote #1".
        single = asked if _COMPARING.search(asked) else _SEVERAL.sub(PULL_MASK, asked)
        if not is_concern and (again := self._again(single)):
            return replace(again, pulls=tuple(dict.fromkeys(references)))
        asks = self._asks(single, matches)
        if any(isinstance(ask, Aspect) and ask.intent is Intent.ACTION for ask in asks):
            return Refusal("action")
        if re.search(rf"{PULL_MASK} or {PULL_MASK}", asked):
            asks = tuple(replace(ask, of_any=True) if isinstance(ask, Check) else ask for ask in asks)
        return Lookup(tuple(dict.fromkeys(references)), asks)

    def _asks(self, asked: str, matches: list[Match]) -> tuple[Ask, ...]:
        pull, asked = _first_pull(matches), _WHEN_WAS_THAT.sub(r"when \1", asked)
        if pull and pull.is_issue:
            if own := self._issue_asks(asked, matches):
                return own
            asked = issue_questions.as_of_a_pull(asked)
        is_of_an_issue = any(match.via is Term.CLOSES for match in matches)
        if pull and not is_of_an_issue and (check := self._plain_check(asked, pull)):
            return _with_reason(check, pull)
        if pull and (news := news_ask(asked, pull, self.judge, self._catalog, self._today)):
            return (news,)
        if asks := self._two_asks(asked, pull):
            return asks
        ask = self._one_ask(asked, matches)
        return _with_reason(ask, pull) if pull and isinstance(ask, Check) else (ask,)

    def _issue_asks(self, asked: str, matches: list[Match]) -> tuple[Ask, ...]:
        """Empty where the words ask nothing that only an issue can be asked."""
        clauses = [clause for clause in clauses_of(asked) if _ASKS_SOMETHING.match(clause.removeprefix(PULL_MASK))]
        read = {clause: issue_questions.ask_of(clause, self.judge) for clause in clauses[:_MOST_CLAUSES]}
        if len(read) < 2 or not any(read.values()):
            ask = next(filter(None, read.values()), None) or issue_questions.ask_of(asked, self.judge)
            return (ask,) if ask else ()
        asks = (ask or self._clause_ask(clause, _first_pull(matches)) for clause, ask in read.items())
        return tuple(dict.fromkeys(filter(None, asks)))

    def _plain_check(self, asked: str, pull: PullRequest) -> Check | None:
        """One that needs no model. A loose word, or a date with no verb, may be read as a condition that it is not."""
        is_one = len(asking_clauses(asked)) < 2 and " " not in "".join(after_statement(asked))
        is_plain = is_polar(asked) and is_one and not _ALTERNATIVES.search(asked)
        is_plain = is_plain and words_only_of(BEFORE_A_CHECK).isdisjoint(tokens(asked))
        check = self._check(asked, pull) if is_plain else None
        fields = {slot(atom) for atom in atoms(check.where)} if check else set()
        is_close = fields == {"state"} and plain_wordings().get(wording_of(asked)) is Intent.PROGRESS  # "is it close?"
        return None if is_close or fields & {"created", "updated"} else check

    def _check_among(self, asked: str, matches: list[Match]) -> Lookup | None:
        """ "Does #1 replace #2?" is a check on the first. After "is it ...", every PR that is named is another one."""
        subject, others = matches[:1], matches[1:]
        if len(matches) == 1 and self.shown and PRONOUN.search(asked.partition(PULL_MASK)[0]):
            subject, others = [Match(by_key(self.shown[0].key)[0], (self.shown[0],))], matches
        if not others or not (pull := _first_pull(subject)):
            return None
        where = read_check(asked, pull, [written(match) for match in others], self._catalog, self._today, self.judge)
        return Lookup((subject[0].reference,), (Check(where),)) if where else None

    def _again(self, single: str) -> Lookup | Card | Similar | Await | None:
        """The last question, of another PR: "and #107?", or a bare number after "which PR do you mean?"."""
        last = self.context.plan
        only_names = not set(tokens(single)) - {PULL_MASK.lower(), "?"}
        was_open = only_names and (self.context.choosing or not self.context.pulls)
        if isinstance(last, Card | Similar | Await):
            return last if was_open and not last.pulls else None
        asks = last.asks if isinstance(last, Lookup | Search) else ()
        if asks and (was_open or self.judge.odds(single).best(ABOUT_ONE_PULL | {Intent.ACTION}) is Intent.SAME):
            return Lookup(asks=asks)
        return None

    def _apart(self, asked: str, matches: list[Match]) -> Several | None:
        """ "Who wrote #1, and when was #2 merged?" """
        clauses = clauses_of(asked)
        if len(matches) != 2 or len(clauses) != 2:
            return None
        if not all(clause.count(PULL_MASK) == 1 and _ASKS_SOMETHING.match(clause) for clause in clauses):
            return None
        pairs = zip(clauses, matches, strict=True)
        return Several(tuple(Lookup((match.reference,), self._asks(clause, [match])) for clause, match in pairs))

    def _check(self, asked: str, pull: PullRequest | None) -> Check | None:
        where = (
            pull and asked.count(PULL_MASK) < 2 and read_check(asked, pull, [], self._catalog, self._today, self.judge)
        )
        return Check(where) if where else None

    def _one_ask(self, asked: str, matches: list[Match]) -> Ask:
        pull = _first_pull(matches)
        # "Which PR closed issue 5?" asks nothing of the PR but which it is.
        is_indirect = any(match.via or match.reference.kind not in ("number", "key") for match in matches)
        only_names = not set(tokens(asked)) - {PULL_MASK.lower(), "?"}
        if only_names or (is_indirect and _WHICH_PULL.search(asked) and not re.match("who|when", asked)):
            return Aspect(Intent.PURPOSE)
        reading = thread_ask(asked, pull, self.judge) if pull else None
        if reading and reading.intent in ruled_out(asked, self.judge):
            reading = None
        # What comes before the question, or is its other half, is no condition: "it has 3 ACKs, is it close?"
        if reading and (reading.intent in BEFORE_A_CHECK or is_polar(asked) or len(clauses_of(asked)) > 1):
            return reading
        if not any(match.via is Term.CLOSES for match in matches) and (check := self._check(asked, pull)):
            return check
        is_question = _ASKS_SOMETHING.match(asked) or asked.startswith(PULL_MASK)  # and not "revert #12"
        if is_question and (link := link_asked(asked, self._catalog, self._today)):
            return aspect_of(link, asked)
        if reading and pull and pull.outcome is not Outcome.MERGED:
            return reading
        allowed = ABOUT_ONE_PULL | {Intent.ACTION}
        allowed -= {Intent.COMPARE} if asked.count(PULL_MASK) < 2 else set()
        intent, otherwise = readings(asked, self.judge, allowed, pull, bool(self.judge.logins))
        if intent is Intent.SAME:
            return Aspect(Intent.PURPOSE)
        return aspect_of(intent, asked, self.judge.people, otherwise)

    def _two_asks(self, asked: str, pull: PullRequest | None) -> tuple[Ask, ...]:
        """Each clause of "who wrote it, and is it still a draft?" by itself. Empty unless two ask something."""
        clauses = clauses_of(asked)
        if not 1 < len(clauses) <= _MOST_CLAUSES or (_COMPARING.search(asked) and asked.count(PULL_MASK) > 1):
            return ()
        # "Is it merged and labelled bug?" is one question.
        if sum(bool(_ASKS_SOMETHING.match(clause)) for clause in clauses) < 2 and self._check(asked, pull):
            return ()
        pairs = [(clause, self._clause_ask(clause, pull)) for clause in clauses]
        read = [ask for _, ask in pairs if ask]
        if any(isinstance(ask, Aspect) and ask.intent in _STORIES for ask in read):
            # "It is a draft again?? What happened?" and "why isn't it in, seems simple" each ask one thing.
            rest = [ask for clause, ask in pairs if ask and not _is_a_remark(clause, ask)]
            if len(rest) == 1 < len(read):
                return (rest[0],)
            read = rest
        asks = tuple({ask.intent if isinstance(ask, Aspect) else ask: ask for ask in read}.values())
        # Beside an open question, a vague clause is more likely part of it: "why the lock, is it needed?"
        intents = [ask.intent for ask in asks if isinstance(ask, Aspect)]
        is_one = Intent.DETAIL in intents and not (set(intents) & _BESIDE_AN_OPEN_QUESTION or len(intents) < len(asks))
        return asks if len(asks) > 1 and not is_one else ()

    def _clause_ask(self, clause: str, pull: PullRequest | None) -> Ask | None:
        """None for a greeting, a bare reference, or the reason for asking."""
        words = re.sub(rf"^\W*(?:{PULL_MASK}|if so)", "", clause)
        is_question = _ASKS_SOMETHING.match(words) and len(words.split()) > 1
        if (STATEMENT.match(clause) and not clause.endswith("?")) or not (is_question or topic_words(unmasked(clause))):
            return None
        masked = clause if PULL_MASK in clause else _with_subject(clause)
        if check := self._check(masked, pull):
            return check
        if link := link_asked(masked, self._catalog, self._today):
            return aspect_of(link, masked)
        subjects, odds = self.judge.subjects(clause), self.judge.odds(masked)
        if pull and WHY.fullmatch(clause.strip(" ?")) and pull.outcome is not Outcome.MERGED:
            return Aspect(Intent.WHY_CLOSED)  # a bare "why?" after "it got closed"
        if not is_question and (_is_personal(clause) or len(subjects) > 1):
            return None
        logins = [
            login for word, login in self.judge.logins.items() if word in clause.lower() or _SOMEONE.search(clause)
        ]
        intent, _ = readings(masked, self.judge, ABOUT_ONE_PULL - _NO_FIELD, pull, bool(logins))
        # A clause that is no question, and has a word that no such request has, is more likely a remark.
        if not is_question and (intent is Intent.DETAIL or odds[intent] < (SURE if subjects else WEAK)):
            return None
        return aspect_of(intent, masked, logins)


def _with_reason(check: Check, pull: PullRequest) -> tuple[Ask, ...]:
    """ "Has it stalled?" gets its yes or no, and then why."""
    is_of_a_stall = pull.outcome is not Outcome.MERGED and any(atom.field == "idle" for atom in atoms(check.where))
    return (check, Aspect(Intent.PROGRESS)) if is_of_a_stall else (check,)


def _is_personal(clause: str) -> bool:
    """The asker speaks of themselves, and wishes for nothing."""
    words = tokens(clause)
    opens = words[0] in word_list("asides", "openers") - _OF_THE_PULL or not {"i", "we"}.isdisjoint(words[:3])
    return opens and not _WISH.search(clause)


def _is_a_remark(clause: str, ask: Ask) -> bool:
    """Beside a question about the thread, which tells what the PR is and where it stands anyway."""
    intent = ask.intent if isinstance(ask, Aspect) else None
    is_vague = intent in (Intent.PURPOSE, Intent.STATUS) and not _ASKS_SOMETHING.match(clause)
    return is_vague or (intent not in _STORIES and bool(STATEMENT.match(clause)))


def _first_pull(matches: list[Match]) -> PullRequest | None:
    return matches[0].likeliest[0].pull if matches and matches[0].entries else None


def _with_subject(clause: str) -> str:
    """The classifier has learnt from questions that name their PR."""
    masked, count = re.subn(r"\b(?:it|this one|that one|this pr|that pr)\b", PULL_MASK, clause, count=1, flags=re.I)
    return masked if count or _ASKS_SOMETHING.match(clause) else f"{PULL_MASK} {clause}"
