"""Where in Discord each repository may be shown. Only the host's settings and the dumps have a say in it."""

from collections.abc import Collection, Iterator, Sequence

from prcite_bot.settings import Settings
from prcite_index.store.catalog import Repository, Scope


def _names(repository: Repository) -> set[str]:
    """A rule outlasts a rename."""
    keys = (repository.key, *repository.former_keys)
    return {name for key in keys for name in (key, key.partition("/")[2])} if repository.key else {"unknown"}


def _places(settings: Settings, repository: Repository) -> frozenset[int] | None:
    """The channels and servers that may see it; None for all. Where two rules name it, both must allow a place."""
    rules = [settings.access[name] for name in _names(repository) if name in settings.access]
    if limits := [rule for rule in rules if rule != "everywhere"]:
        return frozenset.intersection(*limits)
    return frozenset() if repository.is_private and not rules else None


def scope_at(settings: Settings, place: Collection[int], repositories: Sequence[Repository]) -> Scope:
    """`place` is a channel with its parent and its server, or empty for a direct message."""
    limits = {repository.key: _places(settings, repository) for repository in repositories}
    visible = frozenset(key for key, places in limits.items() if places is None or not places.isdisjoint(place))
    return None if len(visible) == len(repositories) else visible


def restriction(settings: Settings, repository: Repository) -> str | None:
    if (places := _places(settings, repository)) is None:
        return None
    return f"shown in Discord only in {', '.join(map(str, sorted(places)))}" if places else "shown nowhere in Discord"


def access_notes(settings: Settings, repositories: Sequence[Repository]) -> Iterator[str]:
    """What the host may not expect."""
    for repository in repositories:
        if repository.is_private and _names(repository).isdisjoint(settings.access):
            name = repository.name or "unknown"
            yield (
                f"{repository.name or 'A PR of no known repository'} is private, so it is shown nowhere in Discord."
                f' To show it, name its channels in the settings: access."{name}" = [CHANNEL_ID]'
            )
    for name in sorted(set(settings.access).difference(*map(_names, repositories))):
        yield f"The setting access names {name}, which is not in the index. Check the spelling."
