"""SQLite: what each source said, and all that is derived from it."""
