"""The int8 exports, against the real models that they are made from."""

import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest

from prcite_bot.settings import Settings
from prcite_index import PrciteError
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.search.models import loading, probes
from prcite_index.search.models.spec import Manifest
from tests.builders import write

pytestmark = pytest.mark.slow

TEXTS = [
    "",
    "segfault",
    "Cap the queue at ten, and drop the oldest message",
    "再試行 🙂 \0",
    "Back off when the receiver is slow. " * 500,
]


@pytest.fixture
def spec():
    return Settings().model_spec


def test_the_export_agrees_with_sentence_transformers(spec):
    exported, reference = loading.load(spec), loading.load(replace(spec, backend="float32"))
    # By name, since importing torch for the class would slow down every collection.
    assert (type(exported).__name__, type(reference).__name__) == ("ExportedModel", "ReferenceModel")
    assert (exported.documents(TEXTS) * reference.documents(TEXTS)).sum(axis=1).min() > 0.97
    assert sorted(path.name for path in spec.folder.iterdir()) == [
        "manifest.json", "model.onnx", "model.onnx.data", "tokenizer.json", "tokens.npy",
    ]  # fmt: skip


def test_the_cross_encoder_agrees_too():
    spec, pairs = Settings().reranker_spec, [("how long can the queue get?", text) for text in TEXTS]
    found, expected = loading.load(spec).scores(pairs), loading.load(replace(spec, backend="float32")).scores(pairs)
    assert found.argmax() == expected.argmax() == 2
    assert found == pytest.approx(expected, abs=0.5)


def test_a_vector_does_not_depend_on_its_batch(embedder):
    assert np.array_equal(embedder.documents(TEXTS * 2)[2], embedder.documents(TEXTS[2:3])[0])


def test_an_export_that_strays_is_refused(spec):
    model = loading.load(spec)
    with pytest.raises(ValueError, match="stray from the original"):
        probes.check(model, spec, probes.outputs(model, spec)[::-1])


def test_a_model_that_will_not_export_runs_as_it_is(tmp_path, spec, caplog):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, WordEmbeddings
    from sentence_transformers.sentence_transformer.modules.tokenizer import WhitespaceTokenizer

    vocabulary = ["<pad>", *(f"word{number}" for number in range(30)), "crash"]
    words = WordEmbeddings(WhitespaceTokenizer(vocabulary), np.random.default_rng(0).random((32, 8)))
    SentenceTransformer(modules=[words, Pooling(8)], device="cpu").save(str(tmp_path / "model"))

    embedder = SentenceEmbedder(replace(spec, name=str(tmp_path / "model"), cache=tmp_path / "cache"))
    with caplog.at_level(logging.WARNING):
        assert embedder.documents(["word1 word2"]).shape == (1, 8)
    assert "won't export to int8 ONNX" in caplog.text
    assert "|float32|" in embedder.name


def test_vectors_are_named_for_the_backend_and_the_weights(tmp_path, spec):
    assert spec.vector_name() != replace(spec, backend="float32").vector_name()
    names = set()
    for weights in (b"first", b"other"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        names.add(replace(spec, name=str(tmp_path)).vector_name())
    assert len(names) == 2


def test_a_gpu_is_looked_for_only_where_its_driver_is(spec, monkeypatch):
    spec = replace(spec, backend="auto")
    monkeypatch.setattr(shutil, "which", lambda tool: None)
    without = replace(spec).folder
    monkeypatch.setattr(shutil, "which", lambda tool: f"/usr/bin/{tool}")
    assert replace(spec).folder != without == replace(spec, backend="int8").folder


def test_a_cache_that_cannot_be_written_is_named(tmp_path, spec):
    (tmp_path / "file").touch()
    with pytest.raises(PrciteError, match="PRCITE_CACHE"):
        loading.prepare(replace(spec, cache=tmp_path / "file"))


@pytest.mark.parametrize("content", [b"", b'{"backend": "in', b"\0\xff", b'{"backend": 8}'])
def test_a_damaged_manifest_has_the_model_exported_again(tmp_path, spec, monkeypatch, content):
    spec = replace(spec, cache=tmp_path)
    write(spec.folder, "manifest.json", content)
    monkeypatch.setattr(loading, "run_in_child", lambda *_: (Manifest("float32", "anew"), None))
    assert "|int8|" in spec.vector_name()
    assert loading.prepare(spec).failure == "anew"
