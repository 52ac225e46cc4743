"""What `index` and `status` say of clones."""

from collections.abc import Collection, Iterator
from typing import Any

from prcite_bot.present.wording import plural
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories


def clones_as_json(catalog: Catalog) -> list[dict[str, Any]]:
    return [
        {
            "path": history.path,
            "repo": history.name if history.repo_key else None,
            "releases": len(history.tags.releases(family)),
            "latest_release": latest.name if (latest := history.tags.latest(family)) else None,
            "shallow": history.summary.is_shallow,
            "as_of": history.summary.as_of[:10],
        }
        for history in histories(catalog)
        for family in history.tags.families()[:1]
    ]


def clone_lines(catalog: Catalog, paths: Collection[str] | None = None) -> Iterator[str]:
    """Of the clones at these paths, or of all."""
    for clone in clones_as_json(catalog):
        if paths is None or clone["path"] in paths:
            releases = f"{plural(clone['releases'], 'release')}, up to {clone['latest_release']}"
            named = f" of {clone['repo']}" if clone["repo"] else ""
            held = releases if clone["releases"] else "no release tags"
            yield f"Clone{named} in {clone['path']}: {held}; as of {clone['as_of']}."
            if clone["shallow"]:
                yield (
                    "Note: it is shallow, so it lacks older PRs and can't tell which release was the first to have one."
                    " `git fetch --unshallow --tags` completes it."
                )
