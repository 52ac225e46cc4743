"""Text and a conversation to a plan. This is the only code that reads a question's words."""
