"""The first process of a sandbox: furnishes the new namespaces and keeps them alive.

Run as `pid1.py CONTROL_FD [MODE SOURCE TARGET]...`. It answers each byte on the control socket
with a new listening socket. When the other end closes, even by a crash, this process exits and the
kernel ends everything else in the sandbox.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def main(control_fd: str, *binds: str) -> None:
    if os.getpid() != 1:
        sys.exit("refusing to mount over /home outside a sandbox")
    bind_all(list(zip(binds[0::3], binds[1::3], binds[2::3], strict=True)))
    control = socket.socket(fileno=int(control_fd))
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Orphans are reaped, as under a real init.
    control.send(b".")
    while control.recv(1):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            # A socket stays in the network it was made in, so the test can serve it from outside.
            socket.send_fds(control, [b"."], [listener.fileno()])


def bind_all(binds: list[tuple[str, str, str]]) -> None:
    # Sources are opened first because the new /home and /tmp may hide them.
    held = [(mode, os.open(source, os.O_RDONLY), target) for mode, source, target in binds]
    mount("-t", "tmpfs", "tmpfs", "/home")
    for mode, fd, target in held:
        Path(target).mkdir(parents=True, exist_ok=True)
        mount("--no-canonicalize", "--bind", f"/proc/1/fd/{fd}", target)
        os.close(fd)
        if mode == "ro":
            mount("-o", "remount,bind,ro", target)


def mount(*args: str) -> None:
    subprocess.run(["mount", "--no-mtab", *args], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
