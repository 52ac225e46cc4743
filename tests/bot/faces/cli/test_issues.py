"""What the commands say of issues."""

import json
from contextlib import closing
from functools import partial

import pytest

from prcite_bot.service.access import scope_at
from prcite_bot.service.engine import Engine
from prcite_bot.settings import Settings
from prcite_index.store.catalog import EVERY_REPOSITORY
from tests.builders import index, issue, merged, write


def counts(prcite):
    status = json.loads(prcite("status", "--json").stdout)
    return [status[key] for key in ("pull_requests", "vectors", "issues", "issue_vectors")]


def test_a_dump_of_issues_alone_is_a_good_dump(prcite, tmp_path):
    dump = write(tmp_path, "dump.json", [issue(7), issue(8)])
    plain = prcite("parse", dump)
    assert (plain.exit_code, plain.stdout, "--issues" in plain.stderr) == (1, "", True)
    assert len(prcite("parse", "--issues", dump).stdout.splitlines()) == 2
    indexed = prcite("index", dump, "--no-vectors", "--strict")
    assert (indexed.exit_code, "2 issues: 2 new" in indexed.stdout) == (0, True)
    assert prcite("status").stdout.startswith("2 issues in ")
    for _ in range(2):  # an empty index would not replace the first
        assert prcite("backup", tmp_path / "backup.zip").stdout.startswith("Backed up 2 issues to")
    assert prcite("forget", "7").stdout == "Erased 1 issue: acme/relay#7\n"


def test_issues_enter_no_count_of_prs(prcite, tmp_path, embedder):
    index(tmp_path / "data", write(tmp_path, "dump.json", [merged(), issue(7), issue(8)]), embedder=embedder)
    assert counts(prcite) == [1, 1, 2, 2]
    assert prcite("rebuild", "--no-vectors").stdout == "Rebuilt 1 PR and 2 issues.\n"


def test_the_setting_hides_what_is_stored_and_defers_the_rest(prcite, tmp_path, monkeypatch):
    def read(name, row):
        return prcite("index", write(tmp_path, name, row), "--no-vectors")

    read("first.json", issue(7))
    monkeypatch.setenv("PRCITE_ISSUES", "false")
    left_out = read("second.json", issue(8))
    assert (left_out.exit_code, "turned off" in left_out.stdout, counts(prcite)[2]) == (0, True, 0)
    monkeypatch.delenv("PRCITE_ISSUES")
    assert counts(prcite)[2] == 1
    assert "Read 1 issue from dumps that were indexed before." in read("third.json", merged()).stdout
    assert counts(prcite)[2] == 2


@pytest.mark.parametrize(
    ("issues", "in_discord", "seen"), [(True, False, [7, 8]), (True, True, [7]), (False, False, [])]
)
def test_the_engine_sees_only_the_issues_that_it_may_show(tmp_path, embedder, issues, in_discord, seen):
    rows = [merged(), issue(7), issue(8, repo="acme/vault", repository={"private": True})]
    index(tmp_path / "data", write(tmp_path, "dump.json", rows))
    settings = Settings(data=tmp_path / "data", issues=issues)
    scope = partial(scope_at, settings, [1]) if in_discord else EVERY_REPOSITORY
    with closing(Engine(settings, embedder)) as engine, engine.reading_aside(scope) as catalog:
        assert sorted(entry.pull.number for entry in catalog.issues.by_ids(catalog.both.ids())) == seen
        assert sum(repository.issues for repository in engine.repositories(scope)) == len(seen)
