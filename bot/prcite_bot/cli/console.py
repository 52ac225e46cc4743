"""What the subcommands share: options, logging, progress and safe printing."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
import rich.console
import rich.progress

from prcite_bot.answer.model import UNPRINTABLE
from prcite_bot.settings import Settings, load_settings
from prcite_index.ingest import Progress

log = logging.getLogger(__name__)

Command = TypeVar("Command", bound=Callable[..., Any])

_LOG_EVERY = 20  # seconds between lines of progress where there is no terminal


def index_options(command: Command) -> Command:
    data = click.option(
        "--data",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The folder that holds the index. Default: your user's data folder.",
    )
    config = click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A TOML file of settings.")
    return data(config(command))


def start(config: Path | None, log_format: str = "%(message)s", **flags: Any) -> Settings:
    settings = load_settings(config, **flags)
    logging.basicConfig(format=log_format, level=logging.WARNING, force=True)
    for package in ("prcite_bot", "prcite_index"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
    return settings


def show(text: str, err: bool = False, dim: bool = False) -> None:
    """For text that came from a dump or names one: nothing in it may act on the terminal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    for line in text.split("\n"):
        click.secho(UNPRINTABLE.sub("", line).encode(encoding, "replace").decode(encoding), err=err, dim=dim or None)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    if console.is_terminal:
        with rich.progress.Progress(console=console, transient=True) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    logged = time.monotonic()

    def log_progress(done: int, total: int) -> None:
        nonlocal logged
        if done < total and time.monotonic() > logged + _LOG_EVERY:
            logged = time.monotonic()
            log.info("%s: %d%%", label, 100 * done // total)

    yield log_progress
