"""Conversations held in memory, for programs and the terminal."""

import os
from collections.abc import Hashable
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from prcite_bot.plan.plans import Context, Plan
from prcite_bot.present.cards import News
from prcite_bot.present.model import Answer, Note
from prcite_bot.service.engine import Engine, Question
from prcite_bot.service.optional import assistant_for
from prcite_bot.settings import load_settings
from prcite_index.store.catalog import EVERY_REPOSITORY
from prcite_index.store.database import require_index

_REMEMBERED = 10_000


class Chat:
    """Asks an index. Use it from the thread that made it. Raises `prcite_index.PrciteError` if the index is empty."""

    def __init__(
        self, data: str | os.PathLike[str] | None = None, config: str | os.PathLike[str] | None = None
    ) -> None:
        self._settings = load_settings(Path(config) if config else None, data=data)
        self._opened, self._assistant = ExitStack(), assistant_for(self._settings)
        self._contexts: dict[Hashable, tuple[Context, str | None]] = {}  # each with the login that "me" is

    @cached_property
    def _engine(self) -> Engine:
        require_index(self._settings.data)
        return self._opened.enter_context(closing(Engine(self._settings)))

    def ask(self, question: str | Plan, conversation: Hashable = None) -> Answer:
        """Questions with the same `conversation` can follow each other up; one with none stands alone."""
        context, login = self._contexts.pop(conversation, (None, None))
        context = context or Context()
        answer = self._engine.answer(question, context, EVERY_REPOSITORY, login=login)
        if self._assistant and isinstance(question, str):
            answer = self._assistant.assisted(
                Question(question, context, EVERY_REPOSITORY, login=login), answer, self._engine
            )
        if answer.export:
            answer = self._engine.attach(answer, EVERY_REPOSITORY)
        if conversation is not None:
            self._contexts[conversation] = answer.context, login if answer.login is None else answer.login
        elif answer.login:
            answer = replace(answer, lines=(*answer.lines, Note("Only a conversation keeps it for the next question.")))
        if len(self._contexts) > _REMEMBERED:
            del self._contexts[next(iter(self._contexts))]
        if isinstance(answer, News) and not answer.is_due:
            return replace(answer, lines=(*answer.lines, Note("Only in Discord can I tell you later.")))
        return answer

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
