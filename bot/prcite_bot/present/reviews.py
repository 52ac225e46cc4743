"""Who approved, objected and reviewed. Formal reviews and the ACKs in comments are told apart."""

from collections.abc import Sequence

from prcite_bot.present.model import Claim, Evidence, Finding, Line, Note, Part, not_recorded
from prcite_bot.present.phrasing import (
    authored_texts,
    cite,
    cite_remark,
    cite_start,
    evidence,
    identity,
    on_day,
    place_of,
    said,
    series,
    short,
    silent_on,
    voiced,
)
from prcite_index.derive.conventions import trailers
from prcite_index.derive.stances import Position, Stance, standing_stances
from prcite_index.model.record import PullRequest, Verdict, value_of
from prcite_index.query.columns import login_spellings
from prcite_index.threads.sentences import QUOTE_LENGTH, opening
from prcite_index.threads.stands import OPPOSED, on_side, reasons, stands
from prcite_index.threads.thread import Thread

_PASSIVE = {
    Position.APPROVED: "approved by ",
    Position.ACK: "ACKed by ",
    Position.LGTM: "given an LGTM by ",
    Position.CONCEPT_ACK: "given a concept ACK by ",
    Position.CHANGES_REQUESTED: "asked for changes by ",
    Position.NACK: "NACKed by ",
}
_ACTIVE = {
    Position.APPROVED: ("approved", ""),
    Position.ACK: ("ACKed", ""),
    Position.LGTM: ("gave", " an LGTM"),
    Position.CONCEPT_ACK: ("gave", " a concept ACK"),
    Position.CHANGES_REQUESTED: ("requested changes on", ""),
    Position.NACK: ("NACKed", ""),
}
# By a field's key: the positions that it asks after, and what to call one.
_ASKED = {
    "acked-by": (Position.ACK, Position.APPROVED),
    "concept-acked-by": (Position.CONCEPT_ACK,),
    "nacked-by": (Position.NACK,),
    "changes-requested-by": (Position.CHANGES_REQUESTED,),
}
_DEEDS = {
    "acked-by": "ACK or approval",
    "nacked-by": "NACK",
    "reviewed-by": "review",
    "concept-acked-by": "concept ACK",
}
_IN_FAVOUR = (Position.APPROVED, Position.ACK, Position.LGTM, Position.CONCEPT_ACK)
_AGAINST = (Position.NACK, Position.CHANGES_REQUESTED)


def _proof(pull: PullRequest, stance: Stance) -> Evidence:
    return cite_remark(pull, stance.remark, stance.words)


def names(pull: PullRequest, held: Sequence[Stance], length: int = 230, dated: bool = False) -> list[Part]:
    def when(stance: Stance) -> str:
        return on_day(stance.remark.at) if dated and len(held) < 3 else ""

    return series([[short(stance.author, 45) + when(stance), _proof(pull, stance)] for stance in held], length)


def _by_position(pull: PullRequest, positions: Sequence[Position]) -> list[list[Stance]]:
    """Each person once, under the first of the positions that they hold."""
    held, seen, groups = standing_stances(pull), set(), []
    for position in positions:
        group = [stance for stance in held if stance.position is position and stance.author not in seen]
        seen |= {stance.author for stance in group}
        groups += [group] if group else []
    return groups


def _lines(pull: PullRequest, groups: list[list[Stance]]) -> list[Line]:
    """Approvals and ACKs share the first line, since projects that ACK mean the same by both."""
    phrases = [
        [_PASSIVE[group[0].position], *names(pull, group, 140 if len(groups) > 1 else 300, len(groups) == 1)]
        for group in groups
    ]
    shared = 2 if [group[0].position for group in groups[:2]] == [Position.APPROVED, Position.ACK] else 1
    first = Claim(pull, " was ", *phrases[0], *([", and ", *phrases[1]] if shared == 2 else []), ".")
    return [first, *(Claim("It was ", *phrase, ".") for phrase in phrases[shared:])]


def approvers(pull: PullRequest) -> Finding:
    groups = _by_position(pull, _IN_FAVOUR)
    formal = bool(pull.reviews) or "reviews" in pull.complete
    if not groups:
        return _nobody(pull, "approvals or ACKs", "who approved")
    lines = _lines(pull, groups) + _staleness_line(pull) + _trailer_lines(pull)
    if groups[0][0].position is Position.ACK or pull.approvals:
        return Finding(lines)
    if not formal:  # an LGTM is no approval, and the approvals may well exist
        return not_recorded(Note("The dump holds no reviews, so it doesn't say who approved ", pull, "."), *lines)
    return Finding(
        [Claim(pull, " has no formal approval or ACK of its code, but was ", *lines[0].parts[2:]), *lines[1:]]
    )


def _nobody(pull: PullRequest, what: str, question: str) -> Finding:
    if {"reviews", "comments"} <= pull.complete:
        return Finding(
            [Claim(pull, f" has no {what} in its reviews or comments", identity(pull), "."), *_trailer_lines(pull)]
        )
    if question.startswith("who") and (credits := _trailer_lines(pull)):
        return not_recorded(Note("The dump holds no GitHub review that says ", question, " ", pull, "."), *credits)
    return not_recorded(
        silent_on(pull, question), *([] if pull.reviews else [Note("The dump holds no reviews of it.")])
    )


def _trailer_lines(pull: PullRequest) -> list[Line]:
    """Reviews that took place outside GitHub show only in "Reviewed By:"."""
    for field, text, source in authored_texts(pull):
        for name, value, words in trailers(text):
            if name in ("reviewed by", "reviewed-by", "approved by"):
                proof = evidence(pull, field, words, source)
                return [Claim(f"Its {place_of(field)} credits the review to {short(value, 200)}", proof, ".")]
    return []


def objections(pull: PullRequest) -> list[list[Stance]]:
    return _by_position(pull, _AGAINST)


def objectors(pull: PullRequest) -> Finding:
    if groups := objections(pull):
        thread, standing = Thread(pull), {stance.author for group in groups for stance in group}
        side = [stand for stand in on_side(stands(thread), OPPOSED) if stand.person in standing]
        return Finding(_lines(pull, groups) + [Claim(*voiced(pull, one)) for one in reasons(thread, side, 3)])
    asked = {review.author: review for review in pull.reviews if review.verdict is Verdict.CHANGES_REQUESTED}
    if relented := [
        stance for stance in standing_stances(pull) if stance.author in asked and stance.position in _IN_FAVOUR
    ]:
        stance = relented[0]
        request = cite_remark(pull, asked[stance.author], asked[stance.author].verdict_words or stance.author)
        after = "approved" if stance.position is Position.APPROVED else f"gave an {stance.position}"
        line = Claim(
            "No objection stands on ",
            pull,
            f": {short(stance.author)} requested changes",
            request,
            f", but later {after}",
            _proof(pull, stance),
            ".",
        )
        return Finding([line])
    return _nobody(pull, "standing NACKs or requests for changes", "whether anyone objected to")


def reviewers(pull: PullRequest) -> Finding:
    author = value_of(pull.author)
    proofs = {stance.author: _proof(pull, stance) for stance in standing_stances(pull)}
    for remark in pull.reviews + pull.code_comments:
        if remark.author and not remark.bot and remark.author != author:
            proofs.setdefault(
                remark.author, cite_remark(pull, remark, remark.verdict_words or remark.body[:80].partition("\n\n")[0])
            )
    talked = {
        remark.author: cite_start(pull, remark)
        for remark in reversed(pull.comments)
        if remark.author and not remark.bot and remark.author != author and remark.author not in proofs
    }
    listed = [series([[short(name, 45), proof] for name, proof in people.items()], 330) for people in (proofs, talked)]
    if proofs:
        also: list[Line] = [Claim("Comments also came from ", *listed[1], ".")] if talked else []
        return Finding([Claim(pull, " was reviewed by ", *listed[0], "."), *also, *_trailer_lines(pull)])
    if talked:
        return Finding([Claim(pull, " has no review in the dump, but comments from ", *listed[1], ".")])
    return _nobody(pull, "reviewers", "who reviewed")


def activity(pull: PullRequest, login: str, deed: str) -> list[Line]:
    """What one person did on the PR, with what bears on `deed`, a field's key, first. A note if that is nothing."""
    spellings = {name.lower() for name in login_spellings(login)}
    remarks = [
        one for one in (*pull.comments, *pull.code_comments, *pull.reviews) if (one.author or "").lower() in spellings
    ]
    held = [stance for stance in standing_stances(pull) if stance.author.lower() in spellings]
    held.sort(key=lambda stance: (stance.position not in _ASKED.get(deed, ()), not stance.commit))
    name = short(remarks[0].author if remarks else login, 45)
    if held and deed != "commenter":
        return _stance_lines(pull, held[0], is_asked=held[0].position in _ASKED.get(deed, tuple(Position)))
    if pull.author and pull.author.value.lower() in spellings and not (remarks and deed == "commenter"):
        did = "left no comment on it" if deed == "commenter" else "an author doesn't review their own PR"
        return [Claim(f"{name} opened ", pull, cite(pull, "author", pull.author), f", and {did}.")]
    if not remarks:
        return [Note(f"{name} left no comment or review on ", pull, ".")]
    last = max(remarks, key=lambda remark: (bool(remark.body), remark.at or ""))
    is_review = deed == "reviewed-by" and any(remark.path or remark.verdict for remark in remarks)
    verb = "reviewed " if is_review else "commented on "
    but = "" if is_review or deed in ("commenter", "involves") else f", but gave no {_DEEDS.get(deed, 'verdict')}"
    times = f" {len(remarks)} times, last" if len(remarks) > 1 and not is_review else ""
    first = Claim(f"{name} {verb}", pull, f"{times}{on_day(last.at)}", cite_start(pull, last), f"{but}.")
    words = opening(last.body, QUOTE_LENGTH)
    return [first, *([Claim(*said(pull, last, words))] if words else [])]


def _stance_lines(pull: PullRequest, stance: Stance, is_asked: bool) -> list[Line]:
    before, after = _ACTIVE[stance.position]
    parts: list[Part] = [
        f"{short(stance.author, 45)} {before} ",
        pull,
        f"{after}{on_day(stance.remark.at)}",
        _proof(pull, stance),
    ]
    if is_asked and stance.position in (Position.ACK, Position.APPROVED) and stance.is_current(pull) is False:
        assert stance.commit and pull.head_commit
        head = cite(pull, "commit", pull.head_commit)
        parts += [
            f", but not its latest push: that was {stance.commit[:7]}, and the head is {pull.head_commit.value[:7]}",
            head,
        ]
    words = opening(stance.remark.body, QUOTE_LENGTH) if stance.position in _AGAINST else None
    return [Claim(*parts, "."), *([Claim(*said(pull, stance.remark, words))] if words else [])]


def freshness(pull: PullRequest, length: int = 110) -> list[Part]:
    """Whether the ACKs and approvals are for the latest push, as a clause; empty if the data cannot tell."""
    latest: dict[str, Stance] = {}
    for stance in sorted(standing_stances(pull), key=lambda stance: stance.remark.at or ""):
        if stance.position in (Position.APPROVED, Position.ACK) and stance.is_current(pull) is not None:
            latest[stance.author] = stance
    if not latest or not pull.head_commit:
        return []
    current = [stance for stance in latest.values() if stance.is_current(pull)]
    stale = [stance for stance in latest.values() if not stance.is_current(pull)]
    noun = "ACK" if any(stance.position is Position.ACK for stance in latest.values()) else "approval"
    head: list[Part] = [f"the latest push ({pull.head_commit.value[:7]}", cite(pull, "commit", pull.head_commit), ")"]
    if not current:
        commits = {(stance.commit or "")[:7] for stance in stale}
        which = f" ({commits.pop()})" if len(commits) == 1 else ""
        return [
            f"the {noun}{'s' if len(stale) > 1 else ''} from ",
            *names(pull, stale, length),
            f" {'are' if len(stale) > 1 else 'is'} for an older push{which}, not ",
            *head,
        ]
    older: list[Part] = ["; ", *names(pull, stale, length // 2), " only for an older one"] if stale else []
    return [*names(pull, current, length), f" gave an {noun} for ", *head, *older]


def _staleness_line(pull: PullRequest) -> list[Line]:
    return [Claim("So far, ", *clause, ".")] if pull.is_open and (clause := freshness(pull)) else []


def fresh_acks(pull: PullRequest) -> Finding:
    if clause := freshness(pull):
        return Finding([Claim("On ", pull, ", ", *clause, ".")])
    found = approvers(pull)
    if any(stance.position in (Position.APPROVED, Position.ACK) for stance in standing_stances(pull)):
        return not_recorded(silent_on(pull, "which push the approvals on", "were for"), *found.lines)
    return found
