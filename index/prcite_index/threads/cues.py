"""What a sentence does in a thread, as far as its words show. The words are in `cues.toml`."""

import re
import tomllib
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files

from prcite_index.model.text import URL

_STAND_INS = {
    # "This" before a noun is about that noun: "I don't think we should add this check".
    "IT": r"(?:(?:this|the) (?:pr|pull request|pull|change|patch|feature|proposal|idea|approach)"
    r"|this(?= (?:is|seems|looks|should|belongs|in|into|at|as|for|to|because|but|and|now|too|either)\b"
    r"|\s*(?:[^\w\s`]|$)))",
    "IN_FAVOUR": r"in favou?r of(?= *(?:[#.,(\[]|$|\S+#\d|(?:an? |the )?(?:other|new|pr)))",  # a link has left a gap
    "I_AM": r"(?:im|i am|i remain)(?: (?:also|still|a little|a bit|very|pretty|quite|somewhat|\w+ly))*",
}
_NO_WORDS = re.compile(rf"{URL.pattern}|[*_'’]|^(?:@[\w-]+[,:]? *)+")
_CODE = re.compile(r"`[^`\n]*`")


class Cue(StrEnum):
    AGAINST = auto()
    DOUBTFUL = auto()
    FOR = auto()
    HEDGE = auto()
    CONCERN = auto()
    MERIT = auto()
    REASON = auto()
    VIEW = auto()
    VERDICT = auto()
    WHOLE = auto()  # of the PR as a whole, and not of a detail
    QUESTION = auto()
    REQUEST = auto()
    SUGGESTION = auto()
    BLOCKER = auto()
    MINOR = auto()
    WAIVER = auto()
    PROMISE = auto()
    CLOSING = auto()
    HANDOVER = auto()  # the work goes on in another PR
    ENDING = auto()  # why a PR may be closed
    COURTESY = auto()
    PROCESS = auto()  # of the PR's handling, and not of its change
    WORKAROUND = auto()
    NO_WORKAROUND = auto()  # one is asked for, or has failed

    def search(self, text: str) -> re.Match[str] | None:
        """`text` has been through `plain`."""
        return _patterns()[self].search(text)

    def strength(self, text: str) -> float:
        """A second phrase of the kind adds half as much as the first, and a third nothing."""
        return (0, 1, 1.5)[min(len(set(_patterns()[self].findall(text))), 2)]

    def is_in(self, written: str) -> bool:
        return bool(self.search(plain(written)))


def plain(text: str) -> str:
    return _NO_WORDS.sub("", _CODE.sub("`code`", text.lower()))


@cache
def _patterns() -> dict[Cue, re.Pattern[str]]:
    phrases = tomllib.loads((files(__package__) / "cues.toml").read_text("utf-8"))
    written = {
        cue: re.sub("|".join(_STAND_INS), lambda name: _STAND_INS[name[0]], "|".join(phrases[cue])) for cue in Cue
    }
    return {cue: re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)", re.M) for cue, pattern in written.items()}
