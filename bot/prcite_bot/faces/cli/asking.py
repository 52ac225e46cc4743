"""`ask` and `chat`."""

import json
import sys
from contextlib import suppress
from pathlib import Path

import click

from prcite_bot.faces.charts import draw
from prcite_bot.faces.cli.console import index_options, show, start
from prcite_bot.present.declining import refuse
from prcite_bot.present.model import Answer
from prcite_bot.present.sources import heading_of, sources_of
from prcite_bot.service.chat import Chat
from prcite_index.errors import PrciteError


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
@index_options
def ask(question: tuple[str, ...], as_json: bool, chart: Path | None, data: Path | None, config: Path | None) -> None:
    """Answer QUESTION once. Put it in quotes, since a shell takes # for the start of a comment.

    \b
    prcite ask "what did #112 fix?"
    prcite ask "which PR added the dead-letter queue?"
    """
    if chart and chart.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("its name must end in .png, .svg or .pdf", param_hint="--chart")
    settings = start(config, data=data)
    with Chat(data, config) as session:
        answer = session.ask(" ".join(question))
    if as_json:
        click.echo(json.dumps(answer.as_json()))
    else:
        show_answer(answer)
    if chart:
        _save_chart(answer, chart, settings.cache)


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
                show_answer(session.ask(question, "terminal"))
                click.echo()
