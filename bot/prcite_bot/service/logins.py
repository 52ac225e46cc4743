"""The GitHub login that each person in Discord says is theirs. Nothing checks it, so no rule of access may read it."""

from sqlite_utils import Database

from prcite_bot.service.state import if_there_is_room


class Logins:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, user: int) -> str | None:
        row = self._db.execute("SELECT login FROM logins WHERE user = ?", [user]).fetchone()
        return row[0] if row else None

    def keep(self, user: int, login: str) -> bool:
        """An empty login erases theirs. Returns whether the change was stored."""
        with if_there_is_room(self._db, "change a login"):
            self._db.execute("DELETE FROM logins WHERE user = ?", [user])
            if login:
                self._db.execute("INSERT INTO logins VALUES (?, ?)", [user, login])
        return self.of(user) == (login or None)
