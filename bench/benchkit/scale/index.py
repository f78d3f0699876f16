"""The first index: wall time, peak memory and size, against parsing alone."""

import os
from dataclasses import astuple, dataclass
from statistics import median

from benchkit import obtain
from benchkit.report import MB, duration, progress
from benchkit.sandbox import INDEX_FOLDERS, Sandbox
from benchkit.scale.stage import Stage, show
from benchkit.tools import OURS

FLOOR = "floor"


@dataclass(frozen=True)
class FirstIndex:
    seconds: float
    peak_bytes: float
    disk_bytes: float


def measure(stage: Stage) -> None:
    boxes = {name: stage.box(name) for name in [OURS, *stage.peers()]}
    samples: dict[str, list[FirstIndex]] = {name: [] for name in [FLOOR, *boxes]}
    for _ in range(stage.index_rounds):
        samples[FLOOR].append(FirstIndex(*metered(boxes[OURS], [str(stage.floor), "."]), 0))
        for name, box in boxes.items():
            samples[name].append(build(box))
            stage.indexed.add(box)
    taken = {name: middle(builds) for name, builds in samples.items()}
    show_builds(taken, FLOOR)


def build(box: Sandbox) -> FirstIndex:
    progress(f"{box.tool.name}: timing the first index")
    box.forget_index()
    seconds, peak = metered(box, [box.tool.program, *box.tool.index])
    box.stop()
    folders = [box.home, *(box.repo / name for name in INDEX_FOLDERS)]
    files = (file for folder in folders for file in folder.rglob("*"))
    return FirstIndex(seconds, peak, sum(file.lstat().st_size for file in files))


def middle(builds: list[FirstIndex]) -> FirstIndex:
    return FirstIndex(*map(median, zip(*map(astuple, builds), strict=True)))


def show_builds(taken: dict[str, FirstIndex], base: str) -> None:
    rows = [
        [
            name,
            duration(built.seconds),
            f"{built.seconds / taken[base].seconds:.2f}",
            f"{built.peak_bytes / MB:.0f}",
            f"{built.peak_bytes / taken[base].peak_bytes:.2f}",
            f"{built.disk_bytes / MB:.1f}" if built.disk_bytes else "-",
        ]
        for name, built in taken.items()
    ]
    show([["First index", "time", f"/ {base}", "peak MB", f"/ {base}", "MB on disk"], *rows])


def metered(box: Sandbox, command: list[str]) -> tuple[float, int]:
    """Seconds and peak resident bytes."""
    os.sync()  # Otherwise the corpus is still being written out while the clock runs.
    return box.execute(metering(box, command)).seconds, peak_bytes(box)


def metering(box: Sandbox, command: list[str]) -> list[str]:
    """The command under GNU time. A direct child would inherit Python's own peak."""
    return [obtain.program("time"), "-f", "%M", "-o", str(box.repo.with_name("peak")), *command]


def peak_bytes(box: Sandbox) -> int:
    """Of the last command from `metering`."""
    return int(box.repo.with_name("peak").read_text()) * 1024
