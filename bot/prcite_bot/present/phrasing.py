"""Making evidence out of a record's parts, and small pieces of sentences."""

from collections.abc import Sequence
from typing import Any

from prcite_bot.present.model import LONGEST_QUOTE, Evidence, Note, Part, Quoted, evidence_in, start_of
from prcite_index.model.record import Fact, PullRequest, Remark
from prcite_index.threads.sentences import QUOTE_LENGTH
from prcite_index.threads.thread import Excerpt

_SERIES_LENGTH = 230


def evidence(
    pull: PullRequest, field: str, words: str, source: str, anchor: str | None = None, limit: int = QUOTE_LENGTH
) -> Evidence:
    url = f"{pull.url}#{anchor}" if pull.url and anchor else pull.url
    return Evidence(pull, field, start_of(words, limit), source, url, pull.number)


def cite(pull: PullRequest, field: str, fact: Fact[Any]) -> Evidence:
    return evidence(pull, field, fact.quote, fact.source, fact.anchor)


def cite_remark(pull: PullRequest, remark: Remark, words: str) -> Evidence:
    return quote_remark(pull, remark, words).evidence


def cite_start(pull: PullRequest, remark: Remark) -> Evidence:
    """That it was made at all."""
    words = remark.body[:80].partition("\n\n")[0].strip()
    if words or remark.verdict_words:
        return cite_remark(pull, remark, words or remark.verdict_words or "")
    return identity(pull)


def quote(
    pull: PullRequest, field: str, words: str, source: str, anchor: str | None = None, limit: int = LONGEST_QUOTE
) -> Quoted:
    cited = evidence(pull, field, words, source, anchor, limit)
    return Quoted(cited, ends_early=cited.quote != words.strip())


def quote_remark(pull: PullRequest, remark: Remark, words: str) -> Quoted:
    return quote(pull, "review" if remark.verdict else "comment", words, remark.source, remark.anchor)


def authored_texts(pull: PullRequest, own_only: bool = False) -> list[tuple[str, str, str]]:
    """The description, then the commit messages, each with its citation field and its file."""
    commits = [commit for commit in pull.commits if commit.place == "own" or not own_only]
    texts: list[tuple[str, str, str]] = [("commit", commit.message, commit.source) for commit in commits]
    return [("description", pull.description.value, pull.description.source), *texts] if pull.description else texts


def place_of(field: str) -> str:
    return "commit message" if field == "commit" else field


def titled(pull: PullRequest, limit: int = 160) -> list[Part]:
    """The PR with its title, to name it in a list."""
    if pull.title:
        return [pull, " ", quote(pull, "title", pull.title.quote, pull.title.source, limit=limit)]
    return [pull, " (no title in the dump)", evidence(pull, "title", str(pull.number), source_of(pull))]


def source_of(pull: PullRequest) -> str:
    facts = (getattr(pull, name) for name in pull.__struct_fields__)
    return next((fact.source for fact in facts if isinstance(fact, Fact)), "")


def identity(pull: PullRequest) -> Evidence:
    """Evidence that a field is empty: an empty field has no words, so the record itself is cited."""
    return evidence_in(titled(pull))[0]


def short(value: object, limit: int = 80) -> str:
    text = str(value)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def end_of(text: str, limit: int) -> str:
    """For paths, which differ at their ends."""
    return text if len(text) <= limit else f"…{text[1 - limit :]}"


def on_day(time: str | None) -> str:
    return f" on {time[:10]}" if time else ""


def speaker(remark: Remark) -> str:
    return short(remark.author, 45) if remark.author else "someone whom the dump doesn't name"


def said(pull: PullRequest, remark: Remark, words: str) -> list[Part]:
    lead = f"{_who(remark)} {'wrote' if remark.author else 'says'}{on_day(remark.at)}{_at_file(remark)}: "
    return [lead, quote_remark(pull, remark, words)]


def voiced(pull: PullRequest, excerpt: Excerpt, role: str = "") -> list[Part]:
    """With what the quote is: "ana, against, on 2025-06-02: ..."."""
    remark = excerpt.remark
    if not role:
        return said(pull, remark, excerpt.words)
    lead = f"{_who(remark)}, {role}{',' if remark.at else ''}{on_day(remark.at)}{_at_file(remark)}: "
    return [lead, quote_remark(pull, remark, excerpt.words)]


def asked_last(pull: PullRequest, excerpt: Excerpt) -> list[Part]:
    remark = excerpt.remark
    lead = f"Last asked for, by {speaker(remark)}{on_day(remark.at)}{_at_file(remark)}: "
    return [lead, quote_remark(pull, remark, excerpt.words)]


def _who(remark: Remark) -> str:
    return short(remark.author, 45) if remark.author else "An unsigned comment"


def _at_file(remark: Remark) -> str:
    """ "Drop these" means nothing without it."""
    return f", at {end_of(remark.path.rpartition('/')[2], 30)}" if remark.path else ""


def series(items: Sequence[Sequence[Part]], length: int = _SERIES_LENGTH) -> list[Part]:
    """ "a, b and c", or as many as fit and "and 5 more"."""
    shown: list[Sequence[Part]] = []
    for item in items:
        length -= sum(map(_length, item)) + 2
        if shown and length < 0:
            shown.append([f"{len(items) - len(shown)} more"])
            break
        shown.append(item)
    joiners = ["", *[", "] * (len(shown) - 2), " and "]
    return [part for joiner, item in zip(joiners, shown, strict=False) for part in (joiner, *item)]


def _length(part: Part) -> int:
    match part:
        case str():
            return len(part)
        case PullRequest():
            return len(part.name)
        case Quoted():
            return len(part.evidence.quote) + 9
        case Evidence():
            return 5


def silent_on(pull: PullRequest, before: str, after: str = "") -> Note:
    return Note(f"The data doesn't say {before} ", pull, f"{after and ' '}{after}.")
