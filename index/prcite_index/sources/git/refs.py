"""The branches and tags whose commits have landed. Anyone's unmerged branch may hold a "(#12)" too."""

import re
from typing import NamedTuple

from prcite_index.errors import Unreadable
from prcite_index.model.versions import version_of
from prcite_index.sources.git.messages import seconds_in
from prcite_index.sources.git.process import Git
from prcite_index.sources.git.remotes import Remote

_TRUNKS = ("main", "master", "trunk", "develop")
_LONG_LIVED = re.compile(
    rf"{'|'.join(_TRUNKS)}|dev|devel|development|stable|next|maint|lts|releases?|(?:release|stable|maint)/.+"
    r"|(?:(?:releases?|rel|stable|maint|maintenance|support|branch|version|series|lts)[-_/]?)?"
    r"[vr]?\d{1,4}(?:[._-](?:\d{1,4}|x))*(?:[-_.](?:stable|maint|maintenance|release|branch|lts|fixes|dev|staging))?",
    re.I,
)
_FORMAT = "%(refname)%00%(objectname)%00%(symref)%00%(HEAD)%00%(taggerdate:unix)"


class Tip(NamedTuple):
    name: str
    sha: str
    is_branch: bool
    tagged_at: int = 0
    ahead: str | None = None  # the local branch of that name, which counts if it has only added commits
    is_followed: bool = True  # a tag such as "nightly" is known where it points into the history, but adds none


def tips_of(git: Git, remotes: list[Remote], is_bare: bool) -> tuple[Remote | None, list[Tip]]:
    """Returns the remote that is followed, and the tips: default branch, other long-lived branches, then tags."""
    listed = git.lines("for-each-ref", f"--format={_FORMAT}", "refs/heads", "refs/remotes", "refs/tags")
    rows = {name: rest for name, *rest in (line.split("\0") for line in listed)}

    def under(prefix: str) -> dict[str, list[str]]:
        return {name.removeprefix(prefix): rest for name, rest in rows.items() if name.startswith(prefix)}

    local, tags = under("refs/heads/"), under("refs/tags/")
    fetched = [remote for remote in remotes if under(f"refs/remotes/{remote.name}/")]
    cloned = [remote for remote in remotes if remote.name == "origin"]
    remote = next(iter(fetched + cloned + remotes), None)
    prefix = f"refs/remotes/{fetched[0].name}/" if fetched else None
    tracked = under(prefix) if prefix else {}
    default = tracked.pop("HEAD")[1].removeprefix(prefix) if prefix and "HEAD" in tracked else None
    # The branches and tags of a fork, which may be private, must not pass for those of the project.
    is_fork = bool(cloned) and remote != cloned[0]
    local = {} if is_fork else local
    checked_out = next((name for name, (_, _, head, _) in local.items() if head == "*"), None)
    # Only in a bare clone does HEAD stay on the default branch.
    guesses = (checked_out, *_TRUNKS) if is_bare else (*_TRUNKS, checked_out)
    branches = local | tracked
    trunk = next((name for name in (default, *guesses) if name in branches), None)

    *commits, head = _commits(git, [*(row[0] for row in tags.values()), "HEAD"])
    tips = [
        Tip(name, row[0], True, ahead=local[name][0] if name in local and local[name][0] != row[0] else None)
        for name, row in sorted(branches.items(), key=lambda pair: (pair[0] != trunk, pair[0]))
        if name == trunk or _LONG_LIVED.fullmatch(name)
    ]
    if not trunk and is_fork and tracked:
        name = min(tracked)
        tips = [Tip(name, tracked[name][0], True), *(tip for tip in tips if tip.name != name)]
    elif not trunk:
        if not head:
            raise Unreadable("it is a git clone with no commits")
        tips.insert(0, Tip("HEAD", head, True))
    return remote, tips + [
        Tip(name, commit, False, seconds_in(row[3]), is_followed=not is_fork and version_of(name) is not None)
        for (name, row), commit in zip(tags.items(), commits, strict=True)
        if commit
    ]


def _commits(git: Git, names: list[str]) -> list[str | None]:
    """A tag may point at another tag, or at no commit at all."""
    lines = git.lines("cat-file", "--batch-check=%(objectname)", given=(f"{name}^{{commit}}" for name in names))
    return [None if " " in line else line for line in lines]
