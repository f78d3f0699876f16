"""Queries with one right answer, drawn from a corpus by patterns and not by our parser."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchkit.ranking import Question
from benchkit.report import table
from benchkit.sandbox import sandbox
from benchkit.tools import Tool, json_ranking

CODE = {".py", ".js", ".ts", ".tsx", ".go", ".rs", ".java", ".kt", ".rb", ".php", ".swift", ".cs"}
DEFINITION = re.compile(
    r"^[ \t]*(?:(?:export|default|async|pub|public|private|static|final|abstract) )*"
    r"(?:def|class|function|interface|fn|fun|struct|func(?: \([^)]*\))?) (\w+) ?[(:{<]",
    re.MULTILINE,
)
# Anything else that may give a name a second definition: a variable, a constant, a method, a type.
OTHER_DEFINITION = re.compile(
    r"^[ \t]*(?:\w+ )*(\w+)(?: *(?::[^=\n]*)?= |[(<].*[{>]$| (?:extends|struct|interface)\b)",
    re.MULTILINE,
)
MESSAGE = re.compile(r"""(?:Error|Errorf|Exception|New|warn|panic)!?\(\s*["`]([^"`\n\\]{25,})""")
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[a-z]|\$?\{[^}]*\}")


def measure(tools: list[Tool], corpus: Path, count: int, seed: int) -> None:
    """Print how often the right file comes first."""
    kinds = {
        kind: random.Random(seed).sample(all_of_kind, min(count, len(all_of_kind)))
        for kind, all_of_kind in draw(corpus).items()
    }
    rows = [["", "queries", "first", "misses"]]
    for tool in tools:
        with sandbox(tool) as box:
            box.add_corpus(corpus)
            box.run(*tool.index)
            for kind, questions in kinds.items():
                missed = [
                    question.text
                    for question in questions
                    if json_ranking(box.run(*tool.find([question.text]), "--json").stdout)[:1]
                    != question.gold
                ]
                share = 1 - len(missed) / max(len(questions), 1)
                examples = "; ".join(text[:40] for text in missed[:3])
                rows.append([f"{kind}: {tool.name}", str(len(questions)), f"{share:.1%}", examples])
    print(table(rows))


def draw(corpus: Path) -> dict[str, list[Question]]:
    """The names that are defined once, and the error messages that only one file has."""
    texts = dict(_sources(corpus))
    defined: dict[str, list[str]] = defaultdict(list)
    also_defined: dict[str, set[str]] = defaultdict(set)
    messages: dict[str, str] = {}
    for path, text in texts.items():
        for name in DEFINITION.findall(text):
            defined[name].append(path)
        for name in OTHER_DEFINITION.findall(text):
            also_defined[name].add(path)
        messages.update(dict.fromkeys(MESSAGE.findall(text), path))
    everything = "\0".join(texts.values())
    return {
        "symbols": [
            Question(name, name, [], paths)
            for name, paths in sorted(defined.items())
            if len(paths) == 1 and also_defined[name] <= set(paths) and name.strip("_")
        ],
        "messages": [
            Question(message, PLACEHOLDER.sub("xyzzy", message).lstrip("-"), [], [path])
            for message, path in sorted(messages.items())
            if len(message.split()) > 3 and everything.count(message) == 1
        ],
    }


def _sources(corpus: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(corpus.rglob("*")):
        if path.suffix in CODE and path.is_file() and ".min." not in path.name:
            yield path.relative_to(corpus).as_posix(), path.read_text(errors="replace")
