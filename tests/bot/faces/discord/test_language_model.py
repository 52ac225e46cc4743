from prcite_bot.faces.discord.rendering import render_plainly
from prcite_bot.present.model import Answer, Claim, Evidence, Paraphrase, Quoted, Status
from prcite_index.model.record import PullRequest
from tests.simulated import said


async def test_a_models_reading_waits_for_its_button_even_over_a_restart(serving, model):
    model.reply = "is:draft measure:count"
    async with serving(**model.settings) as bot:
        offer = await bot.mention("wie viele Entwürfe gibt es gerade?")
        assert "A language model read your question as" in said(offer)
        await bot.restart()
        accepted = await bot.press(offer, "Answer for the number of draft PRs")
        assert said(accepted.response).startswith("1 draft PR")


async def test_a_models_sentences_are_escaped_and_link_to_their_quotes(serving, model):
    model.reply = "The *connection* was never returned to the pool [1]."
    async with serving(**model.settings) as bot:
        answer = said(await bot.mention("explain #112"))
    assert r"quotes below: The \*connection\* was never returned to the pool [[" in answer
    assert answer.index("language model") < answer.index("> When a delivery timed out")


def test_a_models_sentences_go_when_their_quotes_do_not_fit():
    pull = PullRequest(number=1)
    quotes = [Evidence(pull, "comment", f"{at} " + "word " * 110, "dump", None, 1) for at in range(5)]
    lines = (Paraphrase("In short", quotes[-1]), *(Claim("ana: ", Quoted(quote)) for quote in quotes))
    assert "In short" in render_plainly(Answer(Status.ANSWERED, (lines[0], lines[-1])))
    assert "In short" not in render_plainly(Answer(Status.ANSWERED, lines))
