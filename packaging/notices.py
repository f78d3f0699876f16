#!/usr/bin/env python3
"""Writes the notices of all that the binary holds beside LICENSE, where packing finds them.

Every licence file of a crate is taken, at any depth. Tools that go by a crate's declared licence
leave out those of the code that it bundles, such as ICU's in tree-sitter.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import TypedDict

ROOT = Path(__file__).resolve().parents[1]
NOTICE_NAME = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
RULE = "=" * 100
OPENING = (
    "coldstart contains the following Rust crates, and the C code that they bundle.\n"
    "The source of each is published on crates.io, under the name and version given.\n"
)


class Crate(TypedDict):
    """The part of a package in `cargo metadata` that is read here."""

    name: str
    version: str
    source: str | None
    license: str | None
    authors: list[str]
    repository: str | None
    manifest_path: str


def output_of(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def linked_crates(target: str) -> list[Crate]:
    """Build scripts, macros and tests leave none of their dependencies in the binary."""
    flags = ["--edges", "normal,no-proc-macro", "--prefix", "none", "--target", target]
    tree = output_of("cargo", "tree", "--locked", *flags)
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    metadata = output_of("cargo", "metadata", "--locked", "--format-version", "1")
    crates: list[Crate] = json.loads(metadata)["packages"]
    return [it for it in crates if it["source"] and (it["name"], f"v{it['version']}") in linked]


def notices_of(crate: Crate) -> dict[str, str]:
    """Each text, by where it was found."""
    folder = Path(crate["manifest_path"]).parent
    notices = {}
    for file in sorted(folder.rglob("*")):
        path = file.relative_to(folder)
        if NOTICE_NAME.match(file.name) and file.is_file() and "node_modules" not in path.parts:
            notices[path.as_posix()] = file.read_text(encoding="utf-8", errors="replace")
    return notices or {"it ships no licence file": standard_notice(crate)}


def standard_notice(crate: Crate) -> str:
    if "MIT" not in (crate["license"] or "").split(" OR "):
        sys.exit(f"notices: {crate['name']} has no licence file; add its terms to {__file__}")
    ours = (ROOT / "LICENSE").read_text(encoding="utf-8")
    terms = ours[ours.index("Permission is hereby granted") :]
    holders = ", ".join(crate["authors"]) or f"the authors of {crate['name']}"
    return f"MIT License\n\nCopyright (c) {holders}\n{crate['repository'] or ''}\n\n{terms}"


def page(crates: list[Crate]) -> str:
    """A text that many crates share is given once."""
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in crates:
        for place, text in notices_of(crate).items():
            user = f"{crate['name']} {crate['version']} ({crate['license']}): {place}"
            users[text.strip("\n")].append(user)
    sections = ["\n".join([RULE, *names, RULE, "", text, ""]) for text, names in users.items()]
    return "\n".join([OPENING, *sections])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", help="as cargo names it; default: this machine")
    target = parser.parse_args().target or output_of("rustc", "--print", "host-tuple").strip()
    sysroot = Path(output_of("rustc", "--print", "sysroot").strip())
    standard_library = sysroot / "share/doc/rust/COPYRIGHT-library.html"
    if not standard_library.is_file():
        sys.exit(f"notices: {standard_library} is missing; use a toolchain from rustup")
    shutil.copyfile(standard_library, ROOT / "LICENSE-RUST.html")
    (ROOT / "LICENSE-CRATES.txt").write_text(page(linked_crates(target)), encoding="utf-8")


if __name__ == "__main__":
    main()
