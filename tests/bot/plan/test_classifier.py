"""What reads a question before any model is there."""

import numpy as np
import pytest

from prcite_bot.plan import training
from prcite_bot.plan.classifier import LETTER_WEIGHTS
from prcite_bot.plan.intents import Intent
from prcite_bot.plan.rewordings import reworded_intent


def test_the_weights_in_the_package_are_those_of_todays_examples():
    with np.load(LETTER_WEIGHTS) as shipped:
        assert shipped["fingerprint"] == training.fingerprint(), "Run `python -m prcite_bot.plan.training`."


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("what did #N fix?", Intent.PURPOSE),
        ("What is the status of #N, please?", Intent.STATUS),
        ("what did #N fix in the scheduler?", None),
        ("#N committed", None),  # its words are those of several examples, which differ
        ("was #N?", None),
    ],
)
def test_an_example_is_known_in_other_words(text, intent):
    assert reworded_intent(text) is intent
