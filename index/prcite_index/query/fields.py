"""One row for each thing that a PR has. The syntax, the planner, filters, groups, checks and answers all read it.

Keys stand in stored conversations and in people's queries: never rename one.
"""

from dataclasses import dataclass
from enum import Enum, auto

from prcite_index.model.links import Kind
from prcite_index.model.record import CloseReason
from prcite_index.query import columns
from prcite_index.query.columns import (
    Column,
    Computed,
    Linked,
    Listed,
    Source,
    Terms,
    carries,
    linked,
    people,
    words_in,
)
from prcite_index.query.expr import Has, Not, Query, atoms, conditions_of, conjuncts
from prcite_index.store.terms import Term


class Type(Enum):
    PERSON = auto()
    NAME = auto()  # one of the values that the index holds
    TEXT = auto()
    DATE = auto()
    NUMBER = auto()
    PULL = auto()  # another PR, as `#12`
    FLAG = auto()  # its key is the whole qualifier


@dataclass(frozen=True)
class Field:
    key: str
    type: Type
    source: Source
    says: str  # to follow "PRs" or "is"; `{}` is the value
    noun: str  # as in "the data lacks the ..."
    words: str = ""  # what people call it, with commas between; `a/b` is either word, and `(a)` may be left out
    record: str = ""  # the attribute of a record that holds the evidence
    cited_as: str = ""  # the `field` of its citations
    single: bool = False  # a PR has at most one, so "by ana and bo" means either
    unit: str = ""

    @property
    def is_groupable(self) -> bool:
        return isinstance(self.source, Terms) or self.type is Type.DATE or self.key == "open-on"

    @property
    def may_be_absent(self) -> bool:
        """Whether `has:` and `no:` take it."""
        return isinstance(self.source, Terms) or (isinstance(self.source, Linked) and self.source.is_stored)


_OPEN = "outcome IN ('open', 'draft')"
_UNMERGED = f"({_OPEN} OR (outcome = 'closed' AND {carries('landed')}))"
_MERGED = f"CASE WHEN outcome = 'merged' THEN 1 WHEN {_UNMERGED} THEN 0 END"
_REVIEWS, _THREAD = carries("reviews"), carries("comments")
# Until an older index is rebuilt, it has the thread but none of the terms that were added since.
_STANCES = f"{_REVIEWS} AND comments IS NOT NULL"
_MARKS_NEWCOMERS = "repo_key IN (SELECT repo_key FROM pulls WHERE marked_first AND NOT is_issue)"
_EARLIER_MERGE = (
    "SELECT 1 FROM pulls AS own WHERE own.author = pulls.author AND own.repo_key = pulls.repo_key"
    " AND own.merged_at < pulls.created_at"
)
_FIRST_TIME = (
    f"CASE WHEN {_OPEN} AND marked_first IS NOT NULL AND {_MARKS_NEWCOMERS} THEN marked_first"
    f" WHEN author IS NOT NULL AND created_at IS NOT NULL THEN NOT EXISTS ({_EARLIER_MERGE}) END"
)
_READY = f"outcome = 'open' AND current_acks > 0 AND NOT held_up AND NOT {columns.waiting_for_another()}"
_COMMENTERS = (Term.COMMENTER, Term.BOT_COMMENTER)


def _days_since(column: str) -> Column:
    """Rounded up, so that "more than 90" starts just after the 90th day."""
    return Column(f"CAST(julianday({{now}}) - julianday({column}) + 0.99999 AS INTEGER)", is_slow=True)


def _hours_until(column: str, absent: str) -> Column:
    return Column(f"max(0, 24 * (julianday({column}) - julianday(created_at)))", absent, is_slow=True)


def _closed_as(reason: CloseReason) -> Column:
    return Column(f"CASE WHEN {_OPEN} THEN 0 ELSE close_reason = '{reason}' END")


def _any(known: str, term: Term) -> Listed:
    return Listed(lambda _, scope: Terms((term,), known).seek(Has(""), scope))


def _links(active: str, passive: str, says: str, said: str, words: str, opposites: str, *kinds: Kind) -> list[Field]:
    return [
        Field(active, Type.PULL, linked(kinds, as_actor=True), says, "links", words),
        Field(passive, Type.PULL, linked(kinds, as_actor=False), said, "links", opposites),
    ]


PERSON, NAME, TEXT, DATE, NUMBER, _, FLAG = Type

# fmt: off
_ROWS = [
    Field("is:open", FLAG, Column(_OPEN), "open", "state",
          "open, left, remaining, outstanding, pending, backlog, unresolved, in flight, in progress, ongoing, alive,"
          " (in) (the) (review) queue, working on, unfinished, up for review,"
          " waiting/awaiting (for) review, waiting to (be) merge/merged/land, active prs/pr, under/in review"),
    Field("is:closed", FLAG, Column("outcome IN ('merged', 'closed')"), "merged or closed", "state",
          "decided, finished, resolved, concluded, no longer open"),
    Field("is:merged", FLAG, Column(_MERGED), "merged", "outcome"),
    Field("is:draft", FLAG, Column("outcome = 'draft'"), "draft", "state",
          "draft, drafts, draft status/state/mode, wips, work in progress"),
    Field("is:bot", FLAG, Column("by_bot"), "by a bot", "author",
          "bot, bots, robot, robots, automated, automation, bot account/accounts, machines", "author", "author"),
    Field("is:first-time", FLAG, Column(_FIRST_TIME, is_slow=True), "by a first-time contributor", "author",
          "first time (contributor/contributors/contribs/author/authors), first timer/timers, firsttimers, newcomer,"
          " (people/folks/authors) (who) contribute/contributing/contributed for (the) first time,"
          " newcomers, newbie, newbies, new contributor/contributors/people/folks/authors/faces/devs, rookies",
          "association", "author"),
    Field("is:unanswered", FLAG, Column("responses = 0"), "unanswered", "comments", "unanswered, unreplied, ignored"),
    Field("is:conflicting", FLAG, Column("conflicts"), "in conflict with the base", "mergeability",
          "conflicting, conflicted, (merge) conflict/conflicts", "mergeable", "mergeable"),
    Field("is:ready", FLAG, Column(_READY, is_slow=True), "ready to merge", "reviews of the latest push",
          "ready, ready to/for (be) (a) merge/merged/merging/land/landing, ready/good to go (in), rfm, merge ready,"
          " (can/could) be merged, can/could/should i/we merge, safe to merge"),
    Field("is:waiting-on-author", FLAG, Column("awaits_author"), "waiting on the author", "reviews",
          "wait/waits/waiting/blocked/stuck/stalled on/for (the/their/its) (pr) author/authors/contributor/submitter,"
          " await/awaits/awaiting (the/their/its) author/authors,"
          " need/needs/needing (the) author action/attention/input,"
          " need/needs/needing action/work/changes from/by (the/their/its) author/authors"),
    Field("is:for-backport", FLAG, Listed(columns.for_backport), "labelled for backport", "labels",
          "labelled/labeled/marked/tagged/flagged for/to (a/be) backport/backporting/backported, backport candidates",
          "labels", "labels"),
    Field("is:merged-same-day", FLAG, Column("substr(merged_at, 1, 10) = substr(created_at, 1, 10)", _UNMERGED),
          "merged on the day of opening", "date merged",
          "merge/merged/land/landed (on) (the) (very) same day (as/that) (it/they) (was/were) (opened/created)"),
    Field("is:private", FLAG, Column("private"), "in a private repository", "repository"),
    Field("is:on-trunk", FLAG, Computed(columns.on_trunk), "on the default branch", "branch"),
    Field("review:approved", FLAG, _any(_REVIEWS, Term.APPROVER), "approved", "reviews"),
    Field("review:changes_requested", FLAG, _any(_STANCES, Term.CHANGES_REQUESTER), "with changes requested",
          "reviews"),
    Field("status:success", FLAG, Column("checks = 'success'"), "passing checks", "checks",
          "passing/green/successful ci/checks/builds, ci/checks (is/are) pass/passed/passes/passing/green,"
          " pass/passed/passes (the) ci/checks, green", "checks", "checks"),
    Field("status:failure", FLAG, Column("checks = 'failure'"), "failing checks", "checks",
          "failing/failed/red/broken ci/checks/builds, ci/checks (is/are) fail/failed/fails/failing/red/broken,"
          " ci failure/failures, fail/fails (the) ci/checks", "checks", "checks"),
    Field("status:pending", FLAG, Column("checks = 'pending'"), "waiting for checks", "checks",
          "pending ci/checks", "checks", "checks"),

    Field("is:issue", FLAG, Column("is_issue"), "among the issues", "kind"),
    Field("reason:completed", FLAG, _closed_as(CloseReason.COMPLETED), "closed as completed", "close reason"),
    Field("reason:not_planned", FLAG, _closed_as(CloseReason.NOT_PLANNED), "closed as not planned", "close reason"),
    Field("reason:duplicate", FLAG, _closed_as(CloseReason.DUPLICATE), "closed as duplicate", "close reason"),
    Field("linked:pr", FLAG, Computed(columns.with_a_pull), "with a linked PR", "linked PRs"),

    Field("repo", NAME, Computed(columns.in_repository), "in {}", "repository", single=True),
    Field("author", PERSON, people(carries("author"), Term.AUTHOR), "by {}", "author",
          "author, authors, contributor, contributors, contribs, people, person, persons, ppl, folks, dev, devs,"
          " developer, developers, user, users, submitter, submitters, creator, creators, committers",
          "author", "author", single=True),
    Field("merged-by", PERSON, people(f"{carries('merged_by')} OR {_UNMERGED}", Term.MERGER), "merged by {}", "merger",
          "merger, mergers", "merged_by", "merged_by", single=True),
    Field("closed-by", PERSON, people(f"{carries('closed_by')} OR {_OPEN}", Term.CLOSER), "closed by {}", "closer",
          "closer, closers", "closed_by", "event", single=True),
    Field("reviewed-by", PERSON, people(_REVIEWS, Term.REVIEWER), "reviewed by {}", "reviews", "reviewer, reviewers"),
    Field("approved-by", PERSON, people(_REVIEWS, Term.APPROVER), "approved by {}", "reviews", "approver, approvers"),
    Field("acked-by", PERSON, people(_STANCES, Term.ACKER), "ACKed or approved by {}", "reviews", "acker, ackers"),
    Field("concept-acked-by", PERSON, people(_STANCES, Term.CONCEPT_ACKER), "given a concept ACK by {}", "reviews"),
    Field("nacked-by", PERSON, people(_STANCES, Term.NACKER), "NACKed by {}", "reviews", "nacker, nackers"),
    Field("changes-requested-by", PERSON, people(_STANCES, Term.CHANGES_REQUESTER), "with changes requested by {}",
          "reviews"),
    Field("commenter", PERSON, people(_THREAD, *_COMMENTERS), "commented on by {}", "comments",
          "commenter, commenters"),
    Field("review-requested", PERSON, people(carries("requested_reviewers"), Term.REQUESTED),
          "waiting for a review from {}", "review requests", "", "requested_reviewers", "assignees"),
    Field("assignee", PERSON, people(carries("assignees"), Term.ASSIGNEE), "assigned to {}", "assignees",
          "assignee, assignees", "assignees", "assignees"),
    Field("involves", PERSON, people(_THREAD, Term.AUTHOR, Term.REVIEWER, Term.ASSIGNEE, *_COMMENTERS),
          "involving {}", "comments", "participant, participants"),
    Field("mentions", TEXT, Computed(columns.mentions), "mentioning @{}", "comments"),

    Field("label", NAME, Terms((Term.LABEL,), carries("labels")), "labelled {}", "labels",
          "label, labels, labelled, labeled, tag, tags, tagged, marked, flagged, area, areas, category, component",
          "labels", "labels"),
    Field("milestone", NAME, Terms((Term.MILESTONE,), carries("milestone")), "in the milestone {}", "milestone",
          "milestone, milestones, milestoned, slated, planned, scheduled, earmarked, lined up, down for,"
          " gonna make, going to make, will make",
          "milestone", "milestone", single=True),
    Field("base", NAME, Terms((Term.BASE,), carries("base_branch")), "targeting {}", "target branch",
          "branch, branches, base (branch/branches), target (branch/branches), targets, targeting, targetting,"
          " targeted, aimed, pointed, pointing, destination (branch)", "base_branch", "branch", single=True),
    Field("head", NAME, Terms((Term.BRANCH,), carries("head_branch")), "from the branch {}", "source branch",
          "head/source branch, from (the) branch", "head_branch", "branch", single=True),
    Field("prefix", NAME, Terms((Term.PREFIX,), "title IS NOT NULL"), "with the title prefix {}", "title",
          "(title) prefix/prefixes/prefixed, (conventional) (commit) type, conventional commit/commits",
          "title", "title", single=True),
    Field("path", NAME, Terms((Term.PATH,), carries("files")), "touching {}", "files",
          "folder, directory, dir, path, paths", "files", "files"),
    Field("closes", NAME, Terms((Term.CLOSES,), carries("closes")), "closing the issue {}", "linked issues",
          "linked issue/issues", "closes", "closes"),

    Field("title", TEXT, Computed(columns.title_holds), 'with "{}" in the title', "title",
          "title, titles, titled, subject (line), named, called", "title", "title"),
    Field("title-starts", TEXT, Computed(columns.title_starts), 'with a title that starts with "{}"', "title",
          "(title/titles/titled) (that/which) start/starts/starting/started/begin/begins/beginning with,"
          " title/titles (that/which) start/starts/starting/begin/begins/beginning",
          "title", "title", single=True),
    Field("body", TEXT, words_in("description"), 'with "{}" in the description', "description",
          "description, descriptions, body"),
    Field("about", TEXT, words_in("title description"), 'mentioning "{}"', "description",
          "about, regarding, concerning, mention, mentions, mentioning, mentioned, related/relating/relate/relates to,"
          " (to) do with, deal/deals/dealing with, on the topic/subject of, talk/talks/talking about"),
    Field("discusses", TEXT, words_in("discussion"), 'with "{}" in the comments', "comments"),
    Field("text", TEXT, words_in("title description discussion"), 'holding "{}"', "description"),
    Field("release", TEXT, Computed(columns.in_span), "in the release {}", "releases"),
    Field("open-on", TEXT, Computed(columns.open_on), "open at the end of {}", "dates"),

    Field("created", DATE, Column("created_at"), "opened {}", "date opened", "", "created_at", "created_at", True),
    Field("merged", DATE, Column("merged_at", _UNMERGED), "merged {}", "date merged", "", "merged_at", "merged_at",
          True),
    Field("closed", DATE, Column("closed_at", _OPEN), "closed {}", "date closed", "", "closed_at", "closed_at", True),
    Field("updated", DATE, Column("updated_at"), "last updated {}", "date updated", "", "updated_at", "updated_at",
          True),

    Field("size", NUMBER, Column("size"), "with {} changed", "size",
          "line, lines, loc, liner, liners, (diff) size, lines of code, lines added and/plus removed/deleted,"
          " additions and/plus deletions, diff/diffs of,"
          " big, large, huge, monster, massive, giant, small, tiny, little, teeny, whoppers, chunky",
          "additions", "size", True,
          "line"),
    Field("additions", NUMBER, Column("additions"), "with {} added", "lines added",
          "additions, insertions, added line/lines, line/lines added", "additions", "size", True, "line"),
    Field("deletions", NUMBER, Column("deletions"), "with {} removed", "lines removed",
          "deletions, removed/deleted line/lines, line/lines removed/deleted", "deletions", "size", True, "line"),
    Field("files", NUMBER, Column("changed_files"), "with {} changed", "number of files", "file, files",
          "changed_files", "size", True, "file"),
    Field("commits", NUMBER, Column("commits"), "with {}", "number of commits", "commit, commits",
          "commit_count", "size", True, "commit"),
    Field("comments", NUMBER, Column("comments"), "with {}", "comments", single=True, unit="comment"),
    Field("acks", NUMBER, Column("acks"), "with {}", "reviews", single=True, unit="ACK"),
    Field("current-acks", NUMBER, Column("current_acks"), "with {} on the latest push", "reviews of the latest push",
          "current/fresh/valid ack/acks/approval/approvals,"
          " ack/acks/approval/approvals on/for/of (the/their/its) latest/last/current/newest push/commit/head/version",
          single=True, unit="ACK"),
    Field("approvals", NUMBER, Column("approvals"), "with {}", "reviews", single=True, unit="approval"),
    Field("idle", NUMBER, _days_since("updated_at"), "idle for {}", "date updated",
          "idle (time), inactive, inactivity, untouched, quiet, dormant, silent, rotting, stalled, neglected, stagnant,"
          " gathering/collecting dust, asleep, sleeping, dead, forgotten, languishing",
          "updated_at", "updated_at", True, "day"),
    Field("age", NUMBER, _days_since("created_at"), "opened {} ago", "date opened", "old, age, aged",
          "created_at", "created_at", True, "day"),
    Field("time-to-merge", NUMBER, _hours_until("merged_at", _UNMERGED), "merged after {}", "time to merge",
          "time/wait to/till/until (get) merge/merged/land/landing,"
          " merge/merging/lead/turnaround/cycle time/times,"
          " ttm, (time/wait) (from) open/opening/opened to/till/until merge/merging/merged/landing,"
          " before/until (being) (getting) merged/merging/landing", "merged_at", "merged_at", True, "hour"),
    Field("time-to-close", NUMBER, _hours_until("closed_at", _OPEN), "closed after {}", "time to close", "",
          "closed_at", "closed_at", True, "hour"),
    Field("time-to-response", NUMBER, _hours_until("responded_at", "responses = 0"), "first answered after {}",
          "time to first response",
          "(time) (to) first response/reply/comment/feedback/reaction/answer (time), response/reply time/times",
          single=True, unit="hour"),

    *_links("replaces", "replaced-by", "replacing {}", "replaced by {}",
            "replace, replaces, replacing, replaced, replacement, supersede, supersedes, superseding, superseded,"
            " supercede, supercedes, superceded, successor, succeed, succeeds, take/takes/took/taken/taking over,"
            " takeover, obsolete, obsoletes, obsoleted, revive, revives, revived, revival, continuation, redo, remake,"
            " pick/picks/picked up, new/newer version, rework, reincarnation,"
            " stand/stands in for, in place of",
            "(closed/dropped/abandoned) in favor/favour, predecessor, give/gave way", Kind.SUCCESSOR, Kind.RELAND),
    *_links("reverts", "reverted-by", "reverting {}", "reverted by {}",
            "revert, reverts, reverting, reverted, undo, undoes, undid, undone, roll/rolls/rolled back, rollback,"
            " back/backs/backed out", "", Kind.REVERT),
    *_links("backports", "backported-in", "backporting {}", "backported in {}",
            "backport, backports, backporting, backported, cherry pick/picks/picked, back port/ported",
            "original", Kind.BACKPORT),
    *_links("depends-on", "needed-by", "depending on {}", "needed by {}",
            "depend, depends, depending, dependent, dependant, based, build/builds/built/building on/upon (top),"
            " on top, stacked, require, requires, required, rely, relies, blocked by/on",
            "block, blocks, blocking, prerequisite, prereq, dependency, parent", Kind.DEPENDENCY),
    *_links("follows-up", "followed-up-by", "following up {}", "followed up by {}",
            "follow/follows/followed/following up, followup", "", Kind.FOLLOW_UP),
]
# fmt: on

FIELDS = {field.key: field for field in _ROWS}
PERSON_TERMS = tuple(
    dict.fromkeys(
        kind for row in _ROWS if row.type is PERSON and isinstance(row.source, Terms) for kind in row.source.kinds
    )
)

# Other ways to write a qualifier, GitHub's among them, and what each stands for.
ALIASES = {
    "is:pr": "", "type:pr": "", "is:pull-request": "", "state:open": "is:open", "state:closed": "is:closed",
    "state:merged": "is:merged", "is:unmerged": "-is:merged", "draft:true": "is:draft", "draft:false": "-is:draft",
    "is:public": "-is:private", "review:none": "no:reviewed-by", "linked:issue": "has:closes",
    "is:stale": "is:open idle:>90", "status:failed": "status:failure", "type:issue": "is:issue",
    "reason:not planned": "reason:not_planned", "reason:not-planned": "reason:not_planned",
}  # fmt: skip
KEY_ALIASES = {"org": "repo", "user": "repo", "owner": "repo", "user-review-requested": "review-requested"}

ISSUE = Has("is:issue")
REASONS = frozenset(f"reason:{reason}" for reason in CloseReason)
ONLY_OF_ISSUES = REASONS | {"is:issue", "linked:pr"}
_OF_EITHER = frozenset({
    "is:open", "is:closed", "is:bot", "is:unanswered", "is:private", "repo", "author", "closed-by", "commenter",
    "assignee", "involves", "mentions", "label", "milestone", "prefix", "title", "title-starts", "body", "about",
    "discusses", "text", "open-on", "created", "closed", "updated", "comments", "idle", "age", "time-to-close",
    "time-to-response",
})  # fmt: skip


def keys_in(query: Query) -> list[str]:
    tested = (atom.field for expr in conditions_of(query) for atom in atoms(expr))
    return [*tested, *(key for key in (query.by, query.of, query.sort) if key in FIELDS)]


def is_of_issues(query: Query) -> bool:
    """A query is of PRs or of issues, and never of both."""
    return Not(ISSUE) not in conjuncts(query.where) and not ONLY_OF_ISSUES.isdisjoint(keys_in(query))


def only_of_pulls(query: Query) -> list[str]:
    """The fields in it that no issue has."""
    implied = ["is:merged"] if query.measure == "notes" else []
    return [key for key in keys_in(query) + implied if key not in ONLY_OF_ISSUES | _OF_EITHER]
