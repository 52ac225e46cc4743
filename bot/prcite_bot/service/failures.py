"""How the bot's last sync or fetch of each source failed, for `status`."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from prcite_bot.service.state import STATE_FILE, if_there_is_room, open_state
from prcite_index.store.syncs import Failure


def save_failures(data: Path, failures: Mapping[str, Failure]) -> None:
    """All of them, so that none outlasts its source's place in the settings."""
    with closing(open_state(data)) as db, if_there_is_room(db, "note how a refresh went"):
        db.table("failures").delete_where()
        rows = ({"source": source, "at": one.at, "message": one.message} for source, one in failures.items())
        db.table("failures").insert_all(rows)


def failures_in(data: Path) -> dict[str, Failure]:
    if not (data / STATE_FILE).exists():
        return {}
    with closing(open_state(data)) as db:
        return {row["source"]: Failure(row["at"], row["message"]) for row in db.table("failures").rows}
