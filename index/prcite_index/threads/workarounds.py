"""What people in an issue's thread do about it until it is fixed."""

from prcite_index.model.record import Remark
from prcite_index.threads.cues import Cue
from prcite_index.threads.thread import Excerpt, Thread

_MOST = 3


def workarounds(thread: Thread) -> list[Excerpt]:
    """The best first. Most people who use the word are asking for one."""

    def bonus(remark: Remark) -> float:
        return thread.weight(remark) / 2 + ("`" in remark.body)

    offering = [remark for remark in thread.remarks if Cue.WORKAROUND.is_in(remark.body)]
    found = thread.excerpts(offering, {Cue.WORKAROUND: 3, Cue.NO_WORKAROUND: -6}, bonus, [Cue.WORKAROUND])
    return [one for one in found if "?" not in one.words and not one.does(Cue.NO_WORKAROUND)][:_MOST]
