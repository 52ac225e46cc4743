"""The remote that a clone follows, and the repository that it names."""

import re
from collections import defaultdict
from typing import NamedTuple

from prcite_index.model.record import GITHUB
from prcite_index.model.text import REPO
from prcite_index.sources.git.process import Git

_PREFERRED = ("upstream", "origin")  # in the clone of a fork, the PRs are upstream's
_URL = re.compile(
    rf"(?:(?:https?://(?:[^/]*@)?(?P<web>[\w.-]+(?::\d+)?)|(?:ssh|git|git\+ssh)://(?:[^/]*@)?(?P<ssh>[\w.-]+)(?::\d+)?)/"
    rf"|(?:[^/@]*@)?(?P<scp>[\w.-]{{2,}}):/?)(?P<repo>{REPO})/*"
)


class Address(NamedTuple):
    host: str
    repo: str

    @property
    def key(self) -> str:
        return f"{self.host}/{self.repo}".lower()


class Remote(NamedTuple):
    name: str
    url: str
    refspecs: tuple[str, ...]
    filter: str  # what a partial clone left out
    is_mirror: bool

    @property
    def address(self) -> Address | None:
        if not (found := _URL.fullmatch(self.url)):
            return None
        host = (found["web"] or found["ssh"] or found["scp"]).lower()
        # People with two accounts give ssh an alias such as "github-work" or "github.com-work".
        is_github = re.fullmatch(r"(?:www\.|ssh\.)?github\.com(?:[-_].*)?", host) or not (found["web"] or "." in host)
        return Address(GITHUB if is_github else host, found["repo"].removesuffix(".git"))


def remotes_of(git: Git) -> list[Remote]:
    """The one to follow comes first."""
    settings: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for entry in git.fields("config", "--local", "--list", "-z") if git.has_config() else ():
        key, _, value = entry.partition("\n")
        if named := re.fullmatch(r"remote\.(.+)\.(\w+)", key):
            settings[named[1]][named[2]].append(value)
    found = [
        Remote(name, of["url"][0], tuple(of["fetch"]), "".join(of["partialclonefilter"][-1:]), "true" in of["mirror"])
        for name, of in settings.items()
        if of["url"]
    ]
    return sorted(found, key=lambda remote: (*_PREFERRED, remote.name).index(remote.name))
