"""Dumps of pull requests in, records and search out. The names in `__all__` are the public Python interface."""

from prcite_index.errors import PrciteError
from prcite_index.parsing import parse

__all__ = ["PrciteError", "parse"]
