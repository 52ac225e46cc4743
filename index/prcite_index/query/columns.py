"""Where a field's values are kept, and the SQL that tests them. A test gives 1, 0, or NULL for unknown."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from prcite_index.model.history import Tie
from prcite_index.model.links import Kind
from prcite_index.model.text import CJK
from prcite_index.query import spans
from prcite_index.query.expr import Atom, Between, Has, Is, Versus
from prcite_index.query.links import links_from, links_to
from prcite_index.query.lookup import pull_written
from prcite_index.store import schema
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories
from prcite_index.store.sql import ANY, WITH_TERMS, Clause, among, path_needle, text_match
from prcite_index.store.terms import LINK_TERMS, Term, carried_bit

NEVER = "0"
ENDED = "CASE WHEN outcome IN ('open', 'draft') THEN '~' ELSE coalesce(merged_at, closed_at) END"

_TIES = {Kind.BACKPORT: Tie.PICKS, Kind.REVERT: Tie.REVERTS}
_WANTS_A_BACKPORT = re.compile(r"(?!.*(?:done|backported)).*(?:backport|cherry.pick)", re.I)
_OTHER_IS_OPEN = "other.outcome IN ('open', 'draft')"
_DAYS = {"created": "created_at", "merged": "merged_at", "closed": "closed_at", "updated": "updated_at"}


def carries(name: str) -> str:
    return f"(carried & {carried_bit(name)} != 0)"


def _true_or_unknown(test: str, known: str) -> str:
    return f"CASE WHEN {test} THEN 1 WHEN {known} THEN 0 END"


def login_spellings(login: str) -> list[str]:
    """One app is `dependabot[bot]` to REST, `app/dependabot` to `gh` and `dependabot` to GraphQL."""
    name = login.removeprefix("app/").removesuffix("[bot]")
    return [name, f"{name}[bot]", f"app/{name}"]


class Seek(NamedTuple):
    """What a test gives for every PR, found through an index."""

    true: Clause  # selects their ids
    unknown: str = NEVER  # SQL for those of the others of which the data cannot tell, whatever the value


def _rows_where(test: Clause) -> Clause:
    return Clause(f"SELECT id FROM pulls WHERE {test.sql}", test.parameters)


@dataclass(frozen=True)
class Terms:
    """Values in the table of terms. Groups go by the first kind."""

    kinds: tuple[Term, ...]
    known: str  # SQL for when a missing term means that there is none
    spellings: Callable[[str], list[str]] = lambda value: [value]

    @property
    def unknown(self) -> str:
        return f"({self.known}) IS NOT TRUE"

    def test(self, atom: Atom, scope: Catalog) -> Clause:
        holders = self._holders(atom, scope)
        return Clause(
            _true_or_unknown(f"EXISTS ({holders.sql} AND pull_id = pulls.id)", self.known), holders.parameters
        )

    def seek(self, atom: Atom, scope: Catalog) -> Seek:
        return Seek(self._holders(atom, scope), self.unknown)

    def _holders(self, atom: Atom, scope: Catalog) -> Clause:
        match atom:
            case Is(value=path) if Term.PATH in self.kinds:
                matching = Clause("instr('./' || value || '/', ?)", [path_needle(path)])
            case Is(value=value):
                matching = Clause(f"value IN {ANY}", [json.dumps(self.spellings(value))])
            case Versus(pull=other):
                theirs = f"SELECT value FROM terms WHERE kind IN {ANY} AND pull_id = ?"
                matching = Clause(f"value IN ({theirs})", [json.dumps(self.kinds), pull_written(other, scope).id])
            case _:
                matching = Clause("1")
        holders = f"SELECT pull_id AS id FROM terms WHERE kind IN {ANY} AND {matching.sql}"
        return Clause(holders, [json.dumps(self.kinds), *matching.parameters])


@dataclass(frozen=True)
class Column:
    """One value, computed from a PR's row. `{now}` stands for the newest time in its repository's data."""

    sql: str
    absent: str = NEVER  # SQL for when NULL means that there is none, as for an open PR's merge date
    is_slow: bool = False  # it is tested last, on the PRs that are left

    def value(self, scope: Catalog) -> str:
        if "{now}" not in self.sql:
            return f"({self.sql})"
        quote = scope.db.quote
        cases = [f"WHEN {quote(repo.key)} THEN {quote(repo.as_of or '')}" for repo in scope.repositories()]
        return f"({self.sql.format(now=' '.join(['CASE repo_key', *cases, 'END']) if cases else 'NULL')})"

    def test(self, atom: Atom, scope: Catalog) -> Clause:
        test = self._comparison(atom, scope)
        if self.absent == NEVER:
            return test
        return Clause(f"coalesce({test.sql}, CASE WHEN {self.absent} THEN 0 END)", test.parameters)

    @property
    def has_index(self) -> bool:
        return self.sql in schema.RANGED

    def seek(self, atom: Between, scope: Catalog) -> Seek:
        unknown = f"+{self.sql} IS NULL AND ({self.absent}) IS NOT TRUE"
        return Seek(_rows_where(self._comparison(atom, scope)), unknown)

    def _comparison(self, atom: Atom, scope: Catalog) -> Clause:
        value = self.value(scope)
        match atom:
            case Between(low=str() | None as low, high=str() | None as high):
                return Clause(f"{value} BETWEEN ? AND ?", [low or "0", f"{high or '9999'}~"])  # "~" follows any time
            case Between(low=low, high=high):
                return Clause(f"{value} BETWEEN ? AND ?", [low or 0, 1 << 62 if high is None else high])
            case Versus(sign=sign, pull=other, theirs=day):
                theirs = f"SELECT {_DAYS[day] if day else value} FROM pulls WHERE id = ?"
                # Two times are equal when they fall on one day.
                days = f"substr({value}, 1, 10) = substr(({theirs}), 1, 10)"
                compared = days if sign == "=" and atom.field in _DAYS else f"{value} {sign} ({theirs})"
                return Clause(compared, [pull_written(other, scope).id])
            case _:
                return Clause(f"{value} != 0")


@dataclass(frozen=True)
class Computed:
    """A test of one value, or of none, that takes more than a comparison."""

    clause: Callable[[str, Catalog], Clause]

    def test(self, atom: Atom, scope: Catalog) -> Clause:
        return self.clause(_value_of(atom), scope)


@dataclass(frozen=True)
class Listed:
    """The same, where a query lists the PRs that pass."""

    listing: Callable[[str, Catalog], Seek]

    def test(self, atom: Atom, scope: Catalog) -> Clause:
        true, unknown = self.seek(atom, scope)
        return Clause(_true_or_unknown(f"pulls.id IN ({true.sql})", f"NOT ({unknown})"), true.parameters)

    def seek(self, atom: Atom, scope: Catalog) -> Seek:
        return self.listing(_value_of(atom), scope)


def _value_of(atom: Atom) -> str:
    assert isinstance(atom, Is | Has)
    return atom.value if isinstance(atom, Is) else ""


Source = Terms | Column | Computed | Listed


def people(known: str, *kinds: Term) -> Terms:
    return Terms(kinds, known, login_spellings)


def words_in(columns: str) -> Listed:
    return Listed(lambda words, _: Seek(_rows_where(text_match([words], columns))))


def _glob(text: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", text)


def title_holds(words: str, _: Catalog) -> Clause:
    """At the start of a word: "fuzz" is in "fuzzer", but "ui" is not in "build"."""
    if CJK.match(words):  # which is written without spaces
        return Clause("instr(title, ?) > 0", [words])
    # LIKE is far quicker, and rules out most titles.
    exact = "' ' || lower(title) GLOB '*[^a-z0-9]' || lower(?) || '*'"
    return Clause(f"CASE title LIKE ? WHEN 1 THEN {exact} WHEN 0 THEN 0 END", [f"%{words}%", _glob(words)])


def title_starts(words: str, _: Catalog) -> Clause:
    return Clause("lower(title) GLOB lower(?) || '*'", [_glob(words)])


def mentions(login: str, _: Catalog) -> Clause:
    named = text_match([login], "description discussion")
    text = "SELECT lower(description || ' ' || discussion || ' ') FROM texts WHERE texts.id = pulls.id"
    sql = f"CASE WHEN {named.sql} THEN ({text}) GLOB '*@' || lower(?) || '[^a-z0-9-]*' ELSE 0 END"
    return Clause(sql, [*named.parameters, _glob(login)])


def for_backport(_: str, scope: Catalog) -> Seek:
    """Some projects put such a label on the backport itself, which targets a numbered branch."""
    labels = [label for label in scope.values(Term.LABEL) if _WANTS_A_BACKPORT.match(label)]
    labelled = Terms((Term.LABEL,), carries("labels"), lambda _: labels).seek(Is("label", ""), scope)
    branches = [branch for branch in scope.values(Term.BASE) if re.search("[0-9]", branch)]
    numbered = Terms((Term.BASE,), NEVER, lambda _: branches).seek(Is("base", ""), scope).true
    others = f"{labelled.true.sql} AND +pull_id NOT IN ({numbered.sql})"
    return labelled._replace(true=Clause(others, [*labelled.true.parameters, *numbered.parameters]))


def with_a_pull(_: str, scope: Catalog) -> Clause:
    """An issue that some PR says it closes, or that names such a PR. Without the repository's PRs, few can be told."""
    closes = Clause("kind = ?", [Term.CLOSES])
    host = "substr(repo_key, 1, instr(repo_key, '/'))"
    key = f"CASE WHEN value LIKE '#%' THEN repo_key || value ELSE {host} || lower(value) END"
    named = [row[0] for row in scope.pulls.select(key, [closes, Clause("repo_key != ''")], joined=WITH_TERMS)]
    test = f"repo_key || '#' || number IN {ANY} OR id IN (SELECT pull_id FROM terms WHERE kind = '{Term.CLOSERS}')"
    known = [repo.key for repo in scope.repositories() if repo.key and repo.pull_requests]
    return Clause(_true_or_unknown(test, f"repo_key IN {ANY}"), [json.dumps(named), json.dumps(known)])


def in_repository(name: str, scope: Catalog) -> Clause:
    keys = [repo.key for repo in scope.repositories() if name.lower() in repo.names]
    return Clause(f"CASE WHEN repo_key != '' THEN repo_key IN {ANY} END", [json.dumps(keys)])


def open_on(day: str, _: Catalog) -> Clause:
    return Clause(f"(created_at < ? AND {ENDED} > ?)", [f"{day}~"] * 2)


def in_span(span: str, scope: Catalog) -> Clause:
    return among([*spans.resolve(span, scope).ids])


def on_trunk(_: str, scope: Catalog) -> Clause:
    aside = among([pull_id for history in histories(scope) for pull_id in history.pulls_off_trunk()])
    return Clause(f"NOT ({aside.sql})", aside.parameters)


@dataclass(frozen=True)
class Linked(Listed):
    kinds: tuple[Kind, ...]
    as_actor: bool  # the PRs that are tested do the replacing or the reverting

    @property
    def is_stored(self) -> bool:
        """Whether it can be asked with no other PR named."""
        return self.kinds[0] in _TIES


def linked(kinds: tuple[Kind, ...], as_actor: bool) -> Linked:
    def listing(written: str, scope: Catalog) -> Seek:
        if not written:
            return _any_link(kinds[0], as_actor, scope)
        other = pull_written(written, scope).pull
        links = (links_to if as_actor else links_from)(other, scope, kinds)
        ends = [end for link in links if (end := link.actor if as_actor else link.subject)]
        pairs = json.dumps([f"{end.repo_key}#{end.number}" for end in ends])
        numbers = json.dumps([end.number for end in ends])
        return Seek(_rows_where(Clause(f"number IN {ANY} AND repo_key || '#' || number IN {ANY}", [numbers, pairs])))

    return Linked(listing, kinds, as_actor)


def _ends(term: Term, end: str, condition: str = "1") -> str:
    """SQL for one end of each stored link: `own`, which states it, or `other`."""
    # A key finds one row, and a number one in each repository. But only with a repository does the key follow from it.
    by_key = "other.key = own.repo_key || '#' || value"
    by_number = "other.number = CASE own.repo_key WHEN '' THEN CAST(value AS INTEGER) END AND other.repo_key = ''"
    return (
        f"SELECT {end}.id AS id FROM terms CROSS JOIN pulls AS own ON own.id = pull_id LEFT JOIN pulls AS other"
        f" ON ({by_key} OR ({by_number})) AND NOT other.is_issue"
        f" WHERE kind = '{term}' AND {end}.id AND {condition}"
    )


def _any_link(kind: Kind, as_actor: bool, scope: Catalog) -> Seek:
    """A PR counts as reverted or backported only once that has landed."""
    if schema.is_outdated(scope.db):
        return Seek(_rows_where(Clause(NEVER)), "1")
    active, passive = LINK_TERMS[kind, False], LINK_TERMS[kind, True]
    pushed: list[int] = []
    if as_actor:
        ends = [_ends(active, "own"), _ends(passive, "other")]
    else:
        landed = "other.outcome = 'merged'" + (" OR other.id IS NULL" if kind is Kind.REVERT else "")
        ends = [_ends(active, "other", "own.outcome = 'merged'"), _ends(passive, "own", f"({landed})")]
        pushed = [pull_id for history in histories(scope) for pull_id in history.pulls_tied(_TIES[kind])]
    found = Clause(f"{' UNION ALL '.join(ends)} UNION ALL SELECT value FROM json_each(?)", [json.dumps(pushed)])
    return Seek(found, f"pulls.id IN (SELECT pull_id FROM terms WHERE kind = '{Term.UNLINKED}')")


def waiting_for_another() -> str:
    return f"pulls.id IN ({_ends(Term.DEPENDS_ON, 'own', _OTHER_IS_OPEN)})"
