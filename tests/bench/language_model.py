"""Try the language model in PRCITE_LLM_URL on an index of neovim: python -m tests.bench.language_model DATA REPLIES

A reading is right if, once accepted, it gives the figures and the PRs of the query that was meant. Sentences are
printed under their quotes, to be judged. The file REPLIES keeps what the model wrote, to try a changed check on.
"""

import asyncio
import json
import sys
import time
import tomllib
from collections import Counter
from contextlib import closing
from hashlib import sha256
from pathlib import Path

from prcite_bot.plan.plans import Accept, Context, Proposed
from prcite_bot.present import paraphrase
from prcite_bot.present.model import Paraphrase
from prcite_bot.service.assistance import Assistant
from prcite_bot.service.engine import Engine, Question
from prcite_bot.settings import load_settings
from prcite_index.query import syntax
from prcite_index.store.catalog import EVERY_REPOSITORY

QUESTIONS = tomllib.loads(Path(__file__).with_name("model_questions.toml").read_text("utf-8"))


class Trial:
    def __init__(self, engine, assistant, file):
        self.engine, self.assistant, self.file = engine, assistant, file
        self.replies = json.loads(file.read_text()) if file.exists() else {}
        self.counts = Counter()

    def ask(self, text):
        """The ordinary answer, the model's reply or None if it is not asked, and the final answer."""
        question = Question(text, Context(), EVERY_REPOSITORY)
        ordinary = self.engine.answer(text, question.context, EVERY_REPOSITORY)
        if not (task := self.assistant.task_for(question, ordinary, self.engine)):
            return ordinary, None, ordinary
        if (key := sha256(json.dumps(task.prompt).encode()).hexdigest()) not in self.replies:
            began = time.monotonic()
            self.replies[key] = asyncio.run(self.assistant.reply_to(task, None)), time.monotonic() - began
            self.file.write_text(json.dumps(self.replies))
        reply, _ = self.replies[key]
        return ordinary, reply, task.finish(reply)

    def figures(self, asked, context=None):
        answer = self.engine.answer(asked, context, EVERY_REPOSITORY)
        return answer.context.plan.measure == "count", answer.matched, answer.value, answer.groups, answer.context.pulls

    def plan(self, text, meant):
        _, reply, answer = self.ask(text)
        if not isinstance(answer.context.plan, Proposed):
            outcome = "not sent" if reply is None else "none offered"
        else:
            is_right = meant and self.figures(Accept(), answer.context) == self.figures(syntax.parse(meant))
            outcome = "offered, right" if is_right else "offered, wrong"
        self.counts[f"{'answerable' if meant else 'unanswerable'} questions: {outcome}"] += 1
        print(f"{outcome:15} {text} -> {reply!r}", flush=True)

    def summary(self, text):
        ordinary, reply, answer = self.ask(text)
        sources = paraphrase.numbered_quotes(ordinary)
        shown = "".join(answer.write(line) for line in answer.lines if isinstance(line, Paraphrase))
        self.counts[f"summaries: {'not sent' if reply is None else 'shown' if shown else 'none shown'}"] += 1
        print(f"\n> {text}", *(f"[{number}] {source.words}" for number, source in sources.items()), sep="\n")
        for sentence in paraphrase.sentences_in(reply or ""):
            is_shown = paraphrase.is_borne_out(sentence, sources) and sentence.words in shown
            self.counts[f"sentences: {'shown' if is_shown else 'dropped'}"] += 1
            print(f"  {'SHOWN  ' if is_shown else 'dropped'} {sentence.words} {list(sentence.numbers)}", flush=True)


def main(data, replies):
    settings = load_settings(data=data)
    with closing(Engine(settings)) as engine:
        trial = Trial(engine, Assistant(settings), Path(replies))
        for text, meant in QUESTIONS["plans"].items():
            trial.plan(text, meant)
        for text in QUESTIONS["summaries"]:
            trial.summary(text)
    print("", *(f"{count:4} {what}" for what, count in sorted(trial.counts.items())), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
