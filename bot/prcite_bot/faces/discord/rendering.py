"""An answer as one embed: the PR's linked title, a colour for its outcome, the answer, then the sources."""

import math
from collections.abc import Iterator, Sequence

import discord

from prcite_bot.faces.discord.escaping import escape, escape_within
from prcite_bot.present.model import Answer, Chart, Figures, Line, Status, Style, printable
from prcite_bot.present.phrasing import short
from prcite_bot.present.sources import Source, heading_of, sources_of
from prcite_index.model.record import Outcome, PullRequest

_TITLE, _DESCRIPTION, _FIELD, _FIELDS, _TOTAL = 256, 4096, 1024, 25, 6000
_CONTENT, _CUT = 2000, "(The rest didn't fit.)"
_KNOWN = (Status.ANSWERED, Status.NOT_RECORDED)
_TABLE_WIDTH = 42  # characters, for a phone
_REPORT_LINE = 600  # six of them fit a description
# GitHub's own colours, so that they need no explaining.
_COLOURS = {Outcome.MERGED: 0x8250DF, Outcome.OPEN: 0x1F883D, Outcome.DRAFT: 0x6E7781, Outcome.CLOSED: 0xCF222E}
_NEUTRAL, _DECLINED = 0x0969DA, 0x9A6700
# PR text never goes inside a link's label, where Discord would show its escapes.
_STYLE = Style(text=escape, pull=lambda pull, name: f"[{name}]({pull.url})" if pull.url else name)


def render(answer: Answer) -> discord.Embed:
    """Lines are dropped from the end until it fits, so no link is cut and each marker keeps its source."""
    lines = answer.lines
    attempts = (_embed(answer, lines[:count], len(lines) - count) for count in range(len(lines), 0, -1))
    return next(filter(_fits, attempts), None) or _embed(answer, lines[:1], len(lines) - 1, terse=True)


def subject_of(answer: Answer) -> PullRequest | None:
    """The one PR that the answer is about, which heads it. A list has none."""
    is_list = answer.context.choosing or len(answer.pulls) > 1
    only = answer.pulls[0] if answer.pulls and answer.total is not None and not is_list else None
    return (answer.subject or only) if answer.status in _KNOWN else None


def render_plainly(answer: Answer) -> str:
    """For a channel without Embed Links, in which no link unfurls either."""
    lines, title = [_written(answer, line) for line in answer.lines], heading_of(answer)
    top = [f"**{escape(title)}**"] if title else []
    for count in range(len(lines), 0, -1):
        sources = (f"-# {_source_line(source, terse=False)}" for source in sources_of(answer, answer.lines[:count]))
        if (
            len(text := "\n".join([*top, *lines[:count], *([_CUT] if count < len(lines) else []), *sources]))
            <= _CONTENT
        ):
            return text
    return escape_within(answer.write(answer.lines[0]), _CONTENT)


def _written(answer: Answer, line: Line) -> str:
    return _table(answer.chart) if answer.chart and isinstance(line, Figures) else answer.write(line, _STYLE)


def _table(chart: Chart) -> str:
    """A trend's labels are dates, so nothing in them can end the block."""
    width = len(f"{max(count for _, count in chart.points):,}")
    cells = [
        f"{label}: {n:>{width},}{'*' if at in chart.partial else ' '}" for at, (label, n) in enumerate(chart.points)
    ]
    height = math.ceil(len(cells) / (_TABLE_WIDTH // (len(cells[0]) + 1)))
    rows = [" ".join(cells[row::height]).rstrip() for row in range(height)]
    return "\n".join(["```", *rows, *(["* only part of its time"] if chart.partial else []), "```"])


def _fits(embed: discord.Embed) -> bool:
    values = [field.value or "" for field in embed.fields]
    within = len(embed.description or "") <= _DESCRIPTION and len(values) <= _FIELDS and len(embed) <= _TOTAL
    return within and all(len(value) <= _FIELD for value in values)


def _embed(answer: Answer, lines: Sequence[Line], dropped: int, terse: bool = False) -> discord.Embed:
    written = [_written(answer, line) for line in lines] + ([_CUT] if dropped else [])
    embed = discord.Embed(description="\n".join(written), colour=_NEUTRAL if answer.status in _KNOWN else _DECLINED)
    if pull := subject_of(answer):
        embed.url, embed.colour = pull.url, _COLOURS[pull.outcome] if pull.outcome else _NEUTRAL
        name = " · ".join(filter(None, (pull.name, pull.outcome)))
        if pull.title and answer.subject and not answer.quotes_its_title:
            embed.title = escape_within(printable(pull.title.value), _TITLE)
            embed.set_author(name=name, url=pull.url)
        else:  # the answer itself quotes the title
            embed.title = escape(name)
    sources = sources_of(answer, lines)
    for position, value in enumerate(_packed([_source_line(source, terse) for source in sources])):
        embed.add_field(name="\u200b" if position else "Sources", value=value, inline=False)
    if answer.query:
        embed.set_footer(text=short(printable(answer.query), 300))
    elif files := list(dict.fromkeys(source.file for source in sources)):
        embed.set_footer(text=short(printable(f"From {', '.join(files)}"), 200))
    return embed


def _source_line(source: Source, terse: bool) -> str:
    if terse:
        return f"{source.markers} {source.label}"
    label = f"[{source.label}]({source.url})" if source.url else source.label
    return f"{source.markers} {label}" + (f': "{escape(source.quote)}"' if source.quote else "")


def _packed(lines: list[str]) -> Iterator[str]:
    value = ""
    for line in lines:
        if value and len(value) + 1 + len(line) > _FIELD:
            yield value
            value = ""
        value = f"{value}\n{line}" if value else line
    if value:
        yield value


def render_report(lines: list[str]) -> discord.Embed:
    """News of an import, for the host's channel. File names and causes are as untrusted as PR text."""
    return discord.Embed(description="\n".join(escape_within(printable(line), _REPORT_LINE) for line in lines))
