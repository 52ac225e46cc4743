"""Which tags are releases."""

import pytest

from prcite_index.model.history import Ref
from prcite_index.model.tags import Tags


def tags_of(*names):
    """Each is on a commit of its own, after the one before."""
    refs = [Ref(name, str(place), *[f"2024-01-{place + 1:02}"] * 2) for place, name in enumerate(names)]
    return Tags(refs, "relay", lambda sha: -1 << int(sha))


def names(tags):
    return [tag.name for tag in tags]


@pytest.mark.parametrize(
    "name",
    ["v1.2", "1.2.3", "v27", "release-1.2", "relay-1_2_3", "REL_1_2", "1.2.post1", "v1.2+b7", "1.2.Final"],
)
def test_a_release(name):
    assert names(tags_of(name).releases("")) == [name]


@pytest.mark.parametrize(
    "name",
    [
        "v1.2rc1",
        "1.2.0-beta.1",
        "21.5b0",
        "1.2.dev0",
        "v1.2-next",
        "nightly",
        "stable",
        "ciflow/trunk/7",
        "nightly-1.2",
    ],
)
def test_no_release(name):
    assert [tag.is_release for tag in tags_of(name).all] == [False]


def test_a_short_version_moves_if_it_holds_a_longer_one():
    assert names(tags_of("v1.2", "v1.2.1", "v1.3.0", "v1.3", "v1").releases("")) == ["v1.2", "v1.2.1", "v1.3.0"]


def test_the_latest_is_the_highest_and_not_the_newest():
    tags = tags_of("v1.9.0", "v1.10.0", "v1.9.1", "v2.0.0-rc1")
    assert (tags.latest("").name, tags.before(tags.latest("")).name) == ("v1.10.0", "v1.9.0")


@pytest.mark.parametrize(
    ("written", "meant"),
    [("1.2.0", ["v1.2"]), ("1.2", ["v1.2", "v1.2.1"]), ("1.2.2", []), ("2.0rc1", ["v2.0.0-rc.1"]), ("2.0", [])],
)
def test_how_people_write_them(written, meant):
    assert names(tags_of("v1.2", "v1.2.1", "v1.20", "cli@1.2.2", "v2.0.0-rc.1").named(written, "")) == meant


def test_a_monorepos_packages():
    packages = ["@acme/cli@1.0.0", "core/v1.0.0", "core/v1.1.0"]
    assert tags_of(*packages).families(["packages/cli/main.ts"]) == ["@acme/cli@"]
    assert tags_of(*packages).families(["README.md"]) == ["core/"]
    assert tags_of("v1.0", *packages).families(["core/main.go"]) == ["", "core/"]
