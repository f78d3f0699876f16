"""`coldstart init` on a pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
from contextlib import suppress

import pytest

from harness import installed

HIDE_CURSOR, SHOW_CURSOR = b"\x1b[?25l", b"\x1b[?25h"
ENTER, DOWN, CTRL_C = b"\r", b"j", b"\x03"


@pytest.fixture
def project(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "project"], check=True)
    return tmp_path / "project"


def takes_single_keys(terminal):
    return not termios.tcgetattr(terminal)[3] & termios.ICANON


def init(project, *keys):
    """Presses each key once the menu waits for it. Returns the exit code and the screen."""
    terminal, program_side = pty.openpty()
    process = subprocess.Popen(
        [installed.coldstart(), "init"],
        cwd=project,
        env={"HOME": str(project.parent), "PATH": os.defpath, "TERM": "xterm"},
        stdin=program_side,
        stdout=program_side,
        stderr=program_side,
        start_new_session=True,
    )
    os.close(program_side)
    screen, waiting, seen = b"", list(keys), 0
    # Reading fails once the program has closed its side.
    with suppress(OSError):
        for _ in range(3000):
            if select.select([terminal], [], [], 0.02)[0]:
                screen += os.read(terminal, 4096)
            elif waiting and len(screen) > seen and takes_single_keys(terminal):
                seen = len(screen)
                os.write(terminal, waiting.pop(0))
    os.close(terminal)
    return process.wait(timeout=10), screen


def test_the_chosen_client_is_wired_as_answered(project):
    code, screen = init(project, b" ", ENTER, DOWN, ENTER)
    assert code == 0, screen
    assert (project / ".claude/rules/coldstart.md").exists()
    assert "coldstart" in (project / ".mcp.json").read_text()
    assert not (project / ".codex").exists()


@pytest.mark.parametrize("answers", [(), (b" ", ENTER)])
def test_ctrl_c_changes_nothing_and_leaves_the_cursor_visible(project, answers):
    code, screen = init(project, *answers, CTRL_C)
    assert code != 0
    assert b"cancelled; nothing was changed" in screen
    assert screen.rindex(SHOW_CURSOR) > screen.rindex(HIDE_CURSOR)
    assert [entry.name for entry in project.iterdir()] == [".git"]
