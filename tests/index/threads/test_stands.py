import pytest

from prcite_index.threads.stands import OPPOSED, on_side, reasons, stands
from prcite_index.threads.thread import Thread
from tests.builders import comment, rest, review


@pytest.fixture
def thread_of(one):
    def build(*said):
        talk, reviews = ([row for row in said if ("state" in row) is is_review] for is_review in (False, True))
        return Thread(one(rest(comment_regular_data=talk, review_data=reviews)))

    return build


@pytest.mark.parametrize(
    ("words", "lean"),
    [
        ("Concept NACK, it doubles the memory.", "against"),
        ("I'm against merging this, since nobody asked for it.", "against"),
        ("I don't think this is worth the extra thread.", "against"),
        ("I'm not convinced by this approach.", "doubtful"),
        ("Concept ~0. The gain is small.\n\nConcept ACK on the new tests.", "doubtful"),
        ("Overall looks good to me.", "for"),
        ("utACK 1a2b3c4", "for"),
        ("If people say I'm against this, they misread me.", None),
        ("> I'm against this.\n\nWhy?", None),
        ("I don't think we should add this check twice.", None),
        ("The server sends ACK frames late.", None),
    ],
)
def test_a_side_is_taken_only_in_ones_own_words_and_of_the_pr(thread_of, words, lean):
    assert [stand.now.lean for stand in stands(thread_of(comment("bo", words)))] == ([lean] if lean else [])


@pytest.mark.parametrize(
    ("said", "lean", "came_round"),
    [
        ([comment("bo", "NACK, too slow."), comment("bo", "ACK 1a2b3c4", 5)], "for", True),
        ([comment("bo", "NACK, too slow."), comment("bo", "I withdraw my NACK.", 5)], "withdrawn", True),
        ([comment("bo", "NACK, too slow."), comment("bo", "Overall looks good.", 5)], "against", False),
        (
            [comment("bo", "Concept ACK"), comment("bo", "I'm now sceptical of this. I'm against this.", 5)],
            "against",
            False,
        ),
        ([review("bo", "CHANGES_REQUESTED"), review("bo", "APPROVED", 5)], "for", True),
        ([review("bo", "CHANGES_REQUESTED"), comment("bo", "Concept ACK", 5)], "changes", False),
    ],
)
def test_later_words_replace_earlier_ones(thread_of, said, lean, came_round):
    (stand,) = stands(thread_of(*said))
    assert (stand.now.lean, stand.came_round) == (lean, came_round)


def test_the_author_and_bots_take_no_side(thread_of):
    assert stands(thread_of(comment("dev-a", "ACK"), comment("helper[bot]", "NACK", 5))) == []


@pytest.mark.parametrize(
    "body",
    [
        "Approach NACK.\n\nIt keeps a second copy of every message in memory.",
        "On May 1, 2024, Dev A <a@example.org> wrote:\n> Send it again.\n\n"
        "NACK\n\nIt keeps a second copy of every message in memory.",
        'In 1a2b3c4d "retry: send the message again, unless it is unsafe"\n\n'
        "NACK\n\nIt keeps a second copy of every message in memory.",
    ],
)
def test_the_reason_is_quoted_and_not_what_surrounds_it(thread_of, body):
    thread = thread_of(comment("bo", body))
    (reason,) = reasons(thread, on_side(stands(thread), OPPOSED), 3)
    assert reason.words == "It keeps a second copy of every message in memory."
