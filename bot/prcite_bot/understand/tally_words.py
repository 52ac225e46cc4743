"""The words of counts, lists and rankings."""

from prcite_index.record import Outcome
from prcite_index.search.words import STOP_WORDS, word_set
from prcite_index.store.terms import Term

PULLS = r"(?:prs?|pull ?requests?|pulls?|patch(?:es)?|changes|contributions|submissions|ones|stuff|things|work)"

OPEN = frozenset({Outcome.OPEN, Outcome.DRAFT})
_LANDED = r"(?:merged?|merges|land(?:ed)?|accepted|(?:went|go|got|get|made it|make it) in(?! (?:the|a)\b))"
# The first pattern that matches takes the words. No outcomes means that the words rule nothing out.
STATES: list[tuple[str, frozenset[Outcome]]] = [
    (r"(?:whether )?(?:merged or (?:not|otherwise|unmerged)|open (?:or|and) closed|closed (?:or|and) open|(?:any|all|every) states?)", frozenset()),
    (r"(?:not|neither|arent|havent been|not been) (?:yet )?(?:closed n?or merged|merged n?or closed|closed)", OPEN),
    (rf"(?:closed|rejected),? (?:but |and )?(?:unmerged|(?:without|not|never|w/o) (?:a |being |getting |ever being )?(?:merging|{_LANDED}))", frozenset({Outcome.CLOSED})),
    (rf"(?:still )?(?:waiting|awaiting|waiting on|waiting for|waiting to be|need|needs|needing) (?:review|{_LANDED})", OPEN),
    (rf"unmerged|(?:not|never|didnt|havent|hasnt|werent|arent) (?:yet |been |get |got )*{_LANDED}", OPEN | {Outcome.CLOSED}),
    (r"(?:open )?(?:non-?|not (?:a |in )?|excluding |without |no )drafts?|ready for review", frozenset({Outcome.OPEN})),
    (r"(?:open )?drafts?", frozenset({Outcome.DRAFT})),
    (r"open|outstanding|pending|backlog|unresolved|in flight|in progress|in the queue|working on|active(?= pr| pull)", OPEN),
    (_LANDED, frozenset({Outcome.MERGED})),
    (r"closed?|rejected|abandoned|declined", frozenset({Outcome.CLOSED})),
]  # fmt: skip

# What a person did to the PRs: the verb as in "reviewed by X", then as in "did X review".
ROLES = {
    Term.REVIEWER: ("reviewed|acked|reviews", "review(?:ed)?|ack(?:ed)?|looked at"),
    Term.APPROVER: ("approved|signed off|approvals", "approved?|sign(?:ed)? off(?: on)?"),
    Term.MERGER: ("merged|landed", "merged?"),
    Term.COMMENTER: ("commented(?: on)?|comments", "comment(?:ed)?(?: on)?"),
    Term.ASSIGNEE: ("assigned", "assigned(?: to)?"),
}
RANKED = {
    Term.REVIEWER: r"review\w*|ack\w*",
    Term.APPROVER: r"approv\w+",
    Term.MERGER: r"mergers?|who (?:has |does the |did the )?(?:merge[ds]|merging)(?! prs)|(?:maintainers?|person) (?:has |who )?merge[ds]|merge button",
    Term.COMMENTER: r"comment\w*",
    Term.LABEL: r"labels|(?:which|what|used|common|popular|top) label|tags",
    Term.MILESTONE: r"milestones|(?:which|what) milestone",
    Term.PATH: r"files|(?:which|what) file",
}
OLDEST = r"oldest|earliest|first(?! time)|longest"

KEYWORDS = word_set("""
    open opened closed merged landed draft label labels labeled labelled tagged milestone branch reviewed approved many
    count latest newest oldest recent number total requests request created submitted authored list most since before
    after month year week last show
""")
# Words that set no condition. Any other word is a topic, or is reported as not understood.
FILLER = (
    STOP_WORDS
    | KEYWORDS
    | word_set("""
    above across actually add added ago aggregate alltime altogether amount approx approximately around atm author authors
    away back based been being belong belonging biggest big breakdown bring btw busiest came carry carrying champion check
    come comes coming contribute contributed contribution contributions contributor contributors counting counts create current
    currently curious data database date dev developer developers devs display dump dumps during early entire enumerate
    exactly exist existing exists far fetch few figure file filed find first freshest fresh full gimme give go going gone grab
    guy hello hey hi highest history hit hmm idea index indexed indexes keep kindly knows largest lately leader leaderboard leaders
    leading leads left lifetime link links listing look looking lot made man marked moment much name names need new newer nr num
    ones opening opens overall page patch patches people person pile pop ppl present presently project prolific provide pulls
    push pushed put puts qty quantity question queue quick quickly raise raised rank ranked ranking rankings recently record remain
    remaining repo repos repositories repository right rn roughly say see send sending sends sent set sitting size sorted stand
    stands stats status still stuff submission submissions submit submits submitting sum tag tally tell things thx till time times
    top tops under until updated use used user users using versus view volume wanna want way went whole winner wins wondering work
    write writes written wrote yet yo active common popular frequent frequently often changes has have highest earliest longest
    team everything alone thank help like love able point day days end ended sits sit lying loaded stored aware
""")
)
