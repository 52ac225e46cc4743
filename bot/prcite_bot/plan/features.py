"""A question's words and letters as hashed features. The letters are what survives a typo."""

import zlib
from collections import Counter
from itertools import pairwise

from prcite_bot.plan.vocabulary import example_words, subject_words, tokens

BUCKETS = 1 << 14


def features_of(text: str) -> dict[int, float]:
    words = tokens(text)
    # A word that the examples lack stands for any subject: "who suggested the <?>".
    shapes = ["<", *(word if word in example_words() else "<?>" for word in words), ">"]
    groups = (
        [*shapes, *map(" ".join, pairwise(shapes)), *[f"subjects {min(len(subject_words(text)), 3)}"] * 2],
        [f"~{f' {word} '[at : at + size]}" for word in words for size in (3, 4) for at in range(len(word) + 3 - size)],
    )
    features: dict[int, float] = {}
    for group in groups:
        counts = Counter(zlib.crc32(feature.encode()) % BUCKETS for feature in group)
        length = sum(count * count for count in counts.values()) ** 0.5
        features |= {bucket: features.get(bucket, 0) + count / length for bucket, count in counts.items()}
    return features
