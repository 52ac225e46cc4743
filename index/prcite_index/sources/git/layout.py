"""What can be told of a clone from its files alone."""

import os
from contextlib import suppress
from pathlib import Path

_POINTER_LENGTH = 5000


def git_dir_of(folder: Path) -> Path | None:
    """The git folder of a bare clone, a plain one or a linked worktree. A folder inside a repository has none."""
    with suppress(OSError):  # listing the folder will give the reason
        if is_bare(folder):
            return folder
        if (inner := folder / ".git").is_dir():
            return inner
        if (named := _pointer(inner)).startswith("gitdir:"):
            return folder / named.removeprefix("gitdir:").strip()
    return None


def is_bare(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and (folder / "objects").is_dir() and (folder / "refs").is_dir()


def common_dir(git_dir: Path) -> Path:
    """Linked worktrees share their objects, refs and config."""
    return git_dir / _pointer(git_dir / "commondir")


def _pointer(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return os.fsdecode(file.read(_POINTER_LENGTH)).replace("\0", "").strip()
    return ""


def stamp_of(git_dir: Path) -> int | None:
    """A value that changes whenever the clone's content may have. None while it has no ref, as during cloning."""
    shared = common_dir(git_dir)
    refs = [Path(folder, name) for folder, _, names in os.walk(shared / "refs") for name in names]
    refs += [path for path in (shared / "packed-refs", shared / "reftable" / "tables.list") if os.path.lexists(path)]
    stamps = set()
    for file in refs and [*refs, git_dir / "HEAD", shared / "config", shared / "shallow"]:
        with suppress(OSError):
            stamps.add((file, (status := file.stat()).st_ino, status.st_ctime_ns))
    return hash(frozenset(stamps)) if stamps else None


def place_of(path: Path) -> Path:
    """The path that a source is known by. A clone is the same source when its `.git` is named."""
    resolved = path.resolve()
    return resolved.parent if resolved.name == ".git" else resolved
