"""Questions about what one PR changed: its diff, its functions, a name in it, or its tests."""

from collections.abc import Callable

from msgspec.structs import replace

from prcite_bot.plan.code_words import FILLER, UNKNOWN, Message
from prcite_bot.plan.intents import Intent
from prcite_bot.plan.naming import placed
from prcite_bot.plan.plans import Aspect, Context, Diff, Lookup, Plan, Search, Which, by_key
from prcite_bot.plan.vocabulary import words_of
from prcite_index.model.record import PullRequest
from prcite_index.query.code.clones import clone_with
from prcite_index.query.lookup import Reference, look_up
from prcite_index.search.words import word_set
from prcite_index.store.catalog import Catalog

_OF_OTHER_QUESTIONS = (
    "trouble", "fix", "earlier", "origin", "last", "who", "when", "where", "many", "exists", "went", "arrived",
    "landing",
)  # fmt: skip
_WHICH = word_set("what whats which wich")
_AGAIN = word_set("#n and what about how for in now ok pr")
# What the usual reading makes of a wish to see the diff.
_LIKE_A_DIFF = frozenset({
    Intent.REVISION, Intent.DETAIL, Intent.PURPOSE, Intent.FILES, Intent.COMPARE, Intent.LINK, Intent.COMMITS,
})  # fmt: skip


class DiffReader:
    def __init__(
        self, message: Message, context: Context, catalog: Catalog, repo: str | None, usual: Callable[[], Plan]
    ) -> None:
        self._message, self._context, self._catalog, self._repo, self._usual = message, context, catalog, repo, usual

    def plan(self) -> Plan | None:
        """Where every word has a role."""
        message = self._message
        if not (wanted := self._wanted() or self._again()) or len({one.reference for one in message.pulls}) > 1:
            return None
        if not message.pulls:
            return self._of_shown(wanted)
        match = placed(look_up(message.pulls[0].reference, self._catalog), message.text, self._repo, self._catalog)
        return self._of_pull(wanted, match.reference)

    def _wanted(self) -> Diff | None:
        roles, found, is_polar = self._message.asked, self._message.found, self._message.is_polar
        if roles.has(*_OF_OTHER_QUESTIONS) or roles.asks or (names := self._message.names) is None:
            return None
        if len(names) > 1 or len(found.paths) > 1:
            return None
        name, path, deed = next(iter(names), ""), next(iter(found.paths), ""), roles.deed
        is_asked = bool(deed) or roles.has("involves", "show", "diff", "really")
        if "tests" in roles:
            # In "did you test it?" the word is a verb.
            has_them = is_polar and roles["tests"] != ["test"]
            is_asked = (is_asked or has_them) and deed != "removed" and not (name or path)
            return Diff(shows="tests", deed=deed or "changed", is_polar=is_polar) if is_asked else None
        if name or path:
            return Diff(name=name, path=path, deed=deed or "changed", is_polar=is_polar) if is_asked else None
        if "functions" in roles or ("definable" in roles and deed):
            return Diff(shows="functions") if deed in (None, "changed") else None
        # "Lines changed in #12" asks how many, and "give me an update" for news.
        asks_which = deed and not _WHICH.isdisjoint(roles.get(FILLER, ()))
        is_of_changes = any(word.startswith("chang") for word in roles.get("changed", ()))
        is_shown = ("code" in roles and (asks_which or "show" in roles)) or ("show" in roles and is_of_changes)
        # In "what is the patch #12 about?" the word is only another for a PR.
        is_named = "diff" in roles and (roles["diff"] != ["patch"] or "show" in roles or len(roles.get(FILLER, ())) < 5)
        return Diff() if (is_named or is_shown) and not is_polar and "kind" not in self._message.whole else None

    def _again(self) -> Diff | None:
        """ "And #13?" """
        last, roles = self._context.code or self._context.plan, self._message.whole
        only_names = self._message.pulls and set(roles) == {FILLER} and set(roles[FILLER]) <= _AGAIN
        return replace(last, otherwise=None, asks=()) if isinstance(last, Diff) and only_names else None

    def _of_shown(self, wanted: Diff) -> Plan | None:
        """Without "it", "was `x` removed?" is no question about the last answer's PR."""
        roles, context, shown = self._message.asked, self._context, self._context.pulls
        is_of_it = roles.has("by_it", "diff") or not (wanted.name or wanted.path) or ("show" in roles and wanted.path)
        if "seeking" in roles or not is_of_it or not (shown or "diff" in roles):
            return None
        if shown and not context.choosing and (len(shown) == 1 or isinstance(context.plan, Lookup | Search)):
            return self._of_pull(wanted, by_key(shown[0])[0])
        return Which(shown, wanted) if self._message.clones and roles.has("by_it", "diff") else None

    def _pull(self, reference: Reference) -> PullRequest | None:
        likeliest = look_up(reference, self._catalog).likeliest
        return likeliest[0].pull if len(likeliest) == 1 else None

    def _of_pull(self, wanted: Diff, reference: Reference) -> Diff | None:
        pull, plan = self._pull(reference), replace(wanted, pulls=(reference,))
        if pull and pull.is_issue:
            return None
        if clone_with(pull, self._catalog) if pull else self._message.clones:
            # The record may know the files of a PR that the clone lacks.
            is_of_files = wanted.path and wanted.is_polar and not wanted.name
            return replace(plan, otherwise=self._usual()) if is_of_files else plan
        # Where PRs go through Phabricator, "the diff" is a number.
        is_a_revision = pull and pull.revision and not self._message.asked.has("show", "code")
        return plan if pull and wanted == Diff() and not is_a_revision else None

    def instead_of(self, plan: Plan) -> Diff | None:
        """Where the usual plan would tell less than the clone can."""
        if not (self._message.clones and isinstance(plan, Lookup) and len(plan.pulls) == 1):
            return None
        if not (pull := self._pull(plan.pulls[0])) or pull.is_issue or not clone_with(pull, self._catalog):
            return None
        roles, last = self._message.whole, self._context.plan
        is_a_pick = self._context.choosing and not self._message.pulls
        intent = ask.intent if len(plan.asks) == 1 and isinstance(ask := plan.asks[0], Aspect) else None
        if intent is Intent.PURPOSE and isinstance(last, Diff) and not last.pulls and is_a_pick:
            return replace(last, pulls=plan.pulls)  # the reply to "which PR do you mean?"
        if intent is Intent.FILES and not pull.files and "files" not in pull.complete:
            return Diff(plan.pulls, "files", otherwise=plan)
        if intent is Intent.SIZE and not (pull.additions or pull.deletions):
            return Diff(plan.pulls, "size", otherwise=plan)
        asks_what_changed = "really" in roles or ("changed" in roles and not pull.description)
        if intent is Intent.PURPOSE and asks_what_changed and not roles.has(UNKNOWN, *_OF_OTHER_QUESTIONS):
            return Diff(plan.pulls, otherwise=plan)
        return None if pull.revision else self._in_other_words(plan)

    def _in_other_words(self, plan: Lookup) -> Diff | None:
        """A wish for the diff with words that have no role, or beside another question."""
        found, clauses = self._message.found, self._message.clauses
        if found.names or found.paths or not (own := next((one for one in clauses.values() if "diff" in one), None)):
            return None
        others = tuple(ask for ask in plan.asks if not (isinstance(ask, Aspect) and ask.intent in _LIKE_A_DIFF))
        if len(clauses) > 1 and "show" in own and UNKNOWN not in own:
            return Diff(plan.pulls, asks=others)
        is_wish = "show" in own or all(isinstance(ask, Aspect) and ask.intent is Intent.REVISION for ask in plan.asks)
        is_of_revisions = not words_of(Intent.REVISION).isdisjoint(own.get(UNKNOWN, ()))
        return Diff(plan.pulls) if is_wish and not (others or is_of_revisions) else None
