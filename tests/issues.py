"""Invented issues, as records."""

from prcite_index.model.record import CloseReason, Fact, Outcome, PullRequest, Remark
from prcite_index.store import records
from prcite_index.store.database import writing

SOURCE = "issues.jsonl"
CLOSED_AT = "2024-02-01T00:00:10Z"


def fact(value):
    return None if value is None else Fact(value, SOURCE)


def issue(number=7, title="Messages are lost", body="A timeout drops the message.", repo="acme/relay", **fields):
    stated = {
        "title": title,
        "description": body,
        "author": "rin-abe",
        "state": Outcome.OPEN,
        "created_at": "2024-01-01T00:00:00Z",
    } | fields
    plain = {name: stated.pop(name) for name in ("comments", "link", "host") if name in stated}
    facts = {
        name: tuple(map(fact, value)) if isinstance(value, list) else fact(value) for name, value in stated.items()
    }
    complete = frozenset({"labels", "assignees", "comments", "milestone"})
    return PullRequest(number=number, is_issue=True, repo=repo, complete=complete, **plain, **facts)


def closed(number=7, *said, reason="completed", **fields):
    closing = {"state": Outcome.CLOSED, "closed_at": CLOSED_AT, "close_reason": reason and CloseReason(reason)}
    comments = tuple(remark(one) if isinstance(one, str) else one for one in said)
    return issue(number, comments=comments, **closing | fields)


def remark(body, author="noor-haddad", at="2024-02-01T00:00:00Z", outsider=False):
    return Remark(SOURCE, body, author, at, maintainer=not outsider, outsider=outsider)


def store(data, *issues):
    with writing(data) as db, db.conn:
        for one in issues:
            records.save(db, f"{one.repo_key}#{one.number}", one)
