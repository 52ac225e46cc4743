import pytest

from prcite_bot.present.paraphrase import Source, is_borne_out, sentences_in

SOURCES = {
    1: Source(None, 'Problem: "After 30 seconds, a timeout in pool.close() leaks the connection. See 3de57f8."'),
    2: Source(None, 'mira-okafor, against, on 2025-06-02: "This makes cgo a requirement for everyone."'),
    3: Source(None, 'tomas wrote: "The cache is not safe across threads. Details at https://example.org/a"'),
    5: Source(None, 'It would close issue #98, which reports: "Deliveries stop."'),
}


def kept(reply):
    return [sentence.words for sentence in sentences_in(reply) if is_borne_out(sentence, SOURCES)]


@pytest.mark.parametrize(
    "sentence",
    [
        "A timeout leaks the connection after 30 seconds [1].",
        "The connection leaks in pool.close(), see 3de57f8. [1]",
        "On 2025-06-02 mira-okafor was against it, since it makes cgo a requirement [2]",
        "- tomas says that the cache isn't safe across threads [3].",
        "A timeout leaks the connection, and cgo is made a requirement [1, 2].",
        "The connection leaks [1], as on a timeout.",
        "It would close issue #98 [5].",
    ],
)
def test_a_sentence_that_its_quotes_bear_out_is_kept(sentence):
    assert len(kept(sentence)) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "A timeout leaks the connection.",
        "A timeout leaks the connection [4].",
        "A timeout leaks the connection [2].",
        "A timeout leaks the connection [1][2].",
        "A timeout leaks the connection after 3 seconds [1].",
        "A timeout leaks the connection after forty seconds [1].",
        "A timeout leaks the connection, see 3de57f9 [1].",
        "A timeout leaks the connection in pool.open() [1].",
        "A timeout leaks the connection in March [1].",
        "A timeout leaks the connection, says Linus [1].",
        "linus says that a timeout leaks the connection [1].",
        "A timeout leaks the connection, says linus [1].",
        "A timeout leaks the connection that tomas has [1].",
        "On 2025-06-03 mira-okafor was against it, since it makes cgo a requirement [2].",
        "mira-okafor approved making cgo a requirement [2].",
        "The cache is not safe across threads, details at https://example.org/b [3].",
        "The cache is safe across threads [3].",
        "A timeout does not leak the connection [1].",
        "A timeout leaks the connection @everyone [1].",
        "A timeout leaks the connection <@123> [1].",
        "The timeout lets attackers steal passwords [1].",
        "It closes issue #98 [5].",
        "[1]",
    ],
)
def test_any_other_is_dropped(sentence):
    assert kept(sentence) == []


def test_each_sentence_stands_by_its_own_markers():
    reply = "Sure! A timeout leaks the connection [1]. It was merged. The cache is not safe. [3]\nIt needs cgo [1]."
    assert kept(reply) == ["A timeout leaks the connection", "The cache is not safe"]
