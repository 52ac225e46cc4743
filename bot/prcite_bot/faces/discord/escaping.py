"""Make PR text show in Discord as it was written. discord.py's own escaper leaves links and mentions live."""

import re
from itertools import chain

from prcite_bot.present.model import printable

_CAPTION = 300
# Inline code stays code: nothing inside it is live, and it reads better so.
_CODE = re.compile(r"(?<![`\\])(`[^`\\\n]{1,200}`)(?!`)")
_LIVE = re.compile(
    r"[\\*_~`|<>\[\]]|^[#+-]|(?<=\])\(|:(?=//|\w+:)|(?<=^\d)\.|@(?=everyone|here)|(?<=discord)\.(?=gg|com)"
)


def escape(text: str) -> str:
    return "".join(piece if at % 2 else _LIVE.sub(r"\\\g<0>", piece) for at, piece in enumerate(_CODE.split(text)))


def escape_within(text: str, limit: int) -> str:
    """Cut before escaping, so that no escape is split, until the result fits."""
    cuts = (escape(text[:length].rstrip()) + "…" for length in range(min(len(text), limit) - 1, -1, -1))
    return next(escaped for escaped in chain([escape(text)], cuts) if len(escaped) <= limit)


def code_block(diff: str) -> str:
    """Any three backticks end a block in Discord, so a zero-width space goes between those that touch."""
    return "```diff\n{}\n```".format(re.sub("`(?=`)", "`\u200b", diff))


def asked_caption(question: str) -> str:
    """Discord doesn't show what was typed into a command or a form."""
    return f"-# Asked: {escape_within(printable(question), _CAPTION)}"
