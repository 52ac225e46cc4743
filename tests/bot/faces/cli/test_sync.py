"""`prcite sync`, over real HTTP on loopback."""

import json
import os
import socket

import pytest

from tests.github_stand_in import TOKEN, Fails, GitHub, remark


@pytest.fixture(autouse=True)
def github(monkeypatch):
    github = GitHub()
    relay = github.repository()
    github.pull(
        relay, 12, title="Retry on timeout", reviews=[remark("rev-a", "", "pullrequestreview-5", state="APPROVED")]
    )
    github.pull(relay, 60)
    with github.on_loopback() as url:
        monkeypatch.setenv("PRCITE_GITHUB_API", url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield github


@pytest.mark.slow
def test_it_syncs_embeds_and_answers_with_a_link_to_the_review(prcite):
    assert prcite("sync", "https://github.com/acme/relay").stdout.startswith("acme/relay: fetched 2 PRs; 2 new,")
    assert json.loads(prcite("status", "--json").stdout)["vectors"] == 2
    citation = json.loads(prcite("ask", "who approved #12?", "--json").stdout)["citations"][0]
    assert citation["source"] == "GitHub API"
    assert citation["url"] == "https://github.com/acme/relay/pull/12#pullrequestreview-5"


def test_since_and_no_vectors_limit_the_work(prcite):
    assert prcite("sync", "acme/relay", "--since", "2024-01-02", "--no-vectors").exit_code == 0
    status = json.loads(prcite("status", "--json").stdout)
    assert (status["pull_requests"], status["vectors"]) == (1, 0)


def test_it_tells_of_a_rename_of_no_change_and_of_what_is_missing(prcite, github):
    relay = github.names["acme/relay"]
    prcite("sync", "acme/relay", "--no-vectors")
    github.rename(relay, "acme/courier")
    assert prcite("sync", "acme/relay", "--no-vectors").stdout.splitlines() == [
        "acme/relay is now acme/courier. Both names work.",
        "acme/courier: no PR is new or changed.",
    ]
    github.pull(relay, 61, fails=Fails())
    assert "failed to give 1 PR (#61)" in prcite("sync", "acme/relay", "--no-vectors").stderr


@pytest.mark.parametrize(
    ("name", "token", "says"),
    [
        ("acme/relay", "", "GITHUB_TOKEN"),
        ("acme/relay", "expired-one", "GITHUB_TOKEN"),
        ("acme/dock", TOKEN, "acme/dock"),
    ],
)
def test_bad_input_exits_with_one_line(prcite, monkeypatch, name, token, says):
    monkeypatch.setenv("GITHUB_TOKEN", token)
    result = prcite("sync", name)
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and says in line and not (token and token in line)


@pytest.mark.slow
def test_no_network_exits_with_one_line(prcite, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("PRCITE_GITHUB_API", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        result = prcite("sync", "acme/relay")
    (line,) = result.output.splitlines()
    assert result.exit_code == 1 and "Check the network" in line


def test_a_proxy_never_sees_the_token_in_plain_http(prcite, monkeypatch, github):
    with (proxy := GitHub()).on_loopback() as url:
        for name, value in {"http_proxy": url, "all_proxy": url, "no_proxy": ""}.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.upper(), value)
        assert prcite("sync", "acme/relay", "--no-vectors").exit_code == 0
    assert github.requests and not proxy.requests


@pytest.mark.parametrize(
    "words", [["relay"], ["acme/relay", "--since", "May"], ["acme/relay", "--since", "2999-01-01"]]
)
def test_wrong_usage_sends_nothing(prcite, github, words):
    assert (prcite("sync", *words).exit_code, github.requests) == (2, [])


def test_a_missing_file_of_certificates_is_not_blamed_on_the_index(prcite, monkeypatch, tmp_path):
    monkeypatch.setenv("PRCITE_GITHUB_API", os.environ["PRCITE_GITHUB_API"].replace("http:", "https:"))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    result = prcite("sync", "acme/relay")
    assert result.exit_code == 1 and "Check SSL_CERT_FILE" in result.stderr


def test_it_tells_of_issues_apart_from_prs(prcite, github):
    relay = github.names["acme/relay"]
    github.issue(relay, 7)
    github.issue(relay, 8, fails=Fails())
    told = prcite("sync", "acme/relay", "--no-vectors")
    assert "acme/relay: fetched 1 issue; 1 new," in told.stdout and "failed to give 1 issue (#8)" in told.stderr
    assert json.loads(prcite("status", "--json").stdout)["pull_requests"] == 2
    relay["issues"] = Fails("FORBIDDEN", "Resource not accessible by personal access token")
    told = prcite("sync", "acme/relay", "--no-vectors")
    assert (told.exit_code, "issues are left out, since GITHUB_TOKEN may not" in told.stdout) == (0, True)


def test_issues_that_are_turned_off_are_not_fetched(prcite, github, monkeypatch):
    github.issue(github.names["acme/relay"], 7)
    monkeypatch.setenv("PRCITE_ISSUES", "false")
    assert "issue" not in prcite("sync", "acme/relay", "--no-vectors").stdout
    monkeypatch.delenv("PRCITE_ISSUES")
    assert json.loads(prcite("status", "--json").stdout)["issues"] == 0
