"""Turn statements into links between the PRs that a catalog can see."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from prcite_index.derive.conventions import split_title
from prcite_index.derive.links.mentions import mentions
from prcite_index.derive.links.statements import made, own_commits, reported
from prcite_index.derive.links.titles import title_name
from prcite_index.model.links import Kind, Name, Statement
from prcite_index.model.record import Fact, Outcome, PullRequest, value_of
from prcite_index.model.text import fingerprint, is_bot, same_commit
from prcite_index.store.catalog import Catalog, Entry
from prcite_index.store.terms import Term

_MOST_READ = 200
_MOST_NAMESAKES = 30
_WITHIN_A_REPOSITORY = frozenset({Kind.REVERT, Kind.RELAND, Kind.BACKPORT, Kind.STACK})  # a fork's revert is the fork's
_AFTERWARDS = frozenset({Kind.REVERT, Kind.RELAND, Kind.BLAME, Kind.FOLLOW_UP})


@dataclass(frozen=True)
class Link:
    """`actor` reverts, backports, blames or depends on `subject`. Either is None if it is no PR of the catalog."""

    kind: Kind
    actor: PullRequest | None
    subject: PullRequest | None
    statement: Statement
    partial: bool = False

    @property
    def holder(self) -> PullRequest:
        """The PR whose record holds the statement."""
        holder = self.subject if self.statement.passive else self.actor
        assert holder
        return holder

    @property
    def landed(self) -> bool:
        """Whether it took effect. With no actor to look at, only a revert is taken at the thread's word."""
        return self.actor.outcome is Outcome.MERGED if self.actor else self.kind is Kind.REVERT

    @property
    def branch(self) -> str | None:
        """The actor's branch, where that is not the subject's."""
        ours, theirs = (value_of(pull.base_branch) if pull else None for pull in (self.subject, self.actor))
        if self.kind in (Kind.BACKPORT, Kind.FAILED_BACKPORT):
            return theirs or self.statement.branch
        return theirs if ours and theirs != ours else None

    @property
    def at(self) -> str | None:
        if actor := self.actor:
            return value_of(actor.merged_at) or value_of(actor.created_at)
        return self.statement.remark.at if self.statement.remark else None


def links_to(pull: PullRequest, catalog: Catalog, kinds: Collection[Kind] = tuple(Kind)) -> list[Link]:
    """What was done to the PR, oldest first."""
    found = _links(pull, catalog, as_subject=True)
    return sorted((link for link in found if link.kind in kinds), key=lambda link: link.at or "9")


def links_from(pull: PullRequest, catalog: Catalog, kinds: Collection[Kind] = tuple(Kind)) -> list[Link]:
    """What the PR does to others."""
    return [link for link in _links(pull, catalog, as_subject=False) if link.kind in kinds]


def stated_by(pull: PullRequest, catalog: Catalog) -> list[Link]:
    """The links within its repository that the PR's own record states, either way."""
    links = _resolved(pull, made(pull), catalog, pull) + _resolved(pull, reported(pull), catalog, pull)
    return [link for link in links if all(is_beside(end, pull) for end in (link.actor, link.subject) if end)]


def keys_naming(pull: PullRequest) -> set[str]:
    return {name.key(pull.repo) for name in _names_of(pull)}


def backports(pull: PullRequest, catalog: Catalog) -> list[Link]:
    """Each has an `actor`, which may be open or abandoned: see `landed`."""
    return [link for link in links_to(pull, catalog, [Kind.BACKPORT]) if link.actor]


def landed_reverts(pull: PullRequest, catalog: Catalog) -> list[Link]:
    return [link for link in links_to(pull, catalog, [Kind.REVERT]) if link.landed]


def with_relands(links: list[Link], catalog: Catalog) -> list[Link]:
    """The links to a PR, and the reverts of its reverts, which reland it without naming it."""
    reverters = [link.actor for link in links if link.kind is Kind.REVERT and link.actor and link.landed]
    undone = (link for reverter in reverters for link in links_to(reverter, catalog, [Kind.REVERT]) if link.actor)
    found = _distinct([*links, *(replace(link, kind=Kind.RELAND) for link in undone)], as_subject=True)
    return sorted(found, key=lambda link: link.at or "9")


def mentioning(pull: PullRequest, catalog: Catalog) -> Iterator[tuple[PullRequest, Fact[str]]]:
    """The PRs whose description names this one, each with the first sentence that does."""
    key = Name("number", str(pull.number)).key(pull.repo)
    for other in _naming(pull, catalog, Term.NAMED):
        if other.description and (pull.repo or is_beside(pull, other)):
            found = mentions(other.description.value, other)
            naming = (mention.words for mention in found if any(name.key(other.repo) == key for name in mention.names))
            if words := next(naming, None):
                yield other, Fact(words, other.description.source)


def namesake(pull: PullRequest, catalog: Catalog) -> PullRequest | None:
    """For a closed PR, the later one that landed with the same title and author. People reopen work without a word."""
    author, title = value_of(pull.author), title_name(value_of(pull.title) or "")
    if pull.outcome is not Outcome.CLOSED or not (author and title) or is_bot(author):
        return None
    titled = (entry.pull for entry in catalog.by_ids(catalog.holding([title.value], "title")[-_MOST_NAMESAKES:]))
    landed = [
        other
        for other in titled
        if other.outcome is Outcome.MERGED and is_beside(other, pull) and _title_of(other) == _title_of(pull)
    ]
    # A title that lands again and again, such as "Update translations", is a chore's and names no one change.
    is_its_own = len(landed) == 1 and value_of(landed[0].author) == author and landed[0].number > pull.number
    return landed[0] if is_its_own else None


def _naming(pull: PullRequest, catalog: Catalog, term: Term) -> list[PullRequest]:
    """The PRs that name this one, whatever they say of it, oldest first."""
    keys = keys_naming(pull)
    return [entry.pull for entry in reversed(catalog.by_term(term, *keys, limit=_MOST_READ))]


def _links(pull: PullRequest, catalog: Catalog, as_subject: bool) -> list[Link]:
    keys = keys_naming(pull)
    read_own, read_theirs = (reported, made) if as_subject else (made, reported)
    theirs = []
    for holder in _naming(pull, catalog, Term.NAMED if as_subject else Term.NAMED_IN_THREAD):
        stated = [(said, said.other) for said in read_theirs(holder) if said.other]
        ours = [said for said, name in stated if name.key(holder.repo) in keys]
        # A title is weighed against the holder's other names for the same kind of link.
        by_title = {said.kind for said, name in stated if name.by == "title" and said in ours}
        found = _resolved(holder, [said for said, _ in stated if said in ours or said.kind in by_title], catalog, pull)
        theirs += [link for link in found if (link.subject if as_subject else link.actor) is pull]
    own = _resolved(pull, read_own(pull), catalog, pull)
    return _distinct(theirs + own if as_subject else own + theirs, as_subject)


def _names_of(pull: PullRequest) -> Iterator[Name]:
    yield Name("number", str(pull.number))
    yield from (Name("commit", sha) for sha in _commits(pull))
    if pull.revision:
        yield Name("revision", pull.revision.value)
    if pull.title:
        yield from filter(None, map(title_name, (pull.title.value, split_title(pull.title.value).words)))


def _commits(pull: PullRequest) -> list[str]:
    own = [commit.sha for commit in own_commits(pull)]
    return [sha for sha in (value_of(pull.merge_commit), value_of(pull.head_commit), *own) if sha]


def _resolved(holder: PullRequest, stated: list[Statement], catalog: Catalog, known: PullRequest) -> list[Link]:
    named: list[tuple[Statement, PullRequest | None]] = []
    for statement in sorted(stated, key=lambda said: bool(said.other and said.other.by == "title")):
        # Titles repeat, and a hash may be of no indexed PR: neither counts beside a name that leads to one.
        settled = any(other and said.kind is statement.kind for said, other in named)
        if not (settled and statement.other and statement.other.by == "title"):
            other = statement.other and _pull_named(statement.other, holder, catalog)
            named.append((statement, known if other and _is_same(other, known) else other))
    settled_kinds = {statement.kind for statement, other in named if other}
    links = []
    for statement, other in named:
        is_vague = statement.other and statement.other.by != "number" and statement.kind in settled_kinds
        if other or not (statement.tentative or is_vague):
            actor, subject = (other, holder) if statement.passive else (holder, other)
            kind = (
                statement.unless.get(subject.outcome, statement.kind) if subject and subject.outcome else statement.kind
            )
            if kind and (not actor or not subject or _is_possible(kind, actor, subject, statement)):
                links.append(Link(kind, actor, subject, statement, _is_partial(statement, actor, subject)))
    return links


def entry_named(name: Name, holder: PullRequest, catalog: Catalog) -> Entry | None:
    """What the holder's record means by a number, among what the catalog holds."""
    repo_key = f"{holder.host}/{name.repo}".lower() if name.repo else holder.repo_key
    numbered = catalog.by_number(int(name.value), repo_key.__eq__)
    return next((entry for entry in numbered if name.repo or is_beside(entry.pull, holder)), None)


def _pull_named(name: Name, holder: PullRequest, catalog: Catalog) -> PullRequest | None:
    if name.by == "number":
        entry = entry_named(name, holder, catalog)
        return entry.pull if entry else None
    if name.by == "commit":
        if merges := [found.pull for found in catalog.by_hash(Term.MERGE_COMMIT, name.value)]:
            return next((pull for pull in merges if is_beside(pull, holder)), None)
        entries = catalog.by_hash(Term.COMMIT, name.value)
        entries = [entry for entry in entries if any(same_commit(sha, name.value) for sha in _commits(entry.pull))]
    elif name.by == "revision":
        entries = catalog.by_term(Term.REVISION, name.value)
    else:
        entries = catalog.by_ids(catalog.holding([name.value], "title")[-_MOST_NAMESAKES:])
        entries = [entry for entry in reversed(entries) if _is_titled(entry.pull, name.value, holder)]
        entries.sort(key=lambda entry: value_of(entry.pull.base_branch) != value_of(holder.base_branch))
    landed = (entry.pull for entry in entries if entry.pull.outcome is Outcome.MERGED)
    return next((pull for pull in landed if is_beside(pull, holder) and _came_first(pull, holder)), None)


def _is_titled(pull: PullRequest, words: str, holder: PullRequest) -> bool:
    """In "revert(server): drain stdin", "revert" takes the place of the type in "fix(server): drain stdin"."""
    theirs, ours = (split_title(value_of(one.title) or "") for one in (pull, holder))
    is_retyped = ours.kinds == ["revert"] and ours.scopes == theirs.scopes and theirs.kinds != ours.kinds
    return fingerprint(words) in (_title_of(pull), is_retyped and fingerprint(theirs.words))


def _is_same(one: PullRequest, other: PullRequest) -> bool:
    return one.number == other.number and is_beside(one, other)


def is_beside(one: PullRequest, other: PullRequest) -> bool:
    """Whether they are of one repository. Where nothing else says so, coming from one file does."""
    if one.project or other.project:
        return one.project == other.project
    return bool(one.title and other.title and one.title.source == other.title.source)


def _came_first(subject: PullRequest, actor: PullRequest) -> bool:
    ended = value_of(actor.merged_at) or value_of(actor.closed_at)
    if subject.merged_at and ended and subject.merged_at.value != ended:
        return subject.merged_at.value < ended
    return subject.number < actor.number or subject.repo_key != actor.repo_key


def _is_possible(kind: Kind, actor: PullRequest, subject: PullRequest, statement: Statement) -> bool:
    if _is_same(actor, subject) or (kind in _WITHIN_A_REPOSITORY and not is_beside(actor, subject)):
        return False
    if kind is Kind.BACKPORT:
        return not actor.base_branch or value_of(actor.base_branch) != value_of(subject.base_branch)
    if kind is Kind.REVERT and _title_of(actor) and _title_of(actor) == _title_of(subject):
        return False  # under the same title it lands the change again, whichever commit it names
    return kind not in _AFTERWARDS or _came_first(subject, actor) or _names_its_merge(statement, subject)


def _names_its_merge(statement: Statement, subject: PullRequest) -> bool:
    name, commit = statement.other, value_of(subject.merge_commit)
    return bool(name and commit and name.by == "commit" and same_commit(name.value, commit))


def _title_of(pull: PullRequest) -> str:
    """Empty if it is too short to tell PRs apart."""
    title = title_name(value_of(pull.title) or "")
    return fingerprint(title.value) if title else ""


def _is_partial(statement: Statement, actor: PullRequest | None, subject: PullRequest | None) -> bool:
    """To revert one commit of several is to revert a part, unless the revert bears the PR's title."""
    if statement.partial or not (statement.other and statement.other.by == "commit" and actor and subject):
        return statement.partial
    is_whole = _title_of(subject) in _title_of(actor) or _names_its_merge(statement, subject)
    return statement.kind is Kind.REVERT and not is_whole and (value_of(subject.commit_count) or 1) > 1


def _distinct(links: list[Link], as_subject: bool) -> list[Link]:
    """One for each kind and PR. It is partial if any of its statements says so."""
    first: dict[object, Link] = {}
    for link in links:
        other, said = link.actor if as_subject else link.subject, link.statement
        key = link.kind, other.name if other else said.other or said.branch or said.words.value
        kept = first.setdefault(key, link)
        if said.partial and not kept.statement.partial:
            first[key] = link
    return list(first.values())
