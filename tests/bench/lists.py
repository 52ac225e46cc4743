"""Every kind of list and figure on a large index, beside an earlier release's counts."""

from collections import Counter
from statistics import median

from tests.bench.growth import counts_about, grown, sample_of
from tests.bench.measuring import ask_all, converse, prcite, run

_AT_MOST = 2  # times the release's median count
_ROUNDS = 3
_QUESTIONS = """
    how many PRs are open?
    list all PRs
    merged PRs by {author}
    PRs that are open or labelled {label}, but not by {author}
    what landed between 2022-08-01 and 2022-08-15
    PRs with fix in the title
    the 5 biggest merged PRs
    the most commented PRs
    open PRs from first-time contributors
    merged PRs from first-time contributors in 2022
    stale PRs
    unanswered open PRs
    unreviewed open PRs
    unlabelled PRs
    open PRs with changes requested
    open PRs with conflicts
    PRs waiting on {author}
    merged PRs with at least 3 ACKs
    PRs sorted by number of ACKs
    what's ready to merge?
    what's waiting on the author?
    reverted PRs
    what is labelled for backport and has none?
    PRs involving {author}
    median time to merge
    mean time to first response
    median time to merge by year
    median time to merge by label
    median time to merge by author
    merge rate
    merge rate by author
    what share of merged PRs are by first-time contributors?
    how many different people opened PRs?
    how many different reviewers per year?
    average size of merged PRs
    how many PRs were open on 2022-06-01?
    the backlog over time
    merged PRs per month
    who opened the most PRs?
    who reviewed the most PRs?
    who commented on the most PRs?
    most common labels
    time to merge for {label} vs {other_label}
"""


def questions_about(sample, labels):
    author = Counter(row.author for row in sample if row.author).most_common(1)[0][0]
    names = {"author": author, "label": labels[0], "other_label": labels[1]}
    return [line.strip().format(**names) for line in _QUESTIONS.strip().splitlines()]


def measure(sheet, scratch, rows, size, release):
    sample = sample_of(rows, size // 10)
    dump, ours, theirs = grown(scratch, sample, size), scratch / "ours", scratch / "theirs"
    run(release, "index", dump, "--no-vectors", "--data", theirs)
    prcite("index", dump, "--no-vectors", "--data", ours)
    compare(sheet, sample, ours, [release, "chat", "--json", "--data", theirs])


def compare(sheet, sample, data, release_chat):
    labels = [group["key"] for group in ask_all(data, ["most common labels"]).replies[0]["groups"] or ()]
    questions = questions_about(sample, [*labels, "bug", "docs"])
    counts, rounds = [], []
    for _ in range(_ROUNDS):  # in turns, so that both meet the same load
        counts += converse(release_chat, counts_about(sample)).milliseconds
        rounds.append(ask_all(data, questions))
    for question, *times in zip(questions, *(answers.milliseconds for answers in rounds), strict=True):
        sheet.compare(question[:51], median(times), median(counts), "ms", _AT_MOST)
    sheet.note("answered, not declined", rounds[0].percent_answered, "%")
