"""Run one function in a process of its own, so that what it imports and allocates is gone when it returns.

multiprocessing would import the caller's main script again, which a program that uses `Chat` doesn't expect, and its
pools can neither kill one job nor end with a parent that was killed.

The request goes to the child's stdin. Its stdout carries a beat twice a second, and then the reply.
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


def request(function: str, *arguments: Any) -> bytes:
    return pickle.dumps((function, arguments, logging.getLogger("prcite_index").getEffectiveLevel()))


def outcome(purpose: str, status: int, reply: bytes) -> Any:
    if status:
        causes = {-9: "it was killed, most likely for lack of memory", 1: "its traceback is in the log"}
        raise Crashed(f"Cannot {purpose}: {causes.get(status, f'it ended with status {status}')}.")
    result = pickle.loads(reply)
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
    threading.Thread(target=_beat, args=(pipe, turn), daemon=True).start()
    function, arguments, level = pickle.load(sys.stdin.buffer)
    logging.basicConfig(format="%(message)s")
    for package in {"prcite_index", function.partition(".")[0]}:
        logging.getLogger(package).setLevel(level)
    try:
        result = pkgutil.resolve_name(function)(*arguments)
    except (PrciteError, OSError) as error:
        result = error
    except KeyboardInterrupt:
        sys.exit(1)
    finally:
        turn.acquire()  # for good: no beat may follow
    with pipe:
        pipe.write(REPLY + pickle.dumps(result))


if __name__ == "__main__":  # jobs note their progress in the imported module, which this copy of it is not
    pkgutil.resolve_name("prcite_index.child_process:_main")()
