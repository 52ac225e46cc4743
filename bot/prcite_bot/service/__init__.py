"""What keeps the bot running: its worker thread, its memory, its imports, its health, and its start and stop."""
