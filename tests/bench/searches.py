"""Fit the weights of a search: `python -m tests.bench.searches PROJECT=DATA_FOLDER ... [--write]`.

A project is the name of a file of model-labelled questions in `tests/quality/searches/`, and may be given again with an
index that holds its issues too. Each is scored with weights that were fitted on the others alone.
"""

import json
import sys
from collections import defaultdict
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from prcite_bot.plan.searches import wanted_by
from prcite_bot.settings import Settings
from prcite_index.query.finding import Finder
from prcite_index.query.issues import fate
from prcite_index.search.confidence import Confidence
from prcite_index.search.embedder import SentenceEmbedder
from prcite_index.search.fusion import Searcher
from prcite_index.search.ranking import Seeks, signs_of_breadth, tables_of
from prcite_index.search.traits import traits_of
from prcite_index.store.catalog import EVERY_REPOSITORY, Catalog
from prcite_index.store.database import open_index

QUESTIONS = Path(__file__).parents[1] / "quality" / "searches"
_MATCH = "meaning words anywhere in_description names_in_title backport landed issue"
FITTED = {
    "described": f"{_MATCH} open_issue issue_comments duplicates",
    "landmark": f"{_MATCH} fills_title adds removes fixes tends open comments mentions mentions_on_subject later size",
    "landmark_addition": "adds removes landed later",
    "landmark_removal": "later",
    "removal": "adds removes",
    "fix": "fixes adds tends landed comments mentions_on_subject meaning issue",
    "ongoing": "landed open",
    "attempt": "open issue",
}
# Set and not fitted: few of the questions quote anything, and none asks whether something was tried that landed.
SET = {"described": {"verbatim": 7.0}, "landmark": {"verbatim": 2.0}, "attempt": {"landed": -3.0}}
BREADTH = ["base", "words", Seeks.FIX, Seeks.ADDITION, Seeks.ATTEMPT]
SURE = ["base", "chance", "evidence", "breadth", "in_description", "fills_title", "issue", Seeks.FIX]
_PENALTY = 0.3


class Asked(NamedTuple):
    project: str
    case: dict
    catalog: Catalog
    wanted: object
    results: object
    traits: dict
    right: np.ndarray  # for each hit


def _real_reports(catalog):
    """Titles whose answer the tracker knows: a duplicate's, or one whose fix a comment names and no PR does."""
    for issue_id in catalog.issues.ids():
        (entry,) = catalog.by_ids([issue_id])
        told = fate(entry.pull, catalog)
        case = {"question": f"is there a fix? {entry.pull.title.value}", "own": issue_id}
        case["prs"] = [fix.pull.number for fix in told.candidates if fix.stands or fix is told.fix]
        if told.original is not entry.pull:
            yield case | {"kind": "duplicate", "issue": told.original.number}
        elif case["prs"] and all(fix.tie.field == "comment" for fix in told.candidates):
            yield case | {"kind": "report"}


def gather(project, folder, embedder):
    both, searcher = Catalog(open_index(Path(folder)), EVERY_REPOSITORY, "both"), Searcher(embedder)
    numbers = dict(both.select("id, number", []))
    written = map(json.loads, (QUESTIONS / f"{project}.jsonl").read_text("utf-8").splitlines())
    for case in [*written, *_real_reports(both)]:
        if case["kind"] == "known" and not both.issues.size():
            continue
        catalog = both.pulls if case["kind"] == "report" else both
        wanted = wanted_by(case["question"], attempts=case["kind"] == "tried")
        among = numbers.keys() - {case["own"]} if case["kind"] == "duplicate" else None
        results = searcher.search(catalog, wanted.words, wanted.errors, among)
        traits, meant = traits_of(results, catalog), {*case["prs"], case.get("issue")}
        right = np.array([numbers[hit.id] in meant for hit in results.hits])
        for place in np.flatnonzero(traits["issue"][:30]):
            told = fate(catalog.by_ids([results.hits[place].id])[0].pull, catalog)
            right[place] |= bool(meant & {told.original.number, told.fix.pull.number if told.fix else 0})
        if case["kind"] == "duplicate":  # a new report has not been counted yet
            own = np.array([numbers[hit.id] == case["issue"] for hit in results.hits])
            traits["duplicates"] = np.log1p(np.maximum(np.expm1(traits["duplicates"]) - own, 0))
        yield Asked(project, case, catalog, wanted, results, traits, right)


def _fit_ranking(asked):
    """A conditional logit. Each question is fitted under the reading that its label gives."""
    asked = [one for one in asked if one.right.any()]
    asked += [  # few ask for open work in so many words
        one._replace(wanted=replace(one.wanted, seeks=Seeks.ONGOING))
        for one in asked
        if one.case["kind"] == "landmark" and one.wanted.seeks is Seeks.ANY and one.traits["open"][one.right].any()
    ]
    names = [(table, trait) for table, traits in FITTED.items() for trait in traits.split()]
    columns, offsets = [], []
    for one in asked:
        tables = tables_of("landmark" if one.case["kind"] == "landmark" else "described", one.wanted.seeks)
        columns.append(np.stack([one.traits[trait] * (table in tables) for table, trait in names], axis=1))
        given = (pair for table in tables for pair in SET.get(table, {}).items())
        offsets.append(sum(weight * one.traits[trait] for trait, weight in given))
    traits, offset, right = map(np.concatenate, (columns, offsets, [one.right for one in asked]))
    sizes = [len(one.right) for one in asked]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(weights):
        scores = traits @ weights + offset
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        whole, meant = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
        slope = traits.T @ (odds / np.repeat(whole, sizes) - odds * right / np.repeat(meant, sizes))
        return np.log(whole / meant).sum() + _PENALTY * weights @ weights, slope + 2 * _PENALTY * weights

    weights = defaultdict(dict, {table: dict(given) for table, given in SET.items()})
    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    for (table, trait), weight in zip(names, best, strict=True):
        weights[table][trait] = weight
    return dict(weights)


def _logistic(names, signs, truths):
    rows = [[one.get(name, 0) for name in names] for one in signs]
    model = LogisticRegression(C=5, fit_intercept=False, max_iter=1000).fit(rows, truths)
    return dict(zip(map(str, names), model.coef_[0], strict=True))


def _numbers_of(lead):
    return [*([lead.entry.pull.number] if lead.entry else []), *([lead.fate.original.number] if lead.fate else [])]


def judged(asked, weights):
    """Each question with what is found for it, and whether each of the first five leads is right."""
    finder = Finder(None, Confidence(Settings().model), weights)
    for one in asked:
        found = finder.judge(one.results, one.traits, one.wanted, one.catalog)
        meant = {*one.case["prs"], one.case.get("issue")}
        named = (_numbers_of(lead) for lead in found.leads[:5])
        yield one, found, [not meant.isdisjoint(numbers) for numbers in named]


def fit(asked):
    real = [one for one in asked if one.right.any()]
    signs = [signs_of_breadth(len(one.results.wording.words), one.wanted.seeks) for one in real]
    breadth = _logistic(BREADTH, signs, [one.case["kind"] == "landmark" for one in real])
    weights = _fit_ranking(asked) | {"breadth": breadth, "sure": {}}
    offered = [(found.signs, right[0]) for _, found, right in judged(asked, weights) if found.convincing]
    return weights | {"sure": _logistic(SURE, *zip(*offered, strict=True))}


def report(rows):
    marks = defaultdict(list)
    for one, found, right in rows:
        kind = one.case["kind"] + ", with issues" * (one.catalog.holds == "both" and bool(one.catalog.issues.size()))
        for name in (kind, "all"):
            marks[name].append((any(right[:1]), any(right), bool(found.convincing), found.is_sure))
    print(f"{'':24} questions  first  in five  answered  sure  right if sure")
    for kind, listed in sorted(marks.items()):
        first, five, answered, sure = np.array(listed).T
        shares = (first.mean(), five.mean(), answered.mean(), sure.mean(), first[sure].sum() / max(sure.sum(), 1))
        print(f"{kind:24} {len(listed):9}", *(f"{share:7.2f}" for share in shares))


def write(weights):
    lines = ["# Written by tests/bench/searches.py. See ranking.py for the tables, and traits.py for their rows."]
    for table, row in weights.items():
        lines += ["", f"[{table}]", *(f"{name} = {weight:.2f}" for name, weight in row.items())]
    Path(str(files("prcite_index.search") / "weights.toml")).write_text("\n".join([*lines, ""]), "utf-8")


def main(arguments):
    embedder = SentenceEmbedder(Settings().model_spec)
    asked = [one for pair in arguments if "=" in pair for one in gather(*pair.split("=", 1), embedder)]
    rows = []
    for project in dict.fromkeys(one.project for one in asked):
        own, others = ([one for one in asked if (one.project == project) is side] for side in (True, False))
        rows += judged(own, fit(others))
    report(rows)
    if "--write" in arguments:
        write(fit(asked))


if __name__ == "__main__":
    main(sys.argv[1:])
