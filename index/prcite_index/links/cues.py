"""The wordings that make a mention a link. They are matched against its `context`; the first that fits wins."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from prcite_index.links.mentions import ELSEWHERE, HERE
from prcite_index.links.model import Kind
from prcite_index.record import Outcome

# What else must hold: the PR is a fix, or is for a release branch; the comment came at its closing, or after its merge.
Setting = Literal["fix", "release branch", "closed", "closing", "merged"]


class Cue(NamedTuple):
    kind: Kind
    hints: tuple[str, ...]  # one of them is in whatever the pattern matches, and they are far quicker to look for
    pattern: re.Pattern[str]
    unless: Mapping[Outcome, Kind | None]
    needs: Setting | None
    tentative: bool


def _cue(
    kind: Kind,
    hints: str,
    pattern: str,
    unless: Mapping[Outcome, Kind | None] | None = None,
    needs: Setting | None = None,
    tentative: bool = False,
) -> Cue:
    return Cue(kind, tuple(hints.split("|")), re.compile(rf"(?<![\w-])(?:{pattern})"), unless or {}, needs, tentative)


def _if_landed(kind: Kind | None) -> dict[Outcome, Kind | None]:
    return {Outcome.MERGED: kind}


def _if_unlanded(kind: Kind | None) -> dict[Outcome, Kind | None]:
    return dict.fromkeys((Outcome.CLOSED, Outcome.OPEN, Outcome.DRAFT), kind)


_LANDED_ONLY = _if_unlanded(None)
_FILLER = (
    r"the|my|our|a|both|these|following|prs?|pull|requests?|merged?|previous|earlier|old|original|closed|recent(?:ly)?"
    r"|reverted|stale|abandoned|new|@?[\w-]+'s"
)
_IT = rf":?(?: (?:{_FILLER})){{0,4}}(?: here)?:? ?\(?{HERE}"
_COMMIT = r"(?:commit )?(?:[0-9a-f]{7,40}|\S+/commit/\w+)"
_PIECE = (
    rf"(?: (?:(?:[\w-]+ ){{0,3}}(?:changes?|commits?|parts?|work|fix|code|half|some|most)(?: made| introduced| done)?"
    rf"|{_COMMIT}) (?:from|in|of|by)| {_COMMIT})?"
)
_WORDS = r"(?: [^\s,;]+)"
_FAULT = (
    r"(?:regressions?|bugs?|breakages?|crash(?:es)?|segfaults?|failures?|leaks?|deadlocks?|races?|race conditions?"
    r"|errors?|warnings?|typos?|mistakes?|oversights?|fallout|flakiness|slowdowns?|(?:an|the|this) (?:issue|problem))"
)
_FAILING = (
    r"\b(?:broken?|breaks|crash(?:es|ed|ing)?|segfaults?|fail(?:s|ed|ing|ures?)|incorrect(?:ly)?|wrong(?:ly)?|hangs"
    r"|regress\w+|(?:no longer|never|not|n't|stopped) (?:work|compil|build)\w*|leaks)\b"
)
_REVERTS = r"reverts?|reverting|revert of|backs? out|backing out|back-?out of|undo(?:es)?|rolls? back|rollback of"
_FOLLOW_UP = r"follow(?:s|ing)?[ -]?ups?|follow-on"
_REPLACED = r"super[sc]eded|replaced|obsoleted|made obsolete|subsumed"

_DEPENDS = _cue(
    Kind.DEPENDENCY,
    "depend|block|requires|wait|until|pending|after|first|prereq",
    r"(?:depend(?:s|ent|ing)? (?:up)?on|depends|dependenc(?:y|ies):|blocked (?:by|on)|requires|prerequisites?:"
    r"|wait(?:s|ing) (?:for|on)|(?:draft|wip) (?:until|pending)|(?:merged?|land(?:ed)?|reviewed) after)"
    rf"{_PIECE}{_IT}|review{_IT} first|{HERE} (?:needs to|has to|must|should) (?:be merged|land|go in) first",
)
_BUILDS_ON = _cue(
    Kind.DEPENDENCY,
    "based|buil|stacked|top of",
    rf"(?:(?:based|rebased|buil[dt]s?|building|stacked) (?:up)?on(?: top of)?|on top of|built off(?: of)?)"
    rf"{_PIECE}{_IT}",
    {Outcome.CLOSED: None},  # then it took the work over, or only the idea
)

# In a title, a description or a commit message: what this PR does to the other.
AUTHORED = (
    _cue(Kind.REVERT, "revert|back|undo", rf"(?:{_REVERTS}){_PIECE}{_IT}", _LANDED_ONLY),
    _cue(
        Kind.BACKPORT,
        "port|github-pull",
        rf"(?:back-?port(?:s|ed|ing)?(?: (?:of|for|from))?|github-pull){_PIECE}{_IT}"
        rf"|back-?ports?(?: of)?(?: the following| these)?(?: \w+)? (?:to|for|into){_WORDS}{{1,3}}"
        rf"(?::| of| from) {HERE}",
    ),
    _cue(
        Kind.BACKPORT,
        "cherry|from|of",
        rf"(?:cherry[ -]?pick(?:s|ed|ing)?(?: (?:of|from))?|(?:taken|as-is|identical commit) from|version of)"
        rf"{_PIECE}{_IT}",
        needs="release branch",
    ),
    _cue(
        Kind.RELAND,
        "land|submi|appl|redo|re-do|attempt|try|take|back|introduc",
        r"(?:re-?(?:land|submit|submission|appl[yi]|do|introduce)\w*(?: (?:of|for))?|brings? back"
        rf"|(?:second|2nd|third|another|new) (?:attempt|try) (?:at|of|for)|take (?:2|two) (?:of|on)){_PIECE}{_IT}",
        _if_unlanded(Kind.SUCCESSOR),
    ),
    _cue(
        Kind.SUCCESSOR,
        "super|replac|obsolet",
        rf"(?:super[sc]ed(?:es?|ing)|replac(?:es?|ing)|replacement (?:for|of|to)|obsoletes){_IT}",
    ),
    _cue(
        Kind.SUCCESSOR,
        "reviv|resurr|open|rebase|rework|rewrit|version|pick|over|adopt",
        r"(?:reviv(?:es?|ing|al of)|resurrect(?:s|ing|ion of)?|re-?open(?:s|ing)?(?: of)?|(?:rebase|rework|rewrite) of"
        r"|(?:rebased|updated|reworked|restacked|squashed|new|cleaned.up) version of|rebases|reworks|adopts"
        rf"|pick(?:s|ing|ed)? up(?: from)?|t(?:akes?|aking|aken|ook) over(?: from)?){_IT}",
        _if_landed(None),
    ),
    _cue(
        Kind.SUCCESSOR,
        "continu",
        rf"continu(?:es?|ing|ed|ation)(?: (?:of|from))?{_PIECE}{_IT}",
        _if_landed(Kind.FOLLOW_UP),
    ),
    _cue(
        Kind.BLAME,
        "regress|broke|caused|fallout|introduced",
        rf"(?:regress(?:ions?|ed)(?: \w+){{0,3}}? (?:from|by|in|after|since|with|due to)|fallout (?:from|of)"
        rf"|broken? (?:by|in|since|after|with)|caused by){_PIECE}{_IT}"
        rf"|{_FAULT}{_WORDS}{{0,4}}? \(?(?:\w+ )?introduced (?:in|by|with){_PIECE}{_IT}",
        _LANDED_ONLY,
    ),
    _cue(
        Kind.BLAME,
        "broke|break|regress|introduc|caus",
        rf"{HERE}\)?,?(?: which| that)?(?: (?:has|had|have|\w+ly|also|seems to have|appears to have))* "
        rf"(?:broke\b(?! (?:out|up|it up|this up))|broken|breaks|regressed|(?:introduce[sd]|cause[sd]){_WORDS}{{0,4}}? "
        rf"(?:{_FAULT}\b|to (?:fail|crash|break|hang)))",
        _LANDED_ONLY,
    ),
    # "Since #12" and "introduced in #12" mostly just date something.
    _cue(
        Kind.BLAME,
        "since|after|bug",
        rf"(?:since|after){_PIECE}{_IT}(?! (?:is|gets|lands))[^;{ELSEWHERE}]{{0,90}}{_FAILING}"
        rf"|{_FAILING}{_WORDS}{{0,5}} (?:since|after){_IT}(?! (?:is|gets|lands))|bugs? (?:in|from){_IT}",
        _LANDED_ONLY,
        needs="fix",
        tentative=True,
    ),
    _cue(
        Kind.FOLLOW_UP,
        "follow|fix|amend|addendum",
        rf"(?:(?:{_FOLLOW_UP})(?: (?:pr|fix(?:es)?|work|patch|change))?(?: (?:to|of|for|on|from|after))?"
        rf"|fix-?ups?(?: (?:for|to|of|after))?|fix(?:es)? after|amends|addendum to){_PIECE}{_IT}"
        rf"|{HERE}(?:'s)? follow[ -]?ups?\b(?! (?:to|of|for|in|on|pr))",
    ),
    _cue(Kind.ALTERNATIVE, "alternat", rf"alternat(?:ive|e)(?: \w+)? (?:to|of|for){_IT}"),
    _cue(
        Kind.SPLIT,
        "split|extract|separat|chop|carve|pull|spun|br",
        r"(?:(?:split|splitting|extracted|separated|chopped|carved|spun)(?: this| it)?(?: out| off)? (?:from|of)"
        rf"|(?:pull(?:ed|ing)|broken?|breaking)(?: this| it)? (?:out|off) (?:of|from)){_IT}",
    ),
    _DEPENDS,
    _BUILDS_ON,
    _cue(Kind.SUCCESSOR, "close", rf"closes?:? {HERE}", _if_landed(None), tentative=True),
    _cue(Kind.FOLLOW_UP, "fix", rf"fix(?:es)?:? {HERE}", _LANDED_ONLY, tentative=True),
)

# In its author's comments. "Rebased on #12" is said of every PR that got in the way, so it counts while #12 is open.
BY_THE_AUTHOR = (_DEPENDS, _BUILDS_ON._replace(unless={Outcome.CLOSED: None, Outcome.MERGED: None}, tentative=True))

# In anyone's comments: what the other PR does to this one.
REPORTED = (
    _cue(Kind.REVERT, "revert|back", rf"(?:reverted|backed out|rolled back)(?: this| it)? (?:in|by|via|with){_IT}",
         needs="merged"),
    _cue(Kind.RELAND, "land|appl|submit", rf"re-?(?:land(?:ed|ing)?|applied|submitted)(?: (?:in|as|at|via))?{_IT}",
         _if_unlanded(Kind.SUCCESSOR)),
    _cue(
        Kind.BACKPORT,
        "port|cherry",
        rf"(?:back-?ported|back-?port(?: done| pr| is)?|cherry[ -]?picked(?= (?:in)?to \S*\d))"
        rf"(?: (?:in)?(?:to|for){_WORDS}{{1,3}}?)?(?: (?:in|via|as|at|by|as part of){_IT}|: {HERE})"
        rf"|created backport pr {HERE}|added to {HERE} for back-?port|{HERE} is a backport of this",
    ),
    _cue(
        Kind.SUCCESSOR,
        "favo|super|replac|obsolet|subsum|continu|pick|over|open|reviv",
        rf"(?:(?:^|(?:clos|abandon|drop|withdr)\w+{_WORDS}{{0,5}},? )in favou?r of|(?:{_REPLACED}) (?:by|with|in)"
        rf"|(?:continu(?:ed|ing|es)|picked(?: this| it)? up|t(?:aken|ook)(?: this| it)? over|re-?opened|revived)"
        rf" (?:in|at|as|by)){_IT}|{HERE} (?:super[sc]edes|replaces|obsoletes) (?:this|it)\b(?! [a-z]{{3}})",
        needs="closed",
    ),
    _cue(
        Kind.SUCCESSOR,
        "merged|included|done|fixed|moved|dup|new p|instead|rolled|folded|landed|implemented|part of",
        r"(?:(?:^|(?<=[,.:] )|(?<=this )|(?<=was )|(?<=is )|(?<=been )|(?<=now )|(?<=already ))"
        r"(?:(?:merged|included|done|fixed|landed|implemented|rolled|folded) (?:in|into|by|via|as|as part of)|moved to)"
        rf"|dup(?:e|licate)? of|new (?:pr|pull request)(?: is)?(?: (?:at|in))?){_IT}|opened {HERE} instead",
        needs="closing",
        tentative=True,
    ),
    _cue(Kind.SPLIT, "split", rf"split(?: this| it)?(?: up| out| off)? (?:into|to|in){_IT}"),
    _cue(
        Kind.FOLLOW_UP,
        "follow",
        rf"(?:{_FOLLOW_UP}|followed up)(?: pr)?(?: is)?(?: (?:in|at|here))?:? \(?(?:pr )?{HERE}"
        rf"|(?:opened|created|see) {HERE} (?:as a|for (?:a|the)|to) follow[ -]?up",
        _LANDED_ONLY,
    ),
)  # fmt: skip

# Before the cue: it is denied, or only thought of, or said of yet another PR.
_NOT_SO = re.compile(
    r"(?:\b(?:not|never|no longer|no|without|instead of|rather than|nor|if|whether|unless|would|could|should|might|may"
    r"|can|perhaps|maybe|consider|either|or)|n't|'d)(?: (?!but|and|so)[\w'-]+){0,3} $"
)
_OF_ANOTHER = re.compile(
    rf"(?:{ELSEWHERE}\)?,?(?: (?:which|that))?(?: (?:is|was|has|had|been|being|will|be|an?|the|also|itself|\w+ly))*"
    r"|\b(?:which|that) (?:is|was|were|are)(?: [\w-]+){0,2}|\b(?:which|that|was|were|will|to|after|before|by|once)) $"
)
_PARTLY = re.compile(r"\bpart(?:ial(?:ly)?|ly|s? of)\b|\b(?:some|most|half|one) of\b|\bcommits? (?:from|of|in)\b")


def first_fitting(cues: Iterable[Cue], context: str, settings: set[Setting], passive: bool) -> Cue | None:
    if "?" in context.partition(HERE)[2]:
        return None
    for cue in cues:
        if (cue.needs and cue.needs not in settings) or not any(map(context.__contains__, cue.hints)):
            continue
        if found := cue.pattern.search(context):
            lead = context[: found.start()]
            # In "a crash that was caused by" and in "this was superseded by", the verb is not another PR's.
            may_be_anothers = cue.kind is not Kind.BLAME and (not passive or ELSEWHERE in lead[-30:])
            if not _NOT_SO.search(lead) and not (may_be_anothers and _OF_ANOTHER.search(lead)):
                return cue
    return None


def is_partial(context: str) -> bool:
    return bool(_PARTLY.search(context))
