"""Find what a message names of the code: lines of a file, the frames of a trace, paths, and names."""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from urllib.parse import unquote

from msgspec.structs import replace

from prcite_index.model.code import Frame, Location
from prcite_index.model.text import REPO

PLACE, PATH, NAME = "<place>", "<path>", "<name>"

_EXTENSIONS = (
    "c cc cpp cxx h hh hpp hxx inc cu m mm cs go rs zig nim d java kt kts scala groovy gradle clj swift dart py"
    " pyi pyx rb php pl pm lua vim el ex exs erl hs ml jl r js jsx mjs cjs ts tsx mts cts vue svelte css scss less"
    " html sh bash zsh ps1 bat sql proto cmake mk am ac in toml yaml yml json xml ini cfg conf mod sum lock md mdx rst"
    " txt tf nix sol"
)
_IS_A_FILE = re.compile(rf"\w\.(?:{'|'.join(_EXTENSIONS.split())})$|(?:^|/)(?:Makefile|Dockerfile|\.\w[\w.-]*)$")
_PATH = r"(?<![\w./\\@~+-])(?P<path>(?:[A-Za-z]:(?=[\\/]))?[\w./\\@~+\[\]$-]{0,250}\w)"
_UP_TO = r"(?: ?[-–] ?|\.\.|,(?=\d)| (?:to|through|thru|and) )"
_RANGE = rf"L?(?P<first>\d{{1,7}})(?:C\d+|:\d+)?(?:{_UP_TO}L?(?P<last>\d{{1,7}})(?:C\d+)?)?\b"
_LINE = r"(?:\b(?:lines?|ln|row)s?(?: number| no\.?)?:? ?#?|\b(?=L\d))"
_TICK = "[`\"']?"
_PERMALINK = re.compile(
    rf"<?(?:https?://)?[\w.:-]+/(?P<repo>{REPO})/(?:-/)?(?:blob|blame)/(?P<path>[^\s#?>]+)(?:\?[^\s#>]*)?#(?=L){_RANGE}>?"
)
_LOCATIONS = (
    re.compile(rf"{_TICK}{_PATH}{_TICK}(?::|#(?=L)|\((?=\d+(?:,\d+)?\))){_RANGE}\)?{_TICK}"),
    re.compile(rf"{_TICK}{_PATH}{_TICK}[,:]? \(?(?:(?:at|on|around|near) )?{_LINE}{_RANGE}\)?", re.I),
    re.compile(rf"{_TICK}{_PATH}{_TICK} (?=\d+[-–]\d+\b(?![-.]\d)){_RANGE}"),
    re.compile(rf"{_LINE}{_RANGE},? (?:of|in|from|at) (?:the )?(?:file )?{_TICK}{_PATH}{_TICK}", re.I),
)
LINES_ALONE = re.compile(rf"{_LINE}{_RANGE}", re.I)
_GLOB = re.compile(r"(?<![\w*./-])`?((?:[\w.*-]+/)*[\w-]*\*\.\w+|(?:[\w.-]+/)+\*\*?)(?![\w*])`?")
_ORDINAL_LINE = re.compile(r"\b(\d{1,7})(?:st|nd|rd|th) line\b")
_KIND_OF_REF = "(?:branch|tag|commit|version|release)"
_AT_A_VERSION = re.compile(
    rf"\b(?:in|at|on|as of) (?:the )?(?:{_KIND_OF_REF} )?`?(?P<ref>[\w./@-]*\w)`?(?: {_KIND_OF_REF}\b)?", re.I
)
_VERSION = re.compile(r"(?:[\w-]+[-@])?v?\d+(?:\.(?:\d+|x))+(?:-[\w.]+)?|v\d+|(?=.*\d)(?=.*[a-f])[0-9a-f]{7,40}")
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.S)
_URL = re.compile(r"https?://\S+")
_TICKED = re.compile(r"(?<!`)(`{1,2})(?!`) ?([^`\n]{2,200}?) ?\1(?!`)")
_REFERENCE = re.compile(r"(?=.*\d)[0-9a-f]{7,40}|(?:[\w./-]*#)?\d+")
_WORD = re.compile(
    r"""(?<![\w#<])["'“‘]?(?P<word>(?:--?|\.{0,2}/|\.)?[A-Za-z_$][\w$./:@-]*(?<![.:-])(?:\(\))?)["'”’]?(?![\w#>])"""
)
_CODE_LIKE = re.compile(r"^--\w|^[a-z]{2,}[A-Z][a-z]{2}|_|::|\(\)$|[A-Za-z]\w\.[A-Za-z]\w")
_HUMPED = re.compile(r"\w*[a-z][A-Z]\w+|[A-Z]{2,}[a-z]{3}\w*")

_FRAME = re.compile(rf"""{_PATH}(?:", line |:|\((?=[\d,]+\))|:line )(?P<line>\d{{1,7}})""")
_CALLED = r"(?P<name>[A-Za-z_$][\w$]*)"
# After the file, as Python, Ruby and Lua have it; then before it, or on the line above as in Go and Rust.
_NAMED_AFTER = re.compile(rf"[,:] ?in (?:\w+ (?=['`]))?['`]?(?:[\w:]+[.#:])*{_CALLED}")
_NAMED_BEFORE = re.compile(
    rf"{_CALLED}(?:::h[0-9a-f]{{16}})?(?: \[as \w+\])?(?: ?\([^()]*\))?(?: at| in)?[ (@]*(?:file:/*)?$"
)
_NO_FUNCTION = frozenset({"at", "in", "File", "file", "from", "async", "function"})
_MOST_FRAMES = 40


@dataclass
class Mentions:
    """`text` has a placeholder for each, and no code block."""

    text: str
    locations: list[Location] = field(default_factory=list)
    repo: str | None = None  # of a permalink
    paths: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    marked: set[str] = field(default_factory=set)  # in backticks


def is_file(word: str) -> bool:
    return bool(_IS_A_FILE.search(word))


def is_code_like(name: str) -> bool:
    """ "WebSocket" and "macOS" may as well be topics."""
    return bool(_CODE_LIKE.search(name))


def mentions_in(text: str, is_path: Callable[[str], bool], refs: Container[str] = ()) -> Mentions:
    """`is_path` knows the files whose names don't show it, and `refs` are the branches and the tags."""
    found = Mentions(_FENCE.sub(" ", text))

    def place(written: re.Match[str]) -> str:
        path, first = written["path"], int(written["first"])
        is_linked = written.re is _PERMALINK
        if not (is_linked or is_file(path) or is_path(path)):
            return written[0]
        last = int(written["last"] or first) if "(" not in written[0] or written.re is not _LOCATIONS[0] else first
        is_a_pair = re.search(r"\d and L?\d", written[0]) and "between" not in written.string.lower()
        last = first if is_a_pair and abs(last - first) > 1 else last
        path = unquote(path) if is_linked else path
        found.locations.append(Location(path, min(first, last), max(first, last), is_linked))
        found.repo = written["repo"] if is_linked else found.repo
        return f" {PLACE} "

    def named(words: str) -> str:
        is_a_path = " " not in words and (is_file(words) or ("/" in words and is_path(words)))
        (found.paths if is_a_path else found.names).append(words)
        return f" {PATH if is_a_path else NAME} "

    def pattern_of_paths(written: re.Match[str]) -> str:
        found.paths.append(written[1])
        return f" {PATH} "

    def ticked(written: re.Match[str]) -> str:
        if _REFERENCE.fullmatch(written[2]):
            return written[0]
        found.marked.add(written[2])
        return named(written[2])

    def plain(written: re.Match[str]) -> str:
        word = written["word"]
        is_code = is_file(word) or (is_path(word) if "/" in word else is_code_like(word) or _HUMPED.fullmatch(word))
        return named(word) if is_code else written[0]

    found.text = _PERMALINK.sub(place, found.text)
    pieces = _URL.split(found.text)
    for at, piece in enumerate(pieces):
        piece = _ORDINAL_LINE.sub(r"line \1", piece)
        for pattern in _LOCATIONS:
            piece = pattern.sub(place, piece)
        piece = _without_version(piece, found.locations, refs)
        pieces[at] = _WORD.sub(plain, _TICKED.sub(ticked, _GLOB.sub(pattern_of_paths, piece)))
    found.text = "".join(piece + url for piece, url in zip(pieces, [*_URL.findall(found.text), ""], strict=True))
    return found


def _without_version(text: str, locations: list[Location], refs: Container[str]) -> str:
    """A line's number means another line in another version, so the first location takes the one that is named."""
    if PLACE in text and locations and not locations[0].is_linked:
        for written in _AT_A_VERSION.finditer(text):
            if written["ref"] in refs or _VERSION.fullmatch(written["ref"]):
                locations[0] = replace(locations[0], version=written["ref"])
                return text.replace(written[0], " ")
    return text


def frames_in(text: str) -> tuple[Frame, ...]:
    """The innermost first."""
    frames, above = [], ""
    for line in (line[:500] for line in text.split("\n")):
        for found in (found for found in _FRAME.finditer(line) if is_file(found["path"])):
            before = line[: found.start()].rstrip('"')
            is_alone = before.strip() in ("", "at") and line[0].isspace() and not _FRAME.search(above)
            called = _NAMED_AFTER.match(line, found.end()) or _NAMED_BEFORE.search(
                (above if is_alone else before)[-200:]
            )
            name = called["name"] if called and called["name"] not in _NO_FUNCTION else ""
            frames.append(Frame(found["path"], int(found["line"]), name))
        above = line.rstrip()
    is_outermost_first = '", line ' in text
    return tuple(dict.fromkeys(frames[::-1] if is_outermost_first else frames))[:_MOST_FRAMES]
