"""Input that must give an answer, and no traceback."""

import numpy as np
import pytest

from prcite_bot.plan.classifier import IntentClassifier


@pytest.mark.parametrize("follow_up", ["the ſecond one", "the fırst one", "the FİRST one", "who wrote the laſt one?"])
def test_letters_that_only_fold_to_an_ordinal(examples, follow_up):
    listed = examples.answer("list merged PRs")
    assert examples.answer(follow_up, listed.context).text


@pytest.mark.parametrize("kept", [0, 10, 200])
def test_a_cached_classifier_that_is_cut_short_is_trained_again(tmp_path, embedder, monkeypatch, kept):
    monkeypatch.setattr(IntentClassifier, "_train", lambda _: {"bias": np.ones(50)})
    assert IntentClassifier(embedder, tmp_path)._weights
    (cached,) = tmp_path.iterdir()
    cached.write_bytes(cached.read_bytes()[:kept])
    assert IntentClassifier(embedder, tmp_path)._weights["bias"].sum() == 50
