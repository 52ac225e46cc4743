"""Small cleaning steps shared by readers, the store and the answers."""

import re

LOGIN = r"[A-Za-z0-9][\w-]{0,38}(?:\[bot\])?"
REPO = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/[A-Za-z0-9_.-]{1,100}"
SHA = r"[0-9a-f]{7,40}"
NUMBER = r"[1-9][0-9]{0,8}"
PULL_URL = re.compile(
    rf"https?://(?:www\.|api\.)?(?P<host>[a-z0-9][a-z0-9.-]{{0,80}}(?::[0-9]{{1,5}})?)/(?:api/v3/)?(?:repos/)?(?P<repo>{REPO})"
    rf"/(?P<kind>pulls?|issues)/(?P<number>{NUMBER})\b",
    re.I,
)
URL = re.compile(r"https?://[^\s<>)]+")
CODE_FENCE = r"^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CODE_OR_COMMENT = re.compile(rf"{CODE_FENCE}|`[^`\n]{{1,200}}`|(?P<comment><!--.*?(?:(?P<end>-->)|\Z))", re.S | re.M)
_CODE_OR_QUOTED = re.compile(rf"{CODE_FENCE}|^[ \t]*>[^\n]*", re.S | re.M)
_BOT_LOGIN = re.compile(r"(?:\[bot\]|[-_](?i:bot|robot|ci)|[a-z]Bot|mergebot|torchbot|PullTester)$|^app/")
# Exports made by `gh` and text scrapes drop the "[bot]" that would tell.
_KNOWN_BOTS = frozenset(
    {"bors", "claassistant", "codecov", "codecov-commenter", "codecov-io", "coderabbitai", "copilot", "coveralls"}
    | {"copilot-pull-request-reviewer", "dependabot", "gemini-code-assist", "github-actions", "renovate", "stale"}
)


def storable(text: str) -> str:
    """Drop NULs and replace lone surrogates, which SQLite, FTS5 and Discord refuse."""
    return _UNSTORABLE.sub(lambda found: "" if found[0] == "\0" else "\ufffd", text)


def squash(text: str) -> str:
    return " ".join(text.split())


def fingerprint(text: str) -> str:
    """The letters and digits alone, so that a page's rendering of a text equals its Markdown."""
    return re.sub(r"[\W_]+", "", text).casefold()


def clean_markdown(text: str) -> str:
    """Remove what GitHub doesn't show: HTML comments outside code, which is where templates hide."""

    def visible(found: re.Match[str]) -> str:
        starts_line = found.start() == 0 or text[found.start() - 1] == "\n"
        return "\n\n" if found["comment"] and (found["end"] or starts_line) else found[0]

    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return (re.sub(r"\n{3,}", "\n\n", _CODE_OR_COMMENT.sub(visible, text)) if "<!--" in text else text).strip()


def own_words(text: str) -> str:
    """The text without quoted replies and code blocks, which are not the writer's statements."""
    return _CODE_OR_QUOTED.sub("\n\n", text) if any(sign in text for sign in (">", "```", "~~~")) else text


def is_bot(login: str | None) -> bool:
    return bool(login and (_BOT_LOGIN.search(login) or login.lower() in _KNOWN_BOTS))


def same_commit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)
