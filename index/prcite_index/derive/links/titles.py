"""What the form of a title or a branch says: `Revert "…"`, `[reland] …`, `[1.4] … (#12)`, `backport-12-to-1.4`."""

import re
from collections.abc import Iterator

from prcite_index.model.links import LANDED_ONLY, OR_A_SUCCESSOR, Kind, Name, Statement, Unless
from prcite_index.model.record import Fact, PullRequest, value_of
from prcite_index.model.text import NUMBER, REPO, fingerprint

_SHORTEST_TITLE = 8  # letters
_DEEPEST = 5
_BACKPORT = re.compile(r"^\W*backport[^\]:]*[\]:]?|^\[v?\d+\.[\dx.]+\]", re.I)
_FOR_A_RELEASE = re.compile(r"back-?port|cherry.?pick|^\W*(?:(?:release|stable|branch)\W?)?v?\d+\.[\dx]", re.I)
_RELEASE_BRANCH = re.compile(r"\d[._-][\dx]|release|stable|maint|\blts\b", re.I)
_RELEASE_TAG = re.compile(r"\[(?:release|stable|branch)\W?v?\d[^\]]*\]", re.I)
_AGAIN = r"re-?(?:land|apply|submit)|redo"
_WRAPPER = re.compile(
    rf"(?:\[[^\]]{{0,60}}\]:?\s*|[\w()/.,-]{{1,30}}:\s+){{0,4}}?(?P<partly>partial(?:ly)? )?"
    rf"(?:(?P<undo>revert(?:s|ed|ing)?|back ?out)|{_AGAIN})\b(?:\([^)]*\))?!?(?: of)?:?\s*"
    r"(?:(?P<revision>D\d{3,})\b:?\s*)?(?:[\"“](?P<quoted>.+)[\"”]|[\"“]?(?P<plain>.*))",
    re.I,
)
_RELAND_TAG = re.compile(rf"[\[(][^\[\]()]{{0,20}}\b(?:{_AGAIN})\b[^\[\]()]{{0,12}}[\])]", re.I)
# A squash appends the PR's number, with brackets or without. In "… from #12" the number is part of the words.
_BEFORE_ANOTHER = ("fix", "fixes", "close", "closes", "issue", "from", "in", "of", "for", "to", "by", "after", "since")
_UNBOUND = "".join(rf"(?<!\b{word} )" for word in _BEFORE_ANOTHER)
_SQUASHED = re.compile(rf" (?:\((?:#|GH-)({NUMBER})\)|{_UNBOUND}#({NUMBER}))$", re.I)
_MERGE_SUBJECT = re.compile(rf"Merge (?:pull request |{REPO})?#({NUMBER})\b")
_BRANCH = re.compile(
    rf"(?:[\w-]+:)?(?:(?P<revert>revert)|backport|cherry-pick|automated-cherry-pick-of)[-/]#?(?P<number>{NUMBER})"
    r"-(?(revert)|(?:to|upstream|origin)-)"
)
_OTHERWISE: dict[Kind, Unless] = {Kind.REVERT: LANDED_ONLY, Kind.RELAND: OR_A_SUCCESSOR, Kind.BACKPORT: {}}


def is_backport(pull: PullRequest) -> bool:
    return bool(_BACKPORT.match(value_of(pull.title) or "") or re.match(r"backport", value_of(pull.head_branch) or ""))


def without_backport_tag(title: str) -> str:
    return _BACKPORT.sub("", title)


def is_for_a_release(pull: PullRequest) -> bool:
    if pull.base_branch:
        return bool(_RELEASE_BRANCH.search(pull.base_branch.value))
    return bool(_FOR_A_RELEASE.search(value_of(pull.title) or ""))


def is_revert(pull: PullRequest) -> bool:
    wrapper = _WRAPPER.match(value_of(pull.title) or "")
    return bool(wrapper and wrapper["undo"])


def own_part(title: str) -> str:
    """A title without the title of another PR that it quotes."""
    wrapper = _WRAPPER.match(title)
    return title[: wrapper.start("quoted")] if wrapper and wrapper["quoted"] else title


def title_name(title: str) -> Name | None:
    while squashed := _SQUASHED.search(title):
        title = title[: squashed.start()]
    return Name("title", title.strip()) if len(fingerprint(title)) >= _SHORTEST_TITLE else None


def stated_by_form(pull: PullRequest) -> Iterator[Statement]:
    if pull.title:
        for kind, name, partial in _in_title(pull, pull.title.value):
            if name != Name("number", str(pull.number)):
                words = Fact(pull.title.quote, pull.title.source)
                # What follows a bare "Revert" may be a title, or just words; a last number may be an issue's.
                sure = name.by == "revision" or (name.by == "title" and f'"{name.value}' in pull.title.value)
                yield Statement(kind, name, words, "title", False, _OTHERWISE[kind], not sure, partial)
    if pull.head_branch and (branch := _BRANCH.match(pull.head_branch.value)):
        kind = Kind.REVERT if branch["revert"] else Kind.BACKPORT
        if kind is Kind.BACKPORT or is_revert(pull):  # the branch of a revert gets reused for the proper fix
            name = Name("number", branch["number"])
            yield Statement(kind, name, pull.head_branch, "branch", unless=_OTHERWISE[kind], tentative=True)


def _in_title(pull: PullRequest, title: str) -> Iterator[tuple[Kind, Name, bool]]:
    title = title.removesuffix(f" (#{pull.number})")
    if tag := _BACKPORT.match(title) or _RELEASE_TAG.match(title):
        yield from ((Kind.BACKPORT, name, False) for name in _names(title[tag.end() :]))
    elif tag := _RELAND_TAG.search(title):
        yield from ((Kind.RELAND, name, False) for name in _names(title[: tag.start()] + title[tag.end() :]))
    undone = False
    for _ in range(_DEEPEST):  # to revert a revert is to reland
        if not (wrapper := _WRAPPER.match(title)):
            break
        undone ^= bool(wrapper["undo"])
        title = wrapper["quoted"] or wrapper["plain"]
        revision = [Name("revision", wrapper["revision"])] if wrapper["revision"] else []
        for name in revision + _names(title):
            yield Kind.REVERT if undone else Kind.RELAND, name, bool(wrapper["partly"])


def _names(title: str) -> list[Name]:
    if merge := _MERGE_SUBJECT.match(title):
        return [Name("number", merge[1])]
    squashed, name = _SQUASHED.search(title := title.rstrip()), title_name(title)
    return ([Name("number", squashed[1] or squashed[2])] if squashed else []) + ([name] if name else [])
