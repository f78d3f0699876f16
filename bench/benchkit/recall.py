"""Recall: the notes injected for a prompt or a task, against those labelled relevant."""

import hashlib
import json
import re
import uuid
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean

from benchkit import claude, obtain, questions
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
        """The id of a long title ends in a tag."""
        return bool(re.search(rf"(?<![\w-]){re.escape(self.id)}(-[0-9a-f]{{8}})?(?![\w-])", text))

    def heads_entry_in(self, text: str) -> bool:
        marker = r"(?:(?:[-*]|#+|\d+[.)])[ \t]+[*`]*|\*\*)"
        return bool(re.search(rf"^{marker}{re.escape(self.title)}(?![\w./-])", text, re.M))


@dataclass(frozen=True)
class Prompt:
    id: str
    kind: str
    relevant: list[str]
    prompt: str = ""
    # Its message is the prompt, if there is no other.
    commit: str = ""
    # The files that the task goes on to read.
    opens: list[str] = field(default_factory=list)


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
                set_up(box, corpus, labelled)
                groups.append([_ask(box, labelled, prompt, []) for prompt in labelled.prompts])
    return _print(groups)


def measure_tasks(tool: Tool, folder: Path, corpus: Path) -> list[Answer]:
    """The same for one set, at the prompt and then with each task's files read too."""
    labelled = with_messages(load_set(folder), corpus)
    whole = replace(labelled, name=f"{labelled.name}, whole task")
    with sandbox(tool) as box:
        set_up(box, corpus, labelled)
        prompts = [_ask(box, labelled, it, []) for it in labelled.prompts]
        tasks = [_ask(box, whole, it, it.opens) for it in labelled.prompts if it.opens]
    return _print([answers for answers in [prompts, tasks] if answers])


def with_messages(labelled: LabelledSet, clone: Path) -> LabelledSet:
    prompts = []
    for prompt in labelled.prompts:
        text = prompt.prompt or _message(clone, prompt.commit)
        prompts.append(replace(prompt, prompt=text))
    return replace(labelled, prompts=prompts)


def _message(clone: Path, commit: str) -> str:
    message = questions.git(clone, "log", "-1", "--format=%B", commit, "--")
    return questions.NOISE.sub("", message).strip()


def check_floor(answers: list[Answer], floor: list[float]) -> None:
    """`floor` is the least precision, hit rate and silence, in per cent."""
    for (name, (part, whole)), least in zip(_counts(answers).items(), floor, strict=True):
        if 100 * part < least * whole:
            raise BenchError(f"{name} is {_share(part, whole)}, below the floor of {least:g}%")


def _print(groups: list[list[Answer]]) -> list[Answer]:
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
    """One table row."""
    return {
        "": f"{answers[0].set}: {answers[0].tool}",
        "prompts": str(len(answers)),
        **{name: _share(*counts) for name, counts in _counts(answers).items()},
        "bytes a prompt": f"{fmean(answer.bytes for answer in answers):.0f}",
    }


def _counts(answers: list[Answer]) -> dict[str, tuple[int, int]]:
    """Any output breaks silence, even if it names no note."""
    good = [len(set(answer.injected) & set(answer.relevant)) for answer in answers]
    no_note = [answer for answer in answers if not answer.relevant]
    return {
        "precision": (sum(good), sum(len(answer.injected) for answer in answers)),
        "hit rate": (sum(map(bool, good)), len(answers) - len(no_note)),
        "silence": (sum(answer.bytes == 0 for answer in no_note), len(no_note)),
    }


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.1%} ({part}/{whole})" if whole else "-"


def write_notes(box: Sandbox, batch: str) -> None:
    page = box.run("kb", "write", "-", "--force", stdin=batch).stdout
    written = set(re.findall(r"[\w-]+", page))
    written |= {re.sub("-[0-9a-f]{8}$", "", it) for it in written}
    # A batch exits 0 when any one of its notes is accepted.
    if missing := [note.id for note in _notes_of(batch) if note.id not in written]:
        raise BenchError(f"{box.tool.name}: `kb write` did not confirm {', '.join(missing)}")


def _notes_of(batch: str) -> list[Note]:
    return [Note.named(spec.get("title"), spec.get("path")) for spec in json.loads(batch)]


def set_up(box: Sandbox, corpus: Path, labelled: LabelledSet) -> None:
    """Wire the tool in as a user would, and write the notes."""
    box.add_corpus(corpus)
    claude.wire(box)
    write_notes(box, labelled.batch)


def _ask(box: Sandbox, labelled: LabelledSet, prompt: Prompt, opens: list[str]) -> Answer:
    session = str(uuid.uuid4())
    events = [claude.prompt_event(prompt.prompt)]
    for path in opens:
        events.append(claude.read_event(box.repo / path) | {"tool_use_id": uuid.uuid4().hex})
    texts = [claude.fire(box, claude.commands(box, it), it, session).stdout for it in events]
    text = "\n".join(filter(None, texts))
    return Answer(
        set=labelled.name,
        tool=box.tool.name,
        id=prompt.id,
        kind=prompt.kind,
        prompt=prompt.prompt,
        relevant=prompt.relevant,
        injected=detect(labelled.notes, text),
        bytes=len(text.encode()),
    )
