"""A throw-away home and repository for one tool, so tools touch neither each other nor the user."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchkit import obtain
from benchkit.report import BenchError
from benchkit.tools import OURS, Tool

TIMEOUT_SECONDS = 900
INDEX_FOLDERS = (".coldstart", ".codegraph")

# Automatic packing would start a background process in the middle of the timings.
GIT_CONFIG = """\
[user]
name = bench
email = bench@example.invalid
[gc]
auto = 0
[maintenance]
auto = false
[core]
looseCompression = 0
"""


@dataclass(frozen=True)
class Outcome:
    stdout: str
    seconds: float


class Sandbox:
    def __init__(self, tool: Tool, folder: Path) -> None:
        self.tool = tool
        self.repo = folder / "repo"
        self.home = folder / "home"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "TMPDIR": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            **tool.env,
        }
        # Hooks say `coldstart`, whatever the name of the binary that is measured.
        self._links = folder / "bin"
        self._links.mkdir()
        if tool.name == OURS:
            (self._links / "coldstart").symlink_to(tool.program)
        self.repo.mkdir()
        self._make_home()
        self.git("init", "--quiet")

    def run(self, *args: str, stdin: str = "") -> Outcome:
        """Run the tool in the repository. Any exit status but 0 is an error."""
        return self.execute([self.tool.program, *args], stdin)

    def find(self, terms: list[str]) -> Outcome:
        return self.run(*self.tool.find(terms))

    def hook(self, command: str, event: str) -> Outcome:
        """Run a hook's command as Claude Code would. It may call the tool by its bare name."""
        path = os.pathsep.join(
            [str(self._links), str(Path(self.tool.program).parent), self.env["PATH"]]
        )
        host = {"PATH": path, "CLAUDE_PROJECT_DIR": str(self.repo)}
        return self.execute(["sh", "-c", command], event, host)

    def add_corpus(self, corpus: Path) -> None:
        copy_tree(corpus, self.repo)
        self.commit(".")

    def add_history(self, git_dir: Path, commit: str) -> None:
        """Check out a commit with its ancestors. The clone lends its objects, and is only read."""
        alternates = self.repo / ".git/objects/info/alternates"
        alternates.write_text(f"{git_dir / 'objects'}\n")
        self.git("update-ref", "HEAD", commit)
        self.git("read-tree", "HEAD")
        # A clone that was filtered by size lacks its largest files, which hold no answers.
        with suppress(BenchError):
            self.git("checkout-index", "--all", "--index")

    def commit(self, path: str) -> None:
        self.git("add", path)
        self.git("commit", "--quiet", "--message", "Import")

    def forget_index(self) -> None:
        self.stop()
        self.git("clean", "-fdxq")
        shutil.rmtree(self.home)
        self._make_home()

    def stop(self) -> None:
        """End the tool's background process. It knows only of those under this home."""
        if self.tool.stop:
            self.run(*self.tool.stop)

    def git(self, *args: str) -> str:
        return self.execute([obtain.program("git"), *args]).stdout

    def execute(
        self, command: list[str], stdin: str = "", env: dict[str, str] | None = None
    ) -> Outcome:
        """Run any program in the repository. Any exit status but 0 is an error."""
        with self.started(command, bool(stdin), env) as (child, start):
            stdout, stderr = child.communicate(stdin.encode())
            seconds = time.perf_counter() - start
        if child.returncode != 0:
            said = (stderr or stdout).decode(errors="replace").strip()[-500:]
            what = " ".join([Path(command[0]).name, *command[1:]])[:200]
            raise BenchError(
                f"{self.tool.name}: `{what}` exited with {child.returncode} "
                f"after {seconds:.1f} s\n{said}".rstrip()
            )
        return Outcome(stdout.decode(errors="replace"), seconds)

    @contextmanager
    def started(
        self, command: list[str], has_input: bool, env: dict[str, str] | None = None
    ) -> Iterator[tuple[subprocess.Popen[bytes], float]]:
        """A process and the clock just before its start. An error or a timeout kills its group."""

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        # A timeout given to `communicate` polls for the exit, which would blur short timings.
        watchdog = threading.Timer(TIMEOUT_SECONDS, kill)
        watchdog.daemon = True
        watchdog.start()
        start = time.perf_counter()
        try:
            with subprocess.Popen(
                command,
                cwd=self.repo,
                env=self.env | (env or {}),
                stdin=subprocess.PIPE if has_input else subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as child:
                try:
                    yield child, start
                except BaseException:
                    kill()
                    raise
        finally:
            watchdog.cancel()

    def _make_home(self) -> None:
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(GIT_CONFIG)


def copy_tree(corpus: Path, folder: Path) -> None:
    """Copy the tree without its history or any index a tool left in it."""
    leftovers = shutil.ignore_patterns(".git", *INDEX_FOLDERS)
    shutil.copytree(corpus, folder, symlinks=True, ignore=leftovers, dirs_exist_ok=True)


@contextmanager
def sandbox(tool: Tool) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="coldstart-bench-") as folder:
        box = Sandbox(tool, Path(folder).resolve())
        try:
            yield box
        except BaseException:
            # The first failure is the one worth reporting.
            with suppress(BenchError):
                box.stop()
            raise
        box.stop()
