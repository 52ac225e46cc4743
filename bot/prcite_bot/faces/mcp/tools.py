"""The four read-only tools. Each makes a plan and hands it to the engine; no call remembers another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Annotated

from mcp.server import MCPServer
from mcp.types import CallToolResult, ToolAnnotations
from msgspec import structs
from pydantic import Field

from prcite_bot.faces.mcp import replies
from prcite_bot.plan.planner import QUESTION_LIMIT
from prcite_bot.plan.plans import Card, More, Plan
from prcite_bot.plan.requests import card_for, search_for
from prcite_bot.present.cards import News
from prcite_bot.present.model import Answer, Note
from prcite_bot.present.syntax_guide import syntax_guide
from prcite_bot.service.code_answers import CodeReader
from prcite_bot.service.code_reading import read_code
from prcite_bot.service.engine import Engine, ScopeRule
from prcite_bot.service.git_threads import GitThreads
from prcite_index.errors import EmptyIndex, PrciteError
from prcite_index.model.text import storable
from prcite_index.query import syntax

INSTRUCTIONS = (
    "Answers about the pull requests and issues in a local index, with the words that prove each claim. Calls stand"
    " alone: name the PR or repeat the filter each time. What the data doesn't say is not a no."
)
_ASK = (
    "Answer a question in plain English, with citations: what a PR fixed, whether it landed or was reverted, who"
    " objected and why, which release has it, whether an issue is fixed, or a count, list or figure. With a git clone"
    " also a PR's diff, why path:line is there, and which PR added or removed a `name`."
)
_SEARCH = (
    "Find PRs and issues from a description of a change or a symptom, or from a pasted error. Unless `sure` is true,"
    " the hits are only the closest ones."
)
_GET = "Give the fields of one PR or issue, and its description and comments by pages, oldest first."

Words = Annotated[str, Field(min_length=1, max_length=QUESTION_LIMIT)]
Reference = Annotated[Words, Field(description="#12, owner/name#12, a URL, or a commit's hash")]
Cursor = Annotated[
    str, Field(pattern=r"^[0-9]{0,9}$", description="For the next page, the last reply's, with the same arguments")
]


class Tools:
    """The engine holds a SQLite connection, so it lives in one thread, where calls take turns."""

    def __init__(self, make_engine: Callable[[], Engine], scope: ScopeRule) -> None:
        self._thread, self._scope = ThreadPoolExecutor(1, thread_name_prefix="answers"), scope
        self._engine = self._thread.submit(make_engine).result()
        self._git = GitThreads(self._engine.reading_aside)

    def add_to(self, server: MCPServer) -> None:
        reads = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
        queries = f"List, count or measure PRs or issues exactly. {syntax_guide()}"
        server.add_tool(self.ask, description=_ASK, annotations=reads)
        server.add_tool(self.query, description=queries, annotations=reads)
        server.add_tool(self.search, description=_SEARCH, annotations=reads)
        server.add_tool(self.get, description=_GET, annotations=reads)

    async def ask(self, question: Words, cursor: Cursor = "") -> CallToolResult:
        # Callers are not told apart, so nobody waits for a turn.
        return await self._git.serve(object(), lambda git: self._run(lambda: self._page(question, cursor, git)))

    async def query(self, query: Words, cursor: Cursor = "") -> CallToolResult:
        return await self._run(lambda: self._page(syntax.parse(storable(query)), cursor))

    async def search(self, description: Words, cursor: Cursor = "") -> CallToolResult:
        return await self._run(lambda: self._page(search_for(description), cursor))

    async def get(self, reference: Reference, cursor: Cursor = "") -> CallToolResult:
        return await self._run(lambda: self._record(card_for(reference), cursor))

    async def _run(self, work: Callable[[], CallToolResult]) -> CallToolResult:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except EmptyIndex:  # its own words name the host's folder
            return replies.error("There are no PRs to show here.")
        except PrciteError as error:
            return replies.error(str(error))

    def _answer(self, asked: str | Plan, git: CodeReader = read_code) -> Answer:
        return self._engine.answer(asked, None, self._scope, git=git)

    def _page(self, asked: str | Plan, cursor: str, git: CodeReader = read_code) -> CallToolResult:
        answer, start = self._answer(asked, git), int(cursor or 0)
        if answer.export and answer.export.query:  # its pages take the place of a file
            answer = self._answer(answer.export.query)
        if isinstance(answer, News) and not answer.is_due:
            answer = replace(answer, lines=(*answer.lines, Note("Only in Discord can I tell you later.")))
        if start and not answer.markdown:
            if not answer.context.more:
                return replies.error("That answer has no further page. Leave the cursor out.")
            answer = self._engine.answer(More(), structs.replace(answer.context, more=start), self._scope)
        return replies.of_answer(answer, start)

    def _record(self, plan: Plan, cursor: str) -> CallToolResult:
        if not (isinstance(plan, Card) and plan.pulls):
            return replies.error("Name one PR or issue, such as owner/name#12. To find one by its words, use search.")
        card, (named,) = self._answer(plan), plan.pulls
        if not (pull := card.subject):
            return replies.of_answer(card)
        if named.kind in ("number", "issue") and int(named.value) != pull.number:
            return replies.error(f"{named} is not in the data, but {pull.name} says that it closes it.")
        return replies.of_record(card, pull, int(cursor or 0))

    def close(self) -> None:
        self._git.close()
        self._thread.submit(self._engine.close).result()
        self._thread.shutdown()
