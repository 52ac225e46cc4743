"""The lists inside an exported PR: comments, reviews, commits, labels and timeline events."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from prcite_index.model.record import Commit, Event, Fact, Remark, Verdict, value_of
from prcite_index.model.text import PULL_URL, SHA, app_login, clean_markdown, is_bot, storable
from prcite_index.sources.dates import utc_time
from prcite_index.sources.exports.spellings import PART, Row

_PAGE_SIZE = 100  # `gh pr list` cuts each list here without saying so
_LONGEST_CODE = 200
_VERDICTS = {verdict.value: verdict for verdict in Verdict}
_VERDICTS |= {"request_changes": Verdict.CHANGES_REQUESTED, "comment": Verdict.COMMENTED}  # Gitea's
_VERDICTS |= {"1": Verdict.COMMENTED, "30": Verdict.CHANGES_REQUESTED, "40": Verdict.APPROVED, "50": Verdict.DISMISSED}
_UNSENT = ("PENDING", 0)  # the numbers, here and above, are a migration archive's
# A migration archive names everything by its URL, and so do some tables.
_PROFILE = re.compile(r"https?://[^/]+/(?P<app>apps/)?(?P<login>[^/]+)/?")
_LABEL_OR_TEAM = re.compile(r"https?://[^/]+/(?:orgs/(?P<owner>[^/]+/)teams|[^/]+/[^/]+/labels)/(?P<name>.+)")
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_FIRST = "first of thread"  # no key of the input has a space, once it is made plain
_EVENT_KINDS = {
    "head_ref_force_pushed": "push",
    "renamed": "title",
    "closed": "closed",
    "reopened": "reopened",
    "unlabeled": "unlabeled",
    "HeadRefForcePushedEvent": "push",
    "RenamedTitleEvent": "title",
    "ClosedEvent": "closed",
    "ReopenedEvent": "reopened",
    "UnlabeledEvent": "unlabeled",
}


class Items(NamedTuple):
    rows: list[Row]
    complete: bool = False


def items(row: Row, name: str) -> Items:
    """A list as REST gives it, as a GraphQL connection, or as the names in one cell."""
    for value in row.values(name):
        if isinstance(value, list):
            return Items(_rows(value), len(value) != _PAGE_SIZE)
        if isinstance(value, dict) and isinstance(nodes := value.get("nodes", value.get("edges")), list):
            page = value.get("pageInfo")
            last_page = isinstance(page, dict) and page.get("hasNextPage") is False and not page.get("hasPreviousPage")
            nodes = [node.get("node", node) if isinstance(node, dict) else node for node in nodes]
            # GitHub ends some lists at a cap as if that were all, and leaves a null for an item that it failed on.
            total = value.get("totalCount")
            is_whole = total == len(nodes) if isinstance(total, int) else last_page
            return Items(_rows(nodes), is_whole and None not in nodes)
        if isinstance(value, str) and name in ("labels", "assignees") and "{" not in value:
            return Items(_rows([part.strip(" []'\"") for part in re.split("[,;|]", value)]))
    return Items([])


def _rows(values: list[Any]) -> list[Row]:
    objects = ({"name": value, "body": value} if isinstance(value, str) else value for value in values)
    return [Row(value, PART) for value in objects if isinstance(value, dict)]


def person(row: Row, name: str, source: str) -> Fact[str] | None:
    written = storable(row.text(name) or "").strip()
    if written in ("", "app/") or "{" in written:  # gh writes "app/" for a deleted account
        return None
    is_app = name != "closed_by" and (row.text(f"{name}_type") == "Bot" or row.flag(f"{name}_is_bot"))
    return _spelt(_login(written, bool(is_app)), written, source)


def _login(written: str, is_app: bool = False) -> str:
    if profile := _PROFILE.fullmatch(written):
        written, is_app = unquote(profile["login"]), bool(profile["app"])
    return app_login(written.removeprefix("@"), is_app) if is_app or "/" in written else written.removeprefix("@")


def _spelt(value: str, written: str, source: str) -> Fact[str]:
    return Fact(storable(value), source, None if value == written else written)


def login(row: Row) -> str | None:
    return value_of(person(row, "author", ""))


def commit_hash(row: Row, name: str) -> str | None:
    found = (row.text(name) or "").strip().lower()
    return found if re.fullmatch(SHA, found) else None


def time_of(row: Row, name: str) -> str | None:
    return next(filter(None, map(utc_time, row.scalars(name))), None)


def names(rows: list[Row], source: str) -> tuple[Fact[str], ...]:
    return tuple(Fact(storable(name), source) for row in rows if (name := row.text("name")))


def labels(rows: list[Row], source: str) -> tuple[Fact[str], ...]:
    return tuple(_spelt(_unlinked(name.value), name.value, source) for name in names(rows, source))


def _unlinked(written: str) -> str:
    linked = _LABEL_OR_TEAM.fullmatch(written)
    return (linked["owner"] or "") + unquote(linked["name"]) if linked else written


def people(rows: list[Row], repo: str | None, source: str) -> Iterator[Fact[str]]:
    """Users, apps and teams. A team is `owner/slug`, as GitHub writes it."""
    for row in rows:
        if slug := storable(row.text("team") or ""):
            yield _spelt(f"{repo.partition('/')[0]}/{slug}" if repo and "/" not in slug else slug, slug, source)
        elif name := storable(row.text("name") or ""):
            yield _spelt(_login(_unlinked(name), row.text("kind") == "Bot"), name, source)
        elif row.text("kind") == "Team":  # the token may not read its name
            yield Fact("a team", source, "Team")


def closed_issues(rows: list[Row], repo: str | None, source: str) -> Iterator[Fact[str]]:
    for row in rows:
        linked = PULL_URL.match(row.text("url") or "")
        home = linked["repo"] if linked else storable(row.text("repo") or "")
        if number := row.count("number"):
            yield Fact(f"{'' if home.lower() == (repo or '').lower() else home}#{number}", source, str(number))


def remarks(rows: list[Row], anchor_prefix: str, source: str) -> tuple[Remark, ...]:
    """Oldest first. `anchor_prefix` makes the link to one from its id, and says whether they are reviews."""
    found = []
    for row in rows:
        state = next(map(str, row.scalars("state")), None) if anchor_prefix == "pullrequestreview-" else None
        verdict = _VERDICTS.get(state.lower().replace(" ", "_")) if state else None
        body = "" if is_hidden(row) else clean_markdown(storable(row.text("body") or ""))  # a verdict still stands
        if verdict or (body and not state and row.keys.get("state") not in _UNSENT):
            author = login(row)
            found.append(
                Remark(
                    source,
                    body,
                    author,
                    time_of(row, "at"),
                    anchor=anchor_of(row, anchor_prefix),
                    bot=row.text("author_type") == "Bot" or is_bot(author),
                    outsider=row.text("association") == "NONE",
                    maintainer=row.text("association") in _MAINTAINERS,
                    path=storable(row.text("path") or "") or None,
                    line=row.count("line") or None,
                    code=_commented_line(row),
                    thread=_thread_of(row, anchor_prefix),
                    resolved=row.flag("resolved"),
                    verdict=Verdict.DISMISSED if verdict and row.flag("dismissed") else verdict,
                    verdict_words=state,
                    commit=commit_hash(row, "reviewed_commit") if verdict else None,
                )
            )
    return tuple(sorted(found, key=lambda remark: (remark.at or "", len(remark.anchor or ""), remark.anchor or "")))


def _commented_line(row: Row) -> str | None:
    """GitHub ends a comment's hunk at the line that it is on."""
    last = (row.text("hunk") or "").rstrip("\n").rpartition("\n")[2]
    return storable(last[1:].strip()[:_LONGEST_CODE]) or None if last[:1] in "+- " else None


def threaded(thread: Row, comments: list[Row]) -> list[Row]:
    """GraphQL says of a thread what REST and GitLab say of each comment in it."""
    resolved = thread.flag("resolved")
    for position, comment in enumerate(comments):
        comment.keys |= {} if resolved is None else {"resolved": resolved}
        comment.keys |= {_FIRST: comments[0]} if position else {}
    return comments


def _thread_of(row: Row, prefix: str) -> str | None:
    if isinstance(first := row.keys.get(_FIRST), Row):
        return anchor_of(first, prefix)
    return f"{prefix}{identifier}" if (identifier := row.count("reply_to")) else None


def is_hidden(row: Row) -> bool:
    said = [value for value in row.values("hidden") if isinstance(value, bool)]
    return any(said) if said else bool(row.text("hidden_for"))


def anchor_of(row: Row, prefix: str) -> str | None:
    if fragment := re.search(r"#([a-z_-]{1,30}[0-9]{1,20})$", row.text("url") or ""):
        return re.sub("^r(?=[0-9])", "discussion_r", fragment[1])  # "#r12" leads nowhere but on the tab of files
    return f"{prefix}{identifier}" if (identifier := row.count("id")) else None


def commits(rows: list[Row], source: str) -> Iterator[Commit]:
    for row in rows:
        message = storable("\n\n".join(filter(None, (row.text("message"), row.text("message_body")))))
        if (sha := commit_hash(row, "sha")) or message:
            yield Commit(source, clean_markdown(message), sha, time_of(row, "at"), credited=_credited(row))


def _credited(commit: Row) -> tuple[str, ...]:
    """A first author with no login is left out: that is mostly the PR's own, under an address that GitHub lacks."""
    authors = enumerate(items(commit, "authors").rows)
    named = [author.text("login") or (author.text("name") if position else None) for position, author in authors]
    return tuple(storable(name) for name in named or [commit.text("commit_author")] if name)


def events(rows: list[Row], source: str) -> Iterator[Event]:
    for row in rows:
        word = row.text("event") or ""
        kind: Any = _EVENT_KINDS.get(word)
        if kind:
            title = storable(row.text("old_title") or "")
            before = title or commit_hash(row, "old_head")
            after = storable(row.text("new_title") or row.text("label") or "") or commit_hash(row, "event_commit")
            yield Event(kind, source, title or after or word, login(row), time_of(row, "at"), before, after)
