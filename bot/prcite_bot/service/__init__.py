"""What keeps the bot running: its worker thread, its memory, its indexer and its start and stop."""
