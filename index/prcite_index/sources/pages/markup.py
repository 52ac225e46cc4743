"""A scraped page, simplified for scanning, with a map back to its original text for quoting."""

import re
from bisect import bisect_right

from prcite_index.model.text import storable
from prcite_index.sources.payload import Payload

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)*<(?:!doctype html|html|head|body|div|meta|main)\b", re.I | re.S
)
# A link's tooltip may hold a whole commit message, line breaks and all.
_TARGET = r'\((?:[^()\s]|\([^()\n]{0,200}+\)){0,2000}+(?: "(?:(?!"\)|\]\([^\s)]*+ ")[\s\S]){0,4000}+")?\)'
_IMAGE = rf"!\[(?:[^\[\]\n]|\[bot\]){{0,200}}+\]{_TARGET}"
_WORDLESS = rf"(?:\[ ?(?:{_IMAGE} ?)?\]{_TARGET}|{_IMAGE})"
_TO_GITHUB = r"(?=\((?:https://github\.com\b|(?![a-z]+:)))"  # a mirror makes its links relative
_MARKDOWN = re.compile(
    rf"^(?:(?:{_WORDLESS}|\*\*| )++\n++)++"
    rf"| (?:{_WORDLESS} ?)++$|(?:{_WORDLESS} ?)++| \*\*(?= |$)|\*\*"
    rf"|(?:` ?)?(?:\[ ?`?(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]{{0,100}}+\]){{1,300}}?)`? ?\]{_TO_GITHUB}{_TARGET})"
    r"(?: ?`(?!\w))?",
    re.M,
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
        """A link that the stretch touches is given whole, and bold text keeps its stars."""
        first, last = bisect_right(self._plain_at, start) - 1, bisect_right(self._plain_at, end - 1) - 1
        begin = self._written_at[first] + (0 if first in self._labels else start - self._plain_at[first])
        finish = (
            self._written_at[last + 1] if last in self._labels else self._written_at[last] + end - self._plain_at[last]
        )
        begin -= 2 * self._written.endswith("**", 0, begin)
        finish += 2 * self._written.startswith("**", finish)
        return self._written[begin:finish].strip()

    @property
    def written(self) -> str:
        return self._written

    def words_of(self, found: re.Match[str]) -> str:
        return self.words(*found.span())
