"""From the paths that a user gives to the files and the clones in them."""

import io
import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from prcite_index.errors import Unreadable
from prcite_index.model.record import PullRequest
from prcite_index.sources.containers import Unpacker, is_hidden
from prcite_index.sources.exports.sheets import PARQUET, WORKBOOKS
from prcite_index.sources.formats import split_file
from prcite_index.sources.git import layout
from prcite_index.sources.git.messages import naming_in
from prcite_index.sources.git.process import Git
from prcite_index.sources.payload import MB, Payload, Skipped
from prcite_index.sources.reading import read_pull

_FILES_WEIGHED, _LARGEST_TRIED, _OTHERS_TRIED, _PARTS_TRIED = 1000, 6, 18, 20
_START = 2 * MB  # holds a dump's first PR
_COMMITS_TRIED = 500
_OF_SOURCES = re.compile(
    r"\.(?:[cht]|[ch](?:c|h|pp|xx)|cs|css|cu|go|java|[cm]?[jt]sx?|kt|lua|m|php|pl|pyi?|rb|rs|scala|sh|swift|vim|vue"
    r"|zig|rst|po|lock|toml|ya?ml|gif|jpe?g|png|svg|webp|woff2?)"
)
# Reading a source file as a page takes long, so only what starts as JSON or a table, or has a page's words, is read.
_START_OF_AN_EXPORT = re.compile(rb'\W{0,200}\{\s*"|[^\n]{0,2000}title')
_WORDS_OF_A_PAGE = (
    b"conversation",
    b"to merge",
    b"pull request #",
    b"this suggestion",
    b") opened issue at [",
    b"\tmerged",
)


def sources_under(paths: Iterable[Path]) -> Iterator[Path | Skipped]:
    """Each file, and each clone as its folder."""
    for path in paths:
        if not path.is_dir() or is_clone(path):
            yield path
            continue
        failures: list[OSError] = []
        for files, folders in _walk(path, failures):
            clones = [folder for folder in folders if is_clone(folder)]
            folders[:] = [folder for folder in folders if folder not in clones]
            yield from files + clones
        yield from (Skipped(str(failure.filename), str(failure.strerror)) for failure in failures)


def _walk(top: Path, failures: list[OSError]) -> Iterator[tuple[list[Path], list[Path]]]:
    """The visible files and folders of each folder. One that is taken off the list is not entered."""
    for folder, names, file_names in os.walk(top, onerror=failures.append):
        files, folders = (
            [Path(folder, name) for name in sorted(of) if not is_hidden(name)] for of in (file_names, names)
        )
        yield [file for file in files if not file.is_fifo()], folders
        names[:] = [inner.name for inner in folders]


def is_clone(folder: Path) -> bool:
    """People keep dumps in git too. Such a folder is mostly dumps, or has some and no PR in its own history."""
    if not (git_dir := layout.git_dir_of(folder)):
        return False
    if git_dir == folder:
        return True
    files, holds_clones = _some_files(folder)
    others = {file: status for file, status in files.items() if not _OF_SOURCES.fullmatch(file.suffix)}
    half = sum(status.st_size for status in files.values()) / 2
    if sum(status.st_size for status in others.values()) < half and _names_pulls(git_dir):
        return True
    in_dumps = _bytes_in_dumps(others)
    return not (in_dumps or holds_clones) or (in_dumps < half and _names_pulls(git_dir))


def _some_files(folder: Path) -> tuple[dict[Path, os.stat_result], bool]:
    """Those of a work tree, and whether there are clones among them."""
    found: dict[Path, os.stat_result] = {}
    holds_clones = False
    for files, folders in _walk(folder, []):
        inner = [other for other in folders if layout.git_dir_of(other)]
        holds_clones |= any(not (other / ".git").is_file() for other in inner)  # a submodule has only a pointer
        folders[:] = [other for other in folders if other not in inner]
        for file in files:
            with suppress(OSError):
                found |= {file: status} if stat.S_ISREG((status := file.stat()).st_mode) else {}
        if len(found) >= _FILES_WEIGHED:
            break
    return found, holds_clones


def _bytes_in_dumps(files: dict[Path, os.stat_result]) -> int:
    """Estimated from the largest files and a sample of the others."""
    by_size = sorted(files, key=lambda file: files[file].st_size, reverse=True)
    step = len(by_size[_LARGEST_TRIED:]) // _OTHERS_TRIED + 1
    weights = dict.fromkeys(by_size[:_LARGEST_TRIED], 1) | dict.fromkeys(by_size[_LARGEST_TRIED::step], step)
    return sum(
        weight * files[file].st_size for file, weight in weights.items() if _is_dump(file, files[file].st_ctime_ns)
    )


@lru_cache(4096)
def _is_dump(path: Path, _stamp: int) -> bool:
    with suppress(OSError, Unreadable), path.open("rb") as file:
        for member in islice(Unpacker(file).members(path.name), _PARTS_TRIED):
            start = b"" if isinstance(member, Skipped) else member[1].read(_START)
            plain = start.replace(b"\0", b"").lower()
            is_export = _START_OF_AN_EXPORT.match(plain) and any(
                key in plain for key in (b"number", b"/pull", b'"iid"')
            )
            if (
                is_export
                or start.startswith((PARQUET, *WORKBOOKS))
                or any(words in plain for words in _WORDS_OF_A_PAGE)
            ):
                parts = islice(split_file(io.BytesIO(start), path.name), _PARTS_TRIED)
                if any(isinstance(part, Payload) and isinstance(read_pull(part), PullRequest) for part in parts):
                    return True
    return False


def _names_pulls(git_dir: Path) -> bool:
    return _named_pulls(git_dir, layout.stamp_of(git_dir))


@lru_cache(256)  # the watcher asks at every look
def _named_pulls(git_dir: Path, _stamp: int | None) -> bool:
    arguments = ("rev-list", "--all", f"--max-count={_COMMITS_TRIED}", "--format=%x00%B%x00")
    with suppress(Unreadable), closing(Git(git_dir).fields(*arguments)) as fields:
        return any(naming_in(message, by_github=False) for message in islice(fields, 1, None, 2))
    return False
