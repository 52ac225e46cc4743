"""The query syntax in a page, for a model to read. Its qualifiers come from the field table."""

from prcite_index.query.expr import Has, Query
from prcite_index.query.fields import FIELDS, ONLY_OF_ISSUES, Field, Type, only_of_pulls
from prcite_index.query.syntax import MOST_LISTED

_VALUES = {
    Type.PERSON: "LOGIN", Type.NAME: "NAME", Type.TEXT: "X", Type.DATE: "DAYS", Type.NUMBER: "N", Type.PULL: "#12",
}  # fmt: skip
_SPECIAL_VALUES = {"mentions": "LOGIN", "release": "v1.2", "open-on": "2024-03-01", "closes": "#12"}
_RULES = (
    "GitHub's search syntax. A space is AND; there are OR, brackets, and - to negate. Quote a value that has spaces."
    " N is 5, >5, <=5 or 5..10. DAYS is 2024-03-01, 2024-03 or 2024, with the same signs."
    " no:FIELD and has:FIELD take a person, label or milestone field."
)
_FIGURES = (
    "It lists PRs, unless it has measure:count, median:FIELD, mean:FIELD, sum:FIELD, distinct:FIELD or"
    ' share:"QUERY". group:FIELD ranks, group:merged/month gives a trend, and vs:"QUERY" vs:"QUERY" compares.'
    f" sort:FIELD-asc or sort:FIELD-desc orders, and limit:N takes up to {MOST_LISTED}."
)


def syntax_guide() -> str:
    of_pulls = [row for row in FIELDS.values() if row.key not in ONLY_OF_ISSUES]
    shared = [row for row in of_pulls if not only_of_pulls(Query(Has(row.key)))]
    sections = {
        "Of PRs and issues": shared,
        "Of PRs only": [row for row in of_pulls if row not in shared],
        "Of issues, which is:issue lists in the place of PRs": [row for row in FIELDS.values() if row not in of_pulls],
    }
    listed = (f"{heading}: {'; '.join(map(_entry, rows))}." for heading, rows in sections.items())
    return "\n".join([_RULES, *listed, _FIGURES])


def _entry(row: Field) -> str:
    """With its meaning, unless the key says as much."""
    value = _SPECIAL_VALUES.get(row.key) or _VALUES.get(row.type, "")
    written = f"{row.key}:{value}" if value else row.key
    meaning = row.says.format(f"N {row.unit}s" if row.unit else value)
    is_plain = meaning.removesuffix(value).strip() == row.key.removeprefix("is:").replace("-", " ")
    return written if is_plain else f"{written} ({meaning})"
