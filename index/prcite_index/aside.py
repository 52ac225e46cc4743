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
from typing import Any

from prcite_index.errors import PrciteError

_SECRETS = ("DISCORD_TOKEN", "GITHUB_TOKEN")


def child_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() not in _SECRETS}


def run_aside(purpose: str, function: str, *arguments: Any) -> Any:
    """`function` is "module:name", so that the caller need not import it."""
    level = logging.getLogger("prcite_index").getEffectiveLevel()
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=child_environment()) as child:
        assert child.stdin and child.stdout
        pickle.dump((function, arguments, level), child.stdin)
        child.stdin.flush()
        reply = child.stdout.read()
        status = child.wait()
    if status:
        cause = "it was killed, most likely for lack of memory" if status < 0 else "its traceback is above"
        raise PrciteError(f"Cannot {purpose}: {cause}.")
    result = pickle.loads(reply)
    if isinstance(result, PrciteError):
        raise result
    if isinstance(result, OSError):
        raise PrciteError(f"Cannot {purpose}: {result}. Check the disk, or name another folder with PRCITE_CACHE.")
    return result


def end_with_parent() -> None:
    """For a child whose parent holds its stdin open: that closes however the parent ends, kill -9 included."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _main() -> None:
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must stay out of the reply
    function, arguments, level = pickle.load(sys.stdin.buffer)
    end_with_parent()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("prcite_index").setLevel(level)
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
