"""Locates what the tests need but do not build. Anything missing is an error that names the fix."""

import os
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
NODE_MODULES = ROOT / "tests/clients/node_modules"
FLASK_SDIST = ROOT / "target/client-tests/flask-3.1.2.tar.gz"


class SetupError(Exception):
    """The machine is not ready to run the tests."""


def coldstart() -> Path:
    """The binary under test."""
    path = Path(os.environ.get("COLDSTART_BIN") or ROOT / "target/debug/coldstart").resolve()
    if not path.is_file():
        raise SetupError(f"{path} does not exist: run `cargo build`, or set COLDSTART_BIN")
    return path


def client(package: str, pattern: str) -> Path:
    """The executable of an npm package, relative to `node_modules`."""
    for path in sorted(NODE_MODULES.glob(pattern)):
        return path.relative_to(NODE_MODULES)
    raise SetupError(
        f"{package} is not installed: check that tests/clients/package.json pins it, "
        "then run tests/clients/install"
    )


def node() -> Path:
    path = shutil.which("node")
    if path is None:
        raise SetupError("`node` is not on PATH: install Node.js 20 or later")
    return Path(path).resolve()


def flask_sdist() -> Path:
    if not FLASK_SDIST.is_file():
        raise SetupError(f"{FLASK_SDIST} does not exist: run tests/clients/install")
    return FLASK_SDIST
