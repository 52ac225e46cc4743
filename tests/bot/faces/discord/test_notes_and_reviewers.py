"""Release notes and suggested reviewers, as a server's members get them."""

from tests.builders import merged
from tests.simulated import said


async def test_release_notes_come_whole_as_a_file_and_a_follow_up_edits_them(serving):
    async with serving() as bot:
        answer = await bot.mention("release notes for v1.5")
        (file,) = answer.attachments
        assert (file.filename, "I left out 2 PRs" in said(answer)) == ("release-notes.md", True)
        assert (await file.read()).decode().startswith("## v1.5\n\n### Breaking changes\n")
        edited = await bot.follow_up(answer, "by author")
        assert "### priya-venkat" in (await edited.attachments[0].read()).decode()


async def test_a_title_in_release_notes_pings_nobody(serving, stock):
    async with serving(stock(merged(1, "feat!: tell @everyone and <@123456789012345678>"))) as bot:
        answer = await bot.slash("ask", question="release notes for 2024")
        assert "tell `@everyone` and `<@123456789012345678>`" in (await answer.attachments[0].read()).decode()
        assert "@everyone" not in said(answer).replace("\\@", "")


async def test_suggested_reviewers_link_to_their_reviews(serving):
    async with serving() as bot:
        await bot.mention("what does #135 do?")
        answer = await bot.mention("who should review it?")
        assert said(answer).startswith("priya-venkat")
        assert "[#127](https://github.com/acme/relay/pull/127)" in said(answer)
