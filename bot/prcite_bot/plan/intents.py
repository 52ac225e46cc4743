"""What a question can ask for. Each intent has a file of examples in `examples/`."""

from enum import StrEnum, auto
from functools import cache
from importlib.resources import files


class Intent(StrEnum):
    PURPOSE = auto()
    STATUS = auto()
    MERGE_COMMIT = auto()
    MERGED_BY = auto()
    MERGED_AT = auto()
    CREATED_AT = auto()
    CLOSED_AT = auto()
    UPDATED_AT = auto()
    AUTHOR = auto()
    APPROVERS = auto()
    OBJECTORS = auto()
    REVIEWERS = auto()
    SUGGESTED_REVIEWERS = auto()
    FRESH_ACKS = auto()
    PROGRESS = auto()
    LABELS = auto()
    MILESTONE = auto()
    BRANCH = auto()
    SIZE = auto()
    FILES = auto()
    CLOSES = auto()
    CHECKS = auto()
    STACK = auto()
    REVISION = auto()
    REVERTS = auto()
    RELEASE = auto()
    BACKPORTS = auto()
    SUCCESSORS = auto()
    FOLLOW_UPS = auto()
    REGRESSIONS = auto()
    DEPENDENCIES = auto()
    RELATED = auto()  # by any of those, or by a mention
    TIMELINE = auto()
    TEST_PLAN = auto()
    COMMITS = auto()
    COMMENT_COUNT = auto()
    NAME = "title"
    LINK = auto()
    ASSIGNEES = auto()
    WHY_CLOSED = auto()
    OPINION = auto()
    OBJECTIONS = auto()  # what is held against it
    RECONSIDERED = auto()  # whether those who objected came round
    DIGEST = auto()
    RECENT = auto()  # the end of its thread, or a stretch of time in it
    DETAIL = auto()
    COMPARE = auto()
    SAME = auto()  # the previous question, of another PR

    SEARCH = auto()
    TRIED = auto()
    TOTAL = "count"
    LIST = auto()
    LATEST = auto()
    RANKING = auto()
    HELP = auto()
    ACTION = auto()
    CHATTER = auto()


SEARCHES = frozenset({Intent.SEARCH, Intent.TRIED})
LISTS = frozenset({Intent.TOTAL, Intent.LIST, Intent.LATEST, Intent.RANKING})
OFF_TOPIC = frozenset({Intent.HELP, Intent.ACTION, Intent.CHATTER})
ABOUT_LINKS = frozenset({
    Intent.REVERTS, Intent.BACKPORTS, Intent.SUCCESSORS, Intent.FOLLOW_UPS, Intent.REGRESSIONS, Intent.DEPENDENCIES,
    Intent.RELATED,
})  # fmt: skip
ABOUT_THE_THREAD = frozenset({
    Intent.PROGRESS, Intent.WHY_CLOSED, Intent.OPINION, Intent.OBJECTIONS, Intent.RECONSIDERED, Intent.DIGEST,
    Intent.RECENT,
})  # fmt: skip
ABOUT_ONE_PULL = frozenset(Intent) - SEARCHES - LISTS - OFF_TOPIC

PULL_MASK, USER_MASK = "#N", "@user"  # how the examples write a reference and a login


@cache
def examples() -> dict[Intent, list[str]]:
    folder = files(__package__) / "examples"
    return {intent: (folder / f"{intent}.txt").read_text("utf-8").strip().split("\n") for intent in Intent}
