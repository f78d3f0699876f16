"""Corpora, peers and our own programs. Downloads are kept in `target/bench/`."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchkit.report import BenchError, progress

PROJECT = Path(__file__).resolve().parents[2]
CACHE = PROJECT / "target" / "bench"
PEERS = PROJECT / "bench" / "peers"
ORACLES = PROJECT / "bench" / "oracles"

HOW_TO_INSTALL = {
    "apt-get": "pass a CORPUS_DIR with the unpacked src.zip of OpenJDK 17",
    "cargo": "install Rust, or pass --binary, and for `scale` also --floor",
    "git": "install Git",
    "go": "install Go; only the Go oracle needs it",
    "gopls": "install gopls; only the Go oracle needs it",
    "node": "install Node.js 20 or later",
    "npm": "install Node.js 20 or later; the peers, two oracles and the fastify recall set need it",
    "rg": "install ripgrep: `apt install ripgrep`, `brew install ripgrep` or "
    "`cargo install ripgrep`",
    "time": "install GNU time: `apt install time`",
}


@dataclass(frozen=True)
class Sdist:
    """A source release on the Python package index."""

    name: str
    version: str
    sha256: str


@dataclass(frozen=True)
class NpmPackage:
    """A release on the npm registry, with the hash of its tarball."""

    name: str
    version: str
    sha256: str


DJANGO_4_2 = Sdist(
    "django", "4.2", "c36e2ab12824e2ac36afa8b2515a70c53c7742f0d6eaefa7311ec379558db997"
)
DJANGO_5_0 = Sdist(
    "django", "5.0", "7d29e14dfbc19cb6a95a4bd669edbde11f5d4c6a71fdaa42c2d40b6846e807f7"
)
SCRAPY_2_11 = Sdist(
    "scrapy", "2.11.0", "3cbdedce0c3f0e0482d61be2d7458683be7cd7cf14b0ee6adfbaddb80f5b36a5"
)
FASTIFY_4_26 = NpmPackage(
    "fastify", "4.26.0", "e10345b32512b8ff1d490b64f9dbb6d54ffedea167509bbeda00ddbcd2e0266e"
)


def source(sdist: Sdist) -> Path:
    """The unpacked release. pip checks the hash before it runs anything from the archive."""
    folder = CACHE / f"{sdist.name}-{sdist.version}-{sdist.sha256[:8]}"
    if not folder.exists():
        progress(f"downloading {sdist.name} {sdist.version}")
        with _staged(folder) as stage:
            pin = stage.parent / "pin.txt"
            pin.write_text(f"{sdist.name}=={sdist.version} --hash=sha256:{sdist.sha256}\n")
            pip = [sys.executable, "-m", "pip", "download", "--quiet", "--require-hashes"]
            _call([*pip, "--no-deps", "--no-binary", sdist.name, "-r", pin.name], stage.parent)
            (archive,) = stage.parent.glob("*.tar.gz")
            _unpack(archive, stage)
    return folder


def package(release: NpmPackage) -> Path:
    """The unpacked release, without its dependencies. Nothing in it is run."""
    folder = CACHE / f"{release.name}-{release.version}-{release.sha256[:8]}"
    if not folder.exists():
        npm, spec = program("npm"), f"{release.name}@{release.version}"
        progress(f"downloading {release.name} {release.version}")
        with _staged(folder) as stage:
            _call([npm, "pack", "--ignore-scripts", "--loglevel=error", spec], stage.parent)
            (archive,) = stage.parent.glob("*.tgz")
            digest = hashlib.sha256(archive.read_bytes()).hexdigest()
            if digest != release.sha256:
                raise BenchError(f"{spec} has SHA-256 {digest}, not the pinned {release.sha256}")
            _unpack(archive, stage)
    return folder


def openjdk() -> Path:
    """Debian's current OpenJDK 17 sources. Its archive drops old releases, so none is pinned."""
    name = "openjdk-17-source"
    folder = CACHE / name
    if not folder.exists():
        apt, git = program("apt-get"), program("git")
        progress(f"downloading {name}")
        with _staged(folder) as stage:
            _call([apt, "download", name], stage.parent)
            (deb,) = stage.parent.glob("*.deb")
            _call(["dpkg", "-x", deb.name, "deb"], stage.parent)
            (sources,) = (p for p in stage.parent.glob("deb/**/src.zip") if not p.is_symlink())
            with zipfile.ZipFile(sources) as archive:
                archive.extractall(stage)
            settings = ["user.name=bench", "user.email=bench@example.invalid", "gc.auto=0"]
            options = [part for setting in settings for part in ("-c", setting)]
            for step in (
                ["init", "-q"],
                ["add", "."],
                ["commit", "--no-gpg-sign", "-qm", deb.stem],
            ):
                _call([git, *options, *step], stage)
    return folder


def peer_modules() -> Path:
    return _modules(PEERS)


def oracle_modules() -> Path:
    return _modules(ORACLES)


def _modules(pins: Path) -> Path:
    """The `node_modules` that the lock file describes, installed without running any script."""
    digest = hashlib.sha256((pins / "package-lock.json").read_bytes()).hexdigest()
    folder = CACHE / f"{pins.name}-{digest[:8]}"
    if not folder.exists():
        npm = program("npm")
        progress(f"installing the {pins.name}")
        with _staged(folder) as stage:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(pins / name, stage)
            _call([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], stage)
    return folder / "node_modules"


def our_binary(given: Path | None) -> Path:
    return _executable(given, "--binary") if given else _built() / "coldstart"


def parse_floor(given: Path | None) -> Path:
    """The program that parses every Java file in a folder and does nothing else."""
    name = "parse_floor"
    return _executable(given, "--floor") if given else _built("--example", name) / "examples" / name


def _built(*selection: str) -> Path:
    _call([program("cargo"), "build", "--release", "--locked", *selection], PROJECT)
    return PROJECT / os.environ.get("CARGO_TARGET_DIR", "target") / "release"


def _executable(given: Path, flag: str) -> Path:
    if not (given.is_file() and os.access(given, os.X_OK)):
        raise BenchError(f"{flag} {given} is not an executable file")
    return given.absolute()


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise BenchError(f"`{name}` is not on PATH; {HOW_TO_INSTALL[name]}")
    return found


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    """Fill a folder elsewhere and rename it, so an interrupted download is never taken as done."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        stage = Path(scratch, "stage")
        stage.mkdir()
        yield stage
        stage.rename(folder)


def _unpack(archive: Path, folder: Path) -> None:
    _call(["tar", "-xzf", str(archive), "--strip-components=1", "--no-same-owner"], folder)


def _call(command: list[str], cwd: Path) -> None:
    # The user's environment is kept: it holds their registry, proxy and certificate settings.
    status = subprocess.call(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=sys.stderr)
    if status != 0:
        raise BenchError(f"`{' '.join(command)}` exited with {status}")
