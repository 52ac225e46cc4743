"""`ask` and `chat`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import click

from prcite_bot.faces.charts import draw
from prcite_bot.faces.cli.console import index_options, show, start
from prcite_bot.plan.plans import Export, Format
from prcite_bot.present.declining import refuse
from prcite_bot.present.files import MOST_ROWS
from prcite_bot.present.model import Answer
from prcite_bot.present.sources import heading_of, sources_of
from prcite_bot.service.chat import Chat
from prcite_index.errors import PrciteError
from prcite_index.query.expr import Query

_FORMATS: dict[str, Format] = {".md": "md", ".csv": "csv", ".json": "json"}


def show_answer(answer: Answer) -> None:
    if heading := heading_of(answer):
        show(heading)
    show(answer.text)
    for source in sources_of(answer, answer.lines):
        quoted = f': "{source.quote}"' if source.quote else ""
        show(f"  {source.markers} {source.label}{quoted} · {source.url or source.file}", dim=True)
    if answer.query:
        show(f"  query: {answer.query}", dim=True)
    if answer.markdown:
        show(f"\n{answer.markdown.rstrip()}")


@click.command(short_help="Answer one question.")
@click.argument("question", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print the answer object.")
@click.option(
    "--chart",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the chart of a trend or a ranking, as .png, .svg or .pdf.",
)
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help=f"Save the whole list, of up to {MOST_ROWS:,} PRs, as .md, .csv or .json.",
)
@index_options
def ask(
    question: tuple[str, ...],
    as_json: bool,
    chart: Path | None,
    export: Path | None,
    data: Path | None,
    config: Path | None,
) -> None:
    """Answer QUESTION once. Put it in quotes, since a shell takes # for the start of a comment.

    \b
    prcite ask "what did #112 fix?"
    prcite ask "which PR added the dead-letter queue?"
    """
    if chart and chart.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("its name must end in .png, .svg or .pdf", param_hint="--chart")
    if export and export.suffix.lower() not in _FORMATS:
        raise click.BadParameter("its name must end in .md, .csv or .json", param_hint="--export")
    settings = start(config, data=data)
    with Chat(data, config) as session:
        answer = session.ask(" ".join(question))
        file = _file_of(answer, export.suffix.lower(), session) if export else None
    if as_json:
        click.echo(json.dumps(answer.as_json()))
    else:
        show_answer(answer)
    if chart:
        _save_chart(answer, chart, settings.cache)
    if export:
        _save_file(file, export)
    else:
        _say_how_to_save(answer)


def _file_of(answer: Answer, suffix: str, session: Chat) -> Answer | None:
    if answer.attachment and answer.attachment.name.endswith(suffix):
        return answer
    query = answer.context.plan
    return session.ask(Export(_FORMATS[suffix], query)) if isinstance(query, Query) else None


def _save_file(answer: Answer | None, file: Path) -> None:
    if not (answer and answer.attachment):
        raise PrciteError(f'{file} was not written: the answer has no list, or an empty one. Try "open PRs".')
    try:
        file.write_bytes(answer.attachment.content)
    except OSError as error:
        raise PrciteError(f"Cannot write {file}: {error.strerror}.") from error
    # Its own words tell of the order, and of the limit if the list met it.
    held = [line for line in answer.text.split("\n") if answer.attachment.name in line]
    show(held[-1].replace(answer.attachment.name, str(file), 1) if held else f"Saved {file}.", err=True)


def _say_how_to_save(answer: Answer) -> None:
    if answer.attachment:
        show(f"No file was written. To save it, use `prcite ask` with --export {answer.attachment.name}.", err=True)


def _save_chart(answer: Answer, file: Path, cache: Path) -> None:
    if not answer.chart:
        raise PrciteError(f'{file} was not written: only a trend or a ranking has a chart. Try "merged PRs per month".')
    try:
        file.write_bytes(draw(answer.chart, cache, file.suffix[1:].lower()))
    except OSError as error:
        raise PrciteError(f"Cannot write {file}: {error.strerror}.") from error
    show(f"Saved the chart as {file}.", err=True)


@click.command(short_help="Converse in the terminal.")
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help='Read {"question": ..., "conversation": ID} lines; write an answer object for each.',
)
@index_options
def chat(as_json: bool, data: Path | None, config: Path | None) -> None:
    """Ask one question after another, with follow-ups such as "who approved it?". End with Ctrl-D or "quit"."""
    start(config, data=data)
    with Chat(data, config) as session:
        if not as_json:
            converse(session)
            return
        for line in filter(bytes.strip, sys.stdin.buffer):
            click.echo(json.dumps(_answer_line(session, line).as_json()))


def _answer_line(session: Chat, line: bytes) -> Answer:
    """A bad line gets an answer too, so that the caller's lines and ours stay in step."""
    try:
        request = json.loads(line)
    except (ValueError, RecursionError):
        request = None
    if not isinstance(request, dict) or not isinstance(request.get("question"), str):
        return refuse('That line is not a JSON object with a "question".')
    conversation = request.get("conversation")
    return session.ask(request["question"], None if conversation is None else json.dumps(conversation))


def converse(session: Chat) -> None:
    interactive = sys.stdin.isatty()
    if interactive:
        with suppress(ImportError):  # line editing, where the platform has it
            import readline  # noqa: F401
        click.echo('Ask about a pull request, or type "help". End with Ctrl-D.', err=True)
    with suppress(EOFError, KeyboardInterrupt):
        while (question := input("> " if interactive else "").strip()).lower() not in ("quit", "exit"):
            if question:
                show_answer(answer := session.ask(question, "terminal"))
                _say_how_to_save(answer)
                click.echo()
