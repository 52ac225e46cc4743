"""Cited answers about pull requests. The names in `__all__` are the public Python interface."""

from prcite_bot.answer.model import Answer
from prcite_bot.chat import Chat

__all__ = ["Answer", "Chat"]
