"""Any dump as rows, and variations on it."""

import json
from typing import NamedTuple

from prcite_index.model.record import PullRequest, value_of
from prcite_index.sources.finding import sources_under
from prcite_index.sources.payload import Payload
from prcite_index.sources.reading import read_payloads, read_pull


class Row(NamedTuple):
    repo: str
    number: int
    title: str
    description: str
    author: str | None
    line: str  # as it was exported, where that is one line of REST; otherwise a thin REST row

    def retitled(self, repo, title, **fields):
        row = json.loads(self.line.replace(self.repo, repo)) | {"title": title} | fields
        return json.dumps(row)


def read_rows(paths):
    rows = {}
    for path in sources_under(paths):
        for payload in read_payloads(path) if hasattr(path, "open") else ():
            if isinstance(payload, Payload) and isinstance(pull := read_pull(payload), PullRequest):
                rows[pull.name] = _row(pull, payload)
    return list(rows.values())


def _row(pull, payload):
    repo, title, body = pull.repo or "acme/relay", value_of(pull.title) or "", value_of(pull.description) or ""
    url, line = f"https://github.com/{repo}/pull/{pull.number}", payload.text
    if payload.kind != "export" or "\n" in line or json.loads(line).get("html_url") != url:
        line = json.dumps({"number": pull.number, "html_url": url, "title": title, "body": body, "state": "open"})
    return Row(repo, pull.number, title, body, value_of(pull.author), line)


def write_lines(path, lines):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    return path
