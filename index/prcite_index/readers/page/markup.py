"""A scraped page made plain enough to scan, without losing the way back to its own words."""

import re
from bisect import bisect_right

from prcite_index.readers.payload import Payload
from prcite_index.text import storable

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)*<(?:!doctype html|html|head|body|div|meta|main)\b", re.I | re.S
)
_TARGET = r"\([^()\n]{0,2000}(?:\([^()\n]{0,200}\)[^()\n]{0,200})?\)"
_MARKDOWN = re.compile(
    rf"(?:\[!\[[^\]\n]{{0,200}}\]{_TARGET}\]{_TARGET}|!\[[^\]\n]{{0,200}}\]{_TARGET}|\*\*) ?(?<!\*\* )"
    rf"|\[`?(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{{0,100}}\]){{0,300}}?)`?\](?=\((?:https://github\.com/|[/#])){_TARGET}"
)


def page_payload(text: str, source: str, line: int | None = None, url: str | None = None) -> Payload:
    text = storable(text).replace("\r\n", "\n").replace("\r", "\n")
    return Payload("html" if _HTML.match(text, 0, 8000) else "text", text, source, line, url and storable(url))


class Page:
    """`text` has no indentation, avatars or links to GitHub; `words` gives a stretch of it as it was written."""

    def __init__(self, scraped: str, source: str) -> None:
        self.source = source
        self._written = re.sub(r"\n{3,}", "\n\n", "\n".join(" ".join(line.split()) for line in scraped.split("\n")))
        self._plain_at, self._written_at = [0], [0]
        self._labels: set[int] = set()
        self.text = _MARKDOWN.sub(self._flatten, self._written)

    def _flatten(self, found: re.Match[str]) -> str:
        label = found["label"] or ""
        start = self._plain_at[-1] + found.start() - self._written_at[-1]
        self._labels.add(len(self._plain_at))
        self._plain_at += [start, start + len(label)]
        self._written_at += [found.start(), found.end()]
        return label

    def words(self, start: int, end: int) -> str:
        """A link that the stretch touches is given whole."""
        first, last = bisect_right(self._plain_at, start) - 1, bisect_right(self._plain_at, end - 1) - 1
        begin = self._written_at[first] + (0 if first in self._labels else start - self._plain_at[first])
        finish = (
            self._written_at[last + 1] if last in self._labels else self._written_at[last] + end - self._plain_at[last]
        )
        return self._written[begin:finish].strip()

    def words_of(self, found: re.Match[str]) -> str:
        return self.words(*found.span())
