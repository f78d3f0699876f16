"""Ranking quality: how near the top each tool puts the files that a real fix changed."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from benchkit import jsonl
from benchkit.report import BenchError, progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool, json_ranking

MODES = ("terms", "text")
MRR_DEPTH = 10


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    terms: list[str]
    gold: list[str]

    def query(self, mode: str) -> list[str]:
        # The text is one argument, which a leading dash would turn into a flag.
        return self.terms if mode == "terms" else [self.text.lstrip("-")]


@dataclass(frozen=True)
class Answer:
    """What one tool said to one question. A failed query has no page and an empty ranking."""

    tool: str
    mode: str
    id: str
    gold: list[str]
    ranked: list[str]
    page_bytes: int | None


def measure(
    tools: list[Tool], questions: list[Question], corpus: Path, modes: list[str]
) -> list[Answer]:
    """Print the table, and return the answers behind it."""
    groups = []
    for tool in tools:
        with sandbox(tool) as box:
            progress(f"{tool.name}: indexing")
            box.add_corpus(corpus)
            box.run(*tool.index)
            for mode in modes:
                progress(f"{tool.name}: {len(questions)} questions as {mode}")
                groups.append([_ask(box, question, mode) for question in questions])
    groups.sort(key=lambda answers: modes.index(answers[0].mode))
    rows = [summary(answers) for answers in groups]
    print(table([list(rows[0]), *(list(row.values()) for row in rows)]))
    return [answer for answers in groups for answer in answers]


def load_questions(path: Path, corpus: Path) -> list[Question]:
    def build(row: Any) -> Question:
        return Question(row["id"], row["text"], row["terms"], row["gold"])

    questions = []
    for place, question in jsonl.read(path, build, "id, text, terms and gold"):
        if not question.gold:
            raise BenchError(f"{place}: gold names no file")
        for gold in question.gold:
            if not (corpus / gold).is_file():
                raise BenchError(f"{place}: {gold} is not in {corpus}; wrong corpus?")
        questions.append(question)
    if not questions:
        raise BenchError(f"{path} holds no questions")
    return questions


def write_details(answers: list[Answer], path: Path) -> None:
    path.write_text("".join(json.dumps(asdict(answer)) + "\n" for answer in answers))


def _ask(box: Sandbox, question: Question, mode: str) -> Answer:
    tool, query = box.tool, question.query(mode)
    try:
        page = box.find(query).stdout
        if tool.page_ranking:
            ranked = tool.page_ranking(page)
        else:
            ranked = json_ranking(box.run(*tool.find(query), "--json").stdout)
    except BenchError as error:
        progress(f"{question.id} failed: {error}")
        return Answer(tool.name, mode, question.id, question.gold, [], None)
    return Answer(tool.name, mode, question.id, question.gold, ranked, len(page.encode()))


def metrics(ranked: list[str], gold: list[str]) -> dict[str, float]:
    ranks = [rank for rank, path in enumerate(ranked, 1) if path in gold]
    first = ranks[0] if ranks else float("inf")
    return {
        "hit@1": float(first <= 1),
        "hit@5": float(first <= 5),
        "recall@5": sum(rank <= 5 for rank in ranks) / len(gold),
        "recall@10": sum(rank <= 10 for rank in ranks) / len(gold),
        "MRR": 1 / first if first <= MRR_DEPTH else 0.0,
    }


def summary(answers: list[Answer]) -> dict[str, str]:
    """One table row. Failed queries stay in the means, so failing never improves a score."""
    scores = [metrics(answer.ranked, answer.gold) for answer in answers]
    sizes = [answer.page_bytes for answer in answers if answer.page_bytes is not None]
    return {
        "": f"{answers[0].mode}: {answers[0].tool}",
        "questions": str(len(answers)),
        **{name: f"{fmean(score[name] for score in scores):.3f}" for name in scores[0]},
        "page bytes": f"{fmean(sizes):.0f}" if sizes else "-",
        "failed": str(len(answers) - len(sizes)),
    }
