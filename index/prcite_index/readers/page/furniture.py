"""The words that GitHub puts around what people wrote."""

import re

from prcite_index.text import SHA


def phrase(words: str) -> str:
    """A pattern for words that a scraper may have glued together or split over lines."""
    return words.replace(" ", r"\s*")


_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
DATE = (
    rf"(?:on\s*)?(?P<date>{_MONTH} \d{{1,2}}(?:, \d{{4}})?|\d{{1,2}} {_MONTH}(?: \d{{4}})?|\d{{4}}-\d\d-\d\dT[\d:.+-]+Z?"
    r"|(?:\d+|an?) (?:second|minute|hour|day|week|month|year)s? ago|yesterday|last (?:week|month|year)|(?:just )?now)"
    r"(?: \d\d:\d\d)?"  # a time of day is in a zone that the page doesn't name
)
STATE = "Open|Closed|Merged|Draft"
HASH_LINE = re.compile(rf"`?({SHA})`?")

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
SIDEBAR = re.compile(
    r"(?:-->|(?:#+ )?(?:Reviewers|Assignees|Labels|Projects|Milestone|Footer)|Successfully merging.*|\d+ participants?|© \d{4}.*"
    r"|You can.t perform that action.*)$",
    re.M,
)
PARTICIPANTS = re.compile(r"^\d+ participants?$", re.M)
NO_DESCRIPTION = re.compile(r"[_*]?No description (?:provided|given)\.[_*]?")

# A line that ends a comment.
CLOSER = re.compile(
    r"(?:[#*]+ )*(?:Sorry, something went wrong\.|Uh oh!.*|There was an error while loading\..*|All reactions|Add a line note"
    r"|This comment (?:has been minimized|was marked as .*)\.|.* reacted with [\w ]+ emoji|Comment thread|\[truncated\]"
    r"|\d+ hidden (?:items?|conversations?)|The text was updated successfully.*|Load more…|Hide details|-->)"
)
# A line that is furniture at a comment's edge or between comments, but that people also write.
TRIM = re.compile(
    r"(?:[#*]+ )*(?:Contributor|Collaborator|Member|Owner|Author|First-time contributor|Copy link|Copy Markdown|Quote reply"
    r"|Loading…?|Loading status checks…|View (?:reviewed )?changes|View details|(?:Show|Hide) (?:comment|resolved|outdated(?: diff)?)"
    r"|Sign in to view|Choose a reason(?: for hiding this comment)?|The reason will be displayed.*|Learn more ?\.?|Spam|Abuse"
    r"|Off Topic|Outdated|Duplicate|Resolved|Low Quality|Hide|comment|Compare|Verified|Unverified|Partially verified|edited"
    r"|This commit was (?:signed|created) .*|The signature in this commit .*|(?:GPG key ID|SSH Key Fingerprint):.*"
    r"|Learn about (?:vigilant mode|signing commits).*|\d+(?: of \d+)? tasks?(?: done)?|\[ghstack-poisoned\]"
    r"|[^\w|\x01]{1,4}(?: ?\d+)?|\d{1,4})"
)
