"""What `make run` does: serve a folder if there is a token, or else show what prcite makes of it."""

import sys
from pathlib import Path
from typing import Any

import click

from prcite_bot.answer.declining import example_questions
from prcite_bot.chat import Chat
from prcite_bot.cli.asking import converse, show_answer
from prcite_bot.cli.console import show, start
from prcite_bot.cli.indexing import add_vectors, read_dumps
from prcite_bot.cli.serving import run_serve
from prcite_index.errors import PrciteError
from prcite_index.store.catalog import Catalog
from prcite_index.store.database import writing

_EXAMPLES, _EXAMPLES_DATA = Path("examples"), Path(".data/examples")
_TOUR = [
    "what did #112 fix?",
    "who approved it?",
    "did 115 land?",
    "which PR made disk writes faster?",
    "which PR added Kafka support?",
]


def first_run(dumps: Path) -> None:
    # Invented PRs never reach a real index.
    invented = dumps.resolve().is_relative_to(_EXAMPLES.resolve())
    flags: dict[str, Any] = {"dumps": dumps, "data": _EXAMPLES_DATA if invented else None}
    settings = start(None, **flags)
    if settings.discord_token:
        run_serve(settings)
        return
    with writing(settings.data) as db:
        read_dumps(db, settings, [dumps])
        add_vectors(db, settings)
        questions = _TOUR if invented else example_questions(Catalog(db))
    with Chat(settings.data) as session:
        for question in questions:
            answer = session.ask(question, "tour")
            show(f"\n> {question}")
            show_answer(answer)
        show(
            "\nTo ask in Discord, create a bot as docs/discord.md shows, then: DISCORD_TOKEN=... make run"
            " DUMPS=your/folder\n"
        )
        if sys.stdin.isatty():
            converse(session)


if __name__ == "__main__":
    try:
        first_run(Path(sys.argv[1]).expanduser())
    except PrciteError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
