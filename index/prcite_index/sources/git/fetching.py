"""Bring a clone's branches and tags up to date.

A clone's config has a dozen ways to name a command that `git fetch` runs. So git fetches into a scratch repository,
which shares the clone's objects and has no config of its own, and the refs are copied over afterwards.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from prcite_index.errors import PrciteError, Unreadable
from prcite_index.sources.git import layout
from prcite_index.sources.git.process import Git, cannot_start, cause_in, environment
from prcite_index.sources.git.remotes import Remote, remotes_of

TIMEOUT = 600  # seconds

_HOSTS_OWN = ("GIT_SSH", "GIT_SSL_", "GIT_PROXY_SSL_", "GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM")
_QUIET = {"GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_TRANSPORTS = "file:git:http:https:ssh"
_BRANCHES = re.compile(r"\+?(refs/heads/[^:\s]+:refs/(?:heads|remotes)/[^:\s]+)")


def fetch(path: Path, timeout: float = TIMEOUT) -> bool:
    """Returns whether a branch or a tag changed. The work tree and a plain clone's own branches are left alone."""
    try:
        if not (git_dir := layout.git_dir_of(path)):
            raise Unreadable("it is no git clone")
        clone = Git(git_dir)
        if not (remotes := remotes_of(clone)):
            raise Unreadable("it has no remote")
        with tempfile.TemporaryDirectory(prefix="prcite-fetch-") as scratch:
            return _fetch(clone, remotes[0], Path(scratch), layout.place_of(path), timeout)
    except Unreadable as error:
        raise PrciteError(f"Cannot fetch {path}: {error}.") from error
    except OSError as error:
        raise PrciteError(f"Cannot fetch {path}: {error.strerror or error}.") from error


def _fetch(clone: Git, remote: Remote, scratch: Path, folder: Path, timeout: float) -> bool:
    shared, before = layout.common_dir(clone.git_dir), _refs(clone)
    _lay_out(scratch, shared, before, clone.lines("rev-parse", "--show-object-format")[0])
    refspecs = _refspecs(remote, clone.is_bare())
    config = {"remote.source.url": remote.url, "maintenance.auto": "false", "fetch.writeCommitGraph": "false"}
    if remote.filter:
        config |= {"remote.source.promisor": "true", "remote.source.partialCloneFilter": remote.filter}
    variables = environment(scratch, config, _HOSTS_OWN) | _QUIET
    variables |= {"GIT_OBJECT_DIRECTORY": str(shared / "objects"), "GIT_ALLOW_PROTOCOL": _TRANSPORTS}
    command = ["git", "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "source", *refspecs]
    _run(command, variables, folder, timeout)

    after = _refs(Git(scratch, objects=shared / "objects"))
    # Outside a mirror, a tag or a branch that the remote lacks may be someone's only copy.
    gone = [name for name in before if name not in after and (remote.is_mirror or name.startswith("refs/remotes/"))]
    moved = [f"update {name} {sha}" for name, sha in after.items() if before.get(name) != sha]
    for changes in ([f"delete {name}" for name in gone], moved):  # apart, since "a/b" may take the place of "a"
        if changes:
            clone.lines("update-ref", "--no-deref", "--stdin", given=changes)
    return bool(gone or moved)


def _refs(git: Git) -> dict[str, str]:
    format_ = "--format=%(refname) %(objectname) %(symref)"
    rows = (line.split(" ") for line in git.lines("for-each-ref", format_, "refs/heads", "refs/remotes", "refs/tags"))
    return {name: sha for name, sha, symbolic in rows if not symbolic}


def _lay_out(scratch: Path, shared: Path, refs: dict[str, str], hashes: str) -> None:
    """Set up the scratch repository with the clone's refs, so that only what is new is sent."""
    (scratch / "refs").mkdir()
    (scratch / "HEAD").write_text("ref: refs/heads/none\n")
    config = f"[core]\nbare = true\nrepositoryformatversion = 1\n[extensions]\nobjectformat = {hashes}\n"
    (scratch / "config").write_text(config)
    (scratch / "packed-refs").write_bytes(os.fsencode("".join(f"{sha} {name}\n" for name, sha in refs.items())))
    if (shared / "shallow").is_file():
        shutil.copyfile(shared / "shallow", scratch / "shallow")


def _refspecs(remote: Remote, is_bare: bool) -> list[str]:
    """`git clone --bare` sets none, and a clone of a single branch stays one."""
    branches = [found[1] for refspec in remote.refspecs if (found := _BRANCHES.fullmatch(refspec))]
    branches = [refspec for refspec in branches if is_bare or ":refs/remotes/" in refspec]
    usual = f"refs/heads/*:refs/{'heads' if is_bare else f'remotes/{remote.name}'}/*"
    return [f"+{refspec}" for refspec in [*(branches or [usual]), "refs/tags/*:refs/tags/*"]]


def _run(command: list[str], variables: dict[str, str], folder: Path, timeout: float) -> None:
    """In a session of its own, it has no terminal to ask on, and its helpers end with it."""
    quiet = subprocess.DEVNULL
    try:
        process = subprocess.Popen(
            command,
            stdin=quiet,
            stdout=quiet,
            stderr=subprocess.PIPE,
            env=variables,
            cwd=folder,
            start_new_session=True,
        )
    except OSError as error:
        raise Unreadable(cannot_start(error)) from error
    with process:
        try:
            _, complaints = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise Unreadable(f"it took longer than {timeout:g} s") from None
        finally:
            if sys.platform == "win32":
                process.kill()
            elif process.returncode is None:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    if process.returncode:
        raise Unreadable(cause_in(complaints))
