from contextlib import closing
from datetime import date

import pytest

from prcite_bot.plan.planner import Planner
from prcite_bot.plan.plans import Context, Lookup
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index
from tests.builders import ROOT, index, jsonl, merged, write


class NoModel:
    def probabilities(self, text):
        raise AssertionError(f"the model was asked about {text!r}")


@pytest.fixture(scope="session")
def catalog(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planning")
    labels = [{"name": name} for name in ("CLI/API", "needs design 🎨", "comment")]
    more = (
        merged(150, "feat(cli): add a flag", labels=labels),
        merged(151, "feat: more"),
        merged(152, "fix(cli): a flag"),
    )
    index(folder / "data", ROOT / "examples", write(folder, "more.jsonl", jsonl(*more)))
    with closing(open_index(folder / "data")) as db:
        yield Catalog(db, EVERY_REPOSITORY)


@pytest.fixture
def plan(catalog):
    """The plan of a conversation's last turn. Plain wordings need no model, so there is none."""
    planner = Planner(NoModel(), lambda: date(2025, 7, 10))

    def of(*turns, context=None):
        context = context or Context()
        for turn in turns:
            made = planner.plan(turn, context, catalog)
            named = [f"github.com/acme/relay#{one.value}" for one in made.pulls] if isinstance(made, Lookup) else []
            context = Context(tuple(named), plan=made)
        return made

    return of
