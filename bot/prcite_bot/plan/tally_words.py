"""The words of counts, lists and rankings."""

import re
from typing import Literal

from prcite_index.model.record import Outcome
from prcite_index.search.words import STOP_WORDS, word_set
from prcite_index.store.sql import Measure
from prcite_index.store.terms import Term

PULLS = r"(?:prs?|pull ?requests?|pulls?|patch(?:es)?|changes|contributions|submissions|ones|stuff|things|work)"
NEGATION = (
    r"(?P<negated>(?:not|without|except|excluding|other than|minus|non|arent|isnt|werent|dont have|dont|didnt)[ -]"
    r"(?:for |the |a |an )?)?"
)
OPENING = r"(?:opened|created|submitted|filed|sent|raised|made)"

OPEN = frozenset({Outcome.OPEN, Outcome.DRAFT})
_LANDED = r"(?:merged?|merges|land(?:ed)?|accepted|(?:went|go|got|get|made it|make it) in(?! (?:the|a)\b))"
# The first pattern that matches takes the words. No outcomes means that the words rule nothing out.
STATES: list[tuple[str, frozenset[Outcome]]] = [
    (
        r"(?:whether )?(?:merged or (?:not|otherwise|unmerged)|open (?:or|and) closed|closed (?:or|and) open|"
        r"(?:any|all|every) states?)",
        frozenset(),
    ),
    (r"(?:not|neither|arent|havent been|not been) (?:yet )?(?:closed n?or merged|merged n?or closed|closed)", OPEN),
    (
        rf"(?:closed|rejected),? (?:but |and )?"
        rf"(?:unmerged|(?:without|not|never) (?:a |being |getting |ever being )?(?:merging|{_LANDED}))",
        frozenset({Outcome.CLOSED}),
    ),
    (
        rf"(?:still )?(?:waiting|awaiting|waiting on|waiting for|waiting to be|need|needs|needing) "
        rf"(?:review|{_LANDED})",
        OPEN,
    ),
    (
        rf"unmerged|(?:not|never|didnt|havent|hasnt|werent|arent) (?:yet |been |get |got )*{_LANDED}",
        OPEN | {Outcome.CLOSED},
    ),
    (r"(?:put|sent|send|submitted|puts?) (?:up |out |in )?for review", frozenset()),
    (
        r"(?:open )?(?:non-?|(?:not|arent|isnt) (?:a |in )?|excluding |without |no )drafts?|ready for review",
        frozenset({Outcome.OPEN}),
    ),
    (r"(?:open )?drafts?", frozenset({Outcome.DRAFT})),
    (
        r"open|left|remaining|outstanding|pending|backlog|unresolved|in flight|in progress|in the queue"
        r"|working on|active"
        r"(?= pr| pull)",
        OPEN,
    ),
    (_LANDED, frozenset({Outcome.MERGED})),
    (r"closed?|rejected|abandoned|declined", frozenset({Outcome.CLOSED})),
]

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
    Term.MERGER: r"mergers?|who (?:has |does the |did the )?(?:merge[ds]|merging)(?! prs)|(?:maintainers?|person) "
    r"(?:has |who )?merge[ds]|merge button",
    Term.COMMENTER: r"comment\w*",
    Term.LABEL: r"labels|(?:which|what|used|common|popular|top) label|tags",
    Term.MILESTONE: r"milestones|(?:which|what) milestone",
    Term.PATH: r"files|(?:which|what) file",
    Term.AUTHOR: r"most active|biggest",
}
TOUCHING = r"(?:touch|edit)(?:e?s|ed|ing)?|chang(?:e[sd]?|ing)|modif(?:y|ie[sd]|ying)|in|under"
PATH = r"[\w.@-]+/[\w./@+-]*|[a-z_][\w-]+\.[a-z]{1,4}"
# These are paths only if some PR has them: "vite.config.ts" and "Makefile" may be, and so may "vim.lsp.buf".
MAYBE_PATH = (
    r"(?<![\w/.-])(?:(?P<folder>\w[\w-]*) (?:folder|directory|dir)\b"
    r"|(?P<file>(?=[\w.-]*[a-z])[\w.-]*\.[a-z][\w-]*|(?-i:[A-Z][a-z]+file|[A-Z]{6,}))(?![\w/-]|\.\w))"
)
_CHANGED = r"(?:touch(?:ed|es)?|changed?|modif(?:y|ied)|edit(?:ed)?)"
OF_PATHS = rf"{_CHANGED}|usually|normally|typically|mostly|generally|tends? to|code|works?"
LAST_CHANGE = re.compile(
    rf"\b(?:last|most recent(?:ly)?)\b.*\b{_CHANGED}\b|\b{_CHANGED}\b.*\b(?:last|most recently)\W*$", re.I
)
WHAT_CHANGED = re.compile(
    r"\bwhat(?:'?s| has| was| got)? changed\b|^\W*(?:(?:show|give)(?: me)? )?(?:the )?history of\b", re.I
)
OF_CHANGES = (
    r"changed?|change ?log|release notes|differen(?:t|ces?)|diff|happened|shipped|released?|included|whats|coming|got"
    r"|bring|contain|include"
    r"|upgrad(?:e|ing)|bugs?(?= \w+ fixed)"
)
OLDEST = r"oldest|earliest|first(?! time)|longest|smallest|tiniest|least"
MEASURES: dict[Measure, str] = {
    "size": r"biggest|largest|smallest|tiniest|most lines",
    "remarks": r"(?:most|least) (?:discussed|commented|comments|debated)(?: on)?",
}

Step = Literal["day", "week", "month", "quarter", "year", "any"]
_ADVERBS: dict[Step, str] = {
    "day": "daily", "week": "weekly", "month": "monthly", "quarter": "quarterly", "year": "yearly|annual(?:ly)?",
}  # fmt: skip
# "The weekly job" and "the graph code" are topics, so those words count only in the places that a trend has them.
_AFTER_ADVERB = rf"{PULLS}|merge\w*|open\w*|closed|counts?|totals?|numbers|trend|breakdown|in|since|this|for"
STEPS: dict[Step, str] = {
    step: rf"(?:(?:broken down|grouped|split) )?(?:per|by|each|every|busiest|which|what) {step}"
    rf"|{step}[ -](?:by|over|on)[ -]{step}|(?:{adverb})(?=\W*$| (?:{_AFTER_ADVERB})\b)"
    for step, adverb in _ADVERBS.items()
}
STEPS["any"] = r"over time|over the years|trend(?:s|ing)?"
_CHART = "(?:bar )?(?:chart|graph|plot|histogram)"
PICTURE = (
    rf"^(?:(?:can you |please )?(?:show|draw|make|give)(?: me)? )?(?:an? )?{_CHART}(?: of)?"
    rf"|(?:as|in|with) an? {_CHART}|an? {_CHART} of"
)
GROUPS = {
    term: rf"per {noun}|(?:(?:broken down|grouped|split) )?by {noun}(?=\W*$| (?:in|this|last|since|for)\b)"
    for term, noun in (
        (Term.AUTHOR, "(?:author|contributor|person)"),
        (Term.REVIEWER, "reviewer"),
        (Term.LABEL, "label"),
        (Term.MILESTONE, "milestone"),
    )
}
# Figures that no count gives. Answering with a count would answer another question.
BEYOND = re.compile(
    r"\b(?:time to \w+|(?:merge|review|acceptance|rejection) (?:rate|time)s?|how long|percent(?:age)?|ratio|fraction"
    r"|proportion|share of|cumulative|running total|median|weekdays?|days? of the week"
    r"|fewest|least|quietest|slowest|vs|versus|compared (?:to|with))\b",
    re.I,
)
BEYOND_A_TREND = re.compile(r"\b(?:backlog|(?:were|was) open|opened and (?:closed|merged))\b", re.I)
BREAKDOWN = re.compile(rf"\b(?:{'|'.join([*STEPS.values(), *GROUPS.values(), PICTURE])})\b", re.I)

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
    able above across actually add added aggregate ago alltime alone altogether amount appear appears approx
    approximately around atm author authors aware away back based been being belong belonging big breakdown bring btw
    busiest came carry carrying champion changes check come comes coming common contribute contributed contribution
    contributions contributor contributors counting counts create curious current currently data database date day
    days dev developer developers devs display dump dumps during earliest early end ended entire enumerate everything
    exactly exist existing exists far fetch few figure file filed find first frequent frequently fresh freshest full
    gimme give go going gone grab guy hello help hey hi highest history hit hmm idea index indexed indexes keep kindly
    knows lately leader leaderboard leaders leading leads left lifetime like link links listing loaded longest look
    looking lot love lying made man marked moment much name names need new newer nr num often ones opening opens
    overall page patch patches people person pile point pop popular ppl present presently project prolific provide
    pulls push pushed put puts qty quantity question queue quick quickly raise raised rank ranked ranking rankings
    recently record remain remaining repo repos repositories repository right rn roughly say see send sending sends
    sent set shows sit sits sitting sorted stand stands stats status still stored stuff submission submissions submit
    submits submitting sum tag tally team tell thank things thx till time times top tops under until use used user
    users using versus view volume wanna want way went whole winner wins wondering work write writes written wrote yet
    yo
""")
)
# Words that surely set a condition. If one is left over, a number that ignores it would answer another question.
CONDITIONAL = word_set("""
    ack acks arent isnt werent approval approvals approve approved average bot bots branch checks ci comment commented
    comments didnt doesnt dont except excluding failing fewer fewest label labeled labelled labels least lines
    milestone nack nacks never no non not passing requested revert reverted reverts review reviewed reviews self
    unassigned unlabeled unlabelled unreviewed updated weekend weekends without
""")
# A ranking is of people, but a count of them is not a count of PRs.
PEOPLE = r"\b(?:many|number of|count) (?:\w+ )?(?:contributors|authors|people|reviewers|devs|developers|users)\b"
