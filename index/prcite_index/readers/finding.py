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
from prcite_index.readers import read_pull
from prcite_index.readers.containers import Unpacker, is_hidden
from prcite_index.readers.formats import split_file
from prcite_index.readers.git import layout
from prcite_index.readers.git.messages import naming_in
from prcite_index.readers.git.process import Git
from prcite_index.readers.payload import MB, Payload, Skipped
from prcite_index.record import PullRequest

_FILES_WEIGHED, _LARGEST_TRIED, _OTHERS_TRIED, _PARTS_TRIED = 1000, 6, 18, 20
_START = 2 * MB  # holds a dump's first PR
_COMMITS_TRIED = 500
_LIKELY_A_DUMP = re.compile(r"[^.]*|.*\.(?:\w*json\w*|[ct]sv|txt|html?|md|t?gz|bz2|xz|zst|zip|tar)", re.I)
# Reading a source file as a page takes long, so only what starts as JSON or a table, or has a page's words, is read.
_START_OF_AN_EXPORT = re.compile(rb'\W{0,200}\{\s*"|[^\n]{0,2000}title')
_WORDS_OF_A_PAGE = (b"conversation", b"to merge", b"pull request #", b"this suggestion")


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
    share = 0 if git_dir == folder else _share_of_dumps(folder)
    return not share or (share < 0.5 and _names_pulls(git_dir))


def _share_of_dumps(folder: Path) -> float:
    """Of the work tree's bytes, estimated from a sample. A clone inside it makes it a folder of sources."""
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
    by_size = sorted(found, key=lambda file: found[file].st_size, reverse=True)
    likely = [file for file in by_size[_LARGEST_TRIED:] if _LIKELY_A_DUMP.fullmatch(file.name)]
    step = len(likely) // _OTHERS_TRIED + 1
    weights = dict.fromkeys(by_size[:_LARGEST_TRIED], 1) | dict.fromkeys(likely[::step], step)
    in_dumps = sum(
        weight * found[file].st_size
        for file, weight in weights.items()
        if _is_dump(file, found[file].st_size, found[file].st_ctime_ns)
    )
    return (in_dumps + holds_clones) / (1 + sum(status.st_size for status in found.values()))


@lru_cache(4096)
def _is_dump(path: Path, *_stamp: int) -> bool:
    with suppress(OSError, Unreadable), path.open("rb") as file:
        for member in islice(Unpacker(file).members(path.name), _PARTS_TRIED):
            start = b"" if isinstance(member, Skipped) else member[1].read(_START)
            plain = start.replace(b"\0", b"").lower()
            is_export = _START_OF_AN_EXPORT.match(plain) and (b"number" in plain or b"/pull" in plain)
            if is_export or any(words in plain for words in _WORDS_OF_A_PAGE):
                parts = islice(split_file(io.BytesIO(start), path.name), _PARTS_TRIED)
                if any(isinstance(part, Payload) and isinstance(read_pull(part), PullRequest) for part in parts):
                    return True
    return False


def _names_pulls(git_dir: Path) -> bool:
    arguments = ("rev-list", "--all", f"--max-count={_COMMITS_TRIED}", "--format=%x00%B%x00")
    with suppress(Unreadable), closing(Git(git_dir).fields(*arguments)) as fields:
        return any(naming_in(message, by_github=False) for message in islice(fields, 1, None, 2))
    return False
