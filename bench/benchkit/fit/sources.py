"""Where questions come from: a repository's own history, or a ready set with its corpus."""

from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from benchkit import questions, ranking
from benchkit.ranking import Question
from benchkit.report import BenchError
from benchkit.sandbox import Sandbox


@dataclass(frozen=True)
class Source:
    name: str
    questions: list[Question]
    # A git directory if there is a commit, and otherwise the corpus itself.
    folder: Path
    commit: str | None = None

    def check_out(self, box: Sandbox) -> None:
        """The sandbox gets none of the later commits, which hold the answers."""
        if self.commit is None:
            box.add_corpus(self.folder)
        else:
            box.add_history(self.folder, self.commit)


def load(histories: list[str], sets: list[list[Path]], count: int) -> list[Source]:
    sources = [from_history(argument, count) for argument in histories]
    for path, corpus in sets:
        sources.append(Source(str(path), ranking.load_questions(path, corpus), corpus.resolve()))
    if len(sources) < 2:
        raise BenchError("leaving one out takes at least two repositories or sets")
    for one, other in combinations(sources, 2):
        if one.folder == other.folder or one.name == other.name:
            raise BenchError(f"{other.name} repeats {one.name}, so neither would be left out")
    return sources


def from_history(argument: str, count: int) -> Source:
    """The argument is `GIT_DIR` or `GIT_DIR@COMMIT`."""
    name, at, revision = argument.rpartition("@")
    if not at or Path(argument).is_dir():
        name = argument
        revision = ""
    folder = Path(questions.git(Path(name), "rev-parse", "--absolute-git-dir").strip())
    try:
        if revision:
            wanted = f"{revision}^{{commit}}"
            commit = questions.git(folder, "rev-parse", "--verify", wanted).strip()
        else:
            commit = default_base(folder, count)
        drawn = questions.fixes(folder, commit, count)
    except BenchError as error:
        raise BenchError(f"{argument}: {error}") from error
    if not drawn:
        raise BenchError(f"{argument}: no later commit is a fix that makes a question")
    return Source(f"{name}@{commit[:10]}", drawn, folder, commit)


def default_base(repository: Path, count: int) -> str:
    """Go back in growing steps until `count` questions follow, or else to where most do."""
    commits = questions.git(repository, "rev-list", "--first-parent", "HEAD", "--").split()
    yields: dict[str, int] = {}
    distance = 1
    while commits[-1] not in yields:
        commit = commits[min(distance, len(commits) - 1)]
        yields[commit] = len(questions.fixes(repository, commit, count))
        if yields[commit] == count:
            break
        distance += distance // 2 + 1
    return max(yields, key=lambda commit: yields[commit])
