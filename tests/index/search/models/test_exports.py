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


@pytest.fixture
def small_modern_bert(tmp_path, spec):
    """Built like the default model, with random weights."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
    from transformers import ModernBertConfig, ModernBertModel

    tokenizer = loading.load(replace(spec, backend="float32")).model.tokenizer
    sizes = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 6, "num_attention_heads": 4}
    torch.manual_seed(0)
    encoder = ModernBertModel(ModernBertConfig(vocab_size=len(tokenizer), **sizes, local_attention=8, pad_token_id=0))
    for weights in encoder.parameters():  # larger than usual, so that attention tells the tokens apart
        weights.data = torch.randn_like(weights) / 8 + (weights.dim() == 1)
    for part in (encoder, tokenizer):
        part.save_pretrained(tmp_path / "encoder")
    steps = [Transformer(str(tmp_path / "encoder")), Pooling(64, "cls")]
    SentenceTransformer(modules=steps, device="cpu").save(str(tmp_path / "model"))
    return replace(spec, name=str(tmp_path / "model"), cache=tmp_path / "cache")


def test_the_fused_graph_is_the_model_before_any_rounding(small_modern_bert):
    import onnxruntime

    from prcite_index.search.models import modern_bert

    reference = loading.load(replace(small_modern_bert, backend="float32"))
    encoder = reference.model.requires_grad_(False).transformers_model
    graph, weights = modern_bert.graph_of(encoder, uneven=[encoder.layers[2].mlp.Wo])
    session = onnxruntime.InferenceSession(graph.SerializeToString())
    for text, expected in zip(TEXTS, reference.documents(TEXTS), strict=True):
        rows = encoder.get_input_embeddings()(reference.model.preprocess([text])["input_ids"]).numpy()
        found = session.run(None, {"rows": rows, **weights})[0].ravel()
        assert found / np.linalg.norm(found) == pytest.approx(expected, abs=1e-4)


def test_a_modern_bert_is_exported_with_fused_attention(small_modern_bert):
    assert loading.prepare(small_modern_bert) == Manifest("int8")
    assert b"RotaryEmbedding" in (small_modern_bert.folder / "model.onnx").read_bytes()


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
