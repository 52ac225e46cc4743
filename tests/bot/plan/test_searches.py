import pytest

from prcite_bot.plan.searches import wanted_by


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("which PR mentions quokkas?", "quokkas?"),
        ("any PR that talks about the retry budget", "the retry budget"),
        ("which PR removed the mention of glibc", "removed the mention of glibc"),
    ],
)
def test_the_frame_of_a_search_is_left_out(question, query):
    assert wanted_by(question).words == query
