"""Say whom "me" means."""

from dataclasses import replace

from prcite_bot.present.model import Answer, Line, Note, Status
from prcite_index.query.fields import PERSON_TERMS
from prcite_index.store.catalog import Catalog

FORGOTTEN = "I keep no GitHub login for you now."


def identified(login: str, answer: Answer | None, catalog: Catalog) -> Answer:
    """`answer` is to the question that came with the introduction."""
    lines: list[Line] = [Note(FORGOTTEN)]
    if login:
        lines = [Note(f'I take "me" and "my" to mean {login}. That is unverified; say "forget me" to erase it.')]
        if not catalog.both.known(PERSON_TERMS, [login]):
            lines.append(Note("No PR that I have here names that login, so check its spelling."))
    if answer:
        return replace(answer, lines=(*answer.lines, *lines), login=login)
    return Answer(Status.ANSWERED, tuple(lines), login=login)
