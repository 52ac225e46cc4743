"""Small repositories, made with real git in the ways that projects land PRs."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

from tests.builders import write

URL = "https://github.com/acme/relay.git"
_ALONE = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_GITHUB = {"GIT_COMMITTER_NAME": "GitHub", "GIT_COMMITTER_EMAIL": "noreply@github.com"}


class Repo:
    """Each command runs an hour after the one before, from 2024-01-10 on."""

    def __init__(self, path):
        self.path, self.now = path, datetime(2024, 1, 10, tzinfo=UTC)

    @classmethod
    def new(cls, path, url=URL, *options):
        path.mkdir(parents=True, exist_ok=True)
        repo = cls(path)
        repo.git("init", "--initial-branch=main", *options)
        if url:
            repo.git("remote", "add", "origin", url)
        repo.commit(f"Start {path.name}", "README.md")
        return repo

    def git(self, *arguments, **variables):
        self.now += timedelta(hours=1)
        person = {"NAME": "Ada Okafor", "EMAIL": "ada@example.org", "DATE": self.now.isoformat()}
        signed = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
        others = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        environment = others | _ALONE | signed | variables
        done = subprocess.run(["git", *map(str, arguments)], cwd=self.path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def sha(self, name="HEAD"):
        return self.git("rev-parse", f"{name}^{{commit}}")

    def commit(self, message, *files, **variables):
        for name in files or [f"src/m{self.now:%j%H}.c"]:
            write(self.path, name, f"/* {self.now} */\n")
        self.git("add", "--all")
        self.git("commit", "--message", message, **variables)
        return self.sha()

    def squash(self, message, *files, login="dev-a"):
        return self.commit(message, *files, GIT_AUTHOR_EMAIL=f"7+{login}@users.noreply.github.com", **_GITHUB)

    def change(self, message, files, **variables):
        """Each file gets its text, or is deleted for None."""
        for name, text in files.items():
            (self.path / name).unlink() if text is None else write(self.path, name, text)
        self.git("add", "--all")
        self.git("commit", "--message", message, **variables)
        return self.sha()

    def branch_off(self, *subjects, name="topic"):
        """Commits on a branch of their own. Returns their hashes, back on the branch that they left."""
        self.git("checkout", "-B", name)
        shas = [self.commit(subject) for subject in subjects]
        self.git("checkout", "-")
        return shas

    def merge(self, message, name="topic"):
        self.git("merge", "--no-ff", "--message", message, name)
        self.git("branch", "--delete", name)
        return self.sha()

    def pick(self, *arguments, message=None):
        self.git("cherry-pick", *arguments)
        return self._reworded(message)

    def revert(self, *arguments, message=None):
        self.git("revert", "--no-edit", *arguments)
        return self._reworded(message)

    def _reworded(self, subject):
        if subject:
            self.git("commit", "--amend", "--message", subject, "--message", self.git("log", "-1", "--format=%b"))
        return self.sha()

    def tag(self, name, *more):
        self.git("tag", "--force", "--annotate", "--message", name, name, *more)

    def clone(self, path, *options, url=URL):
        """With `url=None` it goes on following this repository."""
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", *options, self.path.as_uri(), path)
        cloned = Repo(path)
        if url:
            cloned.git("remote", "set-url", "origin", url)
        return cloned
