"""Running git on a clone that someone else may have configured. It gets only plumbing, and no transport."""

import io
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO

from prcite_index.child_process import child_environment, note_progress
from prcite_index.errors import TimedOut, Unreadable
from prcite_index.sources.git.layout import common_dir

# The environment's settings beat the clone's own. These are all that plumbing would run.
_DISARMED = {"core.hooksPath": os.devnull, "core.fsmonitor": "", "core.alternateRefsCommand": "", "gc.auto": "0"}
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_NO_REPLACE_OBJECTS": "1"}
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_CHUNK, _PIPE_SIZE = 1 << 16, 1 << 20
_WATCH_SECONDS = 0.1


def environment(git_dir: Path, config: Mapping[str, str], kept: tuple[str, ...] = ()) -> dict[str, str]:
    """Naming the git folder keeps git from looking for one above it, and lets it read another user's."""
    variables = {
        name: value for name, value in child_environment().items() if name[:4] != "GIT_" or name.startswith(kept)
    }
    settings = {**_DISARMED, **config}
    for place, (key, value) in enumerate(settings.items()):
        variables |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
    return variables | {
        "GIT_DIR": str(git_dir),
        "GIT_CONFIG_COUNT": str(len(settings)),
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_FLUSH": "0",
        "LC_ALL": "C",
    }


def cause_in(stderr: bytes) -> str:
    """Git's first complaint, without the password that a URL in it may hold."""
    lines = [line.strip() for line in stderr.decode(errors="replace").split("\n") if line.strip()]
    complaints = [line for line in lines if not line.lower().startswith(("warning:", "hint:"))]
    cause = re.sub(r"^(?:fatal|error): ", "", next(iter(complaints), "it gave no reason"))
    return _CREDENTIALS.sub("", cause)[:300].rstrip(".")


def cannot_start(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return "it is a git clone, and git is not installed"
    return f"it is a git clone, and git cannot be started: {error.strerror or error}"


def _widen(pipe: IO[bytes]) -> None:
    """Enlarge the pipe, so that git works ahead while a batch is stored."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):  # the user's pipes may have taken their share of memory
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)


class GitFailed(Unreadable):
    def __init__(self, status: int, stderr: bytes) -> None:
        super().__init__(f"git says: {cause_in(stderr)}")
        self.status, self.stderr = status, stderr

    def __reduce__(self) -> tuple[type, tuple[int, bytes]]:  # a child process sends it to its parent
        return GitFailed, (self.status, self.stderr)


class TimeLimit:
    """For all the calls of one question together. Setting `stop` ends them sooner."""

    def __init__(self, seconds: float, stop: threading.Event | None = None) -> None:
        self.seconds, self._end, self._stop = seconds, time.monotonic() + seconds, stop or threading.Event()

    def _has_passed(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._end

    @contextmanager
    def watching(self, process: "subprocess.Popen[bytes]") -> Iterator[None]:
        done = threading.Event()

        def watch() -> None:
            while not done.wait(_WATCH_SECONDS):
                if self._has_passed():
                    process.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
            process.wait()
        finally:
            done.set()
        if self._has_passed():
            raise TimedOut(f"git took longer than {self.seconds:g} s")


class Git:
    def __init__(self, git_dir: Path, objects: Path | None = None, variables: Mapping[str, str] = {}) -> None:
        self.git_dir = git_dir.absolute()
        # With no index to read, nothing looks at the work tree.
        self._environment = environment(self.git_dir, {}, ("GIT_EXEC_PATH",)) | _OFFLINE
        self._environment["GIT_INDEX_FILE"] = str(self.git_dir / "no-index")
        self._environment |= {"GIT_OBJECT_DIRECTORY": str(objects)} if objects else {}
        self._environment |= variables

    def is_bare(self) -> bool:
        return self.lines("rev-parse", "--is-bare-repository") == ["true"] or not self.has_config()

    def has_config(self) -> bool:
        """A copy of a repository's objects and refs alone is a repository too."""
        return os.path.lexists(common_dir(self.git_dir) / "config")

    def lines(self, *arguments: str, given: Iterable[str] = ()) -> list[str]:
        with self.output(arguments, given) as output:
            return output.read().decode(errors="surrogateescape").split("\n")[:-1]

    def fields(self, *arguments: str, given: Iterable[str] = ()) -> Generator[str, None, None]:
        """The output as it comes, cut at each NUL."""
        with self.output(arguments, given) as output:
            started: list[bytes] = []
            while chunk := output.read1(_CHUNK):
                note_progress()
                ended, cut, rest = chunk.rpartition(b"\0")
                if cut:
                    yield from b"".join([*started, ended]).decode(errors="replace").split("\0")
                    started = []
                started.append(rest)

    @contextmanager
    def output(
        self, arguments: Iterable[str], given: Iterable[str] = (), limit: TimeLimit | None = None
    ) -> Iterator[io.BufferedReader]:
        # Files, since a pipe that nobody drains would stop git.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.writelines(f"{line}\n".encode(errors="surrogateescape") for line in given)
            stdin.seek(0)
            with self._start(arguments, stdin, stderr) as process:
                assert isinstance(process.stdout, io.BufferedReader)
                _widen(process.stdout)
                try:
                    with limit.watching(process) if limit else nullcontext():
                        yield process.stdout
                except BaseException:
                    process.kill()
                    raise
            note_progress()
            if process.returncode:
                stderr.seek(0)
                raise GitFailed(process.returncode, stderr.read(_CHUNK))

    def _start(self, arguments: Iterable[str], stdin: IO[bytes], stderr: IO[bytes]) -> "subprocess.Popen[bytes]":
        try:
            return subprocess.Popen(
                ["git", *arguments], stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=self._environment
            )
        except OSError as error:
            raise Unreadable(cannot_start(error)) from error
