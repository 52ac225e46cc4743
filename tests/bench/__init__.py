"""Benchmarks. They are run by hand, never by pytest: see docs/performance.md."""
