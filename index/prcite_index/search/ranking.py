"""The chance that each of a search's candidates is the one meant.

A question either describes a PR, and wants its match, or names a change in a few broad words, and wants the landmark
among its follow-ups. Both readings weigh the candidates' traits, and count by how likely each is.
"""

import math
import tomllib
from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prcite_index.search.traits import Traits

Weights = Mapping[str, Mapping[str, float]]  # by table, then by trait


class Seeks(StrEnum):
    ANY = auto()
    ADDITION = auto()
    REMOVAL = auto()
    FIX = auto()
    ONGOING = auto()  # work that is still open
    ATTEMPT = auto()  # one that never landed will do, and is even likelier


class Chances(NamedTuple):
    """Given that one of the candidates is meant."""

    overall: NDArray[np.float64]
    described: NDArray[np.float64]  # by that reading alone
    breadth: float  # the chance of the other reading


@cache
def fitted() -> Weights:
    return tomllib.loads((files(__package__) / "weights.toml").read_text("utf-8"))


def tables_of(reading: str, seeks: Seeks) -> tuple[str, ...]:
    return reading, seeks.value, f"{reading}_{seeks}"


def signs_of_breadth(words: int, seeks: Seeks) -> dict[str, float]:
    return {"base": 1, "words": math.log(max(words, 1)), seeks.value: 1}


def chance_of(signs: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return 0.5 + math.tanh(sum(value * weights.get(name, 0) for name, value in signs.items()) / 2) / 2


def chances(traits: Traits, words: int, seeks: Seeks, weights: Weights) -> Chances:
    def by(reading: str) -> NDArray[np.float64]:
        tables = (weights.get(table, {}) for table in tables_of(reading, seeks))
        scores = np.sum([weight * traits[name] for table in tables for name, weight in table.items()], axis=0)
        odds = np.exp(scores - scores.max())
        return np.asarray(odds / odds.sum())

    breadth, described = chance_of(signs_of_breadth(words, seeks), weights["breadth"]), by("described")
    return Chances((1 - breadth) * described + breadth * by("landmark"), described, breadth)
