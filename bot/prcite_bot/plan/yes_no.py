"""A yes-or-no question is a condition, checked on one PR."""

import re
from datetime import date

from prcite_bot.plan import logic, values
from prcite_bot.plan.intents import Intent
from prcite_bot.plan.judging import SURE, Judge
from prcite_bot.plan.lexicon import Names, Role
from prcite_bot.plan.lists import bind, prepare
from prcite_bot.plan.logic import MERGED, slot
from prcite_bot.plan.people import participant
from prcite_bot.plan.sentence import ASKER, Defaults, Sentence
from prcite_bot.plan.tokens import Token, tokenise, without_fillers
from prcite_index.model.record import PullRequest
from prcite_index.query.expr import EVERY_PULL, And, Between, Expr, Has, Is, Not, Or, all_of, atoms
from prcite_index.query.fields import FIELDS, Type
from prcite_index.store.catalog import Catalog

_AUXILIARY = r"(?:is|was|were|are|did|does|do|has|have|had)(?:n'?t)?"
_POLAR = re.compile(
    rf"(?:^|[,;:.!?-] |#N )\W*(?:(?:and|so|but|ok|hey|hi|also|btw|wait)\W+)*(?:{_AUXILIARY}|any\w*|am i)\b"
    rf"|\b(?:if|whether)\b|\b(?:right|correct|yes|no|yeah|{_AUXILIARY} it)\W*$",
    re.I,
)
_OPEN_QUESTION = re.compile(r"\b(?:wh(?:o|om|ose|at|ich|en|ere|y)|how|wat)(?:'?s)?\b", re.I)
_CLEFT = re.compile(r"\b(?:was|is) (?:it (\S+)|(\S+) the (?:one|person)) (?:who|that)\b", re.I)
_SUBJECT_WORDS = (
    Role.PULL,
    Role.PULLS,
    Role.BOTH,
    Role.EITHER,
    Role.THOSE,
    Role.NARROW,
    Role.SWAP,
    Role.WIDEN,
    Role.LIFT,
    Role.HIS,
)
_VERSION = re.compile(r"v?\d+(?:\.(?:\d+|x))+")
_LINKS = {
    "replaces": Intent.SUCCESSORS, "reverts": Intent.REVERTS, "backports": Intent.BACKPORTS,
    "depends-on": Intent.DEPENDENCIES, "follows-up": Intent.FOLLOW_UPS,
}  # fmt: skip
_PEOPLE = (Intent.APPROVERS, Intent.REVIEWERS, Intent.OBJECTORS)
# The classifier's aspects that speak of each field.
_ASPECTS = {
    "state": (Intent.STATUS, Intent.MERGED_AT), "is:draft": (Intent.STATUS,), "label": (Intent.LABELS,),
    "milestone": (Intent.MILESTONE,), "base": (Intent.BRANCH,), "author": (Intent.AUTHOR,), "size": (Intent.SIZE,),
    "created": (Intent.CREATED_AT,), "merged": (Intent.MERGED_AT,), "closed": (Intent.CLOSED_AT,),
    "merged-by": (Intent.MERGED_BY,), "replaces": (Intent.SUCCESSORS,), "replaced-by": (Intent.SUCCESSORS,),
    "depends-on": (Intent.DEPENDENCIES,), "backports": (Intent.BACKPORTS,), "reverts": (Intent.REVERTS,),
    **dict.fromkeys(("acked-by", "approved-by", "nacked-by", "reviewed-by", "commenter"), _PEOPLE),
}  # fmt: skip
_UNDOING = re.compile(
    r"un\w|dis\w|re(?:tract|vok|mov|open|scind)|withdr|los[et]|almost|nearly|accident|twice|suppos", re.I
)
_STORIES = ("is:ready", "is:waiting-on-author")
_ONLY = re.compile(r"\b(?:only|solely|nothing but|just(?! (?:now|get|got|been)))\b", re.I)
_MOST_STRANGE = 2
_ISSUE = re.compile(r"(?:fix|fixes|fixed|close|closes|resolve|resolves|solve|solves|address|addresses)", re.I)


def is_polar(masked: str) -> bool:
    return bool(_POLAR.search(masked)) and not _OPEN_QUESTION.search(_uncleft(masked))


def _uncleft(masked: str) -> str:
    """ "Was it ana who wrote it?" is "did ana write it?"."""
    return _CLEFT.sub(r"did \1\2", masked)


def link_asked(masked: str, catalog: Catalog, today: date) -> Intent | None:
    """A word for a link, with nothing else that means anything, needs no model: "did anyone redo #12?"."""
    tokens = without_fillers(tokenise(masked, catalog, today, with_spans=False))
    rest = [token for token in tokens if token.role not in (Role.PULL, Role.PULL_NAMED, Role.STOP, Role.COMMA)]
    rest = [token for token in rest if not (_VERSION.fullmatch(token.text) or "base" in token.values)]
    return _LINKS.get(rest[0].detail) if len(rest) == 1 and rest[0].cue and not rest[0].follows("when") else None


def read_check(
    masked: str, pull: PullRequest, others: list[str], catalog: Catalog, today: date, judge: Judge | None = None
) -> Expr | None:
    """The first PR in `masked` is the subject, and `others` are the rest.

    None unless every word is understood, or `judge` bears out a reading that leaves a few strange ones out.
    """
    if _OPEN_QUESTION.search(masked := _uncleft(masked)):
        return None
    catalog = catalog.issues if pull.is_issue else catalog
    tokens = tokenise(masked, catalog, today, lambda word: participant(word, pull), with_spans=False)
    sentence = prepare(tokens)
    has_loose_words = any(sentence.having(Role.LIST_FILLER))
    sentence = Sentence(without_fillers(sentence.tokens))
    has_loose_label = any(_is_loose_label(sentence, token) for token in sentence.having(Role.VALUE))
    _take_subject(sentence, others)
    if _asks_of_a_release(sentence, pull) or has_loose_label:
        return None
    bind(sentence, Names.of(catalog), Defaults(person=""), others)
    strange = sentence.take(Role.UNKNOWN)
    for token in sentence.having(Role.COMPARISON):  # "it sits under the 1.2 milestone"
        sentence.drop(*([token] if token.text.lower() == "under" else []))
    _read_being_in(sentence)
    logic.settle_words(sentence)
    where, left = logic.compose(sentence)
    if left or where == EVERY_PULL or not _is_a_yes_or_no(where, masked):
        return None
    if _ONLY.search(masked) and any(isinstance(atom, Is) and not FIELDS[atom.field].single for atom in atoms(where)):
        return None  # that it has the one doesn't show that it has no other
    if any(isinstance(atom, Is) and atom.value == ASKER for atom in atoms(where)) and not (judge and judge.knows_asker):
        return None  # "did I approve it?" then gets all who did
    if has_loose_words and not (is_polar(masked) and any(not isinstance(atom, Has) for atom in atoms(where))):
        return None  # "merge date of #12", "are the ACKs current?"
    if strange and not (judge and is_polar(masked) and _is_borne_out(where, strange, masked, judge)):
        return None
    return _as_people_mean_it(where)


def _is_borne_out(where: Expr, strange: list[Token], masked: str, judge: Judge) -> bool:
    """The classifier, which reads all the words, takes the question to be of the same thing."""
    if len(strange) > _MOST_STRANGE or any(token.follows("on", "of", "to", "for", "with") for token in strange):
        return False  # "did ana comment on the naming?"
    if any(_UNDOING.match(token.text) for token in strange):
        return False
    aspects = {aspect for atom in atoms(where) for aspect in _ASPECTS.get(slot(atom), ())}
    return judge.odds(masked).mass(aspects) > SURE


def _is_loose_label(sentence: Sentence, token: Token) -> bool:
    """ "Does it have tests?" is not about the label of that name, as "is it a tests PR?" is."""
    is_cued = any(sentence.having(Role.CUE)) or sentence.beside(token, 1).role in (Role.PULL, Role.PULL_NAMED)
    return next(iter(token.values), "") in ("label", "prefix") and " " not in token.text and not is_cued


def _take_subject(sentence: Sentence, others: list[str]) -> None:
    named = list(sentence.having(Role.PULL_NAMED))
    if len(named) > len(others):
        link = sentence.beside(named[0], -1)
        if others and link.cue and link.cue.type is Type.PULL:  # "is the backport of #1 #2?"
            link.detail = values.opposite(link.detail)
        lead = tuple(word for word in named[0].lead if word not in ("on", "for", "of", "to", "in", "into"))
        named[0].lead = lead
        sentence.drop(named[0])
    sentence.take(*_SUBJECT_WORDS)
    for token in sentence.having(Role.NOT):  # "wasn't it merged?" asks whether it was
        is_tag = sentence.beside(token, 1).role is Role.STOP
        if is_tag or (token is sentence.tokens[0] and re.fullmatch(_AUXILIARY, token.text, re.I)):
            sentence.drop(token)
    for token in sentence.having(Role.PULL_NAMED):
        verb = sentence.beside(token, -1)
        if _ISSUE.fullmatch(verb.text) and len(others) == 1 and others[0].startswith("issue "):
            token.become(Is("closes", others[0].removeprefix("issue ")))
            sentence.drop(verb)


def _asks_of_a_release(sentence: Sentence, pull: PullRequest) -> bool:
    """ "Is it in 1.3?" is about neither a branch nor a milestone, unless the words or the PR say so."""
    for token in sentence.having(Role.VALUE):
        beside = [sentence.beside(token, step) for step in (-1, 1)]
        is_named = token.follows("for", "against") or any(word.cue or word.detail == "merge" for word in beside)
        is_its_branch = pull.base_branch and pull.base_branch.value == token.values.get("base")
        is_branch = token.text.endswith(".x") and "base" in token.values and token.follows("into", "to", "on")
        is_branch = is_branch or (token.text.endswith(".x") and any(word.verb for word in beside))
        if _VERSION.fullmatch(token.text) and not (is_named or is_its_branch or is_branch):
            return True
    return any(token.detail == "backports" for token in sentence.tokens) and not any(sentence.having(Role.PULL_NAMED))


def _read_being_in(sentence: Sentence) -> None:
    """To be "in master" or "in before May" is to have been merged."""
    has_verb = any(token.verb and token.verb.date for token in sentence.tokens)
    for token in [] if has_verb else list(sentence.having(Role.CONDITION)):
        if token.lead[-1:] != ("in",) or not token.expr:
            continue
        if isinstance(token.expr, Between) and token.expr.field == "created":
            token.expr = all_of([MERGED, Between("merged", token.expr.low, token.expr.high)])
        elif slot(token.expr) == "base":
            token.expr = all_of([MERGED, token.expr])


def _is_a_yes_or_no(where: Expr, masked: str) -> bool:
    """ "Merged or closed?" is a choice, and "labels on #12" a request."""
    parts = list(atoms(where))
    if any(
        isinstance(atom, Has) and (atom.field in _STORIES or FIELDS[atom.field].type is Type.PULL) for atom in parts
    ):
        return False  # of one PR, these have fuller answers
    if "idle" in (fields := set(map(slot, parts))) and fields & {"acked-by", "approved-by"}:
        return False  # in "has ana's ACK gone stale?" it is not the PR that is stale
    if isinstance(where, Or) and slot(where) == "state":
        return False
    if any(FIELDS[atom.field].type is Type.TEXT and atom.field not in ("title", "title-starts") for atom in parts):
        return False  # "is it about retries?" takes more than its words
    has_value = any(not isinstance(atom, Has) and atom != Between("comments", 1) for atom in parts)
    is_state = all(slot(atom) in ("state", "is:draft") for atom in parts)
    return is_polar(masked) or ((has_value or is_state) and "?" in masked)


def _as_people_mean_it(expr: Expr) -> Expr:
    """Of one PR, "did ana approve?" is answered by her ACK too: projects that ACK mean the same by both."""
    match expr:
        case And(items) | Or(items):
            return type(expr)(tuple(map(_as_people_mean_it, items)))
        case Not(item):
            return Not(_as_people_mean_it(item))
        case Is("approved-by", login):
            return Is("acked-by", login)
        case Has("review:approved"):
            return Has("acked-by")
    return expr
