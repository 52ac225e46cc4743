"""Who "me" is: what people say of their own login, and putting that login into a plan."""

import re
from typing import Any

from msgspec import Struct, structs

from prcite_bot.plan.lexicon import Names, known_words
from prcite_bot.plan.plans import Identify, NotUnderstood, Plan, Refusal
from prcite_bot.plan.sentence import ASKER
from prcite_bot.plan.vocabulary import example_words
from prcite_index.model.text import LOGIN
from prcite_index.query.expr import Is
from prcite_index.query.fields import FIELDS, PERSON_TERMS, Type
from prcite_index.search.words import word_set
from prcite_index.store.catalog import Catalog

_ACCOUNT = r"(?:(?:github|gh) )?(?:login|handle|user ?name)|(?:github|gh)(?: name| account| id)?"
_INTRODUCTION = re.compile(
    r"\W*(?:(?:hi|hey|hello|ok|btw|actually|no|oops|sorry|remember(?: that)?)\W+)*"
    rf"(?:i['’]?m|i am|(?P<account>my (?:{_ACCOUNT})(?: is|:))) +(?P<at>@)?(?P<login>{LOGIN})"
    r"(?P<site> on (?:github|gh))?(?: btw)?(?:[.!]*\Z|(?:[,.;:!]+| [-–—])\s+(?P<rest>.*))",
    re.I | re.S | re.A,
)
_WHO = re.compile(rf"\W*(?:who ?am ?i|(?:what['’]?s|what is) my (?:{_ACCOUNT})|do you know who i am)\W*", re.I)
_FORGET = re.compile(
    r"\W*(?:(?:please|pls|can you|could you) )*(?:forget (?:about )?me|forget who i am"
    rf"|(?:forget|erase|delete|remove|clear|unset) my (?:{_ACCOUNT}))(?:,? (?:please|pls))?\W*",
    re.I,
)
# Someone on GitHub has each of these as a login.
_STATES = word_set("""
    afraid alone angry annoyed asking away back bad blocked bored busy confused curious done excited fine glad good
    great happy here home hungry impressed interested joking kidding late lazy leaving listening looking lost new ok
    okay out puzzled ready sad serious sick sorry stuck stumped sure surprised tired unsure waiting wondering worried
    wrong
""")


def about_asker(text: str, catalog: Catalog) -> tuple[Identify | Refusal, str] | None:
    """What the message says of who is asking, and the question that follows that, if any."""
    if _WHO.fullmatch(text):
        return Identify(None), ""
    if _FORGET.fullmatch(text):
        return Identify(""), ""
    if not (found := _INTRODUCTION.match(text)):
        return None
    written, rest = found["login"], found["rest"] or ""
    word = written.lower()
    if found["at"] or ((found["account"] or found["site"]) and word not in _STATES):
        return Identify(written), rest
    if word in _STATES or word in example_words() or word in known_words() or word.isdigit():
        return None
    if catalog.both.known(PERSON_TERMS, [written]) and Names.of(catalog.both).login(written):
        return Identify(written), rest
    is_a_word = word.endswith(("ed", "ing")) or Names.of(catalog).is_a_word(word)
    return None if rest or is_a_word else (Refusal("no such login", (written,)), "")


def login_typed(text: str) -> Identify | Refusal:
    """Into a command, where it can be nothing but a login."""
    found = re.fullmatch(rf"(?:@|https://github\.com/)?({LOGIN})/?", text.strip(), re.A)
    return Identify(found[1]) if found else Refusal("not a login")


def as_spelt(login: str, catalog: Catalog) -> str:
    return next(iter(catalog.both.known(PERSON_TERMS, [login])), login)


def bound(plan: Plan, login: str | None) -> Plan:
    """Conversations store the result, so that "me" in a follow-up is never the person who asked before."""
    with_login: Plan = _with_login(plan, login or "")
    if login or with_login == plan:
        return with_login
    # The words that were not understood are the first obstacle.
    return plan if isinstance(plan, NotUnderstood) else Refusal("who is me")


def _with_login(part: Any, login: str) -> Any:
    match part:
        case Is(field, value) if value == ASKER and (FIELDS[field].type is Type.PERSON or field == "mentions"):
            return Is(field, login)
        case Struct():
            members = {name: _with_login(value, login) for name, value in structs.asdict(part).items()}
            return structs.replace(part, **members)
        case tuple() if type(part) is tuple:
            return tuple(_with_login(item, login) for item in part)
    return part
