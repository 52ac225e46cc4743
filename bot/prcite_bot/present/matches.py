"""Pick the words of a PR or an issue that show why a search found it."""

from functools import cache

from prcite_bot.present import discussion
from prcite_bot.present.model import Claim, Line
from prcite_bot.present.phrasing import quote
from prcite_index.model.record import PullRequest, Remark, value_of
from prcite_index.search.fusion import Results
from prcite_index.search.words import stem, stems_in

_REMARK_SHARE = 0.6  # of the weight that the same words would have in the description


def why_it_matches(pull: PullRequest, results: Results, always: bool = False) -> list[Line]:
    """The words that made it match, where they are not the title's."""
    weights = {stem(text): word.weight for text, word in results.wording.words.items()}

    starts = [(found[:-1] if len(found) > 2 else found, own) for found, own in weights.items()]
    stems_of = cache(stems_in)

    def weight(text: str) -> float:
        return sum(weights[found] for found in stems_of(text) & weights.keys()) if ceiling(text) else 0

    def ceiling(text: str) -> float:
        """A cheap bound on the weight, which spares parsing most of a thread. A stem's last letter may be its own."""
        lowered = text.lower()
        return sum([own for start, own in starts if start in lowered])

    title = value_of(pull.title) or ""
    titles_stems, best, most = stems_of(title), None, -1.0

    def may_be_better(remark: Remark) -> bool:
        return _REMARK_SHARE * ceiling(remark.body) > most

    for passage in discussion.passages_of(pull, may_be_better):
        merit = weight(passage.text) * (_REMARK_SHARE if passage.remark else 1)
        if merit > most and not stems_of(passage.text) <= titles_stems:
            best, most = passage, merit
    # An error message stands in a code block, which is no passage.
    logged = max(
        (line for line in (value_of(pull.description) or "").split("\n") if "](" not in line), key=weight, default=""
    )
    if pull.description and weight(logged) > 1.3 * max(weight(title), weight(best.text) if best else 0):
        return [Claim("Description: ", quote(pull, "description", logged, pull.description.source, limit=200))]
    if best and (weight(best.text) > weight(title) or (always and not best.remark)):
        return [Claim(*discussion.attributed(pull, best, set(weights), 200))]
    return []
