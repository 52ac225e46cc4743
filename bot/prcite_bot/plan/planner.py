"""From a message and the conversation so far to a plan. The first reading that accounts for the words is taken."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial

from msgspec.structs import replace

from prcite_bot.plan import asker, files, home, people, released, requests
from prcite_bot.plan.classifier import IntentClassifier
from prcite_bot.plan.code_questions import about_code, earlier
from prcite_bot.plan.intents import ABOUT_THE_THREAD, Intent
from prcite_bot.plan.issue_lists import IssueListReader, issue_list, names_issues
from prcite_bot.plan.judging import PASTED, STATEMENT, Judge
from prcite_bot.plan.listing import ListPlan, ListReader, from_syntax, last_query, may_be_a_list, two_questions
from prcite_bot.plan.naming import named_pulls, placed
from prcite_bot.plan.one_or_many import is_of_one
from prcite_bot.plan.periods import find_periods
from prcite_bot.plan.plans import (
    Accept,
    Aspect,
    Await,
    Card,
    Context,
    Earlier,
    Export,
    Identify,
    Lookup,
    More,
    NotUnderstood,
    OfPulls,
    Pick,
    Plan,
    Proposed,
    Refusal,
    Search,
    Several,
    Similar,
    Which,
    by_key,
)
from prcite_bot.plan.pull_questions import PullReader, written
from prcite_bot.plan.references import PRONOUN, find_references
from prcite_bot.plan.searches import hands_over, wanted_by
from prcite_bot.plan.topics import beside_a_topic, like_one, of_named_topic
from prcite_bot.plan.unnamed import chosen, unnamed
from prcite_bot.plan.versions import only_versions, versions_in
from prcite_bot.plan.vocabulary import example_words
from prcite_index.model.text import storable
from prcite_index.query.expr import Query, Versus, atoms
from prcite_index.query.lookup import Match, look_up
from prcite_index.store.catalog import Catalog, Repository

QUESTION_LIMIT = 4000

_MANY = re.compile(r"\b(?:prs|pull requests|drafts)\b", re.I)
_DISCORD_TAGS = re.compile(r"<(?:@[!&]?|#|a?:\w+:|t:|/[\w -]+:)\d+(?::\w)?>")


class Planner:
    def __init__(self, classifier: IntentClassifier, today: Callable[[], date]) -> None:
        self._classifier, self._today = classifier, today

    def plan(
        self,
        asked: str | Plan,
        context: Context,
        catalog: Catalog,
        default_repo: str | None = None,
        login: str | None = None,
    ) -> Plan:
        """`asked` is a plan already where it comes from a control.

        `default_repo` is a repository's key, and `login` the asker's own.
        """
        context = released.upgraded(context, lambda turn, earlier: self._replayed(turn, earlier, catalog))
        said = asker.about_asker(asked, catalog) if isinstance(asked, str) and len(asked) <= QUESTION_LIMIT else None
        request, question = said or (asked, "")

        def planned(wanted: str | Plan, login: str | None) -> Plan:
            read = partial(self._plan, context=context, catalog=catalog, default_repo=default_repo, login=login)
            return asker.bound(_as_file(wanted, context, read) or read(wanted), login)

        if not isinstance(request, Identify):
            return planned(request, login)
        if request.login is None:
            return Identify(login) if login else Refusal("who is me")
        login = asker.as_spelt(request.login, catalog)
        return Identify(login, planned(question, login) if question else None)

    def _plan(
        self, asked: str | Plan, context: Context, catalog: Catalog, default_repo: str | None, login: str | None
    ) -> Plan:
        repository = home.default_among(default_repo, catalog)
        if not isinstance(asked, str):
            return _requested(asked, context, repository, catalog)
        if len(asked) > QUESTION_LIMIT:
            return Refusal("too long")
        text = home.with_present_names(_DISCORD_TAGS.sub(" ", storable(asked)).replace("\r", "").strip(), catalog)
        if repository and home.looks_elsewhere(text, repository, catalog):
            repository = None
        if not text:
            return Refusal("help")
        if (request := requests.typed(text, context)) is not None:
            if isinstance(request, OfPulls):  # "tell me when #12 in relay lands"
                matches = (placed(look_up(one, catalog), text, None, catalog) for one in request.pulls)
                request = replace(request, pulls=tuple(match.reference for match in matches))
            return _requested(request, context, repository, catalog)
        repo = repository.name if repository else None

        def about_pulls() -> Plan:
            if hands_over(text) and not any(found.certain or found.kind == "commit" for found in find_references(text)):
                return home.settled(Search(wanted_by(text)), repository, catalog)
            plan, is_edit = self._read(text, context, catalog, repo, login)
            return plan if is_edit else home.settled(plan, repository, catalog)

        return about_code(text, context, catalog, repo, about_pulls)

    def _replayed(self, turn: str, context: Context, catalog: Catalog) -> ListPlan:
        return ListReader(turn, context, catalog, self._today(), []).plan()

    def _relative_list(self, masked: str, matches: list[Match], catalog: Catalog) -> ListPlan | None:
        """ "PRs merged after #12" names a PR, but is not about it."""
        if not (_MANY.search(masked) or names_issues(masked)):
            return None
        read = IssueListReader if names_issues(masked) else ListReader
        reader = read(masked, Context(), catalog, self._today(), [written(match) for match in matches])
        is_relative = any(isinstance(atom, Versus) for atom in atoms(reader.reading.query.where))
        return reader.plan() if is_relative and reader.is_plain() else None

    def _list_and_pull(
        self, text: str, context: Context, catalog: Catalog, repo: str | None, login: str | None
    ) -> Several | None:
        """ "How many PRs are open, and who wrote #12?" """
        parts = two_questions(text)
        of_many = [
            part
            for part in parts
            if (_MANY.search(part) or names_issues(part)) and not _names_a_pull(part) and not PRONOUN.search(part)
        ]
        if len(of_many) != 1:
            return None
        lists = (IssueListReader if names_issues(of_many[0]) else ListReader)(
            of_many[0], Context(), catalog, self._today(), []
        )
        if isinstance(lists, IssueListReader) and not lists.is_plain():
            return None
        read = [
            lists.plan() if part in of_many else self._read(part, context, catalog, repo, login)[0] for part in parts
        ]
        plans = tuple(plan for plan in read if isinstance(plan, Query | Lookup | NotUnderstood | Refusal))
        return Several(plans) if len(plans) == len(read) else None

    def _read(
        self, text: str, context: Context, catalog: Catalog, repo: str | None, login: str | None
    ) -> tuple[Plan, bool]:
        """The plan, and whether it is an edit of the last query, whose repository it then keeps."""
        if query := from_syntax(text) or _other_version(text, context):
            return query, False
        today = self._today()
        logins = people.addressed(text) | people.known_people(text, catalog, unless=example_words())
        judge = Judge(self._classifier, logins, catalog, knows_asker=bool(login))
        is_named = _names_a_pull(text)
        pulls = PullReader(context, catalog, judge, today)
        if not is_named and (of_issues := _of_issues(text, pulls, catalog, today)):
            return of_issues
        if not _MANY.search(text) and (reading := _of_a_thread(text, pulls, catalog, repo, today)):
            return reading, False
        is_open = not is_named and may_be_a_list(text, context, catalog)
        lists = ListReader(text, context, catalog, today, []) if is_open else None
        if lists and (two := lists.as_two()):
            return two, bool(lists.last)
        if lists and is_of_one(text, lists, judge, catalog, today):
            lists = None
        if lists and lists.is_plain() and not lists.is_command(judge):
            return lists.plan(), bool(lists.last)
        if is_named and (mixed := self._list_and_pull(text, context, catalog, repo, login)):
            return mixed, False
        masked, matches = named_pulls(text, catalog, judge, repo)
        if matches:
            listed = like_one(masked, matches, catalog, today) or self._relative_list(masked, matches, catalog)
            return listed or beside_a_topic(masked, judge) or pulls.read(masked, matches, text), False
        if PASTED.search(text):
            return Search(wanted_by(text)), False
        if plan := chosen(text, pulls) or of_named_topic(text, pulls, catalog, today):
            return plan, False
        if lists and lists.is_meant(judge):
            return lists.plan(), bool(lists.last)
        return unnamed(text, pulls, catalog, today), False


def _as_file(asked: str | Plan, context: Context, read: Callable[[str], Plan]) -> Plan | None:
    """None unless a list is wanted as a file: "which PR saves sessions as JSON?" is a search."""
    wanted = files.file_wanted(asked) if isinstance(asked, str) else (asked, "") if isinstance(asked, Export) else None
    if not wanted:
        return None
    export, which = wanted
    plan = read(which) if which else export.query or context.plan
    if isinstance(plan, Query) and (plan.measure in ("list", "count", "notes") or plan.by or plan.sides):
        return replace(export, query=replace(plan, skip=0, limit=None if export.is_whole else plan.limit))
    if isinstance(asked, str) and " " not in asked.strip():  # with no list before it, "json" is a word to look for
        return None
    if not which or isinstance(plan, Query):
        return Refusal("no list" if plan or isinstance(asked, str) else "forgotten")
    return plan if isinstance(plan, NotUnderstood) or (isinstance(plan, Refusal) and plan.details) else None


def _names_a_pull(text: str) -> bool:
    return any(mention.certain and mention.text != "#1" for mention in find_references(text))


def _of_issues(text: str, pulls: PullReader, catalog: Catalog, today: date) -> tuple[Plan, bool] | None:
    """A follow-up about the last answer's issue, or a list of issues."""
    if not _may_name_a_pull(text, today) and (asked := pulls.issue_of_shown(text)):
        return asked, False
    read = issue_list(text, pulls.context, catalog, today, pulls.judge)
    left = " ".join(read[0].words) if read and isinstance(read[0], NotUnderstood) else ""
    return None if _has_bare_number(left, catalog) else read  # "how many issues did 1234 close?"


def _of_a_thread(text: str, pulls: PullReader, catalog: Catalog, repo: str | None, today: date) -> Lookup | None:
    if not _may_name_a_pull(text, today):
        return pulls.thread_of_shown(text)
    return None if _names_a_pull(text) else _thread_of_bare_number(text, pulls, catalog, repo)


def _has_bare_number(text: str, catalog: Catalog) -> bool:
    numbers = (found for found in find_references(text) if found.kind == "number" and len(found.value) > 2)
    return any(look_up(found.reference, catalog).entries for found in numbers)


def _thread_of_bare_number(text: str, pulls: PullReader, catalog: Catalog, repo: str | None) -> Lookup | None:
    """In "1234 has ACKs, what is left?" the number is a PR's, although the words could be read as a list's too."""
    if not _has_bare_number(text, catalog):
        return None
    masked, matches = named_pulls(text, catalog, pulls.judge, repo)
    plan = pulls.read(masked, matches, text) if len(matches) == 1 and matches[0].entries else None
    asks = plan.asks if isinstance(plan, Lookup) else ()
    is_of_thread = any(isinstance(ask, Aspect) and ask.intent in ABOUT_THE_THREAD for ask in asks)
    return plan if isinstance(plan, Lookup) and (is_of_thread or STATEMENT.match(masked)) else None


def _may_name_a_pull(text: str, today: date) -> bool:
    """The numbers in a date name none."""
    dates = [period.span for period in find_periods(text, today, today)]
    mentions = (mention for mention in find_references(text) if mention.kind != "branch")
    return any(not any(start <= mention.start < end for start, end in dates) for mention in mentions)


def _other_version(text: str, context: Context) -> Lookup | None:
    """ "And 1.3?" asks the last question again."""
    last = context.plan.asks[0] if isinstance(context.plan, Lookup) and context.plan.asks else None
    if isinstance(last, Aspect) and last.intent is Intent.RELEASE and context.pulls and only_versions(text):
        return Lookup(by_key(context.pulls[0]), (replace(last, versions=tuple(versions_in(text))),))
    return None


def _requested(request: Plan, context: Context, repository: Repository | None, catalog: Catalog) -> Plan:
    """What goes on from the last answer keeps that answer's repository."""
    if isinstance(request, Earlier):
        return earlier(context)
    plan = _in_conversation(request, context, catalog)
    return plan if isinstance(request, More | Accept) else home.settled(plan, repository, catalog)


def _in_conversation(plan: Plan, context: Context, catalog: Catalog) -> Plan:
    """Fill in what a control or a short request leaves to the last answer."""
    is_whole = isinstance(plan, OfPulls) and plan.pulls
    if is_whole or not isinstance(plan, More | Pick | Accept | Similar | Await | Card):
        return plan
    last = context.plan
    if not last:
        return Refusal("forgotten")
    match plan:
        case Accept() if isinstance(last, Proposed):
            return last.query
        case Accept():
            return last.partial if isinstance(last, NotUnderstood) else Refusal("forgotten")
        case More():
            paged = last if isinstance(last, Search) else last_query(context)
            return replace(paged, skip=context.more) if paged and context.more else Refusal("no more")
        case Pick(key):
            asks = last.asks if isinstance(last, Search) else ()
            waiting = last if isinstance(last, OfPulls) else Lookup(asks=asks or (Aspect(Intent.PURPOSE),))
            return replace(waiting, pulls=by_key(key))
    if context.pulls and not (context.choosing or (len(context.pulls) > 1 and isinstance(last, Query))):
        return replace(plan, pulls=by_key(context.pulls[0]))
    shown = tuple(key for key in context.pulls if catalog.both.by_key(key))
    return Which(shown if len(shown) > 1 else (), plan)
