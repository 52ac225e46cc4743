"""Stop reading a file that is mostly blank or bad rows: a small gzip can hold hundreds of millions."""

from prcite_index.errors import Unreadable
from prcite_index.sources.exports.spellings import Row
from prcite_index.sources.payload import JUNK_LIMIT, PAGE_PARTS_LIMIT, Payload

_SHORTEST_RECORD = 200  # characters; GitHub's smallest event is longer


class JunkCount:
    def __init__(self) -> None:
        self._excess = 0

    def note(self, is_junk: bool) -> None:
        self._excess += 1 if is_junk else -1
        if self._excess > JUNK_LIMIT:
            raise Unreadable(
                f"its blank or bad rows outnumber the good ones by more than the limit of {JUNK_LIMIT:,};"
                " the rest of the file was not read"
            )


def refuse_endless_page(payload: Payload) -> None:
    if payload.kind in ("text", "html") and payload.text.count("\n") + payload.text.count("<") > PAGE_PARTS_LIMIT:
        raise Unreadable(f"it has more lines and tags than the limit of {PAGE_PARTS_LIMIT:,} for a page")


def is_next_to_empty(value: object) -> bool:
    """Of a row that holds no PR or issue. A milestone or another event is a good row, however many there are."""
    if len(repr(value)) >= _SHORTEST_RECORD:
        return False
    return not (
        isinstance(value, dict) and len(value) > 1 and (row := Row(value)).text("title") and row.count("number")
    )
