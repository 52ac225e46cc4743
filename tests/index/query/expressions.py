"""Random expressions."""

from hypothesis import strategies as st

from prcite_index.query.expr import Between, Has, Is, all_of, any_of, negate

LOGINS, LABELS = ["dev-a", "dev-b", "dev-c"], ["bug", "needs rebase", 'a "quoted", odd\\ (one)']


def ranges(field, values):
    ends = st.tuples(st.none() | values, st.none() | values).filter(lambda pair: pair != (None, None))
    return ends.map(lambda pair: Between(field, *pair))


DAYS = st.integers(1, 20).map(lambda day: f"2024-01-{day:02}")
ATOMS = st.one_of(
    st.sampled_from(["is:open", "is:closed", "is:merged", "is:draft", "label"]).map(Has),
    st.sampled_from(LOGINS).map(lambda login: Is("author", login)),
    st.sampled_from(LABELS).map(lambda label: Is("label", label)),
    ranges("size", st.integers(0, 30)),
    ranges("created", DAYS),
    ranges("merged", DAYS),
)


def built_from(atoms):
    def grow(inner):
        several = st.lists(inner, min_size=2, max_size=3)
        return inner.map(negate) | several.map(all_of) | several.map(any_of)

    return st.recursive(atoms, grow, max_leaves=8)
