"""From an empty cache to the first answer. The models are downloaded, but nothing is exported or trained."""

import os
from statistics import median
from unittest.mock import patch

from tests.bench.measuring import IMPORTING, prcite, typical
from tests.builders import ROOT

_ROUNDS = 3
_QUESTION = "what did #112 fix?"


def measure(sheet, scratch):
    ours = median(_first_answer(scratch / f"cold-{number}") for number in range(_ROUNDS))
    (importing,) = typical(IMPORTING)
    sheet.compare("a cold index and ask / import sentence_transformers", ours, importing, "s", 1.0)


def _first_answer(folder):
    with patch.dict(os.environ, PRCITE_CACHE=str(folder / "cache"), PRCITE_DATA=str(folder / "data")):
        return prcite("index", ROOT / "examples", "--no-vectors").seconds + prcite("ask", _QUESTION).seconds
