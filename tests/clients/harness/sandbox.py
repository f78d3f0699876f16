"""A throw-away machine for one test: its own home, /tmp, processes and loopback-only network.

The test itself stays outside and enters the namespaces for each command, so it is ordinary
pytest code. This keeps a client off the network and out of the developer's configuration; it is
not a defence against hostile code.
"""

import hashlib
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path, PurePosixPath

from harness import installed
from harness.installed import SetupError

# Paths as seen inside. The home is not under /tmp, which Codex's own sandbox leaves writable.
HOME = PurePosixPath("/home/dev")
PROJECT = HOME / "project"
CLIENTS = PurePosixPath("/home/clients")
NODE = PurePosixPath("/home/node")
TOOLS = PurePosixPath("/home/tools")

TIMEOUT_SECONDS = 90
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
GITCONFIG = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"


class Sandbox:
    """Keeps its files in `directory`, and puts the programs in `tools` first on PATH.

    `home` and `project` are the outside paths of `HOME` and `PROJECT`. `node` is the inside path
    of Node.js.
    """

    def __init__(self, directory: Path, tools: Path) -> None:
        self.directory = directory
        self.home = directory / "home"
        self.project = self.home / PROJECT.name
        self.env = {
            "HOME": str(HOME),
            "USER": HOME.name,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "PATH": f"{TOOLS}:/usr/local/bin:/usr/bin:/bin",
        }
        self.project.mkdir(parents=True)
        (directory / "tmp").mkdir()
        (self.home / ".gitconfig").write_text(GITCONFIG)
        # Codex runs commands in a login shell, where /etc/profile resets PATH.
        (self.home / ".profile").write_text(f"export PATH={self.env['PATH']}\n")

        binds = ["rw", str(self.home), str(HOME), "ro", str(tools), str(TOOLS)]
        if installed.NODE_MODULES.is_dir():
            binds += ["ro", str(installed.NODE_MODULES), str(CLIENTS)]
        node = installed.node()
        self.node = PurePosixPath(node)
        if node.is_relative_to("/home") or node.is_relative_to("/tmp"):  # Both are hidden inside.
            binds += ["ro", str(node.parents[1]), str(NODE)]
            self.node = NODE / node.relative_to(node.parents[1])
        self._start([*binds, "rw", str(directory / "tmp"), "/tmp"])

    def sh(self, script: str) -> str:
        """Runs a bash script in the project. Returns both streams, and raises on failure."""
        done = subprocess.run(
            self.command(["bash", "-e", "-o", "pipefail", "-c", script], {}, PROJECT),
            env={},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
        )
        if done.returncode != 0:
            raise AssertionError(f"exit {done.returncode} from `{script}`:\n{done.stdout}")
        return done.stdout

    def write(self, path: str, text: str) -> None:
        """Creates a file in the project, with line ends as given."""
        target = self.project / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())

    def write_home(self, path: str, text: str) -> None:
        """Creates a file in the home folder."""
        self.write(f"../{path}", text)

    def snapshot(self) -> dict[str, str]:
        """The mode and content hash of every path in the project, directories and `.git` included.

        Git's index is left out, since any `git status` may rewrite it.
        """
        listing = {
            path.relative_to(self.project).as_posix(): _describe(path)
            for path in sorted(self.project.rglob("*"))
        }
        listing.pop(".git/index", None)
        return listing

    def command(self, argv: list[str], env: dict[str, str], cwd: PurePosixPath) -> list[str]:
        """The command line that runs `argv` inside, with only `self.env` and `env` set."""
        namespaces = f"/proc/{self._unshare.pid}/ns"
        enter = [_util_linux("nsenter"), f"--net={namespaces}/net", f"--mount={namespaces}/mnt"]
        enter.append(f"--pid={namespaces}/pid_for_children")
        if os.geteuid() != 0:
            enter += [f"--user={namespaces}/user", "--preserve-credentials"]
        variables = [f"{name}={value}" for name, value in (self.env | env).items()]
        return [*enter, "/usr/bin/env", "-i", f"--chdir={cwd}", *variables, *argv]

    def listen(self) -> socket.socket:
        """A new socket on the inside network, for a model to serve and close."""
        self._control.send(b".")
        _, (fd,), _, _ = socket.recv_fds(self._control, 1, 1)
        return socket.socket(fileno=fd)

    def close(self) -> None:
        """Ends every process inside."""
        self._control.close()
        self._unshare.wait(TIMEOUT_SECONDS)

    def _start(self, binds: list[str]) -> None:
        unshare = [_util_linux("unshare"), "--net", "--mount", "--pid", "--mount-proc"]
        unshare += ["--fork", "--kill-child"]
        if os.geteuid() != 0:
            unshare.append("--map-root-user")
        pid1 = [sys.executable, "-I", str(Path(__file__).with_name("pid1.py"))]
        log = self.directory / "sandbox.stderr"
        self._control, theirs = socket.socketpair()
        with theirs, log.open("w") as stderr:
            self._unshare = subprocess.Popen(
                [*unshare, *pid1, str(theirs.fileno()), *binds],
                env={"PATH": SYSTEM_PATH},
                stdin=subprocess.DEVNULL,
                stderr=stderr,
                pass_fds=[theirs.fileno()],
            )
        self._control.settimeout(TIMEOUT_SECONDS)
        if not self._control.recv(1):
            self._control.close()
            self._unshare.wait(TIMEOUT_SECONDS)
            raise SetupError(
                "cannot create the sandbox, which needs root or unprivileged user namespaces:\n"
                + log.read_text()
            )


def _util_linux(name: str) -> str:
    path = shutil.which(name, path=SYSTEM_PATH)
    if path is None:
        raise SetupError(f"`{name}` is missing: these tests need Linux and its util-linux package")
    return path


def _describe(path: Path) -> str:
    mode = f"{path.lstat().st_mode:o}"
    if path.is_symlink():
        return f"{mode} {path.readlink()}"
    if path.is_file():
        return f"{mode} {hashlib.sha256(path.read_bytes()).hexdigest()}"
    return mode
