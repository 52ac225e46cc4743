"""Where a name is defined at one commit."""

from collections.abc import Collection

from prcite_index.derive.source_code import bare_name, defined_at, definitions_in, is_product, is_prose, owner_of
from prcite_index.query.code.clones import OpenClone
from prcite_index.query.code.lines import Place

_MOST_DEFINERS = 30  # files that are read to find a definition


def definitions_of(
    name: str, clone: OpenClone, paths: Collection[str] = (), sha: str | None = None
) -> list[tuple[Place, list[str]]]:
    """Each with its file's lines. Those in tests count only if there is no other."""
    bare, owner, sha = bare_name(name), owner_of(name), sha or clone.tip
    lines = [one for one in clone.content.grep(sha, bare) if (not paths or one[0] in paths) and not is_prose(one[0])]
    if owner and len({path for path, _, _ in lines}) > _MOST_DEFINERS:  # every type has a `new`
        owning = {path for path, _, _ in clone.content.grep(sha, owner)}
    else:
        owning = set()

    def rank(path: str, _: int, text: str) -> tuple[bool, ...]:
        return defined_at([text], 0) != bare, not is_product(path), not (path in owning or owner in path)

    lines.sort(key=lambda one: rank(*one))
    tree = clone.content.tree(sha)
    holders = list(dict.fromkeys(path for path, _, _ in lines if path in tree))[:_MOST_DEFINERS]
    texts = clone.content.texts(tree[path] for path in holders)
    found = [
        (Place(sha, path, span), text)
        for path in holders
        for text in [texts.get(tree[path], [])]
        for span in definitions_in(name, path, text)
    ]
    return [one for one in found if is_product(one[0].path)] or found
