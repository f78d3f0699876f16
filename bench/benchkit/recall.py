"""Prompt-time recall: which notes the hook injects, against those labelled as relevant."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

from benchkit import claude, obtain
from benchkit.report import BenchError, progress, table
from benchkit.sandbox import Sandbox, sandbox
from benchkit.tools import Tool

SETS = obtain.PROJECT / "bench" / "recall"
CORPORA: dict[str, Callable[[], Path]] = {
    "scrapy": lambda: obtain.source(obtain.SCRAPY_2_11),
    "fastify": lambda: obtain.package(obtain.FASTIFY_4_26),
}


@dataclass(frozen=True)
class Note:
    """The names a note can be shown under. A file note's title is its path."""

    id: str
    title: str
    titled_by_path: bool

    @classmethod
    def named(cls, title: str | None, path: str | None) -> "Note":
        """Derive the id as `kb write` does."""
        slug = re.sub(r"[^a-z0-9]+", "-", (path or title or "").lower()).strip("-")[:60].rstrip("-")
        if path:
            digest = hashlib.sha1(path.encode()).hexdigest()[:8]
            return cls(f"{slug}-{digest}", title or path, title in (None, path))
        if title:
            return cls(slug, title, False)
        raise BenchError("a note needs a title or a path")

    def id_in(self, text: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(self.id)}(?![\w-])", text))

    def heads_entry_in(self, text: str) -> bool:
        marker = r"(?:(?:[-*]|#+|\d+[.)])[ \t]+[*`]*|\*\*)"
        return bool(re.search(rf"^{marker}{re.escape(self.title)}(?![\w./-])", text, re.M))


@dataclass(frozen=True)
class Prompt:
    id: str
    kind: str
    prompt: str
    relevant: list[str]


@dataclass(frozen=True)
class LabelledSet:
    name: str
    # The text of notes.json, which is a batch for `kb write`.
    batch: str
    notes: list[Note]
    prompts: list[Prompt]


@dataclass(frozen=True)
class Answer:
    """What one tool injected for one prompt. Notes are named by title."""

    set: str
    tool: str
    id: str
    kind: str
    prompt: str
    relevant: list[str]
    injected: list[str]
    bytes: int


def measure(tools: list[Tool], names: list[str]) -> list[Answer]:
    """Print the table, and return the answers behind it."""
    groups = []
    for name in names:
        labelled, corpus = load_set(SETS / name), CORPORA[name]()
        for tool in tools:
            progress(f"{tool.name}: {len(labelled.prompts)} prompts on {name}")
            with sandbox(tool) as box:
                hooks = _set_up(box, corpus, labelled)
                groups.append([_ask(box, hooks, labelled, prompt) for prompt in labelled.prompts])
    rows = [summary(answers) for answers in groups]
    print(table([list(rows[0]), *(list(row.values()) for row in rows)]))
    return [answer for answers in groups for answer in answers]


def load_set(folder: Path) -> LabelledSet:
    try:
        batch = (folder / "notes.json").read_text(encoding="utf-8")
        notes = _notes_of(batch)
        lines = (folder / "prompts.jsonl").read_bytes().splitlines()
        prompts = [Prompt(**json.loads(line)) for line in lines if line.strip()]
    except (AttributeError, TypeError, ValueError) as error:
        raise BenchError(f"{folder} is not a recall set: {error}") from error
    if not prompts:
        raise BenchError(f"{folder} holds no prompts")
    titles = {note.title for note in notes}
    for prompt in prompts:
        if unknown := set(prompt.relevant) - titles:
            raise BenchError(f"{folder}: {prompt.id} names unknown notes {sorted(unknown)}")
    return LabelledSet(folder.name, batch, notes, prompts)


def write_details(answers: list[Answer], path: Path) -> None:
    lines = (json.dumps(asdict(answer), ensure_ascii=False) + "\n" for answer in answers)
    path.write_text("".join(lines), encoding="utf-8")


def detect(notes: list[Note], text: str) -> list[str]:
    """The titles of the notes that the text injects.

    Other notes mention a file note's path too, so a path counts only when it heads an entry on a
    page that has no ids.
    """
    has_ids = any(note.id_in(text) for note in notes)

    def shown(note: Note) -> bool:
        if note.id_in(text):
            return True
        if note.titled_by_path:
            return not has_ids and note.heads_entry_in(text)
        return note.title in text

    return [note.title for note in notes if shown(note)]


def summary(answers: list[Answer]) -> dict[str, str]:
    """One table row. Any output breaks silence, even if it names no note."""
    good = [len(set(answer.injected) & set(answer.relevant)) for answer in answers]
    no_note = [answer for answer in answers if not answer.relevant]
    return {
        "": f"{answers[0].set}: {answers[0].tool}",
        "prompts": str(len(answers)),
        "precision": _share(sum(good), sum(len(answer.injected) for answer in answers)),
        "hit rate": _share(sum(map(bool, good)), len(answers) - len(no_note)),
        "silence": _share(sum(answer.bytes == 0 for answer in no_note), len(no_note)),
        "bytes a prompt": f"{fmean(answer.bytes for answer in answers):.0f}",
    }


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def write_notes(box: Sandbox, batch: str) -> None:
    page = box.run("kb", "write", "-", "--force", stdin=batch).stdout
    written = set(re.findall(r"[\w-]+", page))
    # A batch exits 0 when any one of its notes is accepted.
    if missing := [note.id for note in _notes_of(batch) if note.id not in written]:
        raise BenchError(f"{box.tool.name}: `kb write` did not confirm {', '.join(missing)}")


def _notes_of(batch: str) -> list[Note]:
    return [Note.named(spec.get("title"), spec.get("path")) for spec in json.loads(batch)]


def _set_up(box: Sandbox, corpus: Path, labelled: LabelledSet) -> list[str]:
    """Wire the tool in as a user would, write the notes, and return its prompt hooks."""
    box.add_corpus(corpus)
    claude.wire(box)
    write_notes(box, labelled.batch)
    return claude.commands(box, claude.prompt_event(""))


def _ask(box: Sandbox, hooks: list[str], labelled: LabelledSet, prompt: Prompt) -> Answer:
    text = claude.fire(box, hooks, claude.prompt_event(prompt.prompt)).stdout
    injected = detect(labelled.notes, text)
    if text and not injected:
        progress(f"{box.tool.name}: the output for {prompt.id} names no known note")
    return Answer(
        labelled.name, box.tool.name, **asdict(prompt), injected=injected, bytes=len(text.encode())
    )
