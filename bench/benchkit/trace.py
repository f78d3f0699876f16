"""Call paths: how much of a known flow each tool's page shows, at what size and in what time."""

import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from benchkit import jsonl
from benchkit.report import BenchError, duration, hardware, progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import OURS, Tool


@dataclass(frozen=True)
class Hop:
    """A called symbol, with the trimmed source lines that call it and that hold its name."""

    name: str
    call: str
    definition: str


@dataclass(frozen=True)
class Flow:
    id: str
    source: str
    target: str
    hops: list[Hop]


@dataclass(frozen=True)
class Answer:
    missed: list[Hop]
    page_bytes: int
    seconds: float


# By tool, one answer for each flow. It is None where the command failed.
Answers = dict[str, list[Answer | None]]


def measure(tools: list[Tool], flows: list[Flow], corpus: Path, rounds: int) -> None:
    """Print the table, then the hops that each tool missed."""
    answers: Answers = {tool.name: [] for tool in tools}
    with ExitStack() as stack:
        boxes = [stack.enter_context(sandbox(tool)) for tool in tools]
        for box in boxes:
            progress(f"{box.tool.name}: indexing")
            box.add_corpus(corpus)
            box.run(*box.tool.index)
            box.stop()
        for flow in flows:
            progress(f"tracing {flow.id}")
            for box in boxes:
                answers[box.tool.name].append(_ask(box, flow, rounds))
                box.stop()
    print(f"{corpus.resolve().name}; {hardware()}; medians of {rounds}\n")
    print(render(flows, answers))


def load_flows(path: Path, corpus: Path) -> list[Flow]:
    def text(file: str, line: int) -> str:
        lines = (corpus / file).read_bytes().split(b"\n") if (corpus / file).is_file() else []
        found = lines[line - 1].decode(errors="replace").strip() if 0 < line <= len(lines) else ""
        if not found:
            raise BenchError(f"{path}: {corpus} has no code at {file}:{line}; wrong corpus?")
        return found

    def definition(symbol: Any) -> str:
        name, file, line = symbol["name"], symbol["path"], symbol["line"]
        found = text(file, line)
        if name.rpartition(".")[2] not in re.findall(r"[\w$]+", found):
            raise BenchError(f"{path}: {name} is not at {file}:{line} in {corpus}; wrong corpus?")
        return found

    def build(row: Any) -> Flow:
        definition(row["start"])
        hops = [
            Hop(hop["name"], text(caller["path"], hop["site"]), definition(hop))
            for caller, hop in zip([row["start"], *row["hops"]], row["hops"], strict=False)
        ]
        return Flow(row["id"], row["from"], row["to"], hops)

    flows = [flow for _, flow in jsonl.read(path, build, "id, from, to, start and hops")]
    if not flows:
        raise BenchError(f"{path} holds no flows")
    return flows


def missed(hops: list[Hop], page: str) -> list[Hop]:
    def shows(line: str) -> bool:
        # Without the bounds, `e.run()` would be found in `queue.run()`.
        return bool(re.search(rf"(?<![\w.]){re.escape(line)}(?!\w)", page))

    return [hop for hop in hops if not (shows(hop.call) and shows(hop.definition))]


def _ask(box: Sandbox, flow: Flow, rounds: int) -> Answer | None:
    typed = (flow.source, flow.target)
    # codegraph does better sometimes with a name's type and sometimes without, so it gets both.
    bare = tuple(name.rpartition(".")[2] for name in typed)
    queries = [typed] if box.tool.name == OURS or bare == typed else [typed, bare]
    try:
        # These runs also fill the caches, and are not timed.
        pages = {query: box.run(*box.tool.trace, *query).stdout for query in queries}
        best, page = min(pages.items(), key=lambda pair: len(missed(flow.hops, pair[1])))
        seconds = median(box.run(*box.tool.trace, *best).seconds for _ in range(rounds))
    except BenchError as error:
        progress(f"{flow.id} failed: {error}")
        return None
    return Answer(missed(flow.hops, page), len(page.encode()), seconds)


def render(flows: list[Flow], answers: Answers) -> str:
    peers = [name for name in answers if name != OURS and OURS in answers]
    header = [""]
    for column in ("hops", "bytes", "time"):
        header += [f"{column}: {name}" for name in answers]
        header += [f"{column}: {peer} / {OURS}" for peer in peers if column != "hops"]

    def row(label: str, picked: list[int]) -> list[str]:
        hops = sum(len(flows[index].hops) for index in picked)
        cells = [label]
        for given in answers.values():
            found = sum(len(flows[i].hops) - len(got.missed) for i in picked if (got := given[i]))
            cells.append(f"{found}/{hops}")
        # Sizes and times are summed over the same flows, so failing never makes a tool look cheap.
        shared = [index for index in picked if all(given[index] for given in answers.values())]
        if not shared:
            return cells + ["-"] * (len(header) - len(cells))
        kept = {name: [got for i in shared if (got := answers[name][i])] for name in answers}
        sizes = {name: sum(got.page_bytes for got in kept[name]) for name in answers}
        times = {name: sum(got.seconds for got in kept[name]) for name in answers}
        return [
            *cells,
            *map(str, sizes.values()),
            *(f"{sizes[peer] / sizes[OURS]:.2f}" if sizes[OURS] else "-" for peer in peers),
            *map(duration, times.values()),
            *(f"{times[peer] / times[OURS]:.2f}" for peer in peers),
        ]

    rows = [row(flow.id, [index]) for index, flow in enumerate(flows)]
    notes = [
        f"- {flow.id}: {name} "
        + (f"missed {', '.join(hop.name for hop in got.missed)}" if got else "failed")
        for name, given in answers.items()
        for flow, got in zip(flows, given, strict=True)
        if got is None or got.missed
    ]
    total = row("total", list(range(len(flows))))
    return "\n".join([table([header, *rows, total]), "", *notes]).rstrip()
