"""Text to a typed question. Rules find references, people and filters; a small model finds the intent."""
