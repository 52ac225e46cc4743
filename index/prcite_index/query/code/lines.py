"""From lines of code to the PR that wrote them, past whatever only moved or reformatted them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from posixpath import basename
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process

from prcite_index.derive.source_code import is_top_level_definition
from prcite_index.errors import PrciteError
from prcite_index.model.code import Excerpt, FileChange, Location, Row, excerpt_at
from prcite_index.model.record import PullRequest, Remark
from prcite_index.query.code.clones import Author, OpenClone, paths_meant
from prcite_index.sources.git.content import Blamed, NoContent

MOST_LINES = 400

_MOST_STEPS = 4  # moves and reformattings that are passed over
_LEAST_MOVED = 40  # letters and digits, as for git's copies; fewer are alike by chance
_NEIGHBOURS = 10  # on each side; it takes many short lines to weigh enough
_MOST_NAMESAKES = 20
_NEAR = 2  # lines between a comment and what it is about
_LEAST_LIKENESS = 50  # of an edited line to its earlier form, out of 100
_LIKE_AN_EDIT = 80  # so alike that it is not looked for elsewhere
_LAYOUT = re.compile(r"\s+|,(?=\s*[)\]}])|[,;]\s*$", re.M)


class NoSuchPlace(PrciteError):
    def __init__(self, lacks: Literal["commit", "file", "text", "line"], paths: Sequence[str] = (), length: int = 0):
        super().__init__(f"The clone has no such {lacks}.")
        self.lacks, self.paths, self.length = lacks, paths, length


class Place(NamedTuple):
    """Lines of a file at a commit."""

    sha: str
    path: str
    lines: range


@dataclass(frozen=True)
class Origin:
    """What one commit did to some lines."""

    author: Author
    place: Place
    parent: str | None = None  # known unless the file was new
    excerpt: Excerpt | None = None
    deed: Literal["added", "changed", "moved", "reformatted", "unknown"] = "unknown"
    before: Place | None = None  # where they were in its parent; `sha` is still its own

    @property
    def text(self) -> str:
        rows = self.excerpt.rows if self.excerpt else ()
        return "\n".join(row.text for row in rows if row.sign == "+" and row.new in self.place.lines)


@dataclass(frozen=True)
class Story:
    place: Place
    origin: Origin
    passed: list[Origin] = field(default_factory=list)  # later than `origin`, the newest first
    others: list[tuple[Author, list[range]]] = field(default_factory=list)  # of a range's other lines
    is_edge: bool = False  # the shallow clone ends there


def locate(wanted: Location, clone: OpenClone) -> tuple[Place, list[str]]:
    """With the file's lines."""
    start = clone.revision_of(wanted.version) if wanted.version else clone.tip
    if not start or not (found := clone.revision_in(wanted.path) if wanted.is_linked else (start, wanted.path)):
        raise NoSuchPlace("commit")
    sha, written = found
    tree = clone.tree if sha == clone.tip else clone.content.tree(sha)
    paths = [path for path in paths_meant(written, tree) if path == written or not wanted.is_linked]
    if len(paths) != 1:
        raise NoSuchPlace("file", paths)
    text = clone.content.texts([tree[paths[0]], clone.tree.get(".git-blame-ignore-revs")]).get(tree[paths[0]])
    if text is None:
        raise NoContent(written) if clone.content.lacking([tree[paths[0]]]) else NoSuchPlace("text", paths)
    if not 0 < wanted.first <= len(text):
        raise NoSuchPlace("line", paths, len(text))
    return Place(
        sha, paths[0], range(wanted.first, min(wanted.last, len(text), wanted.first + MOST_LINES - 1) + 1)
    ), text


def story_of(place: Place, text: Sequence[str], clone: OpenClone) -> Story:
    """Of the newest change to the lines. `text` is the file's, which one line can do without."""
    blamed = list(clone.blame(*place))
    if len(place.lines) > 1:  # a blank line or a lone brace is matched by chance, and is nobody's question
        blamed = [one for one in blamed if any(_weight(text[at - 1]) for at in one.asked)] or blamed
    authors = {sha: clone.author_of(sha) for sha in dict.fromkeys(one.sha for one in blamed)}
    stories: dict[str, Story] = {}
    for sha in list(authors)[:_MOST_STEPS]:
        # Past a move, the newest commit's lines may turn out older than the next one's.
        if all(story.passed and story.origin.author.at < authors[sha].at for story in stories.values()):
            longest = max((one for one in blamed if one.sha == sha), key=lambda one: len(one.lines))
            stories[sha] = _past_moves(Story(place, _origin(longest, clone)), clone)
    newest, story = max(stories.items(), key=lambda pair: pair[1].origin.author.at)
    others: dict[str, tuple[Author, list[range]]] = {}
    for one in blamed:
        others.setdefault(_key(authors[one.sha]), (authors[one.sha], []))[1].append(one.asked)
    del others[_key(authors[newest])]
    return replace(story, others=list(others.values()))


def _key(author: Author) -> str:
    return author.entry.key if author.entry else author.sha


def earlier_story(story: Story, clone: OpenClone) -> Story | None:
    """None where the lines were new. A PR's own earlier commits are passed over."""
    origin = story.origin
    while blamed := _blame_before(origin, clone):
        earlier = _past_moves(Story(story.place, _origin(blamed, clone)), clone)
        if _key((origin := earlier.origin).author) != _key(story.origin.author):
            return earlier
    return None


def _blame_before(origin: Origin, clone: OpenClone) -> Blamed | None:
    if not origin.before or not (parent := origin.parent or clone.content.parent(origin.place.sha)):
        return None
    return _newest(origin.before._replace(sha=parent), clone)


def _newest(place: Place, clone: OpenClone) -> Blamed:
    with closing(clone.blame(*place)) as found:
        return next(found)


def _past_moves(story: Story, clone: OpenClone) -> Story:
    while story.origin.deed in ("moved", "reformatted") and len(story.passed) < _MOST_STEPS:
        if not (blamed := _blame_before(story.origin, clone)):
            break
        story = replace(story, origin=_origin(blamed, clone), passed=[*story.passed, story.origin])
    return replace(story, is_edge=clone.content.is_edge(story.origin.place.sha))


def _origin(blamed: Blamed, clone: OpenClone) -> Origin:
    origin = Origin(clone.author_of(blamed.sha), Place(blamed.sha, blamed.path, blamed.lines), blamed.parent)
    if clone.content.is_edge(blamed.sha):
        return origin
    files = clone.content.diff(blamed.sha, blamed.parent, {blamed.path, blamed.old_path})
    files = [file for file in files if file.path == blamed.path]
    rows = [row for file in files[:1] for row in file.rows("+") if row.new in blamed.lines]
    if not rows:
        is_kept = files and files[0].hunks and blamed.parent
        return _origin(_newest(_kept_at(blamed, files[0]), clone), clone) if is_kept else origin
    file, telling = files[0], max(rows, key=lambda row: _weight(row.text))
    removed, added = next(block for block in _blocks(file) if telling in block[1])
    earlier = _earlier_form(telling, removed, added)
    # The line that it replaced belongs in the picture, unless a long block lies between them.
    start = earlier if earlier and len(removed) + added.index(telling) < 8 and rows[0] in added else rows[0]
    origin = replace(origin, excerpt=excerpt_at(file, start, rows[-1]), deed="added")
    if removed and _unformatted(removed) == _unformatted(added):
        return replace(origin, deed="reformatted", before=_at(blamed.sha, file, earlier or removed[0]))
    is_edit = earlier and _LIKE_AN_EDIT <= fuzz.ratio(earlier.text.strip(), telling.text.strip()) < 100
    if not is_edit and (source := _moved_from(telling, added, file, blamed.sha, clone)):
        return replace(origin, deed="moved", before=source)
    return replace(origin, deed="changed", before=_at(blamed.sha, file, earlier)) if earlier else origin


def _kept_at(blamed: Blamed, file: FileChange) -> Place:
    """Ignoring white space, git may align a file so that a line which nobody touched seems new."""
    above = [row for row in file.rows("+- ") if row.new <= blamed.lines[0] and row.sign == " "]
    at = blamed.lines[0] + (above[-1].old - above[-1].new if above else 0)
    return Place(blamed.parent or "", blamed.old_path, range(at, at + 1))


def _at(sha: str, file: FileChange, row: Row) -> Place:
    return Place(sha, file.old_path, range(row.old, row.old + 1))


def _blocks(file: FileChange) -> Iterator[tuple[list[Row], list[Row]]]:
    """The removed and the added rows of each unbroken run of changes."""
    for hunk in file.hunks:
        for is_change, rows in groupby(hunk, key=lambda row: row.sign != " "):
            if is_change and (run := list(rows)):
                yield [row for row in run if row.sign == "-"], [row for row in run if row.sign == "+"]


def _weight(text: str) -> int:
    return sum(map(str.isalnum, text))


def _unformatted(rows: Sequence[Row]) -> str:
    """Without what a formatter decides: line breaks, closing commas and semicolons, and the kind of quote."""
    return _LAYOUT.sub("", "\n".join(row.text for row in rows)).replace("'", '"').replace(",", "")


def _earlier_form(row: Row, removed: Sequence[Row], added: Sequence[Row]) -> Row | None:
    texts = [other.text.strip() for other in removed]
    if best := process.extractOne(row.text.strip(), texts, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS):
        return removed[best[2]]
    return removed[added.index(row)] if len(removed) == len(added) else None


def _moved_from(row: Row, added: Sequence[Row], file: FileChange, sha: str, clone: OpenClone) -> Place | None:
    """The same commit took the line, with its neighbours, from somewhere else. A copy is a new line."""
    words, at = row.text.strip(), added.index(row)
    is_removed = re.compile(rf"\n-[^\S\n]*{re.escape(words[:1000])}")  # spares the parsing of most patches

    def source_in(files: Sequence[FileChange]) -> Iterator[Place]:
        for other in (other for other in files if is_removed.search(other.patch)):
            for removed, _ in _blocks(other):
                for start in (start for start, old in enumerate(removed) if old.text.strip() == words):
                    is_same_definition = removed[start].text == row.text and is_top_level_definition(row.text)
                    if is_same_definition or _weight(words) + _shared(added, at, removed, start) >= _LEAST_MOVED:
                        yield _at(sha, other, removed[start])

    if not _weight(words) or "\0" in words or len(words) > 1000:
        return None
    if within := next(source_in([file]), None):
        return within
    for paths in _sources_of(file, sha, clone):
        if found := next(source_in(clone.content.diff(sha, paths=paths, holding=words)), None):
            return found
    return None


def _sources_of(file: FileChange, sha: str, clone: OpenClone) -> list[list[str]]:
    """Groups of paths to search, where an empty one is all. A new file's lines are likeliest from its namesake."""
    if file.old_blob:
        return [[]]
    older = [other.path for other in clone.content.files(sha) if other.old_blob]
    namesakes = [path for path in older if basename(path) == basename(file.path)][:_MOST_NAMESAKES]
    return [*([namesakes] if namesakes else []), *([[]] if len(older) > len(namesakes) else [])]


def _shared(ours: Sequence[Row], at: int, theirs: Sequence[Row], start: int) -> int:
    """The weight of the neighbours that are the same on both sides."""
    weight = 0
    for step in (1, -1):
        for offset in range(step, step * (_NEIGHBOURS + 1), step):
            is_inside = 0 <= at + offset < len(ours) and 0 <= start + offset < len(theirs)
            if not is_inside or ours[at + offset].text.strip() != theirs[start + offset].text.strip():
                break
            weight += _weight(ours[at + offset].text)
    return weight


def comments_on(origin: Origin, pull: PullRequest) -> tuple[list[Remark], bool]:
    """A thread on those lines; or, with False, one on that file whose line the dump doesn't give."""
    lines, rows = origin.place.lines, origin.excerpt.rows if origin.excerpt else ()
    near = range(lines[0] - _NEAR, lines[-1] + _NEAR + 1)
    texts = [row.text.strip() for row in rows if row.sign != " " and row.new in near and _weight(row.text) > 5]
    on_file = [one for one in pull.code_comments if one.path == origin.place.path and one.body and not one.bot]

    def is_on_them(remark: Remark) -> bool:
        """Pushes shift the lines, so the text counts where the dump has it."""
        if remark.code and _weight(remark.code) > 5:
            least = 60 if remark.line in near else 90
            return bool(process.extractOne(remark.code, texts, scorer=fuzz.ratio, score_cutoff=least))
        return remark.line in near

    def distance(remark: Remark) -> int:
        return max(lines[0] - remark.line, remark.line - lines[-1], 0) if remark.line else _NEAR

    if first := min(filter(is_on_them, on_file), key=distance, default=None):
        thread = first.thread or first.anchor
        same = [one for one in on_file if one is first or (thread and thread in (one.anchor, one.thread))]
        return same if len(same) > 1 else [
            one for one in on_file if (one.line, one.code) == (first.line, first.code)
        ], True
    return [one for one in on_file if not (one.line or one.code)], False
