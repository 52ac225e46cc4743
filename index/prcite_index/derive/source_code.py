"""What a file's name and layout tell, in any language: what kind of file it is, and where its functions are."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache

_PROSE = re.compile(r"\.(?:mdx?|markdown|rst|txt|adoc|dic|pot?)$|(?:^|/)readme$", re.I)
_CHANGELOG = re.compile(
    r"(?:^|/)(?:change_?log|changes|news|history|release[-_]?notes)[\w-]*(?:\.(?:md|rst|txt)$|$|/.*\.(?:md|rst)$)", re.I
)
_DATA = re.compile(r"\.(?:json|ya?ml|toml|lock|sum|mod|xml|svg|csv|snap|map|s?css|patch|min\.js)$")
_BUILD_SCRIPTS = ("CMakeLists.txt", "requirements.txt")
_TEST = re.compile(
    r"(?:^|/)(?i:_*tests?_*|specs?|testdata|testdir|testsuite|e2e)/|(?:^|[/._-])(?:tests?|spec)\.\w+$|(?:^|/)tests?_"
    r"|[a-z](?:Tests?|Spec)\.\w+$"
)
_OWN_CASE = re.compile(r'\s*(?:#\[(?:\w+::)?test\b|@Test\b|test "|TEST(?:_[FP]|_CASE)?\()')
_CASE = re.compile(r"\s*(?:(?:async )?(?:def|func|fn|void) (?:test|Test|Benchmark)|(?:it|test|t\.Run)(?:\.\w+)?\()")
_NAME = r"[A-Za-z_$][\w$]*"
_MODIFIERS = (
    r"(?:(?:pub(?:\(\w+\))?|export|default|declare|async|unsafe|extern|const|local|public|private|protected|internal"
    r"|static|final|abstract|override|typedef|get|set) )*"
)
_BY_KEYWORD = re.compile(
    rf"{_MODIFIERS}(?:def|class|fn|func|fun|function[*!]?|sub|struct|enum|trait|interface|type) +(?:\([^)]*\) *)?"
    rf"(?:{_NAME}[.:])*({_NAME})(?![\w$]| +\*?{_NAME} *[;=,(\[])"
)
_BY_ASSIGNMENT = re.compile(
    rf"{_MODIFIERS}(?:let |var )?(?:{_NAME}\.)*({_NAME})(?:: [^=]+?)?(?: =|:) (?:async )?"
    r"(?:function\b|\([^()]*\)(?:: [^=]+)? =>|\($)"
)
# As in C and Java, and a method in JavaScript. Only the brace after it tells it from a call.
_BY_SIGNATURE = re.compile(rf"(?:[\w$:<>,*&\[\]]+ +){{0,8}}[*&]*(?:{_NAME}::)*({_NAME})(?:<[^()]*>)? ?\(")
_STATEMENT = re.compile(
    r"(?:if|else|elif|for|foreach|while|do|switch|match|case|catch|try|with|return|await|new|throw|go|defer|using"
    r"|synchronized|assert|func|function|async ?\()(?![\w$])"
)
_OF_A_TYPE = re.compile(rf"{_MODIFIERS}(?:class|impl|trait|struct|interface)\b")
_RECEIVER = re.compile(r"func \(")
_CALLBACK = re.compile(r"=>|\bfunc(?:tion)?\b|[\"'`]")
_OUTDENTED = re.compile(r"[)\]{]|#|//|where\b|\w+:$")  # the rest of a signature, a directive, a label
_CLOSING = re.compile(r"}|end(?:func\w*)?\b")
_LONGEST_SIGNATURE, _LONGEST_LINE = 12, 300


def is_changelog(path: str) -> bool:
    return bool(_CHANGELOG.search(path))


def is_prose(path: str) -> bool:
    return is_changelog(path) or (bool(_PROSE.search(path)) and not path.endswith(_BUILD_SCRIPTS))


def has_functions(path: str) -> bool:
    return not (is_prose(path) or _DATA.search(path))


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_product(path: str) -> bool:
    return not (is_prose(path) or is_test(path))


def is_comment(line: str) -> bool:
    return bool(re.match(r"\s*(?://|/\*|\*(?: |/|$)|#+(?: |$)|--(?: |-)|<!--)", line))


def is_test_case(line: str, path: str) -> bool:
    """Rust, Zig and others keep their tests beside the code."""
    return bool(_OWN_CASE.match(line) or (_CASE.match(line) and is_test(path))) and not is_prose(path)


def whole_word(name: str) -> str:
    """A pattern that Python and git read alike. `--dry` is no word of `--dry-run`."""
    joined = "A-Za-z0-9_" + ("-" if "-" in name else "")
    before = f"(^|[^{joined}])" if re.match(r"[\w-]", name) else ""
    after = f"($|[^{joined}])" if re.match(r"\w", name[-1]) else ""
    return before + re.sub(r"[\\.^$*+?()[{|]", r"\\\g<0>", name) + after


def defined_at(lines: Sequence[str], at: int) -> str | None:
    """The function or type whose definition starts on a line."""
    line = lines[at].strip()
    if len(line) > _LONGEST_LINE or not line[:1].isascii() or line[:1] in "/*#})]'\"":
        return None
    if found := _BY_KEYWORD.match(line):
        return None if line.endswith(";") and "=" not in line else found[1]
    if found := _BY_ASSIGNMENT.match(line):
        is_function = not line.endswith("(") or "=>" in _signature(lines, at)[-1]
        return found[1] if is_function else None
    if _STATEMENT.match(line) or not (found := _BY_SIGNATURE.match(line)):
        return None
    signature = " ".join(_signature(lines, at))
    has_body = re.search(r"\)[^(){}]*\{$", signature) and signature.count("(") == signature.count(")")
    return found[1] if has_body and not _CALLBACK.search(line) else None


def is_top_level_definition(line: str) -> bool:
    """Its name tells it from every other line, however short it is."""
    return bool(line[:1].strip() and (defined_at([line], 0) or re.match(rf"{_MODIFIERS}\w{{4,}}(?:: [^=]+)? = ", line)))


def _signature(lines: Sequence[str], at: int) -> list[str]:
    """Up to where its brackets close, with a brace that stands on the next line."""
    taken: list[str] = []
    depth = 0
    for line in (line.strip() for line in lines[at : at + _LONGEST_SIGNATURE]):
        if taken and depth <= 0:
            return [*taken, line] if line == "{" else taken
        taken.append(line)
        depth += line.count("(") - line.count(")")
    return taken


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _end_of(lines: Sequence[str], start: int) -> int:
    """The last line of the block, by its indentation."""
    last, depth = start, _indent(lines[start])
    for at in range(start + 1, len(lines)):
        if not (words := lines[at].strip()):
            continue
        if _indent(lines[at]) > depth:
            last = at
        elif _CLOSING.match(words) and not words.endswith("{"):
            return at if _indent(lines[at]) == depth else last
        elif not (_OUTDENTED.match(words) or (words.endswith("{") and words[0] == "}")):
            break
    return last


def spans_of(name: str, lines: Sequence[str]) -> list[range]:
    """The numbers of the lines of each definition of a name."""
    starts = (at for at, line in enumerate(lines) if name in line and defined_at(lines, at) == name)
    return [range(start + 1, _end_of(lines, start) + 2) for start in starts]


def functions_at(numbers: Iterable[int], lines: Sequence[str]) -> Iterator[str]:
    """The innermost definition around each of some lines."""

    @cache
    def definition(at: int) -> tuple[str, int] | None:
        return (name, _end_of(lines, at)) if (name := defined_at(lines, at)) else None

    above: dict[int, int] = {}
    for line in (number - 1 for number in numbers if number <= len(lines) and lines[number - 1].strip()):
        at = line
        while at >= 0 and not ((found := definition(at)) and found[1] >= line):
            at = above[at] if at in above else above.setdefault(at, opener_of(lines, at, above))
        if at >= 0 and found:
            yield found[0]


def opener_of(lines: Sequence[str], line: int, known: Mapping[int, int] = {}) -> int:
    """The line that starts the block which a line is in or ends, or -1. `known` has that for some earlier lines."""
    words = lines[line].strip()
    depth, at = _indent(lines[line]) + bool(_OUTDENTED.match(words) or _CLOSING.match(words)), line - 1
    while depth and at >= 0:
        words = lines[at].strip()
        if not words or _OUTDENTED.match(words) or _CLOSING.match(words):
            at -= 1
        elif _indent(lines[at]) < depth:
            return at
        else:
            at = known.get(at, at - 1)
    return -1


def bare_name(name: str) -> str:
    """`Pool.release` and `pool::release()` are defined as `release`."""
    return re.split(r"[.:#]", name.removesuffix("()"))[-1]


def owner_of(name: str) -> str:
    """The type or module before a bare name, if there is one."""
    found = re.fullmatch(rf"(?:{_NAME}(?:::|[.:#]))*({_NAME})(?:::|[.:#]){_NAME}(?:\(\))?", name)
    return found[1] if found else ""


def definitions_in(name: str, path: str, lines: Sequence[str]) -> list[range]:
    """`Pool.release` is not another type's `release`."""
    bare, owner = bare_name(name), owner_of(name)
    spans = spans_of(bare, lines) if bare else []
    return [span for span in spans if not owner or _is_owned(bare, owner, path, lines, span[0] - 1)]


def _is_owned(bare: str, owner: str, path: str, lines: Sequence[str], at: int) -> bool:
    """The owner stands before the name or opens a block around it. Outside any type, it may be the file or folder."""
    heads = [re.split(rf"\b{re.escape(bare)}\b(?=[^()]*(?:\(|$))", lines[at])[0]]
    while (at := opener_of(lines, at)) >= 0:
        heads.append(lines[at])
    if re.search(whole_word(owner), " ".join(heads), re.I):  # `pool.release` is said of an instance
        return True
    is_in_a_type = any(_OF_A_TYPE.match(head.strip()) for head in heads[1:]) or bool(_RECEIVER.match(heads[0]))
    return not is_in_a_type and bool(re.search(whole_word(owner), "/".join(path.split("/")[-2:])))
