"""The wordings that make a mention a link. They are matched against its `context`; the first that fits wins."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from prcite_index.derive.links.mentions import ELSEWHERE, HERE
from prcite_index.model.links import LANDED_ONLY, OR_A_SUCCESSOR, Kind, Unless
from prcite_index.model.record import Outcome

# What else must hold: the PR is a fix, or is for a release branch; the comment came at its closing, or after its merge.
Setting = Literal["fix", "release branch", "closed", "closing", "merged"]


@dataclass(frozen=True)
class Cue:
    kind: Kind
    wording: str
    unless: Unless = field(default_factory=dict)
    needs: Setting | None = None
    tentative: bool = False

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![\w-])(?:{self.wording})")


_FILLER = (
    r"the|my|our|a|both|these|following|[pm]rs?|pull|requests?|merged?|previous|earlier|old|original|closed|recent(?:ly)?"
    r"|reverted|stale|abandoned|new|now|now-\w+|@?[\w-]+'s"
)
_IT = rf":?(?: (?:{_FILLER})){{0,4}}(?: here)?:? ?\(?{HERE}"
_COMMIT = r"(?:commit )?(?:[0-9a-f]{7,40}|\S+/commit/\w+)"
_ANY_OF_IT = (
    rf"(?: (?:(?:[\w-]+ ){{0,3}}(?:changes?|commits?|parts?|work|fix|code|half|some|most)(?: made| introduced| done)?"
    rf"|{_COMMIT}) (?:from|in|of|by)| {_COMMIT})?{_IT}"
)
_WORDS = r"(?: [^\s,;]+)"
_FAULT = (
    r"(?:regressions?|bugs?|breakages?|crash(?:es)?|segfaults?|failures?|leaks?|deadlocks?|races?|race conditions?"
    r"|errors?|warnings?|typos?|mistakes?|oversights?|fallout|flakiness|slowdowns?|(?:an|the|this) (?:issue|problem))"
)
_FAILING = (
    r"\b(?:broken?|breaks|crash(?:es|ed|ing)?|segfaults?|fail(?:s|ed|ing|ures?)|incorrect(?:ly)?|wrong(?:ly)?|hangs"
    r"|regress\w+|(?:no longer|never|not|\w+n't|stopped) (?:work|compil|build)\w*|leaks)\b"
)
_REVERTS = r"reverts?|reverting|revert of|backs? out|backing out|back-?out of|undo(?:es)?|rolls? back|rollback of"
_FOLLOW_UP = r"follow(?:s|ing)?[ -]?ups?|follow-on"

_DEPENDS = Cue(
    Kind.DEPENDENCY,
    r"(?:depend(?:s|ent|ing)? (?:up)?on|depends|dependenc(?:y|ies):|blocked (?:by|on)|requires|prerequisites?:"
    r"|wait(?:s|ing) (?:for|on)|(?:draft|wip) (?:until|pending)|(?:merged?|land(?:ed)?|reviewed) after)"
    rf"{_ANY_OF_IT}|review{_IT} first|{HERE} (?:needs to|has to|must|should) (?:be merged|land|go in) first",
)
_BUILDS_ON = Cue(
    Kind.DEPENDENCY,
    r"(?:(?:based|rebased|buil[dt]s?|building|stacked) (?:up)?on(?: top of)?|on top of|built off(?: of)?)" + _ANY_OF_IT,
    {Outcome.CLOSED: None},  # then it took the work over, or only the idea
)

# In a title, a description or a commit message: what this PR does to the other.
AUTHORED = (
    Cue(Kind.RELAND, rf"(?:{_REVERTS}) the revert of{_IT}"),
    Cue(Kind.REVERT, rf"(?:{_REVERTS}){_ANY_OF_IT}(?! (?:separately|locally|later))", LANDED_ONLY),
    Cue(
        Kind.BACKPORT,
        rf"(?:back-?port(?:s|ed|ing)?(?: (?:of|for|from))?|github-pull){_ANY_OF_IT}"
        r"|back-?ports?(?: of)?(?: the following| these)?(?: \w+)? (?:to|for|into)"
        rf"{_WORDS}{{1,3}}(?::| of| from) {HERE}",
    ),
    Cue(
        Kind.BACKPORT,
        r"(?:cherry[ -]?pick(?:s|ed|ing)?(?: (?:of|from))?|(?:taken|as-is|identical commits?) from|version of)"
        + _ANY_OF_IT,
        needs="release branch",
    ),
    Cue(
        Kind.RELAND,
        r"(?:re-?(?:land|submit|submission|appl[yi]|do|introduce)\w*(?: pr)?(?: (?:of|for))?|brings? back)"
        + _ANY_OF_IT,
        OR_A_SUCCESSOR,
    ),
    Cue(Kind.SUCCESSOR, rf"(?:super[sc]ed(?:es?|ing)|replac(?:es?|ing)|replacement (?:for|of|to)|obsoletes){_IT}"),
    Cue(
        Kind.SUCCESSOR,
        r"(?:reviv(?:es?|ing|al of)|resurrect(?:s|ing|ion of)?|re-?open(?:s|ing)?(?: of)?|(?:rebase|rework|rewrite) of"
        r"|reviv\w+ the work (?:\S+ ){0,3}(?:in|from|of)|recreat(?:es|ed from|ion of)|rebases|reworks|adopts"
        r"|(?:rebased|updated|reworked|restacked|squashed|new|cleaned.up|simplified) version of"
        rf"|pick(?:s|ing|ed)? up(?: from)?|t(?:akes?|aking|aken|ook) over(?: from)?){_IT}",
        {Outcome.MERGED: None},
    ),
    Cue(
        Kind.SUCCESSOR,
        r"(?:continu(?:es?|ing|ed|ation)(?: (?:of|from))?|take (?:2|two) (?:of|on)"
        rf"|(?:second|2nd|third|another|new) (?:attempt|try) (?:at|of|for)){_ANY_OF_IT}",
        {Outcome.MERGED: Kind.FOLLOW_UP},
    ),
    Cue(
        Kind.BLAME,
        r"(?:regress(?:ions?|ed)(?: \w+){0,3}? (?:from|by|in|after|since|with|due to)|fallout (?:from|of)"
        rf"|broken? (?:by|in|since|after|with)|caused by){_ANY_OF_IT}"
        rf"|{_FAULT}{_WORDS}{{0,4}}? \(?(?:\w+ )?introduced (?:in|by|with){_ANY_OF_IT}",
        LANDED_ONLY,
    ),
    Cue(
        Kind.BLAME,
        rf"{HERE}\)?,?(?: which| that)?(?: (?:has|had|have|\w+ly|also|seems to have|appears to have))* "
        r"(?:broke\b(?! (?:out|up|it up|this up))|broken|breaks|regressed|(?:(?:re)?introduce[sd]|cause[sd])"
        rf"{_WORDS}{{0,4}}? (?:{_FAULT}\b|to (?:fail|crash|break|hang)))",
        LANDED_ONLY,
    ),
    # "Since #12" mostly just dates something, so the sentence must name a failure, and the PR must be a fix.
    Cue(
        Kind.BLAME,
        rf"(?:since|after){_ANY_OF_IT}(?! (?:is|gets|lands))[^;{ELSEWHERE}]{{0,90}}{_FAILING}"
        rf"|{_FAILING}{_WORDS}{{0,5}} (?:since|after){_IT}(?! (?:is|gets|lands))|bugs? (?:in|from){_IT}",
        LANDED_ONLY,
        needs="fix",
        tentative=True,
    ),
    Cue(
        Kind.FOLLOW_UP,
        rf"(?:(?:{_FOLLOW_UP})(?: (?:pr|fix(?:es)?|work|patch|changes?|clean-?ups?|items))?"
        r"(?: (?:to|of|for|on|from|after))?|fix-?ups?(?: (?:for|to|of|after))?|fix(?:es)? (?:after|following)|amends"
        rf"|addendum to){_ANY_OF_IT}|{HERE}(?:'s)? follow[ -]?ups?\b(?! (?:to|of|for|in|on|pr))",
    ),
    Cue(Kind.ALTERNATIVE, rf"alternat(?:ive|e)(?: \w+)? (?:to|of|for){_IT}"),
    Cue(
        Kind.SPLIT,
        r"(?:(?:split|splitting|extracted|separated|chopped|carved|spun)(?: this| it)?(?: out| off)? (?:from|of)"
        rf"|(?:pull(?:ed|ing)|broken?|breaking)(?: this| it)? (?:out|off) (?:of|from)){_IT}",
    ),
    _DEPENDS,
    _BUILDS_ON,
)

# In its author's comments. "Rebased on #12" is said of every PR that got in the way, so it counts while #12 is open.
BY_THE_AUTHOR = (_DEPENDS, replace(_BUILDS_ON, unless={Outcome.CLOSED: None, Outcome.MERGED: None}, tentative=True))

# In anyone's comments: what the other PR does to this one.
REPORTED = (
    Cue(Kind.REVERT, rf"(?:reverted|backed out|rolled back)(?: this| it)? (?:in|by|via|with){_IT}", needs="merged"),
    Cue(Kind.RELAND, rf"re-?(?:land(?:ed|ing)?|applied|submitted)(?: (?:in|as|at|via))?{_IT}", OR_A_SUCCESSOR),
    Cue(
        Kind.BACKPORT,
        r"(?:back-?ported|back-?port(?: done| pr| is)?|cherry[ -]?picked(?= (?:in)?to \S*\d))"
        rf"(?: (?:in)?(?:to|for){_WORDS}{{1,3}}?)?(?: (?:in|via|as|at|by|as part of){_IT}|: {HERE})"
        rf"|created backport pr {HERE}|added to {HERE} for back-?port|{HERE} is a backport of this",
    ),
    Cue(
        Kind.SUCCESSOR,
        rf"(?:(?:^|(?:clos|abandon|drop|withdr)\w+{_WORDS}{{0,5}},? )in (?:favou?r of|deference to)"
        r"|(?:super[sc]eded|replaced|obsoleted|made obsolete|subsumed) (?:by|with|in)"
        r"|(?:continu(?:e[ds]?|ing)|picked(?: this| it)? up|t(?:aken|ook)(?: this| it)? over|re-?opened|revived)"
        rf" (?:in|at|as|by)){_IT}|{HERE} (?:super[sc]edes|replaces|obsoletes) (?:this|it)\b(?! [a-z]{{3}})",
        needs="closed",
    ),
    Cue(
        Kind.SUCCESSOR,
        r"(?:(?:^|(?<=[,.:] )|(?<=this )|(?<=was )|(?<=is )|(?<=been )|(?<=now )|(?<=already ))"
        r"(?:(?:merged|included|done|fixed|landed|implemented|rolled|folded|combined|combining|integrated|closed"
        r"|taken care of) (?:in|into|by|via|as|as part of)|moved to)"
        rf"|dup(?:e|licate)? of|new (?:pr|pull request)(?: is)?(?: (?:at|in))?){_IT}|opened {HERE} instead"
        rf"|{HERE} (?:was|got|has been) merged instead",
        needs="closing",
        tentative=True,
    ),
    Cue(Kind.SPLIT, rf"split(?: this| it)?(?: up| out| off)? (?:into|to|in){_IT}"),
    Cue(
        Kind.FOLLOW_UP,
        rf"(?:{_FOLLOW_UP}|followed up)(?: pr)?(?: is)?(?: (?:in|at|here))?:? \(?(?:pr )?{HERE}"
        rf"|(?:opened|created|see) {HERE} (?:as a|for (?:a|the)|to) follow[ -]?up",
        LANDED_ONLY,
    ),
)

# Before the cue: it is denied, or only thought of.
_NOT_SO = re.compile(
    r"(?:\b(?:not|never|no longer|no|without|instead of|rather than|nor|if|whether|unless|would|could|should|might|may"
    r"|can|perhaps|maybe|consider|either|or|(?:want|have|need|plan|going|able|happy) to)|n't|'d)"
    r"(?: (?!but|and|so)[\w'-]+){0,3} $"
)
# Or it is said of yet another PR: "#9, which was a follow-up to #12".
_OF_ANOTHER = re.compile(
    rf"(?:(?:(?:^|\b(?:pr|but|since|as|because|that|and) ){ELSEWHERE}|{ELSEWHERE}\)?,? (?:which|that|is|was|has))"
    r"(?: (?:is|was|has|had|been|being|will|be|an?|the|also|itself|\w+ly))*"
    r"|\b(?:which|that) (?:is|was|were|are)(?: [\w-]+){0,2}|\b(?:which|that|will|after|before|once)) $"
)
_PARTLY = re.compile(
    r"(?<!as )\bpart(?:ial(?:ly)?|ly|s? of)\b|\b(?:some|most|half|one) of\b"
    r"|\b(?:a|one|first|last|two) commits? (?:from|of)"
)


def first_fitting(cues: Iterable[Cue], context: str, settings: set[Setting], passive: bool) -> Cue | None:
    if "?" in context.partition(HERE)[2]:
        return None
    for cue in cues:
        if (not cue.needs or cue.needs in settings) and (found := cue.pattern.search(context)):
            lead = context[: found.start()]
            # In "a crash that was caused by" and in "I think that was superseded by", the verb is not another PR's.
            may_be_anothers = cue.kind is not Kind.BLAME and (not passive or ELSEWHERE in lead[-30:])
            if not _NOT_SO.search(lead) and not (may_be_anothers and _OF_ANOTHER.search(lead)):
                return cue
    return None


def is_partial(context: str) -> bool:
    return bool(_PARTLY.search(context))
