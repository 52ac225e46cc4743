"""Dumps of pull requests in, records and search out. The names in `__all__` are the public Python interface."""

import pkgutil
from typing import TYPE_CHECKING, Any

from prcite_index.errors import PrciteError

if TYPE_CHECKING:
    from prcite_index.sources.parsing import parse

__all__ = ["PrciteError", "parse"]


def __getattr__(name: str) -> Any:
    """Answering needs no reader, and importing them takes a fifth of a second."""
    if name != "parse":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return pkgutil.resolve_name("prcite_index.sources.parsing:parse")
