"""The words that GitHub puts around what people wrote."""

import re

from prcite_index.model.text import SHA


def phrase(words: str) -> str:
    """A pattern for words that a scraper may have glued together or split over lines."""
    return words.replace(" ", r"\s*")


_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
DATE = (
    rf"(?:on\s*)?(?P<date>{_MONTH} \d{{1,2}}(?:, \d{{4}})?|\d{{1,2}} {_MONTH}(?: \d{{4}})?"
    r"|\d{4}-\d\d-\d\dT[\d:.+-]{1,24}Z?|(?:\d{1,4}|an?) (?:second|minute|hour|day|week|month|year)s? ago"
    r"|yesterday|last (?:week|month|year)|(?:just )?now)"
    r"(?:,? \d\d?:\d\d(?: [AP]M(?: [A-Z]{2,4}[+\d-]{0,3})?)?)?"  # a time of day is in the reader's zone
)
ANY_DATE = DATE.replace("?P<date>", "?:")
ROLE = "Contributor|Collaborator|Member|Owner|Author|First-time contributor"
STATE = "Open|Closed|Merged|Draft"
HASH_LINE = re.compile(rf"(?:` ?)?({SHA})(?: ?`)?")

SIGN_UP = re.compile(
    phrase(r"(?:Sign up for free to (?:join|subscribe to) this conversation on GitHub \.?")
    + phrase(r" Already have an account\? Sign in(?: to comment)?\.?)")
)
SUGGESTIONS = re.compile(
    phrase(r"Add this suggestion to a batch that can be applied as a single commit\.")
    + r"(?:\s*(?:Add this suggestion|This suggestion|Suggestions? cannot|Only one suggestion|Applying suggestions"
    r"|You must change the existing code|Outdated suggestions|Please check back later)[^.\n]{0,100}\.)+"
)
BIDIRECTIONAL = re.compile(
    r"This file contains (?:hidden or )?bidirectional Unicode text[^\n]{0,220}?hidden Unicode characters\."
    + phrase(r"(?: Learn more about bidirectional Unicode characters)?(?: Show hidden characters)?")
)
CONVERSATION = re.compile(r"^(?:#{1,3} )?Conversation$", re.M)
TAB = re.compile(r"\s*\(?\d*\)?\s*Commits")  # follows "Conversation" in the row of tabs
OTHER_TAB = re.compile(
    r"^(?:File filter\b|Changes from\s+all commits|\d+ / \d+ files viewed|Showing\s+\d+ changed files?"
    rf"|(?:#+ )?Commits on {_MONTH} \d)",
    re.M,
)
SIDEBAR = re.compile(
    r"(?:-->|(?:#+ )?(?:Reviewers|Assignees|Labels|Projects|Milestone|\d+ participants?)|Successfully merging.*)$", re.M
)
FOOTER = re.compile(
    r"^(?:(?:#+ )?Footer$|(?:[*-] )?(?:©|\(C\)) \d{4}\s+GitHub|You can.t perform that action|\{% endraw %\})", re.M
)
# Someone who is signed in sees the merge box and the comment form where others see "Sign up for free".
MERGE_BOX = re.compile(
    r"^(?:#+ )?(?:Merge (?:state|info)|Add more commits by pushing to .*|Pull request successfully merged and closed"
    r"|Closed with unmerged commits|Add a comment(?=\s+Comment\s+Write))$",
    re.M,
)
PARTICIPANTS = re.compile(r"^\d+ participants?$", re.M)
EDIT_FAILED = "The text was updated successfully, but these errors were encountered:"  # hidden, under each issue
NO_DESCRIPTION = re.compile(r"[_*]?No description (?:provided|given)\.[_*]?")

# A line that ends a comment.
CLOSER = re.compile(
    r"(?:[#*]+ ){0,3}(?:Sorry, something went wrong\.|Uh oh!.*|There was an error while loading\..*|All reactions"
    r"|This comment (?:has been minimized|was marked as .*)\.|.{1,400} reacted with [\w +-]{1,20} emoji.*"
    r"|Add a line note|Comment thread(?: \S+[./]\S.*)?|\[truncated\]|\d+ hidden (?:items?|conversations?)"
    r"|The text was updated successfully.*|Load more…|Hide details(?: View details)?|-->|Write Preview|Reply\.\.\."
    r"|This branch has not been deployed|(?:All|Some) checks (?:have passed|were not successful))"
)
_BUTTON = (
    rf"{ROLE}|Copy link|Copy Markdown|Quote reply|Loading status checks…|Loading…?|View (?:reviewed )?changes"
    r"|View details|(?:Show|Hide) (?:comment|resolved|outdated(?: diff)?|hidden characters)|Sign in to view"
    r"|Choose a reason(?: for hiding this comment)?|Learn more ?\.?|Spam|Abuse|Off Topic|Outdated|Duplicate|Resolved"
    r"|Low Quality|Hide|comment|Compare|Verified|Unverified|Partially verified|edited"
)
# A line that is boilerplate at a comment's edge or between comments, but that people also write.
TRIM = re.compile(
    rf"(?:[#*]+ ){{0,3}}(?:(?:(?:{_BUTTON}) ?){{1,12}}|The reason will be displayed.*"
    r"|This commit was (?:signed|created) .*|The signature in this commit .*|No user is associated with the commit.*"
    r"|(?:GPG key ID|SSH Key Fingerprint):.*|The key has expired.*|Learn about (?:vigilant mode|signing commits).*"
    r"|\d+(?: of \d+)? tasks?(?: done)?|\[ghstack-poisoned\]|Comment on lines? [+-]\d.*"
    r"|(?!#\d)[^\w|\x01]{1,4}(?: ?\d+(?: reactions?)?)?|\d{1,4})"
)
