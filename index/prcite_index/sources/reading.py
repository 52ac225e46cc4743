"""From a file to its payloads, and from a payload to its record."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from prcite_index.derive.conventions import apply_conventions
from prcite_index.errors import NotAPullRequest, Unreadable
from prcite_index.model.record import PullRequest
from prcite_index.model.text import REPO, storable
from prcite_index.sources.containers import Unpacker
from prcite_index.sources.exports.csv_rows import why_no_export
from prcite_index.sources.exports.fields import read_export
from prcite_index.sources.exports.migration import Archive
from prcite_index.sources.formats import split_file
from prcite_index.sources.future import without_future
from prcite_index.sources.git.layout import place_of
from prcite_index.sources.git.pulls import read_landed
from prcite_index.sources.junk import JunkCount, refuse_endless_page
from prcite_index.sources.payload import CANNOT_READ, Payload, Skipped

_REPO_IN_PATH = re.compile(rf"(?:^|/)github\.com/({REPO})/")


def read_payloads(path: Path, on_position: Callable[[int], None] = lambda _: None) -> Iterator[Payload | Skipped]:
    """Yield the raw input of each PR in a file, and the reason for each part that holds none."""
    name = storable(path.name)
    found, archive = False, Archive(path)
    junk = JunkCount()  # each member of an archive has a count of its own too
    try:
        with path.open("rb") as file:
            for member in Unpacker(file).members(name):
                archive.is_broken |= isinstance(member, Skipped)
                if not isinstance(member, Skipped) and archive.takes(*member):
                    continue
                for item in [member] if isinstance(member, Skipped) else split_file(member[1], storable(member[0])):
                    found = True
                    junk.note(isinstance(item, Skipped))
                    archive.note(item)
                    yield item
                    on_position(file.tell() if file.seekable() else 0)
        archive.look_beside()
    except OSError as error:
        archive.is_broken = True
        yield Skipped(name, f"{CANNOT_READ}: {error.strerror or error}")
    except Unreadable as error:
        archive.is_broken = True
        yield Skipped(name, str(error))
    else:
        if not found:
            yield Skipped(name, "it holds no pull request")
    yield from archive.privacy()


def read_pull(payload: Payload) -> PullRequest | Skipped:
    """What one payload says, before other sightings are weighed."""
    try:
        refuse_endless_page(payload)
        match payload.kind:
            case "export":
                pull = read_export(json.loads(payload.text), payload.source)
            case "html":  # the readers of pages take a tenth of a second to import
                from prcite_index.sources.pages.html import read_html

                pull = read_html(payload.text, payload.source, payload.url)
            case "text":
                from prcite_index.sources.pages.text import read_text

                pull = read_text(payload.text, payload.source, payload.url)
            case "git":
                return without_future(read_landed(payload.text, payload.source))
    except NotAPullRequest as error:
        cause = why_no_export(payload.text, payload.source) if payload.kind == "text" and not payload.line else None
        return Skipped(payload.source, cause or str(error), payload.line)
    except Unreadable as error:
        return Skipped(payload.source, str(error), payload.line)
    return apply_conventions(without_future(pull))


def repo_in_path(path: Path, source: str) -> str | None:
    """The repository that a folder path such as `github.com/OWNER/NAME/` names, on disk or inside an archive."""
    named: list[str] = _REPO_IN_PATH.findall(f"{path.absolute().parent.as_posix()}/{source}")
    return named[-1] if named else None


def repo_of_clone(folder: Path) -> str | None:
    """Only a clone's own folder names it: one that lies among another repository's dumps is not that repository."""
    named = re.search(rf"/github\.com/({REPO})$", place_of(folder).as_posix().removesuffix(".git"))
    return named[1] if named else None


def with_repo(pull: PullRequest, hint: str | None) -> PullRequest:
    """A hint names the repository only for input that doesn't."""
    return pull if pull.repo or not hint else replace(pull, repo=hint)
