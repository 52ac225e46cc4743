"""The comment that a link leads to, and the reply that it got."""

from prcite_bot.present import outcomes
from prcite_bot.present.model import Claim, Finding, Line, Note, not_recorded
from prcite_bot.present.phrasing import cite_start, on_day, quote_remark, said, speaker, voiced
from prcite_index.model.record import PullRequest, Remark, Verdict
from prcite_index.threads.sentences import runs
from prcite_index.threads.thread import Thread

_SHOWN = 4  # quotes
_DEEDS = {Verdict.APPROVED: "approved", Verdict.CHANGES_REQUESTED: "requested changes on"}


def linked_comment(pull: PullRequest, anchor: str) -> Finding:
    remark = next((one for one in pull.comments + pull.reviews + pull.code_comments if one.anchor == anchor), None)
    if not remark:
        return not_recorded(Note("The data doesn't hold that comment on ", pull, "."), *outcomes.outcome_line(pull))
    thread = Thread(pull)
    if not remark.body:
        deed = _DEEDS.get(remark.verdict or Verdict.COMMENTED, "reviewed")
        return Finding([Claim(f"{speaker(remark)} {deed} ", pull, on_day(remark.at), cite_start(pull, remark), ".")])
    first, *rest = runs(thread.sentences(remark)) or [remark.body.partition("\n\n")[0]]  # it may be all code
    lines: list[Line] = [Claim(*said(pull, remark, first))]
    lines += [Claim(quote_remark(pull, remark, words)) for words in rest[: _SHOWN - 1]]
    lines += [Note("The comment goes on.")] if len(rest) >= _SHOWN else []
    return Finding(lines + _reply(thread, remark))


def _reply(thread: Thread, remark: Remark) -> list[Line]:
    excerpts = (thread.excerpt(reply, {}) for reply in thread.replies(remark, sure=True)[:1])
    return [Claim(*voiced(thread.pull, excerpt, "in reply")) for excerpt in excerpts if excerpt]
