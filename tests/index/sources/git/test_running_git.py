"""Nothing that a clone configures is run, whether it is read or fetched."""

import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from prcite_index import PrciteError, parse
from prcite_index.sources.git.fetching import fetch
from tests.builders import index, read, write
from tests.repos import Repo

COMMANDS = """core.fsmonitor core.pager core.editor core.sshCommand core.gitProxy core.askPass core.alternateRefsCommand
    diff.external diff.x.textconv diff.x.command filter.x.clean filter.x.smudge gpg.program credential.helper
    remote.origin.uploadpack""".split()  # noqa: SIM905
HOOKS = ("reference-transaction", "post-index-change", "pre-auto-gc", "post-checkout")


def rig(clone, folder):
    """Returns the file that any of the clone's commands and hooks would make."""
    git_dir = clone.git("rev-parse", "--absolute-git-dir")
    script = f"#!/bin/sh\ntouch '{folder}/ran'\n"
    for path in [write(folder, "command", script), *(write(folder, f"{git_dir}/hooks/{n}", script) for n in HOOKS)]:
        path.chmod(0o755)
    write(folder, f"{git_dir}/info/attributes", "* diff=x filter=x\n")
    for key, value in [("log.showSignature", "true"), *((key, folder / "command") for key in COMMANDS)]:
        clone.git("config", key, value)
    return folder / "ran"


def objects(clone):
    return sorted((clone.path / clone.git("rev-parse", "--git-path", "objects")).rglob("*"))


def numbers(clone):
    return [record["number"] for record in parse(clone.path)]


@pytest.fixture
def silent_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.mark.parametrize("options", [[], ["--bare", "--filter=blob:none"]])
def test_no_command_and_no_hook_runs(repo, tmp_path, data, options):
    repo.squash("Retry on timeout (#12)")
    clone = repo.clone(tmp_path / "copy", *options, url=None)
    ran = rig(clone, tmp_path)
    repo.squash("Close the pool (#13)")
    assert fetch(clone.path)
    assert len(index(data, clone.path).ids) == 2
    assert not ran.exists()
    subprocess.run(["git", "fetch"], cwd=clone.path, capture_output=True)
    assert ran.exists()


def test_a_partial_clone_never_fetches_what_it_lacks(repo, tmp_path):
    repo.squash("Retry on timeout (#12)", "a.c")
    repo.git("mv", "a.c", "b.c")
    repo.squash("Rename it (#13)", "b.c")
    for filtered in ("blob:none", "tree:0"):
        clone = repo.clone(tmp_path / filtered[:4], "--bare", f"--filter={filtered}", url=None)
        clone.git("config", "remote.origin.partialclonefilter", "blob:none")  # so that the trees are asked for
        clone.git("config", "protocol.file.allow", "always")
        before = objects(clone)
        pulls, skipped = read(clone.path)
        assert (len(pulls), len(skipped)) == ((2, 0) if filtered == "blob:none" else (0, 1))
        assert objects(clone) == before


def test_the_callers_git_variables_are_ignored(repo, tmp_path, monkeypatch):
    repo.squash("Retry on timeout (#12)")
    for name in ("GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    assert numbers(repo) == [12]


@pytest.mark.parametrize("options", [[], ["--bare"], ["--mirror"], ["--filter=blob:none", "--bare"], ["--depth=1"]])
def test_a_fetch_brings_branches_and_tags(repo, tmp_path, options):
    repo.commit("Prepare")
    repo.squash("Retry on timeout (#12)")
    repo.tag("v1.0")
    clone = repo.clone(tmp_path / "copy", *options, url=None)
    assert not fetch(clone.path)
    sha = repo.squash("Close the pool (#13)", "pool.c")
    repo.tag("v1.0")
    assert fetch(clone.path)
    assert (numbers(clone), clone.sha("v1.0"), (clone.path / "pool.c").exists()) == ([12, 13], sha, False)
    missing = "?" in clone.git("rev-list", "--objects", "--missing=print", "v1.0", "^v1.0~")
    assert missing == ("--filter=blob:none" in options)
    clone.git("fsck")


@pytest.mark.parametrize(("options", "tags"), [([], "mine"), (["--bare"], "mine"), (["--mirror"], "")])
def test_only_a_mirror_loses_what_its_remote_lacks(repo, tmp_path, options, tags):
    repo.git("branch", "old")
    clone = repo.clone(tmp_path / "copy", *options, url=None)
    clone.git("tag", "mine")
    repo.git("branch", "--delete", "old")
    fetch(clone.path)
    assert (clone.git("tag"), "origin/old" in clone.git("branch", "--all")) == (tags, False)


def test_a_fetch_that_fails_says_why(repo, tmp_path, monkeypatch, silent_server):
    def failure(path, **more):
        with pytest.raises(PrciteError) as raised:
            fetch(path, **more)
        return str(raised.value).removeprefix(f"Cannot fetch {path}: ")

    monkeypatch.setenv("no_proxy", "*")
    assert failure(tmp_path) == "it is no git clone."
    assert failure(Repo.new(tmp_path / "alone", None).path) == "it has no remote."
    for url, more, why in [
        (tmp_path / "nowhere", {}, "does not appear to be a git repository"),
        (f"ext::touch {tmp_path}/ran", {}, "transport 'ext' not allowed"),
        (f"http://{silent_server}/acme/relay", {"timeout": 0.5}, "it took longer than 0.5 s"),
    ]:
        repo.git("remote", "set-url", "origin", url)
        assert why in failure(repo.path, **more)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "git is not installed" in failure(repo.path)


def test_a_fetch_asks_for_no_password_and_shows_none(repo, monkeypatch, locked_server):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", "/dev/null")
    for credentials, why in [("", "prompts disabled"), ("dev-a:hunter2@", "Authentication failed")]:
        repo.git("remote", "set-url", "origin", f"http://{credentials}{locked_server}/acme/relay")
        with pytest.raises(PrciteError, match=why) as raised:
            fetch(repo.path)
        assert "hunter2" not in str(raised.value)


@pytest.fixture
def locked_server():
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()
