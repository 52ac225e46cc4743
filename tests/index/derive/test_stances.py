import pytest

from prcite_index.derive.stances import stances
from tests.builders import comment, rest


@pytest.mark.parametrize(
    ("words", "position", "commit"),
    [
        ("ACK abc1234", "ACK", "abc1234"),
        ("Code review re-ACK `abc1234`, only a rebase", "ACK", "abc1234"),
        ("utACK.", "ACK", None),
        ("Concept ACK, will review", "concept ACK", None),
        ("Concept ACK and tested ACK abc1234", "ACK", "abc1234"),
        ("Tend to NACK: it hides errors.", "NACK", None),
        ("lgtm", "LGTM", None),
        ("Thanks for the ACK.", None, None),
        ("I won't NACK this.", None, None),
        ("Is that a NACK?", None, None),
        ("> ACK abc1234\n\nWhich commit?", None, None),
        ("NACK. A fine way to try the new ACK counter, though.", "NACK", None),
        ("It breaks our shiny ACK widget, so NACK.", "NACK", None),
        ("ACK abc1234, the duplicate NACK is gone.", "ACK", "abc1234"),
        ("After some thought ACK for the first commit.", "ACK", None),
        ("ACK frames are lost since abc1234.", None, None),
        ("The broker sends ACK too early.", None, None),
        ("It hangs after SYN-ACK.", None, None),
        ("The log says `got bad ACK 12`.", None, None),
        ("The peer sends VERACK, then a STACK trace.", None, None),
    ],
)
def test_stances_in_comments(one, words, position, commit):
    found = stances(one(rest(comment_regular_data=[comment("rev-a", words)])))
    assert [(stance.position, stance.commit) for stance in found] == ([(position, commit)] if position else [])


def test_the_latest_stance_stands_and_authors_and_bots_have_none(one):
    said = [("rev-a", "NACK"), ("rev-a", "ACK abc1234"), ("dev-a", "ACK"), ("tally-bot", "ACK: rev-a")]
    pull = one(
        rest(comment_regular_data=[comment(login, words, day) for day, (login, words) in enumerate(said, start=4)])
    )
    assert [(stance.author, stance.position) for stance in stances(pull)] == [("rev-a", "ACK")]
