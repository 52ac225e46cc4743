"""Cited answers about pull requests. The names in `__all__` are the public Python interface."""

import pkgutil
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prcite_bot.present.model import Answer
    from prcite_bot.service.chat import Chat

__all__ = ["Answer", "Chat"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the commands that answer nothing start quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name(f"prcite_bot.service.chat:{name}")
