"""API exports, in JSON and CSV."""
