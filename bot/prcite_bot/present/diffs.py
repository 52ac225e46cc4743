"""A PR's change: whole if it is small, its files and functions if not, and whether it touches a name or adds tests."""

from collections.abc import Mapping, Sequence

from prcite_bot.plan.intents import Intent
from prcite_bot.plan.plans import Diff
from prcite_bot.present import facts, outcomes
from prcite_bot.present.model import Claim, Evidence, Finding, Line, Note, Part, Status, not_recorded
from prcite_bot.present.phrasing import evidence, identity, series
from prcite_bot.present.snippets import (
    block,
    changes_url,
    cite_file,
    cite_hunk,
    hunk_lines,
    name_shown,
    path_shown,
    place_shown,
)
from prcite_bot.present.wording import plural
from prcite_index.derive.source_code import is_product
from prcite_index.model.code import Excerpt, FileChange, excerpt_at
from prcite_index.model.record import Outcome, PullRequest, value_of
from prcite_index.query.code.changes import Tested, Touch
from prcite_index.query.code.clones import Span

FILES_LISTED = 10

# With a link for each, this much fits one embed.
_WHOLE_LINES, _WHOLE_HUNKS, _WHOLE_LENGTH = 50, 6, 2400
_HUNKS_SHOWN = 2


def is_small(files: Sequence[FileChange]) -> bool:
    if sum(sum(file.size) for file in files) > _WHOLE_LINES or any(file.is_unread for file in files):
        return False
    changed = sum(len(row.text.strip()) + 2 for file in files for row in file.rows())
    return 0 < sum(len(file.hunks) for file in files) <= _WHOLE_HUNKS and changed <= _WHOLE_LENGTH


def largest(files: Sequence[FileChange]) -> list[FileChange]:
    """The product's code before its tests and docs."""
    return sorted(
        sorted(files, key=lambda file: -sum(file.size))[:FILES_LISTED], key=lambda file: not is_product(file.path)
    )


def without_diff(pull: PullRequest, why: Sequence[Line]) -> Finding:
    """What the record knows of the change, and where to read it."""
    known = (facts.state_fact(pull, intent) for intent in (Intent.SIZE, Intent.FILES))
    lines = [finding.lines[0] for finding in known if finding.status is Status.ANSWERED]
    if url := changes_url(pull):
        page = identity(pull)
        lines.append(
            Claim(
                "The diff is on its page",
                Evidence(pull, page.field, page.quote, page.source, f"{url}#top", pull.number),
                ".",
            )
        )
    return not_recorded(*why, *lines)


def not_cloned(pull: PullRequest) -> list[Line]:
    if pull.outcome is not Outcome.MERGED:
        return [
            Note("The clone has only what has landed, so it lacks the diff of ", pull, "."),
            *outcomes.outcome_line(pull),
        ]
    return [Note("The clone lacks the commits of ", pull, ". My host may need to fetch it and index it again.")]


class Diffs:
    """Words one PR's diff, or the part of it in one path."""

    def __init__(self, pull: PullRequest, span: Span, source: str, files: Sequence[FileChange], path: str = "") -> None:
        self._pull, self._span, self._source, self._files = pull, span, source, files
        self._within = f" in {path_shown(path, 60)}" if path else ""

    def _file(self, file: FileChange, field: str = "diff") -> Evidence:
        return cite_file(self._pull, self._span, self._source, file.path, field)

    def _hunk(self, excerpt: Excerpt) -> Evidence:
        return cite_hunk(self._pull, self._span, self._source, excerpt)

    def _whole_diff(self) -> Evidence:
        """What a "no" rests on."""
        cited = (
            self._file(self._files[0]) if self._files else evidence(self._pull, "commit", self._span.head, self._source)
        )
        url = changes_url(self._pull, self._span)
        return Evidence(self._pull, cited.field, cited.quote, self._source, url, self._pull.number)

    def _size(self) -> list[Part]:
        added, removed = (sum(file.size[side] for file in self._files) for side in (0, 1))
        least = "at least " if any(file.is_unread for file in self._files) else ""
        files = self._within or f" in {plural(len(self._files), 'file')}"
        return [self._pull, f" adds {least}{plural(added, 'line')} and removes {removed:,},{files}", self._whole_diff()]

    def _caveats(self) -> list[Line]:
        lines: list[Line] = []
        if unread := sum(file.is_unread for file in self._files):
            lines.append(Note(f"I couldn't read {plural(unread, 'file')} of it: too large, or not in the clone."))
        if self._pull.outcome is not Outcome.MERGED:
            lines.append(Note(f"That is its branch at {self._span.head[:7]}, which has not landed."))
        elif not self._within and (stated := value_of(self._pull.changed_files) or 0) > len(self._files):
            lines.append(Note(f"The dump counts {stated:,} files, so this may be only a part of it."))
        return lines

    def _is_whole(self) -> bool:
        is_landed = self._pull.outcome is Outcome.MERGED and not self._within
        is_short = is_landed and (value_of(self._pull.changed_files) or 0) > len(self._files)
        return not is_short and not any(file.is_unread for file in self._files)

    def whole(self) -> Finding:
        excerpts = [Excerpt(file.path, hunk) for file in self._files for hunk in file.hunks]
        if sum(len(block(one.rows, len(one.rows), _WHOLE_LENGTH).text) for one in excerpts) > _WHOLE_LENGTH:
            ends = ((file, [row for row in hunk if row.sign != " "]) for file in self._files for hunk in file.hunks)
            excerpts = [excerpt_at(file, rows[0], rows[-1], margin=0) for file, rows in ends]
        lines: list[Line] = [Claim(*self._size(), ".")]
        for excerpt in excerpts:
            lines += [
                Claim(place_shown(excerpt), self._hunk(excerpt)),
                block(excerpt.rows, len(excerpt.rows), _WHOLE_LENGTH),
            ]
        plain = [file for file in self._files if not file.hunks]
        lines += (
            [Claim("Also: ", *series([[_described(file)] for file in plain]), self._file(plain[0]), ".")]
            if plain
            else []
        )
        return Finding([*lines, *self._caveats()])

    def summary(self, functions: Mapping[str, Sequence[str]], is_asked_whole: bool) -> Finding:
        listed, has_lines = largest(self._files), any(file.patch for file in self._files)
        lines: list[Line] = [Claim(*self._size(), ".")]
        for file in listed:
            names = [[name_shown(name)] for name in functions.get(file.path, ())]
            lines.append(
                Claim(f"• {_described(file)}", *([": ", *series(names, 110)] if names else []), self._file(file))
            )
        if rest := len(self._files) - len(listed):
            lines.append(Note(f"And {plural(rest, 'smaller file')}."))
        if is_asked_whole and len(self._files) > 1 and has_lines:
            example = path_shown(listed[0].path.rpartition("/")[2], 40)
            lines.append(Note(f'To see a part, name a file or a function: "show its diff in {example}".'))
        if is_asked_whole and len(self._files) == 1 and (hunks := listed[0].hunks):
            lines += hunk_lines(["It starts at "], self._hunk(first := Excerpt(listed[0].path, hunks[0])), first)
        return Finding([*lines, *self._caveats()])

    def functions(self, functions: Mapping[str, Sequence[str]]) -> Finding:
        summary = self.summary(functions, is_asked_whole=False)
        if not (names := list(dict.fromkeys(name for found in functions.values() for name in found))):
            first = Claim("I see no function among the lines that ", self._pull, " changes", self._whole_diff(), ".")
        else:
            among = f", in its {FILES_LISTED} largest files" if len(self._files) > FILES_LISTED else ""
            first = Claim(
                self._pull, " touches ", *series([[name_shown(name)] for name in names]), among, self._whole_diff(), "."
            )
        return Finding([first, *summary.lines[1:]])

    def files(self) -> Finding:
        if not self._files:
            return Finding([Claim(self._pull, " touches no file", self._whole_diff(), ".")])
        paths = series([[path_shown(file.path), self._file(file, "files")] for file in self._files], 300)
        return Finding([Claim(self._pull, " touches ", *paths, "."), *self._caveats()])

    def _no(self, plan: Diff, words: str, is_whole: bool = True) -> Finding:
        if not (is_whole and self._is_whole()):
            return not_recorded(Note("As far as I could read it, ", self._pull, f" {words}."), *self._caveats())
        line = Claim(self._pull, f" {words}", self._whole_diff(), ".")
        return Finding([line.answering(False) if plan.is_polar else line, *self._caveats()])

    def _yes(self, plan: Diff, words: str, excerpts: Sequence[Excerpt], more: Sequence[Line] = ()) -> Finding:
        first = Claim(self._pull, f" {words} at {place_shown(excerpts[0])}", self._hunk(excerpts[0]), ":")
        lines = [first.answering(True) if plan.is_polar else first, block(excerpts[0].rows)]
        for excerpt in excerpts[1:_HUNKS_SHOWN]:
            lines += hunk_lines(["Also at "], self._hunk(excerpt), excerpt)
        if rest := excerpts[_HUNKS_SHOWN:]:
            lines.append(
                Claim("And in ", *series([[path_shown(one.path, 60), self._hunk(one)] for one in rest], 150), ".")
            )
        return Finding([*lines, *more, *self._caveats()])

    def untouched(self, plan: Diff) -> Finding:
        return self._no(plan, f"doesn't touch {path_shown(plan.path)}")

    def of_path(self, plan: Diff, shown: Finding) -> Finding:
        """To add or remove a file is more than to change it."""
        is_added, rest = plan.deed == "added", shown.lines[1:]
        done = [file for file in self._files if not (file.old_blob if is_added else file.new_blob)]
        if plan.deed == "changed" or len(done) == len(self._files):
            return Finding([shown.lines[0].answering(True), *rest])
        # Of a part of a folder, and of a rename, neither "yes" nor "no" is true.
        if done:
            paths = series([[path_shown(file.path, 60), self._file(file)] for file in done], 150)
            others = f", and changes {plural(len(self._files) - len(done), 'other file')}{self._within}."
            return Finding([Claim(self._pull, " adds " if is_added else " deletes ", *paths, others), *rest])
        if moved := next((file for file in self._files if file.old_path != file.path), None):
            words = f" renames {path_shown(moved.old_path, 70)} to {path_shown(moved.path, 70)}"
            return Finding([Claim(self._pull, words, self._file(moved), "."), *rest])
        first = Claim(self._pull, f" only changes {path_shown(plan.path)}", self._file(self._files[0]), ".")
        return Finding([first.answering(False), *shown.lines[1:]])

    def name(self, plan: Diff, found: Sequence[Touch], is_whole: bool) -> Finding:
        name = name_shown(plan.name)
        if not found:
            return self._no(
                plan,
                f"doesn't touch {name}{self._within}: no changed line holds it, or lies in a function of that name",
                is_whole,
            )
        words = f"changes {name}," if found[0].is_inside else f"changes a line that holds {name},"
        return self._yes(plan, words, [one.excerpt for one in found])

    def unsure(self, plan: Diff, spelling: str, excerpt: Excerpt) -> Finding:
        first = Note(
            "I can't tell: ",
            self._pull,
            f" has no such change to {name_shown(plan.name)} as you wrote it, but one to {name_shown(spelling)}.",
        )
        return not_recorded(first, *hunk_lines(["At "], self._hunk(excerpt), excerpt))

    def name_turned(self, plan: Diff, found: Sequence[Excerpt], is_on_other_side: bool) -> Finding:
        """Whether it brought the name in, or took it out."""
        name, is_added = name_shown(plan.name), plan.deed == "added"
        if not found:
            return self._no(plan, f"{'adds' if is_added else 'removes'} no line that holds {name}")
        if not is_on_other_side:
            return self._yes(plan, f"{'adds' if is_added else 'removes'} {name},", found[:1])
        why = "the code had it before" if is_added else "the code still had it afterwards"
        line = Claim(self._pull, f" only changes lines that hold {name}", self._hunk(found[0]), f": {why}.")
        return Finding(
            [line.answering(False) if plan.is_polar else line, *hunk_lines(["At "], self._hunk(found[0]), found[0])]
        )

    def tests(self, plan: Diff, found: Sequence[Tested]) -> Finding:
        if not found:
            return self._no(plan, "changes no file of tests, and adds no test to another file")
        paths = series([[_described(one.file), self._file(one.file)] for one in found], 220)
        shown = [one.excerpt for one in found if one.excerpt and (one.gains or plan.deed == "changed")]
        if shown:
            words = "adds to the tests," if found[0].gains else "changes tests,"
            return self._yes(plan, words, shown[:1], [Claim("Its tests: ", *paths, ".")] if len(found) > 1 else [])
        if not (excerpt := found[0].excerpt):  # binary, or only renamed
            return Finding([Claim(self._pull, " changes these among the tests: ", *paths, ".")])
        first = Claim(self._pull, " only edits or removes tests that were there: ", *paths, ".")
        hunk = hunk_lines(["At "], self._hunk(excerpt), excerpt)
        return Finding(
            [first.answering(False) if plan.is_polar and self._is_whole() else first, *hunk, *self._caveats()]
        )


def _described(file: FileChange) -> str:
    added, removed = file.size
    notes = [f"+{added:,} −{removed:,}"] if added or removed else []
    if file.is_unread:
        notes = ["not read"]
    elif not (file.old_blob and file.new_blob):
        notes.append("new" if file.new_blob else "deleted")
    elif file.old_path != file.path:
        notes.append(f"was {path_shown(file.old_path, 50)}")
    elif not notes:
        notes.append("a new mode" if file.old_blob == file.new_blob else "binary")
    return f"{path_shown(file.path, 70)} ({', '.join(notes)})"
