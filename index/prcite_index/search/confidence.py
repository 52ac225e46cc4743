"""Whether a hit is good enough to answer with. It goes by absolute evidence, since something always ranks first.

The weights are those of a logistic regression on model-labelled searches, real and absent, over indexes of 5 to
12,000 PRs, made stricter for large indexes since a wrong answer is worse than none.
"""

import math
from dataclasses import dataclass

from prcite_index.model.record import PullRequest, value_of
from prcite_index.search.fusion import Hit, Results
from prcite_index.search.models.spec import DEFAULT_MODEL
from prcite_index.search.words import misspelt, words_in

# Each model has its own scale: the cosine that says nothing either way, and the log-odds per unit of cosine.
_COSINE_SCALES = {DEFAULT_MODEL: (0.86, 48.0), "sentence-transformers/all-MiniLM-L6-v2": (0.475, 13.0)}
_BASE, _PER_MISSED, _PER_UNSEEN, _PER_MATCHED, _PER_DECADE = 8.0, -3.7, -2.8, 3.65, -2.4
_SMALLEST_INDEX = 30  # below this, chance neighbours get no rarer
_SHARE_WITHOUT_VECTORS = 0.75
_SHORTEST_TYPO = 6
_FEW_WORDS = 2
_RARE = 0.7  # of the rarity of a word that no PR has
_LARGE_INDEX = 500  # in a smaller one most words are rare, and only a lone gap tells


@dataclass(frozen=True)
class Confidence:
    model: str
    least: float = 0.0

    def holds(self, hit: Hit, pull: PullRequest, results: Results, doubt: float = 0.0) -> bool:
        """`doubt` is the chance that the question was no search at all."""
        if not results.rarities:
            return False
        missed = {word: results.rarities[word] for word in missing_words(hit, pull, results)}
        weight = sum(results.rarities.values())
        share = 1 - sum(missed.values()) / weight
        if hit.cosine is None or self.model not in _COSINE_SCALES:
            return share >= _SHARE_WITHOUT_VECTORS and doubt < 0.5
        if not missed and len(results.rarities) <= _FEW_WORDS:  # a name or an error code means little to a model
            return doubt < 0.5 or hit.cosine > _COSINE_SCALES[self.model][0]
        neutral, slope = _COSINE_SCALES[self.model]
        log_odds = (
            _BASE
            + slope * (hit.cosine - neutral)
            # One rare word that the PR lacks outweighs several common ones that it has.
            + _PER_MISSED * max(missed.values(), default=0) / math.log(2 * results.total)
            + _PER_UNSEEN * sum(missed.get(word, 0) for word in results.unseen) / weight
            + _PER_MATCHED * math.log(1 + share * len(results.rarities))
            + _PER_DECADE * math.log10(max(results.total, _SMALLEST_INDEX))
        )
        return log_odds + 4 * math.log(1.001 - doubt) >= self.least


def missing_words(hit: Hit, pull: PullRequest, results: Results) -> list[str]:
    """The question's words that the PR lacks. One that no PR has may be a slip for one of its own."""
    own = set(words_in(f"{value_of(pull.title) or ''} {(value_of(pull.description) or '')[:2000]}"))
    slips = {word for word in results.unseen if len(word) >= _SHORTEST_TYPO and misspelt(word, own)}
    return [word for word in results.rarities if word not in hit.held and word not in slips]


def telling_gaps(hit: Hit, pull: PullRequest, results: Results) -> list[str]:
    """The missing words that are rare enough to have been the point of the question."""
    rare = _RARE * math.log(2 * results.total)
    missing = sorted(missing_words(hit, pull, results), key=results.rarities.__getitem__, reverse=True)
    telling = [word for word in missing if results.rarities[word] >= rare]
    return telling[:2] if results.total > _LARGE_INDEX or len(telling) == 1 else []
