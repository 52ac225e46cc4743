"""The bot's log: one line for each event, with no token and, unless the host asks, no question."""

import logging
import traceback

from prcite_bot.present.wording import UNPRINTABLE
from prcite_bot.settings import Settings


class _OneLine(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._tokens = [token for secret in settings.secrets.values() if (token := secret.get_secret_value().strip())]
        self._log_questions = settings.log_questions

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.exc_info and (error := record.exc_info[1]):
            message += f" {self._describe(error, record.name)}"
        for token in self._tokens:
            message = message.replace(token, "[token]")
        return f"{self.formatTime(record)} {record.levelname} {UNPRINTABLE.sub(' ', message)}"

    def _describe(self, error: BaseException, logger: str) -> str:
        """Most exceptions' messages are left out, since they may quote the question: a KeyError holds the key."""
        is_network = logger.startswith("discord") and not isinstance(error, (LookupError, ValueError, TypeError))
        words = f": {error}" if self._log_questions or is_network or isinstance(error, OSError) else ""
        frames = traceback.extract_tb(error.__traceback__)
        trace = " > ".join(
            f"{frame.filename.rpartition('-packages/')[2]}:{frame.lineno} {frame.name}" for frame in frames
        )
        return f"{type(error).__name__}{words}. Traceback: {trace}"


def log_one_line_each(settings: Settings) -> None:
    logging.captureWarnings(True)
    logging.getLogger("discord.client").addFilter(lambda record: "voice" not in str(record.msg))
    for handler in logging.getLogger().handlers:
        handler.setFormatter(_OneLine(settings))
