"""Code in Discord."""

from prcite_bot.faces.discord.rendering import render_plainly
from tests.builders import index
from tests.repos import Repo
from tests.simulated import said


async def test_the_pr_before_is_a_button(serving, spool_data):
    async with serving(spool_data) as bot:
        answer = await bot.mention("why is src/pool.c:12 there?")
        assert "```diff\n {\n     pool->closing = true;\n-    wait_until_idle" in said(answer)
        await bot.restart()
        assert "was added by [#203]" in said((await bot.press(answer, "The PR before")).response)


async def test_code_stays_in_its_block_and_within_the_limits(serving, make_engine, tmp_path):
    repo = Repo.new(tmp_path / "relay")
    repo.change("Fence it (#12)", {"a.md": "```\n@everyone [x](https://example.org)\n`````\n\x1b[2J`"})
    repo.change("Fill it (#13)", {f"{'long/' * 9}{n}.md": ("`" * 45 + "\n") * 8 for n in range(6)})
    index(tmp_path / "data", repo.path)
    async with serving(tmp_path / "data") as bot:
        _, code, after = said(await bot.mention("show me the diff of #12")).split("```")
        assert ("@everyone" in code, "\x1b" in code, after) == (True, False, "")
        full = said(await bot.mention("show me the diff of #13"))
        assert (full.count("```") % 2, full.count("```") > 2, len(full) <= 4096) == (0, True, True)
    engine = make_engine(tmp_path / "data")
    plain = render_plainly(engine.answer("show me the diff of #13"))
    engine.close()
    assert (plain.count("```") % 2, len(plain) <= 2000) == (0, True)
