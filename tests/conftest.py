import hashlib
import os
import re
import runpy
from contextlib import ExitStack, closing
from datetime import date

import platformdirs
import pytest
from hypothesis import settings

from prcite_bot.service.engine import Engine
from prcite_bot.settings import Settings
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.search.passages import CrossEncoderReranker
from prcite_index.store.catalog import EVERY_REPOSITORY
from tests.builders import MODEL, ROOT, index, jsonl, read, write
from tests.model_stand_in import running_model

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# What the exported models and the trained classifier depend on, besides what their own cache keys cover.
CACHE_INPUTS = ("constraints.txt", "index/**/search/models/*.py", "bot/**/features.py", "bot/**/training.py")


def lasting_cache():
    """Exporting and training take a minute or more, so runs share a cache until the code that fills it changes.

    Workers may meet on a cold one: exports take a lock, and the classifier's file is renamed into place.
    """
    inputs = sorted(path for pattern in CACHE_INPUTS for path in ROOT.glob(pattern))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]
    return platformdirs.user_cache_path("prcite-tests", appauthor=False) / digest


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        if "embedder" in item.fixturenames:  # as every engine and every served bot does
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def isolated_settings(tmp_path_factory):
    """No test sees the developer's own token, settings or index."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if re.match("PRCITE_|DISCORD_|GITHUB_TOKEN", name)]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.setenv("PRCITE_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("PRCITE_CACHE", str(lasting_cache()))
        patch.setenv("PRCITE_MODEL", MODEL)
        patch.setenv("PRCITE_BACKEND", "int8")  # the same vectors with and without a GPU
        yield


@pytest.fixture(scope="session")
def embedder(isolated_settings):
    return SentenceEmbedder(Settings().model_spec)


class HostEngine(Engine):
    """Sees every repository unless a test says otherwise."""

    def answer(self, asked, context=None, scope=EVERY_REPOSITORY, *place, **named):
        return super().answer(asked, context, scope, *place, **named)

    def repositories(self, scope=EVERY_REPOSITORY):
        return super().repositories(scope)


@pytest.fixture(scope="session")
def make_engine(embedder):
    reranker = CrossEncoderReranker(Settings().reranker_spec)
    return lambda data: HostEngine(Settings(data=data), embedder, reranker, today=lambda: date(2025, 7, 10))


@pytest.fixture(scope="session")
def examples_data(tmp_path_factory, embedder):
    index(data := tmp_path_factory.mktemp("examples"), ROOT / "examples", embedder=embedder)
    return data


@pytest.fixture(scope="session")
def examples(make_engine, examples_data):
    with closing(make_engine(examples_data)) as engine:
        engine.warm_up()
        yield engine


@pytest.fixture(scope="session")
def spool_data(tmp_path_factory, embedder):
    """The examples' project with a clone."""
    folder = tmp_path_factory.mktemp("spool")
    built = runpy.run_path(str(ROOT / "examples" / ".spool" / "build.py"))["build"](folder)
    index(folder / "data", *built, embedder=embedder)
    return folder / "data"


@pytest.fixture(scope="session")
def spool(make_engine, spool_data):
    with closing(make_engine(spool_data)) as engine:
        yield engine


@pytest.fixture
def engine_over(tmp_path, make_engine, embedder):
    """An engine over REST rows and pages."""

    def build(*inputs, vectors=True):
        write(tmp_path, "dumps/pulls.jsonl", jsonl(*(row for row in inputs if isinstance(row, dict))))
        for position, text in enumerate(text for text in inputs if isinstance(text, str)):
            write(tmp_path, f"dumps/page{position}.txt", text)
        index(tmp_path / "data", tmp_path / "dumps", embedder=embedder if vectors else None)
        return engines.enter_context(closing(make_engine(tmp_path / "data")))

    with ExitStack() as engines:
        yield build


@pytest.fixture
def one(tmp_path):
    """The one record in some input."""

    def parse(content, name="dump"):
        (pull,), skipped = read(write(tmp_path, name, content))
        assert not skipped
        return pull

    return parse


@pytest.fixture
def model():
    """A stand-in for a language model's endpoint."""
    with running_model() as stand_in:
        yield stand_in
