"""Questions that git answers. What a message names tells which it may be, and its other words confirm it."""

import re
from collections.abc import Callable
from functools import cache

from msgspec.structs import replace

from prcite_bot.plan.code_mentions import LINES_ALONE, frames_in, is_code_like, is_file
from prcite_bot.plan.code_words import UNKNOWN, Message, Roles
from prcite_bot.plan.diff_questions import DiffReader
from prcite_bot.plan.judging import PASTED
from prcite_bot.plan.plans import Blame, Context, Deed, NameHistory, Plan, Refusal, Search, Trace
from prcite_index.store.catalog import Catalog

_LONGEST = 600  # characters, outside blocks of code
_ASKING = re.compile(r"\?|\b(?:why|who|whose|when|which|what|whats|blame|explain)\b", re.I)
_OF_A_CHANGE = ("diff", "really", "tests", "functions")


def about_code(text: str, context: Context, catalog: Catalog, repo: str | None, usual: Callable[[], Plan]) -> Plan:
    """`usual` reads the question as one about PRs. That is the plan where it is none about code, or git can't tell."""
    message, usual = Message(text, catalog), cache(usual)
    diffs = DiffReader(message, context, catalog, repo, usual)
    if len(message.found.text) <= _LONGEST and not PASTED.search(message.found.text.strip()):
        meant = _repo_meant(message, context, catalog, repo)
        if message.found.locations:
            plan: Plan | None = _of_lines(message, context, meant)
        else:
            plan = (
                _other_lines(message, context)
                or _going_on(message, context)
                or diffs.plan()
                or _of_name(message, meant, usual)
            )
        if plan:
            return plan
    plan = usual()
    if message.clones and isinstance(plan, Search) and not plan.asks and (frames := frames_in(text)):
        return Trace(frames, plan, repo)
    return diffs.instead_of(plan) or plan


def earlier(context: Context) -> Plan:
    last = context.code
    return replace(last, back=last.back + 1, asks=()) if isinstance(last, Blame) else Refusal("forgotten")


def _repo_meant(message: Message, context: Context, catalog: Catalog, home: str | None) -> str | None:
    """The one that is named, or else the place's own, or else that of the last answer from the code."""
    if named := message.found.repo or next(iter(message.whole.get("repo", [])), None) or home:
        return named
    last = catalog.by_key(context.pulls[0]) if context.pulls and context.code and len(message.clones) > 1 else None
    return last.pull.repo if last else None


def _of_lines(message: Message, context: Context, repo: str | None) -> Blame | None:
    roles, (location, *others) = message.whole, dict.fromkeys(message.found.locations)
    is_asked = roles.has("origin", "added", "removed", "changed", "arrived", "who", "seeking")
    # A pasted panic has verbs of its own, and its line is of whichever version ran.
    is_of_a_fault = "fix" in roles or ("trouble" in roles and not (is_asked and _ASKING.search(message.found.text)))
    is_bare = len(roles.get(UNKNOWN, ())) < 2 and message.clones
    if (
        (others and not is_asked)
        or is_of_a_fault
        or not (is_asked or is_bare)
        or (message.pulls and "earlier" not in roles)
    ):
        return None
    if "/" not in location.path and len(folders := [one for one in message.found.paths if not is_file(one)]) == 1:
        location = replace(location, path=f"{folders[0].rstrip('/')}/{location.path}")
    last, back = context.code, int("earlier" in roles and UNKNOWN not in roles)
    if back and isinstance(last, Blame) and last.location == location:
        back += last.back
    return Blame(location, repo, back, roles.asks if UNKNOWN not in roles else ())


def _deed_to_a_name(roles: Roles) -> Deed | None:
    if roles.has("added", "removed", "changed"):
        return roles.deed
    if "exists" in roles or ("went" in roles and "where" in roles):
        return "removed"
    return "added" if roles.has("went", "arrived") or ("origin" in roles and not roles.has("code", "show")) else None


def _other_lines(message: Message, context: Context) -> Blame | None:
    """ "And line 20?" is of the last answer's file."""
    last, found = context.code, message.found
    if not isinstance(last, Blame) or found.names or found.paths or not (lines := LINES_ALONE.search(found.text)):
        return None
    if message.roles_without(LINES_ALONE).has(UNKNOWN, "by_it", "trouble", "fix", "earlier", *_OF_A_CHANGE):
        return None
    ends = sorted(int(end or lines["first"]) for end in (lines["first"], lines["last"]))
    return Blame(replace(last.location, first=ends[0], last=ends[1]), last.repo)


def _going_on(message: Message, context: Context) -> Plan | None:
    """ "And before that?" after a line, and "when was it removed?" after a name."""
    last, roles = context.code, message.whole
    if not last or message.pulls or message.found.names or message.found.paths:
        return None
    if roles.has(UNKNOWN, "trouble", "fix", *_OF_A_CHANGE):
        return None
    if isinstance(last, Blame) and "earlier" in roles:
        return earlier(context)
    deed = _deed_to_a_name(roles)
    # Who wrote it and what it changed are asked of the PR that was found.
    is_other = deed == "removed" or (deed == "changed" and "last" in roles) or (deed == "added" and "added" in roles)
    is_new = isinstance(last, NameHistory) and (deed != last.deed or "exists" in roles)
    if not (isinstance(last, NameHistory) and deed and is_new and is_other) or "by_it" in roles:
        return None
    return replace(last, deed=deed, is_polar=message.is_polar, asks=roles.asks, otherwise=None)


def _of_name(message: Message, repo: str | None, usual: Callable[[], Plan]) -> NameHistory | None:
    found, roles = message.found, message.asked
    if message.pulls or roles.has("trouble", "fix", "earlier", *_OF_A_CHANGE):
        return None
    if not (deed := _deed_to_a_name(roles)) or (names := message.names) is None:
        return None
    if len(names) > 1 or len(found.paths) > 1 or ("many" in roles and deed != "changed"):
        return None
    name, path = next(iter(names), ""), next(iter(found.paths), "")
    # Of a file, the index knows what touched it. Only its own coming and going is git's to tell.
    if not name and (not path or deed == "changed" or roles.has("code", "within") or not roles.has(deed, "arrived")):
        return None
    is_marked = (name or path) in found.marked
    is_plain = is_marked or name.startswith("--") or name.endswith("()") or "_" in name
    if not (message.clones or is_plain):
        return None
    plan = NameHistory(
        name.removesuffix("()") or name, deed, path, repo, is_plain, "prose", message.is_polar, roles.asks
    )
    if name and not (is_marked or name.startswith("--") or "kind" in roles):
        plan = replace(plan, needs="code" if is_code_like(name) else "definition")
    return replace(plan, otherwise=usual())
