"""What `gh` prints without `--json`, and gh2md's Markdown. Each item becomes an object, and is read like any export."""

import re
from collections.abc import Iterator
from itertools import pairwise
from textwrap import dedent
from typing import Any

from prcite_index.model.text import NUMBER, REPO
from prcite_index.sources.exports.csv_rows import find_header
from prcite_index.sources.exports.json_rows import NumberedRow
from prcite_index.sources.exports.kinds import ISSUE_MARK
from prcite_index.sources.payload import Skipped

Rows = Iterator[NumberedRow | Skipped]

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_FIELD = r"[a-z-]{1,20}:(?:[\t ][^\n]*)?\n"
_VIEW = re.compile(rf"^title:[\t ][^\n]*\nstate:[\t ]+[A-Z]+[\t ]*\n(?:{_FIELD}){{1,20}}--[\t ]*$", re.M)
_VIEWED_COMMENT = re.compile(rf"^author:\t[^\n]*\nassociation:\t[^\n]*\n(?:{_FIELD}){{1,5}}--$", re.M)
_REVIEWER = re.compile(r"([^\s,]+)(?: \([^()]*\))? \((Approved|Changes requested|Commented|Requested)\)")
_TERMINAL_VIEW = re.compile(
    rf"^(?P<title>[^\n]{{1,300}}?) (?P<repo>{REPO})?#(?P<number>{NUMBER})\n(?P<state>Open|Draft|Closed|Merged) • "
    r"(?P<author>\S+)(?: \([^\n]*\))? (?:opened [^\n]*\n|wants to merge (?P<commits>\d+) commits? into "
    r"(?P<base_ref>\S+) from (?:[\w-]+:)?(?P<head_ref>\S+)[^\n]*\n"
    r"(?:\+(?P<additions>\d+) -(?P<deletions>\d+)[^\n]*\n)?)",
    re.M,
)
_TERMINAL_FOOT = re.compile(r"^View this (?:pull request|issue) on GitHub: (\S+)", re.M)
_TERMINAL_END = re.compile(r"^[^\s]", re.M)  # of the description, which is indented

_STATE = "(?P<state>(?i:open|closed|merged|draft))"
_LISTS = [
    re.compile(rf"#?(?P<number>{NUMBER})\t{_STATE}\t(?P<title>[^\t]+)(?:\t(?P<labels>[^\t]*)\t(?P<updated_at>.*))?"),
    re.compile(
        rf"#?(?P<number>{NUMBER})\t(?P<title>[^\t]+)\t(?:[\w-]+:)?(?P<head_ref>\S+)\t{_STATE}(?:\t(?P<created_at>[^\t]*))?"
    ),
]
_SHOWING = re.compile(
    rf"^Showing \d+ of \d+ (?P<state>open )?(?:pull request|(?P<issues>issue))s? in (?P<repo>{REPO})", re.M
)
_SHOWN = re.compile(rf"#(?P<number>{NUMBER}) +(?P<title>\S.{{0,300}}?)  +(?:[\w-]+:)?(?P<head_ref>\S+)(?:  +\S.*)?")
_SHOWN_ISSUE = re.compile(
    rf"#(?P<number>{NUMBER}) +(?P<title>\S.{{0,300}}?)(?:  +(?P<labels>\S.{{0,300}}?))??  +(?:\S+ ){{1,4}}ago"
)

_BYLINE = (
    r"#### (?:<img [^\n>]*>)?\[[^\n]{0,200}?\]\((?P<user>\S*)\) (?:opened issue|commented) at"
    r" \[(?P<created_at>[^\]\n]*)\]\((?P<link>\S+)\):"
)
_GH2MD = re.compile(
    rf"^# \[\\?#(?P<number>{NUMBER})(?: PR| Issue)?\]\((?P<url>\S+)\) `(?P<state>\w+)`: (?P<title>[^\n]*)\n+"
    rf"(?:\*\*Labels\*\*: (?P<labels>[^\n]*)\n+)?{_BYLINE}",
    re.M,
)
_GH2MD_COMMENT = re.compile(f"^{_BYLINE}", re.M)
_GH2MD_END = re.compile(r"\n-{79}\s*(?:\[Export of Github issue for [^\n]*\s*)?\Z")
_LINES_ABOVE_LIST = 6
_TOP = 2000  # characters; further down, such a text is a quotation


def printed_rows(text: str, source: str) -> Rows | None:
    """None if the text is of none of these forms."""
    top = _plain(text[: 10 * _TOP]).lstrip()
    if (found := _VIEW.search(top)) and top.count("\n", 0, found.start()) < 3:  # below the command, at most
        return _views(_plain(text))
    if (found := _TERMINAL_VIEW.search(top[:_TOP])) and top.count("\n", 0, found.start()) < 3:
        return _terminal_views(_plain(text))
    if (found := _GH2MD.search(top)) and found.start() < _TOP:
        return _gh2md(_plain(text))
    lines = [line.rstrip() for line in top.split("\n")[:_LINES_ABOVE_LIST]]
    is_listed = any(form.fullmatch(line) for form in _LISTS for line in lines) and not find_header(top)
    if is_listed or _SHOWING.search(top[:_TOP]):
        return _list(_plain(text), source)
    if _VIEWED_COMMENT.match(top):
        return iter([Skipped(source, "it holds the comments of `gh pr view --comments`, which don't name their PR")])
    return None


def _plain(text: str) -> str:
    return _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def _sections(heading: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str], str]]:
    """Each heading with its line, and the text under it."""
    line, counted = 1, 0
    for found, following in pairwise([*heading.finditer(text), None]):
        assert found
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        yield line, found, text[found.end() : following.start() if following else None]


def _before(heading: re.Pattern[str], text: str) -> str:
    return text[: found.start() if (found := heading.search(text)) else None]


def _fields(block: str) -> dict[str, str]:
    return {name: value.strip() for name, _, value in (line.partition(":") for line in block.split("\n")[:-1])}


def _views(text: str) -> Rows:
    for line, found, under in _sections(_VIEW, text):
        fields = _fields(found[0])
        row: dict[str, Any] = {**fields, "body": _before(_VIEWED_COMMENT, under)}
        row |= {name: _names(fields[name]) for name in ("labels", "assignees") if name in fields}
        row["author"] = fields.get("author", "").partition(" (")[0]
        said = [
            (_fields(head[0]), body.strip().removesuffix("--")) for _, head, body in _sections(_VIEWED_COMMENT, under)
        ]
        remarks = [{"author": of["author"], "state": of.get("status", "none"), "body": body} for of, body in said]
        row["comments"] = {"nodes": [remark for remark in remarks if remark["state"] == "none"]}
        if "reviewers" not in fields:
            yield line, row | {"__typename": "Issue"}
            continue
        row |= _reviews(row.pop("reviewers"), [remark for remark in remarks if remark["state"] != "none"])
        yield line, row | {"__typename": "PullRequest"}


def _terminal_views(text: str) -> Rows:
    for line, found, under in _sections(_TERMINAL_VIEW, text):
        listed, _, rest = f"\n{under}".partition("\n\n")
        fields = {name.lower(): value for name, value in _fields(f"{listed}\n").items()}
        body = dedent(_before(_TERMINAL_END, rest)).strip()
        row: dict[str, Any] = found.groupdict() | _reviews(fields.get("reviewers", ""), [])
        row |= {name: _names(fields.get(name, "")) for name in ("labels", "assignees")}
        row |= {"milestone": fields.get("milestone"), "url": foot[1] if (foot := _TERMINAL_FOOT.search(rest)) else None}
        row["__typename"] = "PullRequest" if found["commits"] else "Issue"
        yield line, row | {"body": "" if body == "No description provided" else body}


def _reviews(reviewers: str, earlier: list[dict[str, str]]) -> dict[str, Any]:
    """Only each reviewer's last review is printed, and a new request hides even that."""
    states = dict(_REVIEWER.findall(reviewers))
    reviews = earlier + [{"author": login, "state": state} for login, state in states.items() if state != "Requested"]
    requested = [login for login, state in states.items() if state == "Requested"]
    return {"reviews": {"nodes": reviews} if states else reviews, "review_requests": requested}


def _names(listed: str) -> list[str] | dict[str, list[str]]:
    names = [name for name in listed.split(", ") if name]
    return {"nodes": names[:-1]} if names[-1:] == ["…"] else names


def _list(text: str, source: str) -> Rows:
    showing = _SHOWING.search(text[:_TOP])
    shared = {"repo": showing["repo"], "state": (showing["state"] or "").strip()} if showing else {}
    for number, line in enumerate(text.split("\n"), start=1):
        forms = [_SHOWN_ISSUE if showing["issues"] else _SHOWN] if showing else _LISTS[::-1]
        if not (found := next(filter(None, (form.fullmatch(line.rstrip()) for form in forms)), None)):
            if re.match(r"#?\d", line) or line.count("\t") > 2:
                yield Skipped(source, "the line is cut short, or not as `gh pr list` prints one", number)
            continue
        row = shared | found.groupdict()
        # A terminal cuts what doesn't fit its columns.
        whole = {name: cell for name, cell in row.items() if cell and not (showing and cell.endswith(("...", "…")))}
        yield number, whole | ({"__typename": "PullRequest", "head": None} if "head_ref" in row else {ISSUE_MARK: True})


def _gh2md(text: str) -> Rows:
    for line, found, under in _sections(_GH2MD, text):
        under = _GH2MD_END.sub("", under)
        comments = [
            _signed(byline) | {"url": byline["link"], "body": body.strip()}
            for _, byline, body in _sections(_GH2MD_COMMENT, under)
        ]
        row = {name: found[name] for name in ("number", "url", "state", "title")} | _signed(found)
        labels = re.findall("`([^`]+)`", found["labels"] or "")
        yield line, row | {"labels": labels, "body": _before(_GH2MD_COMMENT, under), "comments": comments}


def _signed(byline: re.Match[str]) -> dict[str, Any]:
    """The link gives the login, where its label may be a full name. A deleted account has none."""
    return {"user": byline["user"] if byline["user"].startswith("http") else None, "created_at": byline["created_at"]}
