"""What one PR changed: its files, the functions in them, and the hunks that bear on a name or on tests."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from posixpath import basename
from typing import NamedTuple

from prcite_index.derive.source_code import (
    bare_name,
    defined_at,
    definitions_in,
    functions_at,
    has_functions,
    is_product,
    is_prose,
    is_test,
    is_test_case,
    owner_of,
    spans_of,
    whole_word,
)
from prcite_index.model.code import Excerpt, FileChange, Row, excerpt_at
from prcite_index.query.code.clones import OpenClone, Span
from prcite_index.query.code.definitions import definitions_of
from prcite_index.sources.git.content import Content
from prcite_index.store.sql import is_within

_MOST_ROWS = 200  # of one file, whose functions are looked for
_MOST_FILES = 400  # that are read whole


class Touch(NamedTuple):
    excerpt: Excerpt
    is_inside: bool  # of the name's definition; otherwise the changed line only holds the name


class Tested(NamedTuple):
    file: FileChange
    excerpt: Excerpt | None
    gains: bool  # a case, or at least more lines than it loses


def files_within(written: str, files: Sequence[FileChange]) -> list[FileChange]:
    """A file, a folder, or a pattern such as `*.py`, which ".py" may stand for."""
    pattern = f"*{written}" if re.fullmatch(r"\.\w+", written) else written.replace("**/", "*")

    def is_meant(path: str) -> bool:
        return is_within(path, written) or ("*" in pattern and fnmatchcase(f"/{path}", f"*/{pattern}"))

    return [file for file in files if is_meant(file.path) or is_meant(file.old_path)]


def _sides(file: FileChange, content: Content) -> Iterator[tuple[list[Row], list[str]]]:
    """The added rows with the file as it became, and the removed ones with the file as it was."""
    for sign, blob in (("+", file.new_blob), ("-", file.old_blob)):
        if blob and (text := content.texts([]).get(blob)):
            yield [row for row in file.rows(sign) if row.text.strip()], text


def _load(files: Sequence[FileChange], content: Content) -> list[FileChange]:
    code = [
        file for file in files if file.patch.startswith("@@") and has_functions(file.path) and not file.is_submodule
    ]
    content.texts(blob for file in code for blob in (file.new_blob, file.old_blob if file.size[1] else None))
    return code


def functions_touched(files: Sequence[FileChange], content: Content) -> dict[str, list[str]]:
    """By path. Git's own hunk headers name the function before a change, even where that has ended."""

    def names(file: FileChange) -> Iterator[str]:
        for rows, text in _sides(file, content):
            yield from functions_at((row.number for row in rows[:_MOST_ROWS]), text)

    return {file.path: list(dict.fromkeys(names(file))) for file in _load(files, content)}


def touches(name: str, files: Sequence[FileChange], content: Content) -> tuple[list[Touch], bool]:
    """One for each file, its definition first; and whether every file could be looked into."""
    bare, word = bare_name(name), re.compile(whole_word(name.removesuffix("()")))
    found: dict[str, Touch] = {}
    code = _load(files[:_MOST_FILES], content)
    for file in code:
        for rows, text in _sides(file, content):
            spans = definitions_in(name, file.path, text)
            if inside := [row for row in rows if any(row.number in span for span in spans)]:
                before = (row for row in file.rows("-") if row.new == inside[0].new)
                found.setdefault(file.path, Touch(excerpt_at(file, next(before, inside[0]), inside[-1]), True))
    for file in (file for file in files if bare in file.patch):
        if row := next((row for row in file.rows() if word.search(row.text)), None):
            found.setdefault(file.path, Touch(excerpt_at(file, row), False))
    is_whole = len(files) <= _MOST_FILES and not any(file.is_unread for file in files)
    is_whole = is_whole and all((file.new_blob or file.old_blob) in content.texts([]) for file in code)
    ordered = sorted(found.values(), key=lambda one: (not one.is_inside, is_prose(one.excerpt.path)))
    return ordered, is_whole


def near_miss(name: str, signs: str, files: Sequence[FileChange], content: Content) -> tuple[str, Excerpt] | None:
    """What forbids a "no": the name in another case, without its owner, or as a file's. With its spelling there."""
    if not (bare := bare_name(name)):
        return None
    word = re.compile(whole_word(bare), re.I)
    of_a_type = re.compile(rf"\b(?!Self\b)[A-Z]\w*(?:::|\.){re.escape(bare)}\b")  # `Vec::new` is plainly another's
    for file in sorted(files, key=lambda file: not is_product(file.path)):
        for row in file.rows(signs) if bare.lower() in file.patch.lower() else ():
            if found := word.search(of_a_type.sub("", row.text)):
                return re.findall(re.escape(bare), found[0], re.I)[0], excerpt_at(file, row)
    if signs != "+-":
        return None
    for file in _load(files[:_MOST_FILES], content) if owner_of(name) else ():
        for rows, text in _sides(file, content):
            spans = spans_of(bare, text)
            if inside := next((row for row in rows if any(row.number in span for span in spans)), None):
                return bare, excerpt_at(file, inside)
    named = (file for file in files if file.hunks and basename(file.path).lower().startswith(f"{bare.lower()}."))
    return next(((basename(file.path), Excerpt(file.path, file.hunks[0])) for file in named), None)


def defining_rows(
    name: str, sign: str, files: Sequence[FileChange], content: Content
) -> Iterator[tuple[FileChange, Row]]:
    """The added, or the removed, rows on which its definition starts."""
    bare = bare_name(name)
    for file in _load([file for file in files if bare in file.patch][:_MOST_FILES], content):
        text = content.texts([]).get((file.new_blob if sign == "+" else file.old_blob) or "", [])
        starts = {span[0] for span in definitions_in(name, file.path, text)}
        yield from ((file, row) for row in file.rows(sign) if row.number in starts)


def turns(
    name: str, is_added: bool, span: Span, files: Sequence[FileChange], clone: OpenClone
) -> tuple[list[Excerpt], bool]:
    """The lines with a name that a PR adds or removes; and whether the code had it before, or still after."""
    name = name.removesuffix("()")
    word, sign = re.compile(whole_word(name)), "+" if is_added else "-"
    rows = [(file, row) for file in files if name in file.patch for row in file.rows(sign) if word.search(row.text)]
    rows.sort(key=lambda one: (not is_product(one[0].path), defined_at([one[1].text], 0) != bare_name(name)))
    defining = list(defining_rows(name, sign, files, clone.content)) if owner_of(name) else []
    rows = defining + rows
    if not rows or not (other := (span.base or clone.content.parent(span.head)) if is_added else span.head):
        return [excerpt_at(*one) for one in rows[:1]], False
    if owner_of(name) and ((is_defined := bool(definitions_of(name, clone, sha=other))) or defining):
        return [excerpt_at(*rows[0])], is_defined
    counts = is_product if is_product(rows[0][0].path) else lambda path: not is_prose(path)
    is_there = any(counts(path) and word.search(text) for path, _, text in clone.content.grep(other, name))
    return [excerpt_at(*rows[0])], is_there


def tests_in(files: Sequence[FileChange]) -> list[Tested]:
    """The changed files that hold tests. Those that gain a case come first, and then those that grow most."""
    found = []
    for file in files:
        removed = {row.text.strip() for row in file.rows("-")}
        added = [row for row in file.rows("+") if row.text.strip() and row.text.strip() not in removed]
        case = next((row for row in added if is_test_case(row.text, file.path)), None)
        if case or is_test(file.path):
            start, growth = case or next(iter(added), None) or next(file.rows(), None), file.size[0] - file.size[1]
            excerpt = start and excerpt_at(file, start, added[-1] if added else None, margin=1)
            gains = sum(is_test_case(row.text, file.path) for row in added) > sum(
                is_test_case(text, file.path) for text in removed
            )
            found.append(((not gains, -growth), Tested(file, excerpt, gains or (growth > 0 and bool(added)))))
    return [tested for _, tested in sorted(found, key=lambda one: one[0])]
