"""The former name of `afterword`."""

from prcite_bot.answer.afterword import afterword as reverted_lines

__all__ = ["reverted_lines"]
