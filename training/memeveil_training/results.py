"""Runs every row of a plan, and writes the results page. Finished runs are kept, so it can be stopped."""

import sys
import tomllib
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import msgspec

from memeveil.models.pack import fingerprint
from memeveil_training.markdown import markdown_table
from memeveil_training.systems.dataset import Dataset, load_dataset
from memeveil_training.systems.metrics import Metrics, task_scores
from memeveil_training.systems.recipe import Metric, Recipe, load_recipe
from memeveil_training.systems.record import Record
from memeveil_training.systems.run import claim, run

PLAN = Path(__file__).with_name("results.toml")
# Raise it when a change to the systems or the trainer outdates finished runs.
VERSION = 1
EVERY_TASK = "mean"


class Row(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    change: dict[str, Any] = {}
    recipe: str = ""
    seeds: int = 3


class Table(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    recipe: str
    # Each is a heading, a task or EVERY_TASK, and a metric.
    columns: list[tuple[str, str, Metric]]
    rows: list[Row]
    notes: str
    change: dict[str, Any] = {}
    published: list[list[str]] = []


class Plan(msgspec.Struct, forbid_unknown_fields=True):
    introduction: str
    tables: list[Table]


class Runs:
    def __init__(self, corpus: Path, cache: Path) -> None:
        self._corpus, self._cache = corpus, cache
        self._datasets: dict[str, Dataset] = {}

    def record(self, recipe: Recipe) -> Record:
        key = fingerprint(recipe.data)
        if key not in self._datasets:
            self._datasets[key] = load_dataset(recipe, self._corpus / recipe.data.set, self._cache)
        dataset = self._datasets[key]
        memes = [(meme.path.name, meme.text, meme.split, meme.answers) for meme in dataset.memes]
        folder = self._cache / "runs" / fingerprint(VERSION, recipe, memes)
        if not claim(recipe, folder):
            run(recipe, dataset, self._cache, folder, with_pack=False)
        return Record.load(folder)


def recipes_of(table: Table, row: Row) -> list[Recipe]:
    return [
        load_recipe(row.recipe or table.recipe, table.change, row.change, {"training": {"seed": seed}})
        for seed in range(row.seeds)
    ]


def read_plan() -> Plan:
    return msgspec.convert(tomllib.loads(PLAN.read_text(encoding="utf-8")), Plan)


def write_results(corpus: Path, cache: Path, page: Path) -> None:
    page.parent.mkdir(parents=True, exist_ok=True)
    plan, runs = read_plan(), Runs(corpus, cache)
    sections = [section_of(table, runs) for table in plan.tables]
    page.write_text("\n".join([plan.introduction, *sections]), encoding="utf-8")


def section_of(table: Table, runs: Runs) -> str:
    lines: list[list[str]] = []
    majority = dict.fromkeys(table.columns, "")
    for row in table.rows:
        print(f"{table.title}: {row.name}", file=sys.stderr)
        recipes = recipes_of(table, row)
        records = [runs.record(recipe) for recipe in recipes]
        lines.append(
            [
                row.name,
                *(
                    _cell([each.test for each in records], recipes[0], *column[1:])
                    for column in table.columns
                ),
            ]
        )
        for column, known in majority.items():
            majority[column] = known or _cell([records[0].majority], recipes[0], *column[1:])
    counts = ", ".join(f"{count:,} {split}" for split, count in records[0].memes.items())
    sizes = f"Memes: {counts}, without the reposts ({records[0].left_out['reposts']})."
    headings = ["", *(heading for heading, *_ in table.columns)]
    body = markdown_table(headings, [*lines, ["Majority class", *majority.values()], *table.published])
    return f"## {table.title}\n\n{sizes}\n\n{body}\n{table.notes}"


def _cell(seeds: list[dict[str, Metrics]], recipe: Recipe, task: str, metric: Metric) -> str:
    if task not in (*recipe.tasks, EVERY_TASK):
        return ""
    scores = [task_scores(metrics, recipe.tasks, metric) for metrics in seeds]
    values = [100 * (mean(each.values()) if task == EVERY_TASK else each[task]) for each in scores]
    return f"{mean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")
