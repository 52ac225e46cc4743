"""Run one function in a process of its own, so that what it imports and allocates is gone when it returns.

multiprocessing would import the caller's main script again, which a program that uses `Chat` doesn't expect.
"""

import logging
import os
import pickle
import pkgutil
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

from prcite_index.errors import Crashed, PrciteError

COMMAND = (sys.executable, "-P", "-m", __name__)

_SECRETS = ("DISCORD_TOKEN", "GITHUB_TOKEN")


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _SECRETS}


def run_in_child(purpose: str, function: str, *arguments: Any) -> Any:
    """`function` is "module:name", so that the caller need not import it."""
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=child_environment()) as child:
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):  # its status will tell
            child.stdin.write(request(function, *arguments))
            child.stdin.flush()
        reply = child.stdout.read()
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


def _end_with_parent() -> None:
    """The parent holds our stdin open, and that closes however the parent ends, kill -9 included."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _main() -> None:
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the reply
    function, arguments, level = pickle.load(sys.stdin.buffer)
    _end_with_parent()
    logging.basicConfig(format="%(message)s")
    for package in {"prcite_index", function.partition(".")[0]}:
        logging.getLogger(package).setLevel(level)
    try:
        result = pkgutil.resolve_name(function)(*arguments)
    except (PrciteError, OSError) as error:
        result = error
    except KeyboardInterrupt:
        sys.exit(1)
    with reply:
        pickle.dump(result, reply)


if __name__ == "__main__":
    _main()
