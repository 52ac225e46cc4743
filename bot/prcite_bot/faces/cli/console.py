"""What the subcommands share: options, logging and safe printing."""

import logging
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from prcite_bot.present.wording import UNPRINTABLE, plural
from prcite_bot.settings import Settings, load_settings, unknown_variables

Command = TypeVar("Command", bound=Callable[..., Any])


def index_options(command: Command) -> Command:
    data = click.option(
        "--data",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="The folder that holds the index. Default: your user's data folder.",
    )
    config = click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A TOML file of settings.")
    return data(config(command))


def start(config: Path | None, **flags: Any) -> Settings:
    settings = load_settings(config, **flags)
    logging.basicConfig(format="%(message)s", level=logging.WARNING, force=True)
    for warning in unknown_variables():  # at any log level, since it may have been an access rule
        logging.warning("%s", warning)
    for package in ("prcite_bot", "prcite_index"):
        logging.getLogger(package).setLevel(settings.log_level.upper())
    return settings


def show(text: str, err: bool = False, dim: bool = False) -> None:
    """For text that came from a dump or names one: nothing in it may act on the terminal."""
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    for line in text.split("\n"):
        click.secho(UNPRINTABLE.sub("", line).encode(encoding, "replace").decode(encoding), err=err, dim=dim or None)


def pulls_and_issues(pulls: int, issues: int) -> str:
    counted = [plural(count, noun) for count, noun in ((pulls, "PR"), (issues, "issue")) if count]
    return " and ".join(counted) or plural(0, "PR")


def first_few(names: Sequence[str], limit: int) -> str:
    shown = ", ".join(names[:limit])
    return f"{shown}, ..." if len(names) > limit else shown
