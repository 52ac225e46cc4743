from prcite_bot.present.model import Answer, Claim, Status
from prcite_bot.present.phrasing import evidence
from prcite_index.model.record import PullRequest


def test_a_cited_pr_of_another_repository_is_named_in_full():
    ours, theirs = PullRequest(number=12, repo="acme/relay"), PullRequest(number=7, repo="acme/dock")
    line = Claim(ours, " is blamed by ", theirs, evidence(theirs, "description", "Broken by relay#12", "dump"))
    assert Answer(Status.ANSWERED, (line,), (ours,)).text == "acme/relay#12 is blamed by acme/dock#7 [1]"
