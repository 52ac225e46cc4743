"""Invented input, shaped like GitHub's."""

import json
from pathlib import Path

from prcite_index.model.record import PullRequest
from prcite_index.sources.parsing import parse_path
from prcite_index.store.database import writing
from prcite_index.updates import embedding, ingest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
FOOT = (
    "Sign up for free\nto join this conversation on GitHub.\nAlready have an account?\nSign in to comment\n"
    "Add this suggestion to a batch that can be applied as a single commit.\nOutdated suggestions cannot be applied.\n"
)


def rest(number=12, title="Retry on timeout", repo="acme/relay", **fields):
    return {
        "number": number,
        "html_url": f"https://github.com/{repo}/pull/{number}",
        "title": title,
        "body": "A timeout dropped the message. This change sends it again.",
        "state": "open",
        "user": {"login": "dev-a"},
        "created_at": "2024-01-02T03:04:05Z",
        "updated_at": "2024-01-03T03:04:05Z",
        "merged_at": None,
        "merge_commit_sha": "f" * 39 + "1",
    } | fields


def merged(number=12, title="Retry on timeout", **fields):
    times = dict.fromkeys(("merged_at", "closed_at", "updated_at"), "2024-02-01T00:00:00Z")
    return rest(
        number, title, **{"state": "closed", "merge_commit_sha": f"{number:07x}".rjust(40, "a")[::-1]} | times | fields
    )


def issue(number=7, title="Messages get lost", repo="acme/relay", **fields):
    row = {key: value for key, value in rest(number, title, repo).items() if "merge" not in key}
    url = f"https://github.com/{repo}/issues/{number}"
    return row | {"html_url": url, "body": "After a timeout the message never arrives."} | fields


def closed_issue(number=7, *said, reason="completed", **fields):
    """What is `said` as plain words is a maintainer's, as it closes."""
    at = {"created_at": "2024-02-01T00:00:00Z", "author_association": "MEMBER"}
    comments = [comment("noor-haddad", one, **at) if isinstance(one, str) else one for one in said]
    times = dict.fromkeys(("closed_at", "updated_at"), "2024-02-01T00:00:10Z")
    return issue(number, **{"state": "closed", "state_reason": reason, "comment_data": comments} | times | fields)


def comment(login, body, day=4, **fields):
    user = login and {"login": login}
    return {"id": 100 + day, "user": user, "body": body, "created_at": f"2024-01-{day:02}T00:00:00Z"} | fields


def review(login, state, day=4, body="", **fields):
    user = login and {"login": login}
    return {
        "id": 200 + day,
        "user": user,
        "state": state,
        "body": body,
        "submitted_at": f"2024-01-{day:02}T00:00:00Z",
    } | fields


def page(timeline="", title="Retry on timeout #12", state="Closed", description="Send it again."):
    return f"{title}\n{state}\nConversation\n{timeline}\n{FOOT}{description}"


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, issues=False):
    """The records in a file, and what was skipped."""
    items = list(parse_path(path, issues))
    return [item for item in items if isinstance(item, PullRequest)], [
        str(item) for item in items if not isinstance(item, PullRequest)
    ]


def index(data, *paths, repo=None, embedder=None, issues=True):
    with writing(data) as db:
        report = ingest.ingest(db, paths, repo, issues=issues)
        if embedder:
            embedding.embed_pending(db, embedder)
    return report


def converse(engine, *questions, **named):
    """The answer to the last question."""
    answer = None
    for question in questions:
        answer = engine.answer(question, answer and answer.context, **named)
    return answer
