"""Builds acme/spool, an invented project with a git clone: `python examples/.spool/build.py FOLDER`.

This folder is hidden so that indexing `examples/` passes over it.
"""

import json
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

MAIN = """#include "spool.h"

int parse_header(const char *line, struct header *out)
{
	const char *colon = strchr(line, ':');
	if (colon == NULL)
		return SPOOL_BAD_HEADER;
	out->name = strndup(line, colon - line);
	out->value = strdup(colon + 1);
	return SPOOL_OK;
}

int main(int argc, char **argv)
{
	struct options options = default_options();
	options.legacy_ack = has_flag(argc, argv, "--legacy-ack");
	return serve(&options);
}
"""
PARSE_HEADER = MAIN[MAIN.index("int parse_header") : MAIN.index("int main")].expandtabs(4)
POOL = """#include "spool.h"

struct conn *pool_get(struct pool *pool)
{
	pool->busy++;
	return pool->idle ? list_pop(&pool->idle) : dial(pool->address);
}

void pool_close(struct pool *pool)
{
	pool->closing = true;
	close_all(pool->idle);
}
"""
WAIT = "wait_until_idle(pool, pool->drain_timeout);"
STEPS = ("open", "append", "sync", "replay", "truncate", "rotate", "verify", "close")
JOURNAL = "".join(
    f"int journal_{step}(struct journal *journal)\n{{\n    lock(&journal->mutex);\n"
    f"    int status = segment_{step}(journal->current);\n    unlock(&journal->mutex);\n    return status;\n}}\n\n"
    for step in STEPS
)


def check(name, line):
    return f'#include "check.h"\n\nvoid test_{name}(void)\n{{\n    {line}\n}}\n'


def said(login, body, path, line):
    return {"user": {"login": login}, "body": body, "path": path, "line": line}


class Project:
    def __init__(self, clone):
        self.clone, self.files, self.pulls, self.head = clone, {}, [], None
        self.git("init", "--quiet", "--bare", str(clone))
        self.git("symbolic-ref", "HEAD", "refs/heads/main")

    def git(self, *arguments, given=""):
        done = subprocess.run(
            ["git", f"--git-dir={self.clone}", *arguments], input=given.encode(), stdout=subprocess.PIPE, check=True
        )
        return done.stdout.decode().strip()

    def edit(self, path, old, new):
        self.files[path] = self.files[path].replace(old, new, 1)

    def commit(self, day, login, message):
        def data(text):
            return f"data {len(text.encode())}\n{text}\n"

        when = int(datetime.fromisoformat(f"{day}T12:00:00Z").timestamp())
        stream = f"commit refs/heads/main\ncommitter {login} <{login}@example.org> {when} +0000\n{data(message)}"
        stream += f"from {self.head}\n" if self.head else ""
        stream += "".join(f"M 644 inline {path}\n{data(text)}" for path, text in self.files.items())
        self.git("fast-import", "--quiet", given=stream)
        self.head = self.git("rev-parse", "main")

    def merge(self, number, day, login, title, body, comments=(), subject=None, commits=1):
        """A squash, unless `subject` gives the last of its own commits."""
        self.commit(day, login, subject or f"{title} (#{number})")
        at = f"{day}T12:00:00Z"
        remarks = [
            one | {"id": number * 100 + place, "created_at": f"{day}T0{8 + place}:00:00Z"}
            for place, one in enumerate(comments)
        ]
        self.pulls.append({
            "number": number, "html_url": f"https://github.com/acme/spool/pull/{number}", "title": title, "body": body,
            "state": "closed", "user": {"login": login}, "created_at": f"{day}T07:00:00Z", "merged_at": at,
            "closed_at": at, "updated_at": at, "merge_commit_sha": self.head, "commits": commits,
            "comment_data": remarks,
        })  # fmt: skip


def write_history(spool):
    spool.files["src/main.c"] = MAIN
    spool.merge(
        201,
        "2025-01-08",
        "noor-haddad",
        "Read message headers",
        "Senders route by header, so each is now split into name and value.",
    )
    spool.files["src/pool.c"] = POOL
    spool.merge(
        202,
        "2025-01-21",
        "emeka-obi",
        "Keep connections in a pool",
        "Dialling for every message was slow. This change reuses idle connections.",
    )
    spool.edit("src/pool.c", "\tclose_all", f"\t{WAIT}\n\tclose_all")
    spool.files["tests/test_pool.c"] = check("close_waits", "CHECK(close_while_sending() == SPOOL_OK);")
    spool.merge(
        203,
        "2025-02-04",
        "ines-moreau",
        "Wait for busy connections when closing",
        "Closing the pool cut off messages that were being sent. This change waits for them first.",
    )
    spool.edit("src/pool.c", WAIT, "wait_until_idle(pool, min(pool->drain_timeout, 25));")
    spool.merge(
        204, "2025-02-18", "emeka-obi", "Cap the wait when closing",
        "With a long timeout the service manager killed spool before it had closed its files. This change caps it.",
        [
            said("noor-haddad", "Why 25 seconds, and not the full timeout?", "src/pool.c", 12),
            said("emeka-obi", "Our unit file kills after 30, and closing the files can take a few.", "src/pool.c", 12),
        ],
    )  # fmt: skip
    spool.files = {path: text.expandtabs(4) for path, text in spool.files.items()}
    spool.merge(205, "2025-03-03", "ines-moreau", "Indent with spaces", "No change of behaviour.")
    spool.files[".git-blame-ignore-revs"] = f"# Indent with spaces\n{spool.head}\n"
    spool.edit("src/main.c", PARSE_HEADER, "")
    spool.files["src/header.c"] = f'#include "spool.h"\n\n{PARSE_HEADER.rstrip()}\n'
    spool.merge(206, "2025-03-17", "noor-haddad", "Give headers a file of their own", "The journal will need them too.")
    spool.edit("src/main.c", '    options.legacy_ack = has_flag(argc, argv, "--legacy-ack");\n', "")
    spool.merge(
        207, "2025-04-01", "ines-moreau", "Drop the old acknowledgements", "No client has sent them for a year."
    )
    spool.edit("src/header.c", "colon == NULL", "colon == NULL || colon == line")
    spool.commit("2025-04-15", "emeka-obi", "Refuse an empty name")
    spool.files["tests/test_header.c"] = check("empty_name", 'CHECK(parse_header(": x", &out) == SPOOL_BAD_HEADER);')
    spool.merge(
        208, "2025-04-15", "emeka-obi", "Reject headers with no name",
        "A line that began with a colon crashed the router. This change rejects it.", subject="Test it", commits=2,
    )  # fmt: skip
    spool.files["src/journal.c"] = f'#include "spool.h"\n\n{JOURNAL.rstrip()}\n'
    spool.edit("src/main.c", "    return serve", "    journal_replay(options.journal);\n    return serve")
    spool.merge(
        209,
        "2025-05-06",
        "noor-haddad",
        "Keep a journal",
        "A crash lost every queued message. This change writes each to a journal first.",
    )


def build(folder):
    """Returns the dump and the clone, whose path names its repository."""
    clone, dump = folder / "github.com" / "acme" / "spool", folder / "spool.jsonl"
    shutil.rmtree(clone, ignore_errors=True)
    clone.mkdir(parents=True)
    write_history(spool := Project(clone))
    dump.write_text("".join(json.dumps(pull) + "\n" for pull in spool.pulls), "utf-8")
    return [dump, clone]


if __name__ == "__main__":
    print(*build(Path(sys.argv[1])), sep="\n")
