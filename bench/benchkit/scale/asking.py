"""The workload's queries as commands, each with the check that it answered."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from benchkit.sandbox import Outcome, Sandbox
from benchkit.scale.workload import Workload
from benchkit.speed import answered
from benchkit.tools import Tool


@dataclass(frozen=True)
class Query:
    command: str
    words: tuple[str, ...]
    expected: str = r"\S\.java"

    @property
    def row(self) -> str:
        return " ".join([self.command, *(PurePath(word).name for word in self.words)])

    def arguments(self, tool: Tool) -> list[str]:
        """Empty if the tool has no such command."""
        if self.command == "find":
            return tool.find(list(self.words))
        job = tool.outline if self.command == "gs" else tool.trace
        return [*job, *self.words] if job else []

    def ask(self, box: Sandbox) -> Outcome:
        outcome = box.run(*self.arguments(box.tool))
        answered(box, self.row, outcome, self.expected)
        return outcome

    def seconds(self, box: Sandbox) -> float:
        return self.ask(box).seconds


def finds(asked: Workload) -> list[Query]:
    return [Query("find", tuple(text.split())) for text in asked.find]


def everything(asked: Workload) -> list[Query]:
    return [
        *finds(asked),
        *(Query("gs", (file,), re.escape(PurePath(file).stem)) for file in asked.gs),
        *(Query("trace", tuple(text.split())) for text in asked.trace),
    ]
