"""An answer as one embed: the PR's linked title, a colour for its outcome, and the answer with its markers as links."""

import math
from collections.abc import Iterator
from dataclasses import replace

import discord

from prcite_bot.faces.discord.escaping import code_block, escape, escape_within
from prcite_bot.present.model import PLAIN, Answer, Chart, Figures, Line, Paraphrase, Status, Style, printable
from prcite_bot.present.phrasing import short
from prcite_bot.present.sources import fields_cited, heading_of, sources_of
from prcite_index.model.record import CloseReason, Outcome, PullRequest, value_of

_TITLE, _DESCRIPTION, _FIELD, _FIELDS, _TOTAL = 256, 4096, 1024, 25, 6000
_CONTENT, _CUT = 2000, "(The rest didn't fit.)"
_KNOWN = (Status.ANSWERED, Status.NOT_RECORDED)
_TABLE_WIDTH = 42  # characters, for a phone
_REPORT_LINE = 600  # six of them fit a description
# GitHub's own colours, so that they need no explaining.
_COLOURS = {Outcome.MERGED: 0x8250DF, Outcome.OPEN: 0x1F883D, Outcome.DRAFT: 0x6E7781, Outcome.CLOSED: 0xCF222E}
_NEUTRAL, _DECLINED = 0x0969DA, 0x9A6700


def _link(label: str, url: str | None) -> str:
    """PR text never goes inside a link's label, where Discord would show its escapes."""
    return f"[{label}]({url})" if url else label


def _block(lead: str, words: str) -> str:
    """Without the blank line, some clients take the next line into the quote."""
    label = f"**{lead.strip()}**\n" if lead else ""
    return f"{label}> {words}\n"


_STYLE = Style(
    text=escape,
    pull=lambda pull, name: _link(name, pull.url),
    marker=lambda cited, marker: f" {_link(marker, cited.url)}",
    block=_block,
    code=code_block,
)
# In a list, and where links would not fit, a marker is left out if it leads only where its PR's own link does.
_TERSE = _STYLE._replace(
    marker=lambda cited, marker: "" if cited.url and cited.url == cited.pull.url else _STYLE.marker(cited, marker)
)


def render(answer: Answer) -> discord.Embed:
    """Lines are dropped from the end until it fits, so no link is cut."""
    answer, counts = _headed(answer), range(len(answer.lines), 0, -1)
    attempts = (_embed(answer, count, style) for count in counts for style in (_STYLE, _TERSE))
    return next(filter(_fits, attempts), None) or _embed(answer, 1, PLAIN._replace(text=escape))


def subject_of(answer: Answer) -> PullRequest | None:
    """The one PR or issue that the answer is about, which heads it. A list has none, nor have guesses."""
    if answer.status not in _KNOWN or answer.sure is False:
        return None
    named = (answer.pulls if answer.total is not None else ()) if answer.pulls else answer.issues
    return answer.subject or (named[0] if len(named) == 1 and not answer.context.choosing else None)


def _headed(answer: Answer) -> Answer:
    """With the subject whose title is shown. A count of one PR lists the title itself."""
    subject = subject_of(answer)
    return answer if subject and not subject.is_issue else replace(answer, subject=subject)


def _state(pull: PullRequest) -> tuple[str | None, int]:
    """In words, and as a colour. A closed issue is purple only if it is known to be completed."""
    colour = _COLOURS[pull.outcome] if pull.outcome else _NEUTRAL
    if not pull.is_issue:
        return pull.outcome, colour
    if pull.outcome is not Outcome.CLOSED:
        return f"{pull.outcome or ''} issue".strip(), colour
    reason = value_of(pull.close_reason)
    words = f"issue closed as {reason.replace('_', ' ')}" if reason else "closed issue"
    return words, _COLOURS[Outcome.MERGED if reason is CloseReason.COMPLETED else Outcome.DRAFT]


def render_plainly(answer: Answer, caption: str | None = None) -> str:
    """For a channel without Embed Links, in which no link unfurls either."""
    lead = f"{caption}\n" if caption else ""
    top = [f"**{escape(title)}**"] if (title := heading_of(_headed(answer))) else []
    for count in range(len(answer.lines), 0, -1):
        sources = [f"-# {line}" for line in _sources(answer, count)]
        for style in (_STYLE, _TERSE):
            if len(text := lead + "\n".join([*top, _written(answer, count, style), *sources])) <= _CONTENT:
                return text
    return lead + escape_within(answer.write(answer.lines[0]), _CONTENT - len(lead))


def _written(answer: Answer, count: int, style: Style) -> str:
    lines = [
        _table(answer.chart)
        if answer.chart and isinstance(line, Figures)
        else answer.write(line, _TERSE if style is _STYLE and _is_listed(line) else style)
        for line in answer.lines[:count]
        if count == len(answer.lines) or not isinstance(line, Paraphrase)  # its quotes may be among what is cut
    ]
    return "\n".join(lines + ([_CUT] if count < len(answer.lines) else [])).rstrip()


def _is_listed(line: Line) -> bool:
    return line.parts[0] == "• " and any(isinstance(part, PullRequest) and part.url for part in line.parts[1:2])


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


def _embed(answer: Answer, count: int, style: Style) -> discord.Embed:
    """Of the answer's first `count` lines."""
    colour = _NEUTRAL if answer.status in _KNOWN else _DECLINED
    embed = discord.Embed(description=_written(answer, count, style), colour=colour)
    if pull := subject_of(answer):
        state, embed.colour = _state(pull)
        embed.url, name = pull.url, " · ".join(filter(None, (pull.name, state)))
        if pull.title and answer.subject and not answer.quotes_its_title:
            embed.title = escape_within(printable(pull.title.value), _TITLE)
            embed.set_author(name=name, url=pull.url)
        else:  # the answer itself quotes the title
            embed.title = escape(name)
    for position, value in enumerate(_packed(_sources(answer, count))):
        embed.add_field(name="\u200b" if position else "Sources", value=value, inline=False)
    if answer.query:
        embed.set_footer(text=short(printable(answer.query), 300))
    elif fields := fields_cited(answer.lines[:count]):
        embed.set_footer(text=f"Cited: {', '.join(fields)}")
    return embed


def _sources(answer: Answer, count: int) -> list[str]:
    """Only what a link cannot show: the file where there is no link, and words that it doesn't lead straight to."""
    lines = []
    for source in sources_of(answer, [line for line in answer.lines[:count] if not _is_listed(line)]):
        words = f': "{escape(source.quote)}"' if source.quote else ""
        if not source.url:
            lines.append(f"{source.markers} {source.label}, in {escape(short(printable(source.file)))}{words}")
        elif len(words.split()) > 3 and "#" not in source.url:  # "Closes #98" is in the sentence already
            lines.append(f"{source.markers} {source.label}{words}")
    return lines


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
