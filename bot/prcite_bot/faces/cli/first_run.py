"""What `make run` does: serve a folder if there is a token, or else show what prcite makes of it."""

import os
import runpy
import shutil
import sys
from pathlib import Path

import click

from prcite_bot.faces.cli.asking import converse, show_answer
from prcite_bot.faces.cli.console import show, start
from prcite_bot.faces.cli.indexing import add_vectors, read_dumps
from prcite_bot.faces.cli.serving import run_serve
from prcite_bot.faces.cli.syncing import sync_and_tell
from prcite_bot.present.declining import example_questions
from prcite_bot.service.chat import Chat
from prcite_index.errors import PrciteError
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import writing

_EXAMPLES, _EXAMPLES_DATA = Path("examples"), Path(".data/examples")
_TOUR = [
    "what did #112 fix?",
    "who approved it?",
    "did 115 land?",
    "is #111 fixed?",
    "which PR made disk writes faster?",
    "which PR added Kafka support?",
]
_CODE_TOUR = [
    "why is src/pool.c:12 there?",
    "and before that?",
    "when was `--legacy-ack` removed?",
    "show me the diff of #208",
    "does #209 touch `parse_header`?",
    "spool crashes:\n#0 0x4a11 in parse_header src/header.c:8\n#1 0x4b02 in main src/main.c:7",
]


def _spool(dumps: Path) -> list[Path]:
    """The dump and the clone of the examples' second project, built anew, since a clone cannot be committed."""
    script = dumps / ".spool" / "build.py"
    return (
        runpy.run_path(str(script))["build"](_EXAMPLES_DATA / "spool")
        if script.exists() and shutil.which("git")
        else []
    )


def first_run(dumps: Path) -> None:
    # Invented PRs never reach a real index.
    invented, settings = dumps.resolve().is_relative_to(_EXAMPLES.resolve()), start(None)
    if invented and (settings.sync or settings.clones):  # the examples are only the default
        invented = False
    else:
        settings = start(None, dumps=dumps, data=_EXAMPLES_DATA if invented else None)
    spool = _spool(dumps) if invented else []
    if settings.discord_token:
        if spool:
            with writing(settings.data) as db:
                read_dumps(db, settings, spool)
        run_serve(settings)
        return
    with writing(settings.data) as db:
        for repository in settings.sync:
            sync_and_tell(db, settings, repository)
        if paths := [*filter(None, [settings.dumps]), *settings.clones, *spool]:
            read_dumps(db, settings, paths)
        if not (catalog := Catalog(db, EVERY_REPOSITORY, hides_issues=not settings.issues)).both.size():
            raise PrciteError("There is no pull request to ask about.")
        add_vectors(db, settings)
        questions = _TOUR + (_CODE_TOUR if spool else []) if invented else example_questions(catalog)
    with Chat(settings.data) as session:
        for question in questions:
            answer = session.ask(question, "tour")
            show(f"\n> {question}")
            show_answer(answer)
        show(
            "\nTo ask in Discord, create a bot as docs/discord.md shows, and run this again with DISCORD_TOKEN set."
            + (
                " For your own PRs, add DUMPS=your/folder, or PRCITE_SYNC=owner/name and GITHUB_TOKEN."
                if invented
                else ""
            )
            + "\n"
        )
        if sys.stdin.isatty():
            converse(session)


if __name__ == "__main__":
    try:
        first_run(Path(os.path.expanduser(sys.argv[1])))  # noqa: PTH111 (pathlib raises for an unknown user)
    except PrciteError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(1)
