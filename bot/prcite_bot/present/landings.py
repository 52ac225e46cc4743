"""The PRs whose landing a digest has yet to tell of."""

from collections.abc import Sequence

from prcite_bot.plan.plans import Context
from prcite_bot.present.files import pulls_file
from prcite_bot.present.lookups import dated
from prcite_bot.present.model import Answer, Claim, Line, Note, Part, Status
from prcite_bot.present.outcomes import in_a_word
from prcite_bot.present.phrasing import cite, on_day, short, titled
from prcite_bot.present.wording import plural
from prcite_index.model.record import PullRequest
from prcite_index.query.execute import LISTED
from prcite_index.store.catalog import Catalog


def newly_merged(ids: Sequence[int], catalog: Catalog) -> Answer:
    """The newest first. No query names just these, so no control can page them: the rest come as a file."""
    entries, what = catalog.by_ids(ids[:LISTED]), plural(len(ids), "newly merged PR")
    file = pulls_file(ids, f"{what}.", {}, "md", catalog) if len(ids) > LISTED else None
    pulls = tuple(entry.pull for entry in entries)
    lines = (Note(f"{what}; the {LISTED} newest:" if file else f"{what}:"), *map(_item, pulls))
    context = Context(tuple(entry.key for entry in entries))
    return dated(Answer(Status.ANSWERED, lines, pulls, len(ids), catalog.as_of(), context, attachment=file))


def _item(pull: PullRequest) -> Line:
    parts: list[Part] = ["• ", *titled(pull, 100)]
    if pull.author:
        parts += [f" by {short(pull.author.value, 40)}", cite(pull, "author", pull.author)]
    if pull.merged_at:
        parts += [f", merged{on_day(pull.merged_at.value)}", cite(pull, "merged_at", pull.merged_at)]
    else:
        parts += [", ", *in_a_word(pull)]
    return Claim(*parts)
