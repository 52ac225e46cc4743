"""Words that ask for a list as a file: "as csv", "the whole list", "export those"."""

import re

from prcite_bot.plan.plans import Export, Format

_FORMATS: dict[str, Format] = {"csv": "csv", "spreadsheet": "csv", "json": "json", "markdown": "md", "md": "md"}
_FORMAT = rf"\.?(?:{'|'.join(_FORMATS)})"
_FILE = rf"(?:{_FORMAT}(?: file| format| table| list)?|file|attachment)"
_END = r"(?:,? (?:please|pls|thanks|instead|too))*[\s.?!]*\Z"
_OPENING = r"\A(?:(?:ok|okay|and|now|please|can you|could you|can i),? )*"
_GIVE = r"(?:(?:give|send|show|get|have)(?: me)? )?"
# "In markdown" and "to json" end the descriptions of many changes, so alone they are no request.
_AS_FILE = re.compile(
    rf",?(?:\A| )(?:as (?:an? )?{_FILE}|(?:in|into|to) (?:(?:an? )?csv|a {_FILE}|{_FORMAT} format)){_END}", re.I
)
_FILE_OF = re.compile(rf"{_OPENING}{_GIVE}(?:an? |the )?{_FILE}(?: of |{_END})", re.I)
_EXPORT = re.compile(rf"{_OPENING}(?:export|download|attach)(?: |{_END})", re.I)
_TO_FORMAT = re.compile(rf"(?:\A| )(?:in|into|to) {_FORMAT}{_END}", re.I)
_WHOLE = r"(?:the |a )?(?:whole|full|complete|entire) list"
_WHOLE_LIST = re.compile(rf"{_OPENING}{_GIVE}{_WHOLE}(?: of |{_END})|,? {_GIVE}{_WHOLE}{_END}", re.I)
_LAST_LIST = re.compile(
    rf"{_OPENING}(?:ok|okay|and|now)? ?{_GIVE}(?:(?:all (?:of )?)?(?:them|those|these|it|that|this)(?: all| list)?"
    rf"|the (?:list|same)|same)?{_END}",
    re.I,
)
_LONGEST = 500  # characters, as for any list


def file_wanted(text: str) -> tuple[Export, str] | None:
    """The request, and the words that say which PRs. There are none where the last answer's are meant."""
    if len(text) > _LONGEST:
        return None
    rest, said = " ".join(text.split()), dict[re.Pattern[str], str]()
    for pattern in (_EXPORT, _AS_FILE, _TO_FORMAT, _FILE_OF, _WHOLE_LIST):
        if not (found := pattern.search(rest)):
            continue
        without = f"{rest[: found.start()]} {rest[found.end() :]}".strip()
        if pattern is not _TO_FORMAT or _EXPORT in said or _WHOLE_LIST.search(without) or _LAST_LIST.match(without):
            rest, said[pattern] = without, found[0]
    if not said:
        return None
    named = (_FORMATS[word] for word in re.findall(r"\w+", " ".join(said.values()).lower()) if word in _FORMATS)
    return Export(next(named, "csv"), is_whole=_WHOLE_LIST in said), "" if _LAST_LIST.match(rest) else rest
