"""Whether a hit is good enough to answer with. It goes by absolute evidence, since something always ranks first.

The weights are those of a logistic regression on model-labelled searches, real and absent, over indexes of 5 to
12,000 PRs, made stricter for large indexes since a wrong answer is worse than none.
"""

import math
from dataclasses import dataclass

from prcite_index.search.fusion import Hit
from prcite_index.search.models.spec import DEFAULT_MODEL
from prcite_index.search.wording import Wording

# Each model has its own scale: the cosine that says nothing either way, and the log-odds per unit of cosine.
_COSINE_SCALES = {DEFAULT_MODEL: (0.86, 48.0), "sentence-transformers/all-MiniLM-L6-v2": (0.475, 13.0)}
_BASE, _PER_MISSED, _PER_UNSEEN, _PER_MATCHED, _PER_DECADE = 8.0, -3.7, -2.8, 3.65, -2.4
_SMALLEST_INDEX = 30  # below this, chance neighbours get no rarer
_SHARE_WITHOUT_VECTORS, _PER_SHARE = 0.75, 16
_FEW_WORDS = 2
_RARE = 0.7  # of the rarity of a word that no PR has
_LARGE_INDEX = 500  # in a smaller one most words are rare, and only a lone gap tells


@dataclass(frozen=True)
class Confidence:
    model: str
    least: float = 0.0

    def evidence(self, hit: Hit, wording: Wording, doubt: float = 0.0) -> float:
        """The log-odds that the hit is about what was asked. `doubt` is the chance that it was no search at all."""
        if not wording.words:
            return -math.inf
        missed = {text: wording.words[text].rarity for text in wording.missing_from(hit.id)}
        weight = sum(word.rarity for word in wording.words.values())
        share = 1 - sum(missed.values()) / weight
        if hit.cosine is None or self.model not in _COSINE_SCALES:
            return _PER_SHARE * (share - _SHARE_WITHOUT_VECTORS) + self.least if doubt < 0.5 else -math.inf
        neutral, slope = _COSINE_SCALES[self.model]
        log_odds = (
            _BASE
            + slope * (hit.cosine - neutral)
            # One rare word that the PR lacks outweighs several common ones that it has.
            + _PER_MISSED * max(missed.values(), default=0) / math.log(2 * wording.total)
            + _PER_UNSEEN * sum(missed[word] for word in wording.unseen) / weight
            + _PER_MATCHED * math.log(1 + share * len(wording.words))
            + _PER_DECADE * math.log10(max(wording.total, _SMALLEST_INDEX))
            + 4 * math.log(1.001 - doubt)
        )
        is_named = not missed and len(wording.words) <= _FEW_WORDS  # a name or an error code means little to a model
        return max(log_odds, self.least) if is_named and (doubt < 0.5 or hit.cosine > neutral) else log_odds


def telling_gaps(hit: Hit, wording: Wording) -> list[str]:
    """The missing words that are rare enough to have been the point of the question."""
    rare = _RARE * math.log(2 * wording.total)
    missing = sorted(wording.missing_from(hit.id), key=lambda text: -wording.words[text].rarity)
    telling = [text for text in missing if wording.words[text].weight >= rare]
    return telling[:2] if wording.total > _LARGE_INDEX or len(telling) == 1 else []
