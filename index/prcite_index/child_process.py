"""Run one function in a process of its own, so that what it imports and allocates is gone when it returns.

multiprocessing would import the caller's main script again, which a program that uses `Chat` doesn't expect, and its
pools can neither kill one job nor end with a parent that was killed.

The request goes to the child's stdin. Its stdout carries a beat twice a second, and then the reply. Another
request may follow.
"""

import logging
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from prcite_index.errors import Crashed, PrciteError

COMMAND = (sys.executable, "-P", "-m", __name__)
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
IDLE, PROGRESS, REPLY = b".", b"+", b"="

_SECRETS = ("DISCORD_TOKEN", "GITHUB_TOKEN", "PRCITE_MCP_TOKEN", "PRCITE_LLM_KEY")
_BEAT_SECONDS = 0.5

_progressed = threading.Event()
_waits: set[object] = set()


def note_progress() -> None:
    """Long work calls this as it goes, or the bot takes its process for hung. Outside a child it does nothing."""
    if not _progressed.is_set():
        _progressed.set()


@contextmanager
def waiting() -> Iterator[None]:
    """For a wait that is no hang: one with a time limit of its own, or for another process."""
    _waits.add(wait := object())
    try:
        yield
    finally:
        _waits.remove(wait)
        note_progress()


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _SECRETS}


def run_in_child(purpose: str, function: str, *arguments: Any) -> Any:
    """`function` is "module:name", so that the caller need not import it."""
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=child_environment()) as child:
        assert child.stdin and child.stdout
        with suppress(OSError), child.stdin:  # if it has ended, its status will tell
            child.stdin.write(request(function, *arguments))
        with waiting():
            reply = child.stdout.read().partition(REPLY)[2]
        return outcome(purpose, child.wait(), reply)


class Helper(subprocess.Popen[bytes]):
    """A child for one call after another, which share its imports. What it prints is dropped."""

    def __init__(self, purpose: str) -> None:
        pipe = subprocess.PIPE
        super().__init__(COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=child_environment())
        self._purpose = purpose

    def call(self, function: str, *arguments: Any) -> Any:
        assert self.stdin and self.stdout
        try:
            self.stdin.write(request(function, *arguments))
            self.stdin.flush()
            while self.stdout.read(1) in (IDLE, PROGRESS):
                pass
            return _returned(self._purpose, pickle.load(self.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            with suppress(OSError):  # it would try to send the rest
                self.stdin.close()
            raise Crashed(f"Cannot {self._purpose}: its process has ended.") from error


def request(function: str, *arguments: Any) -> bytes:
    return pickle.dumps((function, arguments, logging.getLogger("prcite_index").getEffectiveLevel()))


def outcome(purpose: str, status: int, reply: bytes) -> Any:
    if status:
        causes = {-9: "it was killed, most likely for lack of memory", 1: "its traceback is in the log"}
        raise Crashed(f"Cannot {purpose}: {causes.get(status, f'it ended with status {status}')}.")
    return _returned(purpose, pickle.loads(reply))


def _returned(purpose: str, result: Any) -> Any:
    if isinstance(result, PrciteError):
        raise result
    if isinstance(result, OSError):
        raise PrciteError(f"Cannot {purpose}: {result}. Check the disk, and the folders PRCITE_DATA and PRCITE_CACHE.")
    return result


def _beat(pipe: IO[bytes], turn: threading.Lock) -> None:
    """The write fails however the parent has ended, kill -9 included, and so the child ends with it.

    Waiting on stdin would tell that too, but on Windows a thread that does so deadlocks the import of numpy.
    """
    with suppress(OSError):
        while True:
            with turn:
                beat = PROGRESS if _progressed.is_set() or _waits else IDLE
                _progressed.clear()
                pipe.write(beat)
                pipe.flush()
            time.sleep(_BEAT_SECONDS)
    os._exit(1)


def _main() -> None:
    pipe, turn = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # whatever a library prints must stay out of the reply
    turn.acquire()  # it beats only while it works
    threading.Thread(target=_beat, args=(pipe, turn), daemon=True).start()
    logging.basicConfig(format="%(message)s")
    with pipe:
        while sys.stdin.buffer.peek():  # type: ignore[union-attr]
            turn.release()
            try:
                result = _answer(*pickle.load(sys.stdin.buffer))
            finally:
                turn.acquire()
            pipe.write(REPLY + pickle.dumps(result))
            pipe.flush()


def _answer(function: str, arguments: tuple[Any, ...], level: int) -> Any:
    for package in {"prcite_index", function.partition(".")[0]}:
        logging.getLogger(package).setLevel(level)
    try:
        return pkgutil.resolve_name(function)(*arguments)
    except (PrciteError, OSError) as error:
        return error
    except KeyboardInterrupt:
        sys.exit(1)


if __name__ == "__main__":  # jobs note their progress in the imported module, which this copy of it is not
    pkgutil.resolve_name("prcite_index.child_process:_main")()
