"""What a clone knows of commits that no PR's record lists."""

from prcite_bot.plan.lookup import Cloned
from prcite_bot.present.model import Answer, Claim, Line, Note, Status
from prcite_bot.present.phrasing import evidence, short
from prcite_index.model.history import iso_time
from prcite_index.model.record import PullRequest
from prcite_index.query.releases import How, presence_of
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import histories


def route(cloned: Cloned, pull: PullRequest) -> Claim:
    phrase = "is a cherry-pick from" if cloned.is_copy else "is a commit of"
    return Claim(f"{cloned.sha[:7]} {phrase} ", pull, evidence(pull, "commit", cloned.sha, cloned.source), ".")


def without_pull(sha: str, catalog: Catalog) -> Answer | None:
    """None unless a clone has the commit."""
    for history in histories(catalog):
        if (node := history.commit(sha.lower())) and not node.pull:
            tags = history.tags
            first = next((tag for tag in tags.releases(tags.families()[0]) if node.reach & tag.bit), None)
            released = f"the first release with it is {short(first.name)}" if first else "no release there has it"
            lines = (
                Note(f"The data doesn't say which PR {node.sha[:7]} is from: its message names none."),
                Note(f"The clone of {short(history.name)} has it, from {iso_time(node.gist.at)[:10]}, and {released}."),
            )
            return Answer(Status.NOT_RECORDED, lines, as_of=history.summary.as_of)
    return None


def later_pushes(pull: PullRequest, path: str, catalog: Catalog) -> list[Line]:
    """The last PR to touch a file need not be the last change to it."""
    history = next((history for history in histories(catalog) if history.is_of(pull)), None)
    landed = history.commit(pull.merge_commit.value) if history and pull.merge_commit else None
    if not history or not landed:
        return []
    pushed = next((node for node in history.pushes_to(path) if node.gist.at > landed.gist.at), None)
    if not pushed:
        return []
    day = iso_time(pushed.gist.at)[:10]
    return [Note(f"After it, the commit {pushed.sha[:7]} touched {short(path)} on {day}, and names no PR.")]


def author_line(pull: PullRequest) -> list[Line]:
    """For a PR whose author is unknown. The name on a merge commit is the merger's."""
    written = [commit for commit in pull.commits if commit.author and not commit.message.startswith("Merge")]
    return [
        Claim(
            f"Its commit {(commit.sha or '')[:7]} is by {short(commit.author)}",
            evidence(pull, "commit", commit.author or "", commit.source),
            ", which is a name in git and no login.",
        )
        for commit in written[:1]
    ]


def reverted_lines(pull: PullRequest, catalog: Catalog) -> list[Line]:
    """Where the default branch has lost the PR to a revert that is no PR itself."""
    presence = presence_of(pull, catalog)
    step = presence.last_step(presence.history.tags.trunk) if presence else None
    if not (presence and step and step.how is How.REVERT) or presence.history.pull_of(step.node):
        return []
    proof = evidence(pull, "revert", step.node.sha, presence.history.summary.source)
    day = iso_time(step.node.gist.at)[:10]
    return [Claim(pull, f" was reverted on {day} by the commit {step.node.sha[:7]}", proof, ", which names no PR.")]
