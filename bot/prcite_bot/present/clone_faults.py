"""Why a clone could not answer, and what its host can do. No path of the host's is shown."""

from collections.abc import Sequence

from prcite_bot.plan.plans import NameHistory
from prcite_bot.present.model import Line, Note
from prcite_bot.present.phrasing import series, short
from prcite_bot.present.snippets import name_shown, path_shown
from prcite_index.errors import PrciteError, TimedOut
from prcite_index.sources.git.content import CloneGone, NoContent

_FULL_CLONE = "a full clone (`git clone --bare`, with no `--filter`)"


def no_clone(repo: str | None) -> list[Line]:
    of = f" of {short(repo)}" if repo else ""
    return [
        Note(f"I can't read the code: I have no git clone{of}."),
        Note(f"My host can add {_FULL_CLONE} with `prcite index`."),
    ]


def only_searched() -> list[Line]:
    return [Note("I have no git clone, so I searched what PRs say, and not the code's history.")]


def not_in_history() -> list[Line]:
    return [Note("The code's history doesn't settle that, so I searched what PRs say.")]


def fault(error: PrciteError, repo: str) -> list[Line]:
    clone = f"the clone of {short(repo)}"
    match error:
        case CloneGone():
            why = f"{clone} is gone, or no longer has the commits that I indexed"
            remedy = "My host can put it back, or clone it anew, and run `prcite index` on it."
        case NoContent():
            why = f"{clone} is partial, and lacks the content of the files that I need"
            remedy = f"I never fetch for a question. My host can index {_FULL_CLONE} in its place."
        case TimedOut():
            why = f"{error} on {clone}"
            remedy = "Naming a file or fewer lines makes it quicker."
        case _:
            why, remedy = f"git failed on {clone}", "My host's log has the details."
    return [Note(f"I can't read the code: {why}."), Note(remedy)]


def unsearched(paths: Sequence[str]) -> list[Line]:
    named = series([[path_shown(path, 60)] for path in paths], 130)
    return [Note("I didn't search ", *named, ", whose content the clone lacks.")] if paths else []


def several(repos: Sequence[str]) -> Line:
    return Note(
        "That file is in ", *series([[short(repo)] for repo in repos]), ". Ask again with the repository's name."
    )


def unsettled(plan: NameHistory) -> list[Line]:
    what = name_shown(plan.name) if plan.name else path_shown(plan.path)
    return [Note(f"The code's history doesn't say which PR {plan.deed} {what}.")]
