"""What a face draws around an answer: its heading, and its list of sources, short and with no quote shown twice."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from prcite_bot.present.model import Answer, Evidence, Line, Quoted, evidence_in, printable
from prcite_bot.present.phrasing import short
from prcite_index.model.record import Outcome, value_of

_LABELS = {
    "created_at": "date opened",
    "merged_at": "date merged",
    "closed_at": "date closed",
    "updated_at": "date updated",
    "outcome": "state",
    "event": "timeline",
}
_QUOTE_LENGTH = 140


class Source(NamedTuple):
    markers: str
    label: str
    quote: str | None
    url: str | None
    file: str


def heading_of(answer: Answer) -> str | None:
    """None where the answer is not about one PR, or quotes the title itself."""
    if not (pull := answer.subject) or answer.quotes_its_title:
        return None
    day = value_of(pull.merged_at if pull.outcome is Outcome.MERGED else None) or ""
    state = f"{pull.outcome or ''} {day[:10]}".strip()
    return printable(" · ".join(filter(None, (f"{pull.name} {short(value_of(pull.title) or '', 200)}".strip(), state))))


def fields_cited(lines: Sequence[Line]) -> list[str]:
    return list(dict.fromkeys(_label(cited) for line in lines for cited in evidence_in(line.parts)))


def _label(evidence: Evidence) -> str:
    return _LABELS.get(evidence.field, evidence.field.replace("_", " "))


def sources_of(answer: Answer, lines: Sequence[Line]) -> list[Source]:
    """One for each marker in the lines; neighbours that lead to the same place and have nothing to quote share one."""
    shown = {part.evidence.quote for line in lines for part in line.parts if isinstance(part, Quoted)}
    cited = sorted({cited for line in lines for cited in evidence_in(line.parts)}, key=answer.markers.__getitem__)
    entries: list[tuple[Evidence, str | None]] = []
    for evidence in cited:
        # A login, a date or a hash already stands in the sentence, as a title does in the heading.
        adds = (
            len(evidence.quote.split()) > 1
            and evidence.quote not in shown
            and evidence.field not in ("title", "labels", "diff")
        )
        shown.add(evidence.quote)
        entries.append((evidence, short(printable(evidence.quote), _QUOTE_LENGTH) if adds else None))
    several = len({id(evidence.pull) for evidence in cited}) > 1
    sources = []
    for (_, url, file, quote), run in groupby(
        entries, lambda entry: (entry[0].number, entry[0].url, entry[0].source, entry[1])
    ):
        group = [evidence for evidence, _ in run]
        fields = ", ".join(dict.fromkeys(map(_label, group)))
        markers = " ".join(f"[{answer.markers[evidence]}]" for evidence in group)
        sources.append(Source(markers, f"#{group[0].number} {fields}" if several else fields, quote, url, file))
    return sources
