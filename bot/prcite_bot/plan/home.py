"""What a question leaves to the place where it is asked: its repository, under its present name, and "ready"."""

import re

from msgspec.structs import replace

from prcite_bot.plan.plans import Export, Identify, NotUnderstood, OfPulls, Plan, Search, Several
from prcite_index.query.expr import And, Between, Expr, Has, Is, Not, Or, Query, all_of, any_of, atoms
from prcite_index.query.lookup import Reference, in_repo
from prcite_index.store.catalog import Catalog, Repository

_EVERYWHERE = re.compile(
    r"\b(?:all|any|every|each|both|across)(?: of)?(?: the| our)? (?:repos?|repositor(?:y|ies))\b|\beverywhere\b", re.I
)
_NAME = r"[\w-]+(?:\.\w+)*"
# "Docs" and "api" are words too, so a name without its owner counts only where a repository would stand.
_PLACE = re.compile(
    rf"(?<![\w./-])({_NAME}/{_NAME})(?![\w./#-]*[/#]\d)|\b(?:in|from|repo:?) (?:the )?({_NAME})(?![\w/#-])"
    rf"|({_NAME})(?:'s)? (?:repo|repository|prs?|pull requests?|issues|#\d+)\b",
    re.I,
)


def default_among(key: str | None, catalog: Catalog) -> Repository | None:
    """None where it has no say: it is out of sight, or it is all there is."""
    repositories = catalog.repositories()
    named = (repository for repository in repositories if key and catalog.present_key(key) == repository.key)
    return next(named, None) if len(repositories) > 1 else None


def looks_elsewhere(text: str, home: Repository, catalog: Catalog) -> bool:
    places = [name for found in _PLACE.findall(text) for name in found if name and not in_repo(home.key, name)]
    is_named = any(in_repo(other.key, name) for other in catalog.repositories() for name in places)
    return is_named or bool(_EVERYWHERE.search(text))


def with_present_names(text: str, catalog: Catalog) -> str:
    """A former name may be an ordinary word, so without its owner it counts only before a number or after "in"."""
    repositories = catalog.repositories()
    for repository in (repository for repository in repositories if repository.former_keys):
        for _, owner, name in (key.split("/") for key in repository.former_keys if catalog.present_key(key) != key):
            is_taken = any(in_repo(other.key, name) for other in repositories)
            bare = (
                "" if is_taken else rf"|(?<![\w./-]){re.escape(name)}(?=#\d)|(?<=\bin ){re.escape(name)}(?![\w/-]|\.\w)"
            )
            pattern = rf"(?<![\w.-]){re.escape(f'{owner}/{name}')}(?![\w-]|\.\w){bare}"
            text = re.sub(pattern, repository.name or "", text, flags=re.I)
    return text


def settled(plan: Plan, home: Repository | None, catalog: Catalog) -> Plan:
    """With the default repository wherever the plan names none."""
    name = home.name if home else None
    match plan:
        case OfPulls(pulls):
            return replace(plan, pulls=tuple(_placed(reference, name, catalog) for reference in pulls))
        case Query() if name:
            return _within(plan, name)
        case NotUnderstood(partial=partial) if name:
            return replace(plan, partial=_within(partial, name))
        case Several(plans):
            return replace(plan, plans=tuple(settled(one, home, catalog) for one in plans))
        case Search() if home:
            return replace(plan, first_in=home.key)
    return plan


def with_acks(plan: Plan, wanted: int) -> Plan:
    """Where a server wants more than one ACK, so does "ready", unless the question names a number of its own."""
    if isinstance(plan, Several):
        return replace(plan, plans=tuple(with_acks(one, wanted) for one in plan.plans))
    if isinstance(plan, Identify) and plan.then:
        return replace(plan, then=with_acks(plan.then, wanted))
    if isinstance(plan, Export) and plan.query:
        return replace(plan, query=with_acks(plan.query, wanted))
    if wanted < 2 or not isinstance(plan, Query) or any(atom.field == "current-acks" for atom in atoms(plan.where)):
        return plan

    def stricter(expr: Expr) -> Expr:
        match expr:
            case And(items):
                return all_of(map(stricter, items))
            case Or(items):
                return any_of(map(stricter, items))
            case Not(item):
                return Not(stricter(item))
        return And((expr, Between("current-acks", wanted))) if expr == Has("is:ready") else expr

    return replace(plan, where=stricter(plan.where), part=plan.part and stricter(plan.part))


def _within(query: Query, name: str) -> Query:
    if any(atom.field == "repo" for expr in (query.where, *query.sides) for atom in atoms(expr)):
        return query
    return replace(query, where=all_of([query.where, Is("repo", name)]))


def _placed(reference: Reference, name: str | None, catalog: Catalog) -> Reference:
    if reference.repo:
        return replace(reference, repo=with_present_names(f"{reference.repo}#1", catalog).removesuffix("#1"))
    return reference if reference.kind == "key" else replace(reference, repo=name)
