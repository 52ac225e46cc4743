"""The ways in which a count or a list names a person, and what that person did."""

import re
from collections.abc import Iterable

from prcite_bot.plan import tally_words as words
from prcite_bot.plan.tally_words import NEGATION
from prcite_index.model.text import LOGIN
from prcite_index.store.terms import Term


def role_patterns(people: Iterable[str]) -> list[tuple[Term, str]]:
    """In the order to try them. Each has the group `login`, which "my" leaves empty."""
    known = "".join(f"{re.escape(name)}|" for name in people)
    anyone = rf"@?(?P<login>{known}(?<=@){LOGIN})"
    # After "by", a word that names nobody is still a person: the count is then 0, not everyone's.
    after_by = rf"@?(?P<login>{known}(?!(?:{'|'.join(words.FILLER - {'me', 'us'})})\b){LOGIN})"
    patterns = [
        (term, rf"{NEGATION}(?:{passive})[ -](?:by|to|from)[ :]{after_by}")
        for term, (passive, _) in words.ROLES.items()
    ]
    patterns += [
        (
            term,
            rf"(?:did|has|does|have|that|which|is|{words.PULLS}) {anyone} "
            rf"(?:has |have |did |ever |personally )*(?:{active})",
        )
        for term, (_, active) in words.ROLES.items()
    ]
    patterns += [
        (term, rf"{anyone}(?:'s)? (?:has )?(?:{active})s?")
        for term, (_, active) in words.ROLES.items()
        if term is not Term.MERGER
    ]
    patterns += [
        (Term.AUTHOR, rf"(?:did {anyone} (?:ever )?open)"),
        (Term.AUTHOR, rf"{anyone} did open"),
        (
            Term.AUTHOR,
            rf"{NEGATION}(?:{words.OPENING} |authored |written )?(?:by |author:|from (?={known}@)){after_by}",
        ),
        (Term.AUTHOR, rf"{NEGATION}{anyone}(?:'s|\")?"),
        (Term.AUTHOR, rf"(?P<login>(?!(?:{'|'.join(words.FILLER)})'){LOGIN})'s|(?P<mine>my)"),
    ]
    return patterns
