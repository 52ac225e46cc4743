import pytest

from prcite_index.threads.purpose import points_in

LOG = "```\n$ relay run\nFatal error: the log is already locked\n```"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "A restart fails while a reader is attached. This change releases the lock first.",
            [
                ("problem", "A restart fails while a reader is attached."),
                ("fix", "This change releases the lock first."),
            ],
        ),
        (
            f"A restart fails while a reader is attached.\n\n{LOG}",
            [
                ("problem", "A restart fails while a reader is attached."),
                ("error", "Fatal error: the log is already locked"),
            ],
        ),
        (f"Without this, the failure was:\n\n{LOG}", [("error", "Fatal error: the log is already locked")]),
        (f"Make the message name the log.\n\nIt now says:\n\n{LOG}", [("fix", "Make the message name the log.")]),
        (
            "Release the lock before the reader detaches. I haven't tested this on Windows. Happy to squash.",
            [(None, "Release the lock before the reader detaches.")],
        ),
        ("Problem: Restarts.\nSolution: Wait for readers.", [("fix", "Wait for readers.")]),
        (
            "Problem: Reflow garbles the display.\nSolution: Wait for readers.",  # it starts with no "ref"
            [("problem", "Reflow garbles the display."), ("fix", "Wait for readers.")],
        ),
        (
            "This pull treats a lock that cannot be taken as free.",
            [("fix", "This pull treats a lock that cannot be taken as free.")],
        ),
        ("## Summary\n\nPlease describe your changes here.\n\n## Checklist\n\n- [ ] Tests", []),
        ("Fixes #98.", []),
    ],
)
def test_the_problem_its_error_and_the_fix(text, expected):
    assert points_in(text, "Fix restarts") == expected
