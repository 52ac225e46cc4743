"""What to search for: a question without its frame, or a pasted log without its noise."""

import re

from prcite_index.query.finding import Wanted
from prcite_index.search.words import topic_words

_FRAME = re.compile(
    r"^\W*(?:(?:hi|hey|hello)\W+)?(?:(?:which|what|wich|is there (?:already )?an?|was there an?|any|find(?: me)?"
    r"(?: the| an?)?|looking for (?:the|a)|that|the)"
    r" (?:prs?|pull requests?|change|commit)(?: (?:that|which|where|for|about|is about|was it that))?"
    r"(?: (?:fixed|fixes|solved|solves) this\b:?)?"
    r"(?: (?:mention(?:s|ed|ing)?|discuss(?:es|ed|ing)|(?:talk(?:s|ed|ing)?|speaks?) (?:about|of)|refer(?:s|red)? to"
    r"|says|said|br(?:ings|ought) up)\b)?"
    r"|(?:has|did|is) (?:any|some)(?:one|body) (?:ever |already )?(?:tried|try|attempted|proposed?|working on)(?: to)?)"
    r"|[,.?]? (?:(?:which|what) (?:pr|one)(?: (?:was|is|fixed|fixes|did|added) (?:that|this|it))?|is there a fix"
    r"|any fix|known(?: issue)?|number)\W*$",
    re.I,
)
_LOG_LINE = re.compile(
    r"error|fail|assert|exception|fatal|panic|abort|cannot|can't|unable|invalid|undefined|warning|\bE\d+\b|attempt to",
    re.I,
)
_LOG_NOISE = re.compile(
    r"0x[0-9a-f]+|\b\d[\d:.TZ-]{4,}\b|(?:[A-Z]:)?[\w.~-]*(?:[/\\][\w.@+-]+)*[/\\](?=\w)|```\w*|:\d+", re.I
)
_MENTIONS = re.compile(r"\b(?:mention\w*|says|said)\W+\w", re.I)  # what follows is meant, even if it is "can't"
_WANTS_FIX = re.compile(r"\b(?:fix|solv|resolv)\w*|error|crash|fail|```", re.I)
_WANTS_DONE = re.compile(r"\b(?:which|what) pr \w+ed\b", re.I)  # "which PR added ...?" leans to landed ones too


def wanted_by(text: str, attempts: bool = False, doubt: float = 0.0) -> Wanted:
    lines, errors = [line for line in text.split("\n") if line.strip()], []
    if len(lines) > 2:
        lines = list(dict.fromkeys(_LOG_NOISE.sub(" ", line[:500]) for line in lines))
        errors = [line for line in lines if _LOG_LINE.search(line)]
    # The model reads only the start, so the errors go first.
    query = _FRAME.sub(" ", " ".join(dict.fromkeys(errors + lines))).strip()
    leaning = 1 if _WANTS_FIX.search(text) else 0.4 if _WANTS_DONE.search(text) else 0
    return Wanted(
        query if topic_words(query) or _MENTIONS.search(text) else text,
        tuple(errors),
        attempts,
        leaning,
        doubt,
        "\n" in text,
    )
