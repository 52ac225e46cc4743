"""Small cleaning steps shared by readers, the store and the answers."""

import re
import unicodedata

LOGIN = r"[A-Za-z0-9][\w-]{0,38}(?:\[bot\])?"
REPO = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/[A-Za-z0-9_.-]{1,100}"
SHA = r"[0-9a-f]{7,40}"
NUMBER = r"[1-9][0-9]{0,8}"
_FOLDER = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"
# GitHub's and its API's; Gitea's, which may be served below a folder; and GitLab's, whose groups nest.
PULL_URL = re.compile(
    r"https?://(?:www\.|api\.)?(?P<host>[a-z0-9][a-z0-9.-]{0,80}(?::[0-9]{1,5})?)/"
    rf"(?:(?P<api>(?:api/v[13]/)?repos/)?|(?:{_FOLDER}/){{1,2}}(?={REPO}/pulls/))"
    rf"(?P<repo>{_FOLDER}/[A-Za-z0-9_.-]{{1,100}}(?:(?:/{_FOLDER}){{1,20}}?(?=/-/|/merge_requests/))?)"
    rf"/(?:-/)?(?P<kind>pulls?|issues|merge_requests)/(?P<number>{NUMBER})(?![0-9a-z_])",
    re.I,
)
URL = re.compile(r"https?://[^\s<>)]+")
CODE_FENCE = r"^[ \t]*(?P<fence>```|~~~).*?(?:^[ \t]*(?P=fence)|\Z)"
# Scripts whose words are not set apart by spaces. Korean has spaces, but joins its particles to the words.
HAN, HANGUL = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f", "\uac00-\ud7a3"
HIRAGANA, KATAKANA = "\u3041-\u3096", "\u30a1-\u30fa\u30fc\uff66-\uff9f"
CJK = re.compile(f"[{HAN}{HANGUL}{HIRAGANA}{KATAKANA}]")

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_CODE_OR_COMMENT = re.compile(rf"{CODE_FENCE}|`[^`\n]{{1,200}}`|(?P<comment><!--.*?(?:(?P<end>-->)|\Z))", re.S | re.M)
_CODE_OR_QUOTED = re.compile(rf"{CODE_FENCE}|^[ \t]*>[^\n]*|^[ \t]*<blockquote>.*?(?:</blockquote>|\Z)", re.S | re.M)
_EMOJI = re.compile(r"(?<![a-z0-9]):[a-z0-9_+-]+:|[\u200d\u2139\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]")
_BOT_LOGIN = re.compile(r"(?:\[bot\]|[-_](?i:bot|robot|ci)|[a-z]Bot|mergebot|torchbot|PullTester)$|^app/")
# Exports made by `gh` and text scrapes drop the "[bot]" that would tell.
_KNOWN_APPS = frozenset({
    "allcontributors", "codecov", "coderabbitai", "copilot-pull-request-reviewer", "copilot-swe-agent", "dependabot",
    "dependabot-preview", "depfu", "gemini-code-assist", "github-actions", "github-advanced-security",
    "github-merge-queue", "greenkeeper", "imgbot", "mergify", "netlify", "pre-commit-ci", "renovate", "sonarcloud",
    "sonarqubecloud", "stale", "vercel",
})  # fmt: skip
_KNOWN_BOTS = _KNOWN_APPS | {"bors", "claassistant", "codecov-commenter", "codecov-io", "copilot", "coveralls"}


def storable(text: str) -> str:
    """Drop NULs and replace lone surrogates, which SQLite, FTS5 and Discord refuse."""
    if text.isascii():  # nearly all text is, and this is many times quicker
        return text.replace("\0", "")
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


def app_login(login: str, is_app: bool = False) -> str:
    """One app is `name[bot]` to REST, `app/name` to `gh` and `name` to GraphQL and pages. REST's spelling is kept."""
    name = login.removeprefix("app/")
    is_app = (is_app and name != "Copilot") or name != login or name.lower() in _KNOWN_APPS  # REST marks no Copilot
    return f"{name.removesuffix('[bot]')}[bot]" if is_app else login


def plain_label(label: str) -> str:
    """Without its emoji, drawn or written as `:rocket:`, unless it has nothing else."""
    return squash(_EMOJI.sub(" ", label)) or label


def spaced(text: str) -> str:
    """FTS5 takes a run of Chinese or Japanese for one word. Set apart, any stretch of it is found as a phrase."""
    if text.isascii() or not CJK.search(text):
        return text
    return CJK.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def is_bot(login: str | None) -> bool:
    return bool(login and (_BOT_LOGIN.search(login) or login.lower() in _KNOWN_BOTS))


def same_commit(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)
