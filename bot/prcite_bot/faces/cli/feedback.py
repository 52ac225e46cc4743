"""`feedback`."""

import json
from contextlib import closing
from pathlib import Path

import click

from prcite_bot.faces.cli.console import index_options, show, start
from prcite_bot.present.wording import plural
from prcite_bot.service.feedback import Feedback
from prcite_bot.service.state import STATE_FILE, open_state
from prcite_index.errors import PrciteError
from prcite_index.model.text import squash


@click.command(short_help="List the disliked and the declined questions.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each.")
@index_options
def feedback(as_json: bool, data: Path | None, config: Path | None) -> None:
    """List the questions from Discord whose answer got a thumbs down, then those that got no answer."""
    settings = start(config, data=data)
    if not settings.feedback_days:
        raise PrciteError("No questions are kept. To opt in, set PRCITE_FEEDBACK_DAYS, for the bot too, to 30 or so.")
    if not (settings.data / STATE_FILE).exists():
        raise PrciteError(f"The bot has not run on {settings.data}. Name its folder with --data.")
    with closing(open_state(settings.data)) as db:
        complaints = Feedback(db, settings.feedback_days).complaints()
    for complaint in complaints:
        if as_json:
            click.echo(json.dumps(complaint._asdict()))
        else:
            votes = f"{complaint.dislikes} down, {complaint.likes} up" if complaint.dislikes else "declined"
            show(f"{complaint.at[:10]} ({votes}) {squash(complaint.question)}")
            show(f"  {complaint.status}: {complaint.reply}", dim=True)
    if not complaints:
        show(f"No question of the last {plural(settings.feedback_days, 'day')} was disliked or declined.", err=True)
