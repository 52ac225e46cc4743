"""Limits, outages and bad input."""

import time

import httpx
import pytest

from prcite_index.errors import PrciteError
from prcite_index.sources.github.addresses import repository_named
from tests.github_stand_in import TOKEN, Fails, hour, remark

SECONDARY = "You have exceeded a secondary rate limit."
PRIMARY = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}]}
GAVE_UP = "Something went wrong while executing your query. This may be the result of a timeout."


def answer_with(github, *responses, after=2):
    """The next responses, once `after` requests have passed."""
    waiting = list(responses)
    github.fault = lambda _: waiting.pop(0) if waiting and len(github.requests) > after else None


def spent(seconds):
    return {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + seconds)}


def raising(error):
    def fault(_variables):
        raise error

    return fault


@pytest.mark.parametrize("status", [200, 403])
def test_the_primary_limit_is_waited_out(github, relay, data, status, caplog):
    github.pull(relay, 1)
    answer_with(github, httpx.Response(status, json=PRIMARY, headers=spent(1800)))
    assert data.sync().counts == {"new": 1}
    assert github.sleeps == [pytest.approx(1800, abs=300)] and "Waiting until" in caplog.text


@pytest.mark.parametrize(
    ("status", "body", "headers", "waits"),
    [
        (403, {"message": SECONDARY}, {"retry-after": "30"}, [30, 30, 30]),
        (429, {}, {"retry-after": "30"}, [30, 30, 30]),
        (200, {"errors": [{"message": SECONDARY}]}, {"retry-after": "30"}, [30, 30, 30]),
        (403, {"message": SECONDARY}, {"x-ratelimit-reset": "1"}, [60, 120, 240]),
        (200, {"errors": [{"message": SECONDARY}]}, {"x-ratelimit-reset": "1"}, [60, 120, 240]),
        (429, {}, {"retry-after": "Wed, 21 Oct 2026 07:28:00 GMT"}, [60, 120, 240]),
        pytest.param(200, PRIMARY, {"x-ratelimit-reset": "1"}, [1, 4, 16], id="clocks-differ"),
    ],
)
def test_a_limit_is_waited_out_as_github_says_or_for_ever_longer(github, relay, data, status, body, headers, waits):
    github.pull(relay, 1)
    answer_with(github, *(httpx.Response(status, json=body, headers=headers) for _ in waits))
    assert data.sync().counts == {"new": 1}
    assert github.sleeps == waits


def test_a_limit_that_outlasts_the_callers_patience_ends_the_run_and_keeps_what_came(github, relay, data):
    for number in range(1, 31):
        github.pull(relay, number)
    answer_with(github, httpx.Response(200, json=PRIMARY, headers=spent(1800)), after=3)
    with pytest.raises(PrciteError, match=r"rate limit for GITHUB_TOKEN is used up. Sync again after \d\d:"):
        data.sync(api=github.api(longest_wait=60))
    assert (len(data.numbers), github.sleeps) == (20, [])
    assert data.sync().counts == {"new": 10}


@pytest.mark.parametrize(
    "too_heavy",
    [
        lambda _: httpx.Response(502, html="<h1>Bad Gateway</h1>"),
        lambda _: httpx.Response(504, json={"message": "We couldn't respond in time."}),
        lambda _: httpx.Response(200, json={"data": None, "errors": [{"message": GAVE_UP}]}),
        lambda _: httpx.Response(
            200, json={"data": {}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED", "message": ""}]}
        ),
        lambda _: httpx.Response(200, text='{"data": {"no', headers={"content-type": "application/json"}),
        raising(httpx.ReadTimeout("timed out")),
    ],
)
def test_pages_shrink_until_github_manages_them(github, relay, data, too_heavy):
    for number in range(1, 13):
        github.pull(relay, number, comments=[remark("rev-a", f"Point {n}", f"issuecomment-{n}") for n in range(110)])
    github.fault = lambda sent: too_heavy(sent) if len(sent.get("ids") or range(sent.get("first", 1))) > 7 else None
    assert data.sync().counts == {"new": 12}
    assert [sent["variables"]["first"] for sent in github.requests[1:6]] == [100, 50, 25, 12, 6]
    assert {len(data.pull(number).comments) for number in data.numbers} == {110}


def test_pages_grow_back_after_one_heavy_pr_which_comes_in_small_pieces(github, relay, data):
    pulls = [github.pull(relay, number) for number in range(1, 100)]
    pulls[-1]["files"] = [{"path": f"f{n}"} for n in range(50)]
    github.fault = lambda sent: pulls[-1]["id"] in sent.get("ids", ()) and sent["first"] > 10 and httpx.Response(502)
    assert data.sync().counts == {"new": 99}
    assert len(data.pull(99).files) == 50 and len(github.requests[-3]["variables"]["ids"]) == 8


def test_one_pr_that_always_fails_does_not_hold_up_the_rest(github, relay, data):
    pulls = [github.pull(relay, number) for number in (1, 2, 3)]
    github.fault = lambda sent: pulls[1]["id"] in sent.get("ids", ()) and httpx.Response(502)
    assert (data.sync().missing, data.numbers) == ((2,), [1, 3])


def test_a_list_whose_rest_fails_is_kept_as_partial_and_completed_later(github, relay, data):
    pull = github.pull(relay, 1, files=[{"path": f"f{n}"} for n in range(150)])
    github.fault = lambda sent: sent.get("id") == pull["id"] and httpx.Response(502)
    data.sync()
    assert len(data.pull(1).files) == 100 and "files" not in data.pull(1).complete
    github.fault = lambda _: None
    data.sync()
    assert len(data.pull(1).files) == 150 and "files" in data.pull(1).complete


def test_when_every_pr_fails_the_run_ends_early_and_the_next_leaves_no_gap(github, relay, data):
    for number in range(1, 41):
        github.pull(relay, number)
    github.fault = lambda sent: "ids" in sent and httpx.Response(502)
    with pytest.raises(PrciteError, match="fails to give the PRs"):
        data.sync()
    assert len(github.requests) < 25
    github.fault = lambda _: None
    assert data.sync().counts == {"new": 40}


def test_a_short_outage_is_ridden_out_and_every_request_has_a_timeout(github, relay, data):
    github.pull(relay, 1)
    answer_with(github, httpx.Response(503), httpx.Response(500))
    timeouts, respond = [], github.respond
    github.respond = lambda request: timeouts.extend(request.extensions["timeout"].values()) or respond(request)
    assert data.sync().counts == {"new": 1}
    assert timeouts and all(timeouts)


SCOPES = {"errors": [{"type": "INSUFFICIENT_SCOPES", "message": "It needs the scope repo."}]}
BAD_INPUT = {
    "no token": ({"token": None}, None, "needs a token.*Set GITHUB_TOKEN"),
    "blank token": ({"token": " \n"}, None, "needs a token.*Set GITHUB_TOKEN"),
    "wrong token": ({"token": f"x{TOKEN}"}, None, "wrong or has expired. Set a new GITHUB_TOKEN"),
    "broken token": ({"token": f"{TOKEN}\n{TOKEN}é"}, None, "GITHUB_TOKEN holds a space"),
    "no scope": ({}, lambda _: httpx.Response(200, json=SCOPES), "scope repo.*Let GITHUB_TOKEN read"),
    "echoed token": ({}, lambda _: httpx.Response(403, json={"message": f"No\n\x1b{TOKEN}"}), r"\(No \[token\]\)"),
    "no network": ({}, raising(httpx.ConnectError("Name not known")), "Cannot reach 127.0.0.1.*Check the network"),
    "unknown CA": ({}, raising(httpx.ConnectError("[SSL: CERTIFICATE_VERIFY_FAILED]")), "SSL_CERT_FILE"),
    "outage": ({}, lambda _: httpx.Response(502), "HTTP 502.*again later"),
    "endless limit": ({}, lambda _: httpx.Response(429), "rate limit"),
    "wrong path": ({}, lambda _: httpx.Response(404), "does not answer as GitHub.*PRCITE_GITHUB_API"),
    "a login page": ({}, lambda _: httpx.Response(200, html="<p>Sign in"), "does not answer as GitHub"),
    "other JSON": ({}, lambda _: httpx.Response(200, json={"data": {"repository": 1}}), "does not answer as GitHub"),
    "old server": ({}, lambda _: httpx.Response(200, json={"errors": [{"message": "No field x"}]}), "No field x"),
    "plain http": ({"url": "http://git.acme.test/api"}, None, "unencrypted.*https://"),
    "no URL": ({"url": "git.acme.test"}, None, "PRCITE_GITHUB_API must be a plain URL"),
    "token in URL": ({"url": f"https://me:{TOKEN}@git.acme.test"}, None, "PRCITE_GITHUB_API must be a plain URL"),
}


@pytest.mark.parametrize(("settings", "fault", "says"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_a_failure_is_one_line_with_its_remedy_and_loses_nothing(github, relay, data, settings, fault, says, caplog):
    caplog.set_level("DEBUG")
    github.pull(relay, 1)
    data.sync()
    pull, synced_at = data.pull(1), data.status.synced_at
    github.pull(relay, 2)
    github.fault = fault or github.fault
    with pytest.raises(PrciteError, match=says) as raised:
        data.sync(api=github.api(**settings))
    assert str(raised.value).isprintable() and TOKEN not in f"{raised.value} {caplog.text} {github.api()}"
    assert (data.pull(1), data.status.synced_at, data.status.failure.message) == (pull, synced_at, str(raised.value))
    github.fault = lambda _: None
    assert data.sync().counts == {"new": 1} and data.status.failure is None


@pytest.mark.parametrize("name", ["acme/dock", "acme/rate-limit", "acme/timeout"])
def test_an_unknown_repository_is_named(github, data, name):
    github.names[name] = Fails("NOT_FOUND", f"Could not resolve to a Repository with the name '{name}'.")
    with pytest.raises(PrciteError, match=f"{name} was not found.*GITHUB_TOKEN"):
        data.sync(name)
    assert (data.status.name, data.status.key, data.status.synced_at) == (name, None, None)


def test_a_token_that_may_not_list_prs_is_blamed(github, relay, data):
    relay["pullRequests"] = Fails("FORBIDDEN", "Resource not accessible by personal access token")
    with pytest.raises(PrciteError, match="Let GITHUB_TOKEN read the repository and its pull requests"):
        data.sync()


def test_a_token_with_a_line_break_after_it_works(github, relay, data):
    github.pull(relay, 1, updatedAt=hour(3))
    assert data.sync(api=github.api(token=f"{TOKEN}\r\n")).counts == {"new": 1}


@pytest.mark.parametrize("status", [301, 307])
def test_a_redirect_is_not_followed(github, relay, data, status):
    answer_with(github, httpx.Response(status, headers={"location": "https://other.test/graphql?key=1"}), after=0)
    with pytest.raises(PrciteError, match=r"redirects to https://other.test/graphql, where the token is not sent"):
        data.sync()
    assert len(github.requests) == 1


def test_the_token_is_not_sent_for_a_url_on_another_host(github, relay, data):
    with pytest.raises(PrciteError, match=r"Set PRCITE_GITHUB_API=https://git.acme.test/api,"):
        data.sync("https://git.acme.test/acme/relay", github.api("https://api.other.test"))
    assert github.requests == []


@pytest.mark.parametrize(
    ("text", "name", "host"),
    [
        ("acme/relay", "acme/relay", None),
        ("acme/relay.js/", "acme/relay.js", None),
        ("github.com/acme/relay", "acme/relay", "github.com"),
        ("https://www.GitHub.com/acme/relay.git", "acme/relay", "github.com"),
        ("https://github.com/acme/relay.github.io/pull/12#top", "acme/relay.github.io", "github.com"),
        ("https://git:8443/acme/relay?tab=readme", "acme/relay", "git"),
    ],
)
def test_a_repository_is_named_or_linked(text, name, host):
    assert repository_named(text) == (name, host)


@pytest.mark.parametrize("text", ["", "relay", "acme/relay/x", "acme/relay#12", "https://github.com/acme", 'a/b") {'])
def test_anything_else_is_no_repository(text):
    with pytest.raises(PrciteError, match="OWNER/NAME"):
        repository_named(text)
