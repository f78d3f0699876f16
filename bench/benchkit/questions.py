"""Draws a question set from a git history: each fix's message, and the files it changed."""

import json
import re
import subprocess
from dataclasses import asdict
from pathlib import Path

from benchkit.ranking import Question
from benchkit.report import BenchError

MAX_GOLD = 3
MIN_TERMS, MAX_TERMS = 3, 8
CODE = re.compile(r"\.(py|jsx?|tsx?|go|rs|java|kt|scala|cs|c|cc|cpp|h|rb|php|swift|dart|lua|ex)$")
NOT_SOURCE = re.compile(
    r"(^|/)(\w*tests?|spec|docs?|examples?|samples?|benches)/|_test\.|\.(test|spec)\.|Tests?\.",
    re.IGNORECASE,
)
FIX = re.compile(r"\b(fix\w*|bug|correct\w*|avoid|prevent|handle|don't|support|allow)\b", re.I)
CHORE = re.compile(r"\b(typos?|docs?|javadoc|comments?|lint\w*|clippy|warnings?|tests?)\b", re.I)
# Trailers, links and ticket numbers say nothing that a reporter would know.
NOISE = re.compile(r"^[\w-]+-by:.*$|https?://\S+|\(?#\d+\)?", re.MULTILINE | re.IGNORECASE)
FILLER = re.compile(
    r"fix\w*|bugs?|the|and|for|with|when|not|don|that|this|from|are|was|use|add|make|now|its"
    r"|should|into|has|have|can|will|which|but|also|only|instead|closes|feat",
    re.IGNORECASE,
)


def draw(repository: Path, base: str, count: int) -> str:
    """The set as JSONL."""
    return "".join(json.dumps(asdict(it)) + "\n" for it in fixes(repository, base, count))


def fixes(repository: Path, base: str, count: int) -> list[Question]:
    """The first `count` fixes after `base` that change a few source files which it already has."""
    present = set(git(repository, "ls-tree", "-r", "-z", "--name-only", base).split("\0"))
    log = git(
        repository,
        *("log", "--reverse", "--no-merges", "--no-renames", "--name-only", "-z"),
        *("--format=%x01%h%x02%B%x02", f"{base}..HEAD"),
    )
    drawn = []
    for commit in log.split("\x01")[1:]:
        name, message, changed = commit.split("\x02")
        paths = [path.strip() for path in changed.split("\0")]
        gold = [path for path in paths if CODE.search(path) and not NOT_SOURCE.search(path)]
        text = NOISE.sub("", message).strip()
        title = text.partition("\n")[0]
        is_fix = FIX.search(title) and not CHORE.search(title)
        is_answerable = 0 < len(gold) <= MAX_GOLD and present.issuperset(gold)
        if is_fix and is_answerable and len(terms(text)) >= MIN_TERMS:
            drawn.append(Question(name, text, terms(text), gold))
    return drawn[:count]


def terms(text: str) -> list[str]:
    """The title's words, then identifiers from the rest."""
    title, _, body = text.partition("\n")
    words = re.findall(r"[^\W\d]\w{2,}", title)
    words += [
        word for word in re.findall(r"[^\W\d]\w{2,}", body) if re.search("_|[a-z][A-Z]", word)
    ]
    distinct = {word.lower(): word for word in words if not FILLER.fullmatch(word)}
    return list(distinct.values())[:MAX_TERMS]


def git(repository: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", "-C", str(repository), *arguments], capture_output=True, check=False
    )
    if done.returncode != 0:
        raise BenchError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")
