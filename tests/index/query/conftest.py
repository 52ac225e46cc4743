"""An index of invented PRs, a third of which lack each field, with the same PRs as plain values."""

import random
from contextlib import closing

import pytest

from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import index, jsonl, rest, write
from tests.index.query.expressions import LABELS, LOGINS


def invent(number, chance):
    def maybe(value):
        return value if chance.random() < 0.7 else None

    state = chance.choice(["open", "draft", "merged", "closed"])
    pull = {
        "number": number,
        "state": state,
        "author": maybe(chance.choice(LOGINS)),
        "label": maybe(chance.sample(LABELS, chance.randint(0, 2))),
        "size": maybe(chance.randint(0, 30)),
        "created": maybe(f"2024-01-{chance.randint(1, 9):02}"),
        "merged": f"2024-01-{chance.randint(10, 19)}" if state == "merged" else None,
    }
    row = rest(
        number,
        state="open" if state in ("open", "draft") else "closed",
        draft=state == "draft",
        user=pull["author"] and {"login": pull["author"]},
        created_at=pull["created"] and f"{pull['created']}T23:59:59Z",
        merged_at=pull["merged"] and f"{pull['merged']}T00:00:00Z",
    )
    row |= {} if pull["label"] is None else {"labels": [{"name": name} for name in pull["label"]]}
    return pull, row | ({} if pull["size"] is None else {"additions": pull["size"], "deletions": 0})


@pytest.fixture(scope="session")
def invented(tmp_path_factory):
    chance, folder = random.Random(7), tmp_path_factory.mktemp("invented")
    pulls, rows = zip(*(invent(number, chance) for number in range(1, 61)), strict=True)
    index(folder / "data", write(folder, "pulls.jsonl", jsonl(*rows)))
    with closing(open_index(folder / "data")) as db:
        yield pulls, Catalog(db, EVERY_REPOSITORY)
