"""Where code came from: the PR behind a line or a name, its reasons, and what its reviewers said of those lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

from prcite_bot.plan.plans import Blame, Context, NameHistory
from prcite_bot.present import outcomes
from prcite_bot.present.aftermath import aftermath
from prcite_bot.present.lookups import freshness
from prcite_bot.present.model import Answer, Claim, Evidence, Line, Note, Part, Status, evidence_in
from prcite_bot.present.phrasing import cite, evidence, on_day, place_of, series, short, titled, voiced
from prcite_bot.present.purpose import closed_issues, explanation
from prcite_bot.present.snippets import block, cite_file, cite_hunk, lines_shown, name_shown, path_shown, place_shown
from prcite_bot.present.wording import plural
from prcite_index.derive.source_code import bare_name
from prcite_index.model.code import Excerpt
from prcite_index.model.record import PullRequest
from prcite_index.query.code.clones import Author, Span
from prcite_index.query.code.frames import Suspect
from prcite_index.query.code.lines import MOST_LINES, NoSuchPlace, Origin, Place, Story, comments_on
from prcite_index.query.code.names import Turn
from prcite_index.store.catalog import Catalog
from prcite_index.store.histories import StoredHistory
from prcite_index.threads.thread import Thread

_OTHERS_SHOWN, _SUSPECTS_SHOWN, _REMARKS_SHOWN = 4, 5, 2
_PERMALINK = "I looked on the default branch. For another version, give me a permalink."
_DEEPEN = "My host can complete it with `git fetch --unshallow`."


class Origins:
    """Words what one clone says."""

    def __init__(self, history: StoredHistory, catalog: Catalog) -> None:
        self._history, self._catalog, self._source = history, catalog, history.summary.source

    def _answer(self, lines: Sequence[Line], author: Author | None, first: Sequence[Author] = ()) -> Answer:
        own = author.entry if author else None
        leading = [one.entry.pull for one in (*first, author) if one and one.entry]
        named = [part for line in lines for part in line.parts if isinstance(part, PullRequest)]
        pulls = tuple({(pull.project, pull.number): pull for pull in (*leading, *named)}.values())
        spoken_of = own or next((one.entry for one in first if one.entry), None)
        return Answer(
            Status.ANSWERED if isinstance(lines[0], Claim) else Status.NOT_RECORDED,
            tuple(lines),
            pulls,
            as_of=max(self._history.summary.as_of, freshness(pulls, self._catalog) or ""),
            context=Context((spoken_of.key,) if spoken_of else ()),
            subject=own.pull if own else None,
        )

    def _proof(self, author: Author, excerpt: Excerpt | None) -> list[Evidence]:
        if not author.entry:
            return []
        pull = author.entry.pull
        if not excerpt:
            return [evidence(pull, "commit", author.sha, self._source)]
        return [cite_hunk(pull, Span(author.sha), self._source, excerpt)]

    def _hunk(self, author: Author, excerpt: Excerpt | None) -> list[Line]:
        if not excerpt:
            return []
        return [_line("The change, at ", place_shown(excerpt), *self._proof(author, excerpt), ":"), block(excerpt.rows)]

    def _reasons(self, author: Author) -> list[Line]:
        if not author.entry:
            return []
        pull = author.entry.pull
        told = [(label, words) for label, words in explanation(pull) if not _is_boilerplate(words.evidence)]
        if told and told[0][0] == "Also":
            told[0] = place_of(told[0][1].evidence.field).capitalize(), told[0][1]
        reasons = [Claim(f"{label}: ", words) for label, words in told]
        return [*reasons, *closed_issues(pull, self._catalog, problems=0), *aftermath(pull, self._catalog)]

    def line(self, plan: Blame, story: Story, label: str = "") -> Answer:
        """`label` is the function whose lines they are."""
        origin, place = story.origin, story.place
        where = f"{path_shown(place.path, 70)}:{lines_shown(place.lines)}"
        where += f" at {place.sha[:7]}" if place.sha != self._history.summary.refs[0].sha else ""
        where = f"{name_shown(label)}, at {where}," if label else where
        if story.is_edge:
            return self._answer(
                [Note(f"{where} is older than the shallow clone, which can't tell its PR."), Note(_DEEPEN)], None
            )
        lead = f"Before that, {where if len(place.lines) == 1 else 'that line'}" if plan.back else where
        # What git's own blame would name comes first, since people check against that.
        last = next((one for one in story.passed[:1] if one.author.entry and not _is_within_a_file(one)), None)
        is_new = origin.deed == "added" and (plan.back or len(origin.place.lines) == len(place.lines))
        deed = "added" if is_new else "changed" if plan.back else "last changed"
        who = [
            *_named(origin.author, 70 if last or label else 110, in_full=not last),
            *self._proof(origin.author, origin.excerpt),
        ]
        if last:
            passing = [*_named(last.author, 0), *self._proof(last.author, last.excerpt)]
            first = _line(
                f"{lead} was {'in part ' if story.others else ''}only {_passing(last)} by ",
                *passing,
                ". It was written by ",
                *who,
                ".",
            )
        else:
            first = _line(f"{lead} was {deed} by ", *who, ".")
        lines = [first, *self._reasons(origin.author), *self._hunk(origin.author, origin.excerpt), *_reviews(origin)]
        for one in (one for one in story.passed if one is not last):
            lines.append(
                _line(
                    "I passed over ",
                    *_named(one.author, 0),
                    *self._proof(one.author, one.excerpt),
                    f": there it was only {_passing(one)}.",
                )
            )
        lines += self._others(story)
        if len(place.lines) == MOST_LINES:
            lines.append(Note(f"I look at {MOST_LINES} lines at a time."))
        if origin.before:
            lines.append(Note('It replaced an older line. Say "before that" for the PR before.'))
        answer = self._answer(lines, origin.author, [last.author] if last else [])
        return replace(answer, has_earlier=bool(origin.before))

    def _others(self, story: Story) -> list[Line]:
        lines = []
        for author, spans in story.others[:_OTHERS_SHOWN]:
            numbers = series([[lines_shown(span)] for span in sorted(spans, key=min)], 40)
            noun = "Lines" if sum(map(len, spans)) > 1 else "Line"
            lines.append(_line(f"• {noun} ", *numbers, ": ", *_named(author, 90), *self._proof(author, None)))
        if rest := len(story.others[_OTHERS_SHOWN:]):
            lines.append(Note(f"The other lines are from {plural(rest, 'older change')}."))
        return lines

    def nothing_before(self, story: Story) -> Answer:
        author = story.origin.author
        proof = self._proof(author, story.origin.excerpt)
        if story.origin.deed == "unknown":
            return self._answer([Note("Git can't tell what stood there before ", *_named(author, 0), ".")], author)
        return self._answer(
            [_line("There is no PR before: that line was new in ", *_named(author, 110), *proof, ".")], author
        )

    def no_such_place(self, plan: Blame, error: NoSuchPlace) -> Answer:
        written, repo = path_shown(plan.location.path), short(self._history.name)
        if len(error.paths) > 1:
            paths = series([[path_shown(path)] for path in sorted(error.paths, key=len)], 260)
            note = Note(f"{written} fits several files: ", *paths, ". Ask again with more of its path.")
            return Answer(Status.AMBIGUOUS, (note,))
        path = path_shown(error.paths[0]) if error.paths else written
        words = {
            "commit": f"The clone of {repo} lacks that commit or branch: I know only what has landed.",
            "file": f"The clone of {repo} has no file {written}.",
            "text": f"{path} is binary, or too large to read.",
            "line": f"{path} has no line {plan.location.first}: it has {plural(error.length, 'line')}.",
        }
        if version := short(plan.location.version, 60):
            words["commit"] = f'The clone of {repo} has no one tag, branch or commit that "{version}" names.'
        is_at_the_tip = error.lacks in ("file", "line") and not (plan.location.is_linked or version)
        hint = [Note(_PERMALINK)] if is_at_the_tip else []
        hint += [Note("Leave it out, and I look on the default branch.")] if version else []
        return Answer(Status.NO_MATCH, (Note(words[error.lacks]), *hint), as_of=self._history.summary.as_of)

    def name(self, plan: NameHistory, turn: Turn) -> Answer:
        name, author = name_shown(plan.name) if plan.name else path_shown(turn.path), turn.author
        if turn.is_edge:
            return self._answer(
                [Note(f"{name} is older than the shallow clone, which can't tell its PR."), Note(_DEEPEN)], None
            )
        within = f" in {path_shown(plan.path, 50)}" if plan.path and plan.name else ""
        deed = "was removed by" if plan.deed == "removed" else "first appears in" if plan.name else "was added by"
        deed = "first appears, outside the code, in" if plan.deed == "added" and turn.kind == "prose" else deed
        proof = self._proof(author, turn.excerpt)
        if author.entry and not turn.excerpt:
            proof = [cite_file(author.entry.pull, Span(author.sha), self._source, turn.path)]
        if turn.is_spelling:
            bare = name_shown(bare_name(plan.name))
            doubt = Note(f"I can't tell whether {name} is gone: {path_shown(turn.left or '')} still has {bare}.")
            last = _line("The last line that spelt it out was removed by ", *_named(author, 130), *proof, ".")
            return self._answer([doubt, last, *self._hunk(author, turn.excerpt)], author)
        first = _line(f"{name}{within} {deed} ", *_named(author, 130, in_full=True), *proof, ".")
        lines = [
            first.answering(True) if plan.is_polar else first,
            *self._reasons(author),
            *self._hunk(author, turn.excerpt),
        ]
        if plan.deed == "added" and not turn.left:
            lines.append(Note("The default branch no longer has it."))
        if plan.deed == "removed" and turn.left:
            lines.append(Note(f"It is still mentioned in {path_shown(turn.left)}."))
        return self._answer(lines, author)

    def still_there(self, plan: NameHistory, story: Story) -> Answer:
        origin, place = story.origin, story.place
        where = f"{name_shown(plan.name)} is still in the code, at {path_shown(place.path)}:{place.lines[0]}"
        if story.is_edge:
            return replace(self._answer([Note(f"{where}.")], None), is_dated=True)
        first = _line(
            f"{where}. That line is from ",
            *_named(origin.author, 110),
            *self._proof(origin.author, origin.excerpt),
            ".",
        )
        lines = [first.answering(False) if plan.is_polar else first, *self._hunk(origin.author, origin.excerpt)]
        return replace(self._answer(lines, origin.author), is_dated=True)

    def several_definitions(self, plan: NameHistory, places: Sequence[Place]) -> Answer:
        paths = series([[path_shown(path)] for path in dict.fromkeys(place.path for place in places)], 260)
        return Answer(
            Status.AMBIGUOUS, (Note(f"{name_shown(plan.name)} is defined in ", *paths, ". Ask again with its file."),)
        )

    def suspects(self, found: Sequence[Suspect]) -> list[Line]:
        lines: list[Line] = [
            Note("These last changed the code in its frames, which doesn't mean that they are at fault:")
        ]
        for author, path, function in found[:_SUSPECTS_SHOWN]:
            assert author.entry
            what = f"{name_shown(function)} in {path_shown(path, 60)}" if function else path_shown(path, 60)
            proof = cite_file(author.entry.pull, Span(author.sha), self._source, path)
            lines.append(Claim("• ", *titled(author.entry.pull, 110), f" changed {what}{on_day(author.at)}", proof))
        return lines


def _line(*parts: Part) -> Line:
    """A commit with no PR has no record to cite."""
    return Claim(*parts) if evidence_in(parts) else Note(*parts)


def _is_boilerplate(cited: Evidence) -> bool:
    """A commit's subject only repeats the title, and some merges go on to list their commits."""
    pattern = rf"\(#{cited.number}\)$|^Merge \S*#{cited.number}\b|^[0-9a-f]{{7,40}} "
    return cited.field == "commit" and bool(re.search(pattern, cited.quote))


def _named(author: Author, title_length: int, in_full: bool = False) -> list[Part]:
    if not author.entry:
        said = f' "{short(author.subject, title_length)}"' if title_length and author.subject else ""
        return [f"the commit {author.sha[:7]}{said}{on_day(author.at)}, for which the data has no PR"]
    pull = author.entry.pull
    parts: list[Part] = titled(pull, title_length) if title_length else [pull]
    if in_full and pull.author:
        parts += [f" from {short(pull.author.value, 40)}", cite(pull, "author", pull.author)]
    return [*parts, *outcomes.which_clause(pull)] if title_length else parts


def _is_within_a_file(origin: Origin) -> bool:
    return origin.deed == "moved" and bool(origin.before and origin.before.path == origin.place.path)


def _passing(origin: Origin) -> str:
    if origin.deed != "moved" or not origin.before or _is_within_a_file(origin):
        return origin.deed
    return f"moved from {path_shown(origin.before.path, 50)}"


def _reviews(origin: Origin) -> list[Line]:
    if not origin.author.entry:
        return []
    pull = origin.author.entry.pull
    remarks, is_on_them = comments_on(origin, pull)
    thread = Thread(pull)
    excerpts = [excerpt for remark in remarks[:_REMARKS_SHOWN] if (excerpt := thread.excerpt(remark, {}))]
    role = "on those lines" if is_on_them else "somewhere in that file"
    return [Claim(*voiced(pull, excerpt, role)) for excerpt in excerpts]
