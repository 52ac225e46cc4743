"""Files' content, asked for when a question comes: diffs, blame, and searches of the history.

Blame and log obey a repository's config, so they run in an empty one that borrows only the clone's objects. With no
remote there, nothing can be fetched. Every revision is a hash and every path one that git itself listed; a person's
words go only into the value of `-S`, or to the standard input.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from prcite_index.errors import PrciteError
from prcite_index.model.code import FileChange
from prcite_index.sources.git import layout
from prcite_index.sources.git.process import Git, GitFailed, TimeLimit
from prcite_index.sources.git.remotes import remotes_of

MOST_BYTES = 8_000_000  # of one diff or one file

_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_FLUSH": "1"}
_CONFIG = "[core]\nbare = true\nrepositoryformatversion = 1\nattributesFile =\n[extensions]\nobjectFormat = {}\n"
_RAW = re.compile(r"\n?:(\d+) (\d+) (\w+) (\w+) (?:[RC]\d*\0([^\0]*)|\w)\0([^\0]*)\0")
_PARENTS = re.compile(r"(\w*)[\w ]*\0")
_PATCH = re.compile(r"^index (\w+)\.\.(\w+).*\n(?:--- .*\n\+\+\+ .*\n)?", re.M)
_BLAMED = re.compile(r"(\w+) (\d+) (\d+) (\d+)")
_SUBMODULE = "160000"
_MOST_LACKING = 200  # files whose content is missing, beyond which the clone counts as having none
_MOST_PATHS = 500  # on one command line
_TREES_KEPT = 4

_trees: dict[tuple[Path, str], dict[str, str]] = {}


class CloneGone(PrciteError):
    """The folder no longer holds the history that was indexed."""


class NoContent(PrciteError):
    """A partial clone lacks the files' content."""


class Blamed(NamedTuple):
    """Lines that one commit brought."""

    sha: str
    path: str  # in that commit
    lines: range  # in that commit
    asked: range  # in the commit that was asked about
    parent: str | None  # None where the file is new
    old_path: str


class Hit(NamedTuple):
    sha: str
    files: list[FileChange]


class _Enough(Exception):
    """Stops git in the middle of its output."""


@contextmanager
def content_of(folder: Path, tip: str, limit: TimeLimit) -> Iterator["Content"]:
    if not (git_dir := layout.git_dir_of(folder)):
        raise CloneGone(str(folder))
    shared = layout.common_dir(git_dir).absolute()
    with tempfile.TemporaryDirectory(prefix="prcite-") as name:
        (scratch := Path(name)).joinpath("refs").mkdir()
        (scratch / "HEAD").write_text("ref: refs/heads/none\n")
        (scratch / "config").write_text(_CONFIG.format("sha1" if len(tip) == 40 else "sha256"))
        if (shared / "shallow").is_file():
            shutil.copyfile(shared / "shallow", scratch / "shallow")
        content = Content(Git(scratch, shared / "objects", _ALONE), git_dir, limit)
        try:
            yield content
        except (GitFailed, NoContent) as error:
            if content.lacking([tip]):
                raise CloneGone(str(folder)) from error
            if isinstance(error, NoContent):
                raise
            if content.is_partial or re.search(rb"unable to read|[Cc]annot read blob", error.stderr):
                raise NoContent(str(folder)) from error
            raise


class Content:
    def __init__(self, git: Git, clone: Path, limit: TimeLimit) -> None:
        self._git, self._clone, self._limit = git, clone, limit
        self._texts: dict[str, list[str]] = {}
        self._parents: dict[str, str] = {}  # that a diff has told
        self.unsearched: list[str] = []  # the files that a search of the history had to leave out

    @cached_property
    def is_partial(self) -> bool:
        return any(re.search("blob:none|tree:", remote.filter) for remote in remotes_of(Git(self._clone)))

    def _read(self, *arguments: str, given: Iterable[str] = (), most: int = -1) -> bytes:
        with suppress(_Enough), self._git.output(arguments, given, self._limit) as output:
            if len(read := output.read(most)) == most:
                raise _Enough
        return read

    def _text(self, *arguments: str, given: Iterable[str] = (), most: int = -1) -> str:
        return self._read(*arguments, given=given, most=most).decode(errors="surrogateescape")

    def _stream(self, *arguments: str) -> Generator[str, None, None]:
        """Closing it stops git."""
        with self._git.output(arguments, (), self._limit) as output:
            yield from (line.decode(errors="surrogateescape").removesuffix("\n") for line in output)

    def lacking(self, objects: Iterable[str]) -> set[str]:
        lines = self._text("cat-file", "--batch-check=%(objectname)", "--buffer", given=objects).split("\n")
        return {line.split()[0] for line in lines if line.endswith(" missing")}

    def tree(self, sha: str) -> dict[str, str]:
        """Each path with its blob. The last few are kept, since every question about a line starts with one."""
        if not (tree := _trees.pop(key := (self._clone, sha), None)):
            entries = (entry.partition("\t") for entry in self._text("ls-tree", "-rz", _hash(sha)).split("\0")[:-1])
            tree = {path: about[12:] for about, _, path in entries if about[7:11] == "blob"}
        _trees[key] = tree
        for oldest in list(_trees)[:-_TREES_KEPT]:
            _trees.pop(oldest, None)
        return tree

    def texts(self, blobs: Iterable[str | None]) -> dict[str, list[str]]:
        """The lines of each blob, but not of one that is missing, binary or past the limit."""
        if wanted := [_hash(blob) for blob in dict.fromkeys(blobs) if blob and blob not in self._texts]:
            read, at = self._read("cat-file", "--batch", given=wanted, most=4 * MOST_BYTES), 0
            while (end := read.find(b"\n", at)) > 0:
                blob, _, *size = read[at:end].decode().split()
                at = end + 1 + (int(size[0]) + 1 if size else 0)
                if size and at <= len(read) and b"\0" not in (data := read[end + 1 : at - 1])[:8000]:
                    self._texts[blob] = data.decode(errors="replace").removesuffix("\n").split("\n") if data else []
        return self._texts

    def first_parents(self, sha: str, count: int) -> list[tuple[str, str]]:
        """A commit and those before it, each with its subject."""
        lines = self._text("log", "--first-parent", f"-{count}", "--format=%H %s", _hash(sha), "--").split("\n")[:-1]
        return [(line.partition(" ")[0], line.partition(" ")[2]) for line in lines]

    def fork_point(self, sha: str, other: str) -> str | None:
        with suppress(GitFailed):  # they have nothing in common
            return self._text("merge-base", _hash(sha), _hash(other)).strip()
        return None

    def is_edge(self, sha: str) -> bool:
        """Where a shallow clone ends, a commit seems to add every line."""
        shallow = self._git.git_dir / "shallow"
        return shallow.is_file() and sha in shallow.read_text("ascii", "replace")

    def files(self, sha: str, base: str | None = None) -> list[FileChange]:
        """From the trees alone, which a blobless clone has too."""
        return _changes(self._diff(sha, base, "--no-renames"))

    def diff(
        self, sha: str, base: str | None = None, paths: Collection[str] = (), holding: str = ""
    ) -> list[FileChange]:
        """Against `base`, or the first parent. With `holding`, only the older files that gain or lose those words."""
        options = ["-p", "-U2", "--full-index", *([f"-S{holding}", "--diff-filter=MD"] if holding else ["-M"])]
        try:
            return _changes(self._diff(sha, base, *options, paths=_literally(paths)))
        except GitFailed:
            files = _changes(self._diff(sha, base, "--no-renames", paths=_literally(paths)))
            if not (lacking := self._without_content(files)) or len(lacking) == len(files):
                raise
        others = _changes(self._diff(sha, base, *options, paths=_literally(paths, but=lacking)))
        return others + [replace(file, is_unread=True) for file in files if file.path in lacking and not holding]

    def _diff(self, sha: str, base: str | None, *options: str, paths: Sequence[str] = ()) -> str:
        ends = [_hash(base), _hash(sha)] if base else ["--diff-merges=first-parent", "--format=%P", _hash(sha)]
        output = self._text("diff-tree", "-r", "-z", "--raw", "--root", *options, *ends, "--", *paths, most=MOST_BYTES)
        if not base and (head := _PARENTS.match(output)):
            self._parents[sha] = head[1]
        return output

    def _without_content(self, files: Sequence[FileChange]) -> list[str]:
        """Some copies leave out only the largest files."""
        blobs = {blob for file in files if not file.is_submodule for blob in (file.old_blob, file.new_blob) if blob}
        lacking = set() if self.is_partial else self.lacking(blobs)
        paths = sorted({file.path for file in files if {file.old_blob, file.new_blob} & lacking})
        return paths if len(paths) <= _MOST_LACKING else []

    def blame(
        self, sha: str, path: str, lines: range, ignored: Iterable[str], in_branches: bool = False
    ) -> Generator[Blamed, None, None]:
        """The newest commits first, as git finds them. Changes of white space are passed over."""
        (listing := self._git.git_dir / "ignored").write_text("".join(f"{_hash(one)}\n" for one in ignored))
        options = ["--incremental", "-w", f"--ignore-revs-file={listing}", f"-L{lines[0]},{lines[-1]}"]
        options += [] if in_branches else ["--first-parent"]
        head, previous = None, ""
        for line in self._stream("-c", "core.quotePath=false", "blame", *options, _hash(sha), "--", path):
            if not head:
                head = _BLAMED.fullmatch(line)
            elif line.startswith("previous "):
                previous = line.removeprefix("previous ")
            elif line.startswith("filename "):
                then, now, count = map(int, head.groups()[1:])
                name = _unquoted(line.removeprefix("filename "))
                parent, _, old_name = previous.partition(" ")
                spans = range(then, then + count), range(now, now + count)
                yield Blamed(head[1], name, *spans, parent or None, _unquoted(old_name) or name)
                head, previous = None, ""

    def parent(self, sha: str) -> str | None:
        return self._parents.get(sha) or next((other for other, _ in self.first_parents(sha, 2)[1:]), None)

    def last_to_touch(self, sha: str, path: str) -> Generator[str, None, None]:
        return self._stream("log", "--first-parent", "--format=%H", _hash(sha), "--", *_literally([path]))

    def last_to_add_or_delete(self, sha: str, path: str, is_added: bool) -> str | None:
        """A file that was renamed was added under its first name."""
        options = ("--follow", "--diff-filter=AC") if is_added else ("--diff-filter=D",)
        with closing(
            self._stream("log", "--format=%H", "--no-patch", *options, _hash(sha), "--", *_literally([path]))
        ) as found:
            return next(found, None)

    def grep(self, sha: str, words: str) -> list[tuple[str, int, str]]:
        """The path, the number and the text of each line that holds the words."""
        try:
            found = self._text("grep", "-zInF", "-f", "-", _hash(sha), "--", given=[words], most=MOST_BYTES)
        except GitFailed as error:
            if error.status != 1 or (error.stderr and self.is_partial):
                raise
            return []
        return [(path, int(at), text) for path, at, text in re.findall(r"\w+:([^\0]*)\0(\d+)\0(.*)\n", found)]

    def pickaxe(
        self,
        sha: str,
        words: str,
        *,
        oldest_first: bool,
        is_pattern: bool = False,
        paths: Collection[str] = (),
        base: str | None = None,
    ) -> Generator[Hit, None, None]:
        """The commits of the main line that change how often the words occur; after `base`, those of any line."""
        options = ["--format=%H", "--no-patch", "--no-renames", f"-S{words}"]
        options += ["--no-merges", f"^{_hash(base)}"] if base else ["--first-parent"]
        options += [*(["--reverse"] if oldest_first else []), *(["--pickaxe-regex"] if is_pattern else [])]
        paths, seen = paths if len(paths) <= _MOST_PATHS else (), set()
        while True:
            try:
                for found in self._stream("log", *options, _hash(sha), "--", *_literally(paths, self.unsearched)):
                    if found not in seen:
                        seen.add(found)
                        yield Hit(found, self._holding(found, words, is_pattern, paths))
                return
            except GitFailed:
                if self.unsearched or self.is_partial:
                    raise
                listed = self._text("log", "-z", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=", sha, "--")
                self.unsearched = self._without_content([_change(found) for found in _RAW.finditer(listed)])
                if not self.unsearched:
                    raise

    def _holding(self, sha: str, words: str, is_pattern: bool, paths: Collection[str]) -> list[FileChange]:
        options = ["-p", "-U2", "--full-index", "--no-renames", f"-S{words}"]
        options += ["--pickaxe-regex"] if is_pattern else []
        return _changes(self._diff(sha, None, *options, paths=_literally(paths, self.unsearched)))


def _hash(sha: str) -> str:
    if not re.fullmatch("[0-9a-f]{7,64}", sha):
        raise ValueError(f"{sha!r} is no hash")
    return sha


def _literally(paths: Iterable[str], but: Iterable[str] = ()) -> list[str]:
    return [*(f":(literal){path}" for path in paths), *(f":(exclude,literal){path}" for path in but)]


def _unquoted(name: str) -> str:
    """Blame writes a name with a quote, a backslash or a control character as C would."""
    if not name.startswith('"'):
        return name
    plain = name[1:-1].encode(errors="surrogateescape").decode("unicode_escape")
    return plain.encode("latin-1").decode(errors="surrogateescape")


def _change(raw: re.Match[str]) -> FileChange:
    old_mode, new_mode, *blobs, old_path, path = raw.groups()
    old, new = (blob if blob.strip("0") else None for blob in blobs)
    return FileChange(path, old_path or path, old, new, is_submodule=_SUBMODULE in (old_mode, new_mode))


def _changes(output: str) -> list[FileChange]:
    """The list of files comes first. A patch is known by its blobs, whose names need no quoting."""
    files, at = [], head.end() if (head := _PARENTS.match(output)) else 0
    while raw := _RAW.match(output, at):
        files.append(_change(raw))
        at = raw.end()
    parts = output[at:].split("\ndiff --git ")
    is_cut = len(output.encode(errors="surrogateescape")) >= MOST_BYTES
    heads = (_PATCH.search(part, 0, 20_000) for part in parts[: len(parts) - is_cut])
    patches = {(one[1].strip("0"), one[2].strip("0")): one.string[one.end() :] for one in heads if one}

    def patched(file: FileChange) -> FileChange:
        patch = patches.get(((file.old_blob or "").strip("0"), (file.new_blob or "").strip("0")))
        return replace(file, patch=patch or "", is_unread=is_cut and patch is None and file.old_blob != file.new_blob)

    return [patched(file) for file in files]
