"""Where each repository may be shown. Only the host's settings and the dumps decide that."""

from collections.abc import Collection, Iterator, Sequence

from prcite_bot.settings import Rules, Settings
from prcite_index.store.catalog import Repository, Scope

_UNKNOWN = "unknown"
_MAY_BE_HIDDEN = "A PR of no known repository could belong to a restricted one, so it is"

Places = frozenset[int] | None  # channels and servers; None is everywhere


def _names(*keys: str) -> set[str]:
    return {name for key in keys for name in ((key, key.partition("/")[2]) if key else [_UNKNOWN])}


def _rule_names(rules: Rules, repository: Repository) -> set[str]:
    """The names in the rules that apply to it, its former names included."""
    return _names(repository.key, *repository.former_keys) & rules.keys()


def _common(limits: Collection[Places]) -> Places:
    narrow = [places for places in limits if places is not None]
    return frozenset.intersection(*narrow) if narrow else None


def _places(rules: Rules, names: Collection[str]) -> Places:
    return _common([rule for name in names if (rule := rules[name]) != "everywhere"])


def _limits(settings: Settings, repositories: Sequence[Repository]) -> dict[str, Places]:
    """Where each repository may be shown, by key.

    A PR with no repository could belong to a restricted one, so without a rule it shows only where all of them do.
    """
    rules, filed = settings.access, settings.file_limits
    limits: dict[str, Places] = {}
    for repository in repositories:
        own = _rule_names(rules, repository)
        granted = frozenset() if repository.is_private and not own else _places(rules, own)
        limits[repository.key] = _common([granted, _places(filed, _rule_names(filed, repository))])
    if _UNKNOWN in rules:
        limits[""] = _places(rules, [_UNKNOWN])
    else:
        limits[""] = _common([*limits.values(), _places(rules, rules), _places(filed, filed)])
    return limits


def scope_at(settings: Settings, place: Collection[int], repositories: Sequence[Repository]) -> Scope:
    """`place` is a channel with its parent and its server, or empty for a direct message."""
    limits = _limits(settings, repositories)
    visible = frozenset(key for key, places in limits.items() if places is None or not places.isdisjoint(place))
    return None if len(visible) == len(limits) else visible


def scope_over_http(settings: Settings, repositories: Sequence[Repository]) -> Scope:
    """For assistants: what is shown everywhere, and what the host names for them."""
    everywhere = scope_at(settings, (), repositories)
    return None if everywhere is None else everywhere | _named(settings.mcp_repos, repositories)


def kept_from_model(settings: Settings, repositories: Sequence[Repository]) -> set[str]:
    """The keys of what is private or restricted, wherever it is shown, unless the host names it for the model."""
    kept = {key for key, places in _limits(settings, repositories).items() if places is not None}
    kept |= {repository.key for repository in repositories if repository.is_private}
    return (kept | {""} if kept else kept) - _named(settings.llm_repos, repositories)


def _named(names: frozenset[str], repositories: Sequence[Repository]) -> set[str]:
    """By their present names only, since a former one may be another repository's by now."""
    return {repository.key for repository in repositories if _names(repository.key) & names}


def restriction(settings: Settings, key: str, repositories: Sequence[Repository]) -> str | None:
    if (places := _limits(settings, repositories)[key]) is None:
        return None
    return f"shown in Discord only in {', '.join(map(str, sorted(places)))}" if places else "shown nowhere in Discord"


def access_notes(settings: Settings, repositories: Sequence[Repository]) -> Iterator[str]:
    """Warnings of restrictions that the host did not set, and of rules with an old or unknown name."""
    rules = settings.file_limits | settings.access
    for repository in repositories:
        rule_names, rule = _rule_names(rules, repository), restriction(settings, repository.key, repositories)
        if rule and not rule_names:
            why = f"{repository.name} is private, so it is" if repository.name else _MAY_BE_HIDDEN
            setting = f'access."{repository.name or _UNKNOWN}" = [CHANNEL_ID]'
            yield f"{why} {rule}. To change that, name its channels in the settings: {setting}"
        elif repository.is_private and not _rule_names(settings.access, repository):
            yield f"{repository.name or _UNKNOWN} is {rule}: while PRCITE_ACCESS is set, only that can grant access."
        for name in sorted(rule_names - _names(repository.key)):
            yield f"The setting access names {name}, which is now {repository.name}. Put the new name in its place."
    for name in sorted(set(rules).difference(*(_rule_names(rules, one) for one in repositories))):
        yield f"The setting access names {name}, which is not in the index. Check the spelling."
