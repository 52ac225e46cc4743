"""When a name came into the code, when it left, and what last changed the function that has it."""

import re
from collections.abc import Callable, Collection
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from prcite_index.derive.source_code import (
    bare_name,
    defined_at,
    has_functions,
    is_changelog,
    is_comment,
    is_product,
    is_prose,
    owner_of,
    whole_word,
)
from prcite_index.model.code import Excerpt, FileChange, Row, excerpt_at
from prcite_index.query.code.changes import defining_rows
from prcite_index.query.code.clones import Author, OpenClone, paths_meant
from prcite_index.query.code.definitions import definitions_of
from prcite_index.query.code.lines import Place, earlier_story, story_of
from prcite_index.sources.git.content import Hit

_MOST_ROWS = 50  # that are tried for being the definition
_MOST_HITS = 100  # commits that are read to find a member's definition
_ASSIGNED = r"(?:define|as|import) {0}\b|^[\w ]*\b{0}\b[^=(\"']*=[^=]"

_Counts = Callable[[str], bool]  # whether a file matters


class Turn(NamedTuple):
    """The commit at which a name first appears, or last disappears."""

    author: Author
    path: str
    excerpt: Excerpt | None  # None for a whole file
    kind: Literal["definition", "code", "prose"]  # a comment is prose too
    is_edge: bool  # the shallow clone ends there, so it may be older
    left: str | None = None  # a file of the default branch that has the name
    is_spelling: bool = False  # only `Pool.drain` as written went; `left` still has a `drain`


class _Use(NamedTuple):
    path: str
    line: int
    text: str

    @property
    def is_code(self) -> bool:
        return is_product(self.path) and not is_comment(self.text)


def _lines_with(name: str, clone: OpenClone, paths: Collection[str]) -> list[_Use]:
    """On the default branch, even within a longer word. The product's code comes first, and changelogs last."""
    found = [_Use(*one) for one in clone.content.grep(clone.tip, name) if not paths or one[0] in paths]

    def rank(use: _Use) -> tuple[bool, ...]:
        is_definition = defined_at([use.text], 0) == bare_name(name)
        return is_changelog(use.path), is_prose(use.path), not use.is_code, not is_definition

    return sorted(found, key=rank)


def addition(name: str, clone: OpenClone, paths: Collection[str] = ()) -> Turn | None:
    turn = _turn(name, "+", clone, paths, lambda _: True, trusts_the_first=True)
    # Code seldom spells `Pool::drain` out, and a changelog does so only at the next release.
    if owner_of(name):
        defined = _member_turn(name, "+", clone, paths) or _first_definition(name, clone, paths)
        turn = min(filter(None, (defined, turn)), key=lambda one: one.author.at, default=None)
        if turn and not turn.left:
            turn = turn._replace(left=next((place.path for place, _ in definitions_of(name, clone, paths)), None))
    if not turn or turn.left:
        return turn
    word = re.compile(whole_word(name))
    return turn._replace(
        left=next((use.path for use in _lines_with(name, clone, paths) if word.search(use.text)), None)
    )


def _first_definition(name: str, clone: OpenClone, paths: Collection[str]) -> Turn | None:
    """The line that defines it is followed back, for as long as it has the name."""
    if len(found := definitions_of(name, clone, paths)) != 1:
        return None
    (place, text), word = found[0], re.compile(whole_word(bare_name(name)))
    story = story_of(place._replace(lines=place.lines[:1]), text, clone)
    while (earlier := earlier_story(story, clone)) and word.search(earlier.origin.text):
        story = earlier
    origin = story.origin
    return Turn(origin.author, origin.place.path, origin.excerpt, "definition", story.is_edge, place.path)


def removal(name: str, clone: OpenClone, paths: Collection[str] = ()) -> Turn | Place | None:
    """Or where it still is. Changelogs, comments, tests and error messages go on speaking of what is gone."""
    if not owner_of(name):
        return _removal_as_written(name, clone, paths)
    if defined := definitions_of(name, clone, paths):
        return defined[0][0]._replace(lines=defined[0][0].lines[:1])
    written = _removal_as_written(name, clone, paths)
    if isinstance(written, Place):
        return written
    if turn := _member_turn(name, "-", clone, paths):
        return turn._replace(left=written and written.left)
    word = re.compile(whole_word(bare := bare_name(name)))
    if written and written.kind != "definition":
        uses = (
            use
            for use in _lines_with(bare, clone, paths)
            if use.is_code and has_functions(use.path) and word.search(use.text)
        )
        return written._replace(left=use.path, is_spelling=True) if (use := next(uses, None)) else written
    return written


def _member_turn(name: str, sign: str, clone: OpenClone, paths: Collection[str]) -> Turn | None:
    """The first commit to define it, or the last to take its definition out. None if it may only have moved there."""
    bare, opposite = bare_name(name), "-" if sign == "+" else "+"
    with closing(clone.content.pickaxe(clone.tip, bare, oldest_first=sign == "+", paths=paths)) as hits:
        for hit in islice(hits, _MOST_HITS):
            files = [file for file in hit.files if is_product(file.path)]
            if found := next(defining_rows(name, sign, files, clone.content), None):
                others = ((file, row) for file in files for row in file.rows(opposite) if bare in row.text)
                if any(_defines(bare, *one) for one in others):
                    return None
                turn = _turn_in(Hit(hit.sha, [found[0]]), bare, sign, clone)
                return turn and turn._replace(excerpt=excerpt_at(*found))
    return None


def _removal_as_written(name: str, clone: OpenClone, paths: Collection[str]) -> Turn | Place | None:
    word, found = re.compile(whole_word(name)), _lines_with(name, clone, paths)
    uses = [use for use in found if word.search(use.text)]
    counts = is_product if not paths else lambda _: True
    if uses and counts(uses[0].path) and not is_comment(uses[0].text):
        turn = None if definitions_of(name, clone, paths) else _last_definition(name, clone, paths, counts)
    else:
        is_within_a_word = any(use.is_code and use not in uses for use in found)
        turn = _turn(name, "-", clone, paths, counts, trusts_the_first=not is_within_a_word)
        if uses and not is_changelog(uses[0].path) and turn and (turn.kind == "prose" or not counts(turn.path)):
            turn = None  # it only ever was in tests or docs, and still is
    if turn or not uses or is_changelog(uses[0].path):
        return turn and turn._replace(left=uses[0].path if uses else None)
    return Place(clone.tip, uses[0].path, range(uses[0].line, uses[0].line + 1))


def _last_definition(name: str, clone: OpenClone, paths: Collection[str], counts: _Counts) -> Turn | None:
    if bare_name(name) != name or not name.isidentifier():
        return None
    with closing(clone.content.pickaxe(clone.tip, name, oldest_first=False, paths=paths)) as hits:
        for hit in (Hit(hit.sha, [file for file in hit.files if counts(file.path)]) for hit in hits):
            if (turn := _turn_in(hit, name, "-", clone)) and turn.kind == "definition":
                # A function that became a constant, or a macro, is still there.
                is_back = any(
                    re.search(_ASSIGNED.format(name), row.text) for file in hit.files for row in file.rows("+")
                )
                return None if is_back else turn
    return None


def _turn(
    name: str, sign: str, clone: OpenClone, paths: Collection[str], counts: _Counts, trusts_the_first: bool
) -> Turn | None:
    """Git finds plain text several times faster than a whole word. That is asked for only in the files that had it."""
    search, holders = partial(clone.content.pickaxe, clone.tip, oldest_first=sign == "+"), set[str]()
    with closing(search(name, paths=paths)) as hits:
        for hit in hits:
            if files := [file for file in hit.files if counts(file.path)]:
                turn = _turn_in(Hit(hit.sha, files), name, sign, clone) if trusts_the_first else None
                if turn and (sign == "+" or turn.kind != "prose"):
                    return turn
                trusts_the_first = False
            holders |= {file.path for file in hit.files}
    in_prose = None
    others = {path for path in holders if not (counts(path) or is_changelog(path))}
    for group in filter(None, (set(filter(counts, holders)), others)):
        with closing(search(whole_word(name), is_pattern=True, paths=group)) as hits:
            for turn in filter(None, (_turn_in(hit, name, sign, clone) for hit in hits)):
                if sign == "+" or turn.kind != "prose":
                    return turn
                in_prose = in_prose or turn
    return in_prose


def _turn_in(hit: Hit, name: str, sign: str, clone: OpenClone) -> Turn | None:
    word = re.compile(whole_word(name))
    rows = [(file, row) for file in hit.files for row in file.rows(sign) if name in row.text and word.search(row.text)]
    if not rows:
        return None

    def in_prose(file: FileChange, row: Row) -> bool:
        return is_prose(file.path) or is_comment(row.text)

    rows.sort(key=lambda one: (in_prose(*one), not is_product(one[0].path)))
    defining = next((one for one in rows[:_MOST_ROWS] if _defines(name, *one)), None)
    file, row = defining or rows[0]
    author, inner = clone.author_of(hit.sha), _merged_by(hit.sha, name, sign, file.path, clone)
    author = author._replace(entry=inner.entry) if inner and inner.entry else author
    kind: Literal["definition", "code", "prose"] = (
        "definition" if defining else "prose" if in_prose(file, row) else "code"
    )
    return Turn(author, file.path, excerpt_at(file, row), kind, clone.content.is_edge(hit.sha))


def _defines(name: str, file: FileChange, row: Row) -> bool:
    """In C, only the lines after it tell a definition from a call."""
    hunk = next(hunk for hunk in file.hunks if hunk[0].old <= row.old <= hunk[-1].old and row in hunk)
    onward = [other.text for other in hunk[hunk.index(row) :][:20] if other.sign in (row.sign, " ")]
    return not is_prose(file.path) and defined_at(onward, 0) == bare_name(name)


def _merged_by(sha: str, name: str, sign: str, path: str, clone: OpenClone) -> Author | None:
    """A merge of a whole branch, such as "develop", brings many PRs in."""
    if not ((node := clone.history.commit(sha)) and node.is_merge and (base := clone.content.parent(sha))):
        return None
    with closing(clone.content.pickaxe(sha, name, oldest_first=sign == "+", paths=[path], base=base)) as hits:
        return clone.author_of(hit.sha) if (hit := next(hits, None)) else None


def file_turn(written: str, is_added: bool, clone: OpenClone) -> Turn | None:
    """None unless just one file is meant, and it is gone if its removal is asked for."""
    paths = paths_meant(written, clone.tree) or paths_meant(written, clone.former_paths())
    if len(paths) != 1 or (not is_added and paths[0] in clone.tree):
        return None
    left = paths[0] if paths[0] in clone.tree else None
    sha = clone.content.last_to_add_or_delete(clone.tip, paths[0], is_added)
    return Turn(clone.author_of(sha), paths[0], None, "code", clone.content.is_edge(sha), left) if sha else None
