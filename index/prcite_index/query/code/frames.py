"""The PRs that lately changed the functions and the files of a stack trace."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from prcite_index.derive.source_code import bare_name, spans_of
from prcite_index.model.code import Frame
from prcite_index.query.code.clones import Author, OpenClone, paths_meant

_MOST_FRAMES = 4
_COMMITS_TRIED = 5  # of a file, to find one with a PR


class Suspect(NamedTuple):
    author: Author
    path: str
    function: str | None  # None where it changed some part of the file


def suspects(frames: Sequence[Frame], clone: OpenClone) -> list[Suspect]:
    """Each PR once: those of the functions, from the innermost frame out, and then those of the files.

    A trace may be from any version, so its line numbers only choose among functions of one name.
    """
    ours: dict[tuple[str, str], int] = {}
    for frame in frames:
        if len(ours) < _MOST_FRAMES and len(paths := paths_meant(frame.path, clone.tree, is_installed=True)) == 1:
            ours.setdefault((paths[0], bare_name(frame.function)), frame.line)
    files = dict.fromkeys(path for path, _ in ours)
    found = [*_of_functions(ours, clone), *(suspect for path in files for suspect in _of_file(path, clone))]
    first = {suspect.author.entry.key: suspect for suspect in reversed(found) if suspect.author.entry}
    return [suspect for suspect in found if suspect in first.values()]


def _of_functions(frames: dict[tuple[str, str], int], clone: OpenClone) -> Iterator[Suspect]:
    texts = clone.content.texts(clone.tree[path] for path, _ in frames)
    for (path, function), line in frames.items():
        if function and (spans := spans_of(function, texts.get(clone.tree[path], []))):
            span = min(spans, key=lambda span: max(span[0] - line, line - span[-1], 0))
            with closing(clone.blame(clone.tip, path, span)) as blamed:
                sha = next(blamed).sha
            if not clone.content.is_edge(sha):
                yield Suspect(clone.author_of(sha), path, function)


def _of_file(path: str, clone: OpenClone) -> Iterator[Suspect]:
    with closing(clone.content.last_to_touch(clone.tip, path)) as commits:
        for sha, _ in zip(commits, range(_COMMITS_TRIED), strict=False):
            if sha not in clone.ignored and not clone.content.is_edge(sha) and (author := clone.author_of(sha)).entry:
                yield Suspect(author, path, None)
                return
