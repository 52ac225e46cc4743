"""What a release stored opens, whole, in every later one.

`releases/` holds a `prcite backup` of one data folder for each storage format. Add to them, and never make one again.
"""

import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from sqlite_utils import Database, Migrations

from prcite_bot.plan.plans import Event
from prcite_bot.service.backups import DATABASES, restore
from prcite_bot.service.conversations import Conversations, Place
from prcite_bot.service.digests import Digest, Digests, Topic, Turn
from prcite_bot.service.failures import failures_in
from prcite_bot.service.feedback import Feedback
from prcite_bot.service.logins import Logins
from prcite_bot.service.servers import Preferences, Servers
from prcite_bot.service.watches import Watches
from prcite_index import PrciteError
from prcite_index.store import scans, schema, unread, vectors
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_database, open_index, writing
from prcite_index.store.terms import Term
from prcite_index.updates import embedding, forgetting, ingest
from tests.builders import index, issue, jsonl, rest, write

RELEASES = sorted((Path(__file__).parent / "releases").glob("format-*.zip"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_released_data_folder_opens_whole(tmp_path, monkeypatch, make_engine, embedder, release, rebuilt):
    data = tmp_path / "data"
    assert restore(release, data) == 4
    with writing(data) as db:
        if rebuilt:
            ingest.rebuild(db)
        assert vectors.count(db, embedder.name) == 4
    # So that the release's conversation never grows too old.
    monkeypatch.setattr("prcite_bot.service.conversations.time", SimpleNamespace(time=lambda: 0))
    with closing(make_engine(data)) as engine, closing(Conversations(data)) as conversations:
        assert "rev-a" in engine.answer("who approved it?", conversations.context_at(Place(1, 2, 900))).text
        assert engine.answer("did dock#7 land?").as_json()["citations"][0]["url"].endswith("acme/dock/pull/7")
        assert engine.answer("which PR fixed the car motor?").pulls[0].number == 34
        assert engine.answer("how many PRs were merged?").total == 2
    assert index(data, write(tmp_path, "again.json", rest(99, "Forgotten"))).forgotten == 1


@pytest.mark.parametrize("release", RELEASES[1:], ids=lambda path: path.stem)
@pytest.mark.parametrize("rebuilt", [False, True])
async def test_so_do_clones_syncs_and_what_servers_and_people_set(tmp_path, make_engine, release, rebuilt):
    restore(release, tmp_path)
    with writing(tmp_path) as db:
        if rebuilt:
            ingest.rebuild(db)
    with closing(make_engine(tmp_path)) as engine:
        assert "first released in v1.1.0" in engine.answer("which release has #12?").text
        assert [repo.name for repo in engine.repositories() if repo.is_private and repo.synced_at] == ["acme/dock"]
    with closing(Conversations(tmp_path)) as memory:
        assert memory.exchange(899).answer == 900
        assert Watches(memory.db).of(5)[0][2:] == ("github.com/acme/relay#56", Event.LANDING)
        assert [(one.question, one.dislikes) for one in Feedback(memory.db, 10**5).complaints()] == [
            ("who wrote #999?", 1)
        ]
    await (servers := Servers(tmp_path)).load()
    assert servers.of(2000) == Preferences({2000: "github.com/acme/relay"}, frozenset({3000}), frozenset({3001}))
    assert list(failures_in(tmp_path)) == ["/dumps/relay"]


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.stem)
def test_so_do_the_plans_that_conversations_hold(tmp_path, monkeypatch, make_engine, release):
    restore(release, tmp_path)
    monkeypatch.setattr("prcite_bot.service.conversations.time", SimpleNamespace(time=lambda: 0))
    with closing(make_engine(tmp_path)) as engine, closing(Conversations(tmp_path)) as conversations:
        answer = engine.answer("how many of those?", conversations.context_at(Place(1, 2, 902)))
    assert answer.query == "is:merged -is:draft measure:count"


@pytest.mark.parametrize("release", RELEASES[2:], ids=lambda path: path.stem)
async def test_so_do_logins_and_digests(tmp_path, release):
    restore(release, tmp_path)
    with closing(Conversations(tmp_path)) as memory:
        assert Logins(memory.db).of(5) == "dev-a"
    told = ("github.com/acme/relay#12",)
    assert await Digests(tmp_path).of(2000) == [
        Digest(2000, 3000, Topic.LANDED, "", 7, 1707123600, 1707728400, Turn.POSTED, told, id=1)
    ]


@pytest.mark.parametrize("release", RELEASES[3:], ids=lambda path: path.stem)
@pytest.mark.parametrize("rebuilt", [False, True])
def test_so_do_issues(tmp_path, embedder, release, rebuilt):
    restore(release, tmp_path)
    with writing(tmp_path) as db:
        if rebuilt:
            ingest.rebuild(db)
        (entry,) = Catalog(db, EVERY_REPOSITORY).issues.by_term(Term.CLOSERS, "#12")
        assert (entry.pull.name, entry.pull.close_reason.value) == ("acme/relay#5", "completed")
        assert vectors.count(db, embedder.name, of_issues=True) == 1


@pytest.mark.parametrize("release", RELEASES[:3], ids=lambda path: path.stem)
def test_dumps_from_before_issues_are_read_again_for_them(tmp_path, embedder, release):
    restore(release, data := tmp_path / "data")
    mixed = write(tmp_path, "pulls.jsonl", jsonl(issue(8), issue(99, "Forgotten"), rest(77, "Never indexed")))
    alone = write(tmp_path, "issues.json", [{"number": 9, "title": "Crash"}])
    with closing(Database(data / "index.db")) as db:  # as if the release had read these two
        db.execute("UPDATE files SET path = ? WHERE name = 'pulls.jsonl'", [str(mixed)])
        scans.save(db, str(alone), scans.Scan(scans.fingerprint(alone, alone.name, "acme/dock")))
    with writing(data) as db:
        assert ingest.read_unread_issues(db).issue_counts == {"new": 2}
        catalog = Catalog(db, EVERY_REPOSITORY)
        assert (catalog.size(), unread.files(db)) == (4, {})
        assert sorted(catalog.issues.keys_of(catalog.both.ids()).values()) == [
            "github.com/acme/dock#9",
            "github.com/acme/relay#8",
        ]
        assert embedding.embed_pending(db, embedder) == 2


def test_the_present_format_has_a_release_to_test(tmp_path):
    zipfile.ZipFile(RELEASES[-1]).extractall(tmp_path)
    for name, steps in DATABASES.items():
        with closing(Database(tmp_path / name)) as db:
            assert steps.pending(db) == []


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE _sqlite_migrations SET name = 'from_the_future' WHERE name = 'derive_records'",
        f"UPDATE meta SET value = {schema.DERIVATION + 1} WHERE key = 'derivation'",
    ],
)
def test_a_folder_from_a_newer_release_is_refused_untouched(tmp_path, change):
    restore(RELEASES[-1], tmp_path)
    with closing(Database(tmp_path / "index.db")) as db:
        db.execute(change)
    before = files_in(tmp_path)
    with pytest.raises(PrciteError, match="newer prcite"):
        open_index(tmp_path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize("fails", [False, True])
def test_a_migration_first_takes_a_copy(tmp_path, fails):
    steps, path = Migrations("notes"), tmp_path / "notes.db"
    steps(name="begin")(lambda db: db.table("notes").insert({"text": "old"}))
    open_database(path, steps).close()
    assert not list(tmp_path.glob("*before*"))

    @steps()
    def reword(db):
        db.execute("UPDATE notes SET text = 'new'")
        db.execute("SELECT * FROM missing" if fails else "SELECT 1")

    if fails:
        with pytest.raises(PrciteError, match="missing"):
            open_database(path, steps)
    else:
        open_database(path, steps).close()
    texts = [next(Database(tmp_path / name)["notes"].rows)["text"] for name in ("notes.db.before-reword", "notes.db")]
    assert texts == ["old", "old" if fails else "new"]


def test_forget_erases_the_copies_that_migrations_took(tmp_path):
    restore(RELEASES[-1], tmp_path)
    copy = write(tmp_path, "index.db.before-something", (tmp_path / "index.db").read_bytes())
    with writing(tmp_path) as db:
        forgetting.forget(db, "34")
    assert not copy.exists()
