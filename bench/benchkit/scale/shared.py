"""The files of a shared notebook: written by `kb write`, and cloned to make a larger one."""

import json
import re
from collections.abc import Iterator

from benchkit import obtain
from benchkit.recall import Note
from benchkit.report import BenchError
from benchkit.sandbox import Sandbox
from benchkit.scale.notes import Spec

CHANGES = ".coldstart/notebook/changes"
LOGS = ".coldstart/notebook/.raw"
# Corrections and re-stamps alternate, so each note gets half of each.
FURTHER_WRITES = 4
LAST_CORRECTION = "Corrected twice:"
JAVA_PATH = re.compile(r'"([^"\n]+\.java)"')

# Specs by the id that `kb write` gave them.
Written = dict[str, Spec]
# Texts by path from the repository's root.
Files = dict[str, str]


def write(box: Sandbox, specs: list[Spec]) -> list[str]:
    """Returns the ids. A batch holds at most 10,000 specs."""
    page = box.run("kb", "write", "-", "--force", "--json", stdin=json.dumps(specs)).stdout
    results = json.loads(page)["results"]
    if refused := [result for result in results if result["status"] != "written"]:
        raise BenchError(f"`kb write` refused {len(refused)} specs, the first with {refused[0]}")
    return [result["id"] for result in results]


def further_batches(written: Written) -> Iterator[list[Spec]]:
    for opening in "Corrected once:", LAST_CORRECTION:
        yield [correction(note_id, spec, opening) for note_id, spec in written.items()]
        yield [{"id": note_id, "verified": paths_of(spec)} for note_id, spec in written.items()]


def correction(note_id: str, spec: Spec, opening: str) -> Spec:
    field = "body" if spec["type"] == "lesson" else "summary"
    return {"id": note_id, field: f"{opening} {spec[field]}"}


def paths_of(spec: Spec) -> list[str]:
    return [part["path"] for part in spec.get("steps") or spec["anchors"]]


def read(box: Sandbox, folder: str) -> Files:
    files = sorted((box.repo / folder).glob("[!.]*"))
    return {f"{folder}/{file.name}": file.read_text(encoding="utf-8") for file in files}


def save(box: Sandbox, files: Files) -> None:
    for folder in CHANGES, LOGS:
        (box.repo / folder).mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (box.repo / path).write_text(text, encoding="utf-8")
    # Into one pack, as a pull brings them. `git add` would make a second file for each.
    blobs = (f"blob\ndata {len(text.encode())}\n{text}\n" for text in files.values())
    box.execute([obtain.program("git"), "fast-import", "--quiet", "--depth=0"], "".join(blobs))


def id_of(path: str) -> str:
    return re.split(r"[_.]", path.rpartition("/")[2])[0]


def cloned(files: Files, written: Written, folder: str) -> Files:
    """The same records, about a copy of the code in `folder`, so that no file has two notes."""
    new_ids = {
        old: Note.named(None, f"{folder}/{spec['path']}").id
        if "path" in spec
        else f"{folder}-{old}"
        for old, spec in written.items()
    }
    clones = {}
    for path, text in files.items():
        old = id_of(path)
        new = new_ids[old]
        moved = JAVA_PATH.sub(rf'"{folder}/\1"', text)
        clones[path.replace(f"/{old}", f"/{new}")] = moved.replace(f'"{old}"', f'"{new}"')
    return clones
