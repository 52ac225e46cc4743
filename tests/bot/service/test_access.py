"""What the host is told of private repositories. `discord_app/test_access.py` tries the ways in."""

import json
import zlib
from contextlib import closing

import pytest
from click.testing import CliRunner
from sqlite_utils import Database

from prcite_bot.faces.cli import main
from prcite_bot.service.access import access_notes, scope_at
from prcite_bot.service.backups import restore
from prcite_bot.settings import Settings, load_settings
from prcite_index import PrciteError
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index, writing
from prcite_index.updates import forgetting
from tests.builders import ROOT, index, jsonl, page, rest, write

PRIVATE = {"base": {"repo": {"private": True}}}


@pytest.mark.parametrize(
    ("access", "place", "hidden"),
    [
        ({}, (1, 9), {"vault", ""}),
        ({"unknown": "everywhere"}, (1, 9), {"vault"}),
        ({"acme/vault": [1]}, (1, 9), set()),
        ({"acme/vault": [9]}, (2, 9), set()),
        ({"acme/vault": [1]}, (), {"vault", ""}),
        ({"acme/vault": "everywhere"}, (), set()),
        ({"acme/vault": "everywhere", "acme/unnamed-so-far": [2]}, (1, 9), {""}),
        ({"github.com/acme/vault": [2], "acme/vault": "everywhere"}, (1, 9), {"vault", ""}),
        ({"Acme/Relay": [], "unknown": [2]}, (1, 9), {"vault", "relay", ""}),
    ],
)
def test_the_rules(tmp_path, access, place, hidden):
    rows = rest(), rest(1, repo="acme/vault", **PRIVATE), rest(2, repo="acme/vault")
    index(tmp_path, write(tmp_path, "a.jsonl", jsonl(*rows)), write(tmp_path, "b.txt", page(title="Cap it #7")))
    with closing(open_index(tmp_path)) as db:
        repositories = Catalog(db, EVERY_REPOSITORY).repositories()
    scope = scope_at(Settings(access=access), place, repositories)
    assert {
        repo.key.rpartition("/")[2] for repo in repositories if scope is not None and repo.key not in scope
    } == hidden


def test_index_and_status_say_what_discord_will_not_show(tmp_path):
    def run(*words, access="{}"):
        return CliRunner(env={"PRCITE_ACCESS": access}).invoke(main, [*words, "--data", str(tmp_path / "data")]).stdout

    dump = write(tmp_path, "a.json", rest(repo="acme/vault", **PRIVATE))
    for output in (run("index", str(dump), "--no-vectors"), run("status")):
        assert "acme/vault is private, so it is shown nowhere in Discord" in output
    allowed = run("status", access='{"acme/vault": [5], "acme/valut": []}')
    assert ("only in 5" in allowed, "is private" in allowed, "names acme/valut" in allowed) == (True, False, True)
    assert json.loads(run("status", "--json"))["repositories"][0]["private"] is True


@pytest.mark.parametrize("written", ["acme/vault=1", '{"vault": [1]}', '{"acme/vault": "all"}'])
def test_a_mistaken_rule_is_refused(monkeypatch, written):
    monkeypatch.setenv("PRCITE_ACCESS", written)
    with pytest.raises(PrciteError, match=r"(?i)access"):
        load_settings()


def test_an_upgraded_index_knows_its_private_prs_before_it_is_rebuilt(tmp_path):
    restore(ROOT / "tests" / "releases" / "format-1.zip", tmp_path)
    with closing(Database(tmp_path / "index.db")) as db:
        pull_id, record = db.execute("SELECT id, record FROM records JOIN pulls USING (id) WHERE number = 7").fetchone()
        marked = json.dumps(json.loads(zlib.decompress(record)) | {"private": True})
        db.table("records").update(pull_id, {"record": zlib.compress(marked.encode())})
    with closing(open_index(tmp_path)) as db:
        assert [repo.name for repo in Catalog(db, EVERY_REPOSITORY).repositories() if repo.is_private] == ["acme/dock"]


def test_forgetting_the_pr_that_marked_a_repository_private_publishes_nothing(tmp_path):
    rows = rest(1, repo="acme/vault", **PRIVATE), rest(2, repo="acme/vault"), rest(3, repo="acme/vault")
    index(tmp_path, write(tmp_path, "a.jsonl", jsonl(*rows)))
    with writing(tmp_path) as db:
        for number in "12":
            forgetting.forget(db, number)
            assert [repo.is_private for repo in Catalog(db, EVERY_REPOSITORY).repositories()] == [True]


def private_repositories(data):
    with closing(open_index(data)) as db:
        return [repo.name for repo in Catalog(db, EVERY_REPOSITORY).repositories() if repo.is_private]


def forget(data, target):
    with writing(data) as db:
        forgetting.forget(db, target)


@pytest.mark.parametrize("target", ["1", "a.json"])
def test_the_private_mark_outlasts_a_repositorys_last_pr(tmp_path, target):
    index(tmp_path, write(tmp_path, "a.json", rest(1, repo="acme/vault", **PRIVATE)))
    index(tmp_path, write(tmp_path, "b.txt", page(title="Cap it #7")), write(tmp_path, "c.json", rest(34)))
    for gone in (target, "34"):
        forget(tmp_path, gone)
        assert private_repositories(tmp_path) == [None]  # the page could be the vault's
    index(tmp_path, write(tmp_path, "d.json", rest(2, repo="acme/vault")))
    assert private_repositories(tmp_path) == ["acme/vault"]


def test_a_pr_that_is_left_out_as_forgotten_still_marks_its_repository(tmp_path):
    index(tmp_path, write(tmp_path, "a.jsonl", jsonl(rest(1), rest(2))))
    forget(tmp_path, "1")
    index(tmp_path, write(tmp_path, "b.json", rest(1, **PRIVATE)))
    assert private_repositories(tmp_path) == ["acme/relay"]


@pytest.mark.parametrize(
    ("filed", "variable", "hidden"),
    [
        ('"acme/relay" = [2]', {"acme/vault": [1]}, {"relay", ""}),
        ('"acme/relay" = [1]', {"acme/vault": [1]}, set()),
        ('"acme/relay" = [2]', {"acme/vault": [1], "acme/relay": [1]}, set()),
        ('"acme/vault" = [1]', {}, {"vault", ""}),
        ('"acme/vault" = "everywhere"\nunknown = "everywhere"', {"acme/relay": [1]}, {"vault", ""}),
        ("unknown = []", {"acme/vault": [1]}, {""}),
        ('"acme/unnamed-so-far" = [2]', {"acme/vault": [1]}, {""}),
    ],
)
def test_beside_the_variable_the_files_rules_restrict_and_grant_nothing(tmp_path, monkeypatch, filed, variable, hidden):
    rows = rest(), rest(1, repo="acme/vault", **PRIVATE)
    index(tmp_path, write(tmp_path, "a.jsonl", jsonl(*rows)), write(tmp_path, "b.txt", page(title="Cap it #7")))
    with closing(open_index(tmp_path)) as db:
        repositories = Catalog(db, EVERY_REPOSITORY).repositories()
    monkeypatch.setenv("PRCITE_ACCESS", json.dumps(variable))
    settings = load_settings(write(tmp_path, "c.toml", f"[access]\n{filed}")).tokenless
    scope = scope_at(settings, (1, 9), repositories)
    assert {
        repo.key.rpartition("/")[2] for repo in repositories if scope is not None and repo.key not in scope
    } == hidden
    notes = " ".join(access_notes(settings, repositories))
    assert ("while PRCITE_ACCESS is set" in notes) == ("vault" in filed)


def test_a_mistaken_rule_in_the_file_is_refused_beside_the_variable_too(tmp_path, monkeypatch):
    monkeypatch.setenv("PRCITE_ACCESS", "{}")
    with pytest.raises(PrciteError, match="The setting access is wrong"):
        load_settings(write(tmp_path, "c.toml", "[access]\nvault = [1]"))
