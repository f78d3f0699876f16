"""Each way to install gives a program that does the main job, away from the checkout.

The builds are debug builds that reuse the compiled dependencies, which saves minutes each.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile
import threading
import tomllib
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
TOOLS = Path(sys.executable).parent
SYSTEM_PATH = "/usr/bin:/bin"
PLATFORM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
LICENCES = {"LICENSE", "LICENSE-CRATES.txt", "LICENSE-RUST.html"}

# An npm archive with its manifest.
Package = tuple[Path, dict[str, Any]]


def run(
    *command: str | Path, cwd: Path = ROOT, env: Mapping[str, str] | None = None, stdin: str = ""
) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module", autouse=True)
def binary(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """A copy, which is put back afterwards, because the builds here overwrite the original."""
    built = TARGET / "debug/coldstart"
    copy = tmp_path_factory.mktemp("built") / "coldstart"
    shutil.copy2(built, copy)
    yield copy
    built.unlink(missing_ok=True)
    shutil.copy2(copy, built)


@pytest.fixture(scope="module")
def notices() -> str:
    run(sys.executable, "packaging/notices.py")
    return (ROOT / "LICENSE-CRATES.txt").read_text(encoding="utf-8")


def test_the_notices_cover_each_grammar_and_bundled_c_code(notices: str) -> None:
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    named = {line.split(" ")[0] for line in notices.splitlines()}
    assert set(manifest["dependencies"]) <= named
    assert not named & {"insta", "proptest"}
    assert "Microsoft Corporation, Daan Leijen" in notices
    assert "COPYRIGHT AND PERMISSION NOTICE (ICU" in notices


def does_the_main_job(folder: Path, tmp_path: Path) -> None:
    """With only `folder` and the system's tools on PATH, and a Node that must not be started."""
    project, home, trap = tmp_path / "project", tmp_path / "user", tmp_path / "trap"
    for made in [project, home, trap]:
        made.mkdir()
    (trap / "node").write_text(f"#!/bin/sh\ntouch {trap}/started\nexit 1\n")
    (trap / "node").chmod(0o755)
    (project / "billing.py").write_text("def charge_card(amount):\n    return amount * 100\n")
    env = {"HOME": str(home), "PATH": f"{trap}:{folder}:{SYSTEM_PATH}", "COLDSTART_NO_KEEPER": "1"}

    def shell(line: str, stdin: str = "", path: str = env["PATH"]) -> str:
        return run("sh", "-c", line, cwd=project, env=env | {"PATH": path}, stdin=stdin)

    shell("git init -q && coldstart init --client claude --experience cli")
    assert "billing.py" in shell("coldstart find charge card")
    note = {"type": "file-single", "path": "billing.py", "summary": "Amounts leave in cents."}
    shell("coldstart kb write -", json.dumps(note))
    shell("coldstart kb view --no-open")
    assert "Amounts leave in cents." in (project / ".coldstart/notebook/index.html").read_text()

    settings = json.loads((project / ".claude/settings.json").read_text())
    hook = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
    # An editor's PATH lacks the install folder.
    for session, path in enumerate([env["PATH"], f"{trap}:{SYSTEM_PATH}"]):
        event = {
            "hook_event_name": "PostToolUse",
            "session_id": f"s{session}",
            "cwd": str(project),
            "tool_name": "Read",
            "tool_input": {"file_path": str(project / "billing.py")},
            "tool_response": {"type": "text"},
        }
        assert "[fresh] Amounts leave in cents." in shell(hook, json.dumps(event), path)
    assert not (trap / "started").exists()


def forget_our_builds() -> int:
    """Cargo would take one copy's build of the crate for another's."""
    records = list(TARGET.glob("debug/.fingerprint/coldstart-*"))
    for record in records:
        shutil.rmtree(record)
    return len(records)


def cargo_install(tmp_path: Path, *source: str | Path) -> Path:
    flags: list[str | Path] = [
        "--locked",
        "--debug",
        "--root",
        tmp_path / "installed",
        "--target-dir",
        TARGET,
    ]
    forget_our_builds()
    run("cargo", "install", *flags, *source, cwd=tmp_path)
    assert forget_our_builds() > 0
    return tmp_path / "installed/bin"


def test_cargo_installs_from_a_git_url(tmp_path: Path) -> None:
    origin = tmp_path / "origin"
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard").split("\0")[:-1]:
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name)
    commit = "git -c user.name=Dev -c user.email=dev@example.invalid commit -qm All"
    run("sh", "-c", f"git init -q && git add -A && {commit}", cwd=origin)
    folder = cargo_install(tmp_path, "--git", origin.as_uri(), "coldstart")
    does_the_main_job(folder, tmp_path)


def test_cargo_installs_from_the_package_archive(tmp_path: Path) -> None:
    flags = ["--locked", "--no-verify", "--allow-dirty", "--target-dir", str(tmp_path)]
    run("cargo", "package", *flags)
    (archive,) = (tmp_path / "package").glob("*.crate")
    run("tar", "-xf", archive, cwd=tmp_path)
    folder = cargo_install(tmp_path, "--path", tmp_path / archive.stem)
    shutil.rmtree(tmp_path / archive.stem)
    does_the_main_job(folder, tmp_path)


@pytest.fixture(scope="module")
def wheel(notices: str, tmp_path_factory: pytest.TempPathFactory) -> Path:
    out = tmp_path_factory.mktemp("wheel")
    run(TOOLS / "maturin", "build", "--profile", "dev", "--compression-level", "1", "--out", out)
    (made,) = out.glob("coldstart_bin-*.whl")
    files = [Path(name) for name in zipfile.ZipFile(made).namelist()]
    assert not [file for file in files if file.suffix == ".py"]
    assert {file.name for file in files} >= LICENCES
    return made


def test_pip_installs_the_wheel(wheel: Path, tmp_path: Path) -> None:
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(TOOLS / "pip", "--python", tmp_path / "venv/bin/python", "install", "--no-index", wheel)
    does_the_main_job(tmp_path / "venv/bin", tmp_path)


def test_uv_installs_the_wheel_as_a_tool(wheel: Path, tmp_path: Path) -> None:
    folders = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    flags = ["--offline", "--no-cache", "--python", sys.executable]
    run(TOOLS / "uv", "tool", "install", *flags, wheel, cwd=tmp_path, env=os.environ | folders)
    does_the_main_job(tmp_path / "bin", tmp_path)


@pytest.fixture(scope="module")
def npm_packages(
    binary: Path, notices: str, tmp_path_factory: pytest.TempPathFactory
) -> list[Package]:
    """The general one, this platform's, and one for musl whose program only says so."""
    out = tmp_path_factory.mktemp("npm")
    run("strip", "-o", out / "coldstart", binary)
    run(sys.executable, "packaging/npm/pack.py", out / "coldstart", "--out", out)
    (out / "stand-in").write_text("#!/bin/sh\necho musl\n")
    flags = ["--platform", f"{PLATFORM}-musl", "--out", str(out)]
    run(sys.executable, "packaging/npm/pack.py", out / "stand-in", *flags)
    packages = []
    for archive in sorted(out.glob("*.tgz")):
        with tarfile.open(archive) as files:
            assert set(files.getnames()) >= {f"package/{name}" for name in LICENCES}
            manifest_file = files.extractfile("package/package.json")
            assert manifest_file
            packages.append((archive, json.load(manifest_file)))
    assert [manifest.get("scripts") for _, manifest in packages] == [None, None, None]
    return packages


@contextmanager
def registry(packages: list[Package]) -> Iterator[str]:
    """Serves the packages on loopback, as a registry would."""
    pages: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in pages else 404)
            self.end_headers()
            self.wfile.write(pages.get(self.path, b"{}"))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for archive, manifest in packages:
            name, version = manifest["name"], manifest["version"]
            release = manifest | {"dist": {"tarball": f"{url}/{archive.name}"}}
            index = {"name": name, "dist-tags": {"latest": version}, "versions": {version: release}}
            pages[f"/{name}"] = json.dumps(index).encode()
            pages[f"/{archive.name}"] = archive.read_bytes()
        threading.Thread(target=server.serve_forever).start()
        try:
            yield url
        finally:
            server.shutdown()


def npm_install(tmp_path: Path, *arguments: str | Path) -> Path:
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    flags = ["--global", "--prefix", str(tmp_path / "npm"), "--no-audit", "--no-update-notifier"]
    run("npm", "install", *flags, *arguments, cwd=tmp_path, env=env)
    return tmp_path / "npm/bin"


def test_npm_installs_the_package_of_one_platform(
    npm_packages: list[Package], tmp_path: Path
) -> None:
    does_the_main_job(npm_install(tmp_path, "--offline", npm_packages[1][0]), tmp_path)


def test_npm_picks_the_platform_from_a_registry(
    npm_packages: list[Package], tmp_path: Path
) -> None:
    with registry(npm_packages) as url:
        folder = npm_install(tmp_path, "--registry", url, "coldstart-bin")
    assert not list(tmp_path.glob("npm/**/coldstart-bin-*-musl"))
    does_the_main_job(folder, tmp_path)


def test_npm_picks_the_package_for_musl(npm_packages: list[Package], tmp_path: Path) -> None:
    with registry(npm_packages) as url:
        folder = npm_install(tmp_path, "--registry", url, "--libc", "musl", "coldstart-bin")
    assert run(folder / "coldstart") == "musl\n"


def test_the_launcher_chooses_when_both_builds_are_installed(tmp_path: Path) -> None:
    launcher = (ROOT / "packaging/npm/launcher").read_text()
    programs = {
        "coldstart-bin": launcher.replace("/lib/ld-musl-", f"{tmp_path}/ld-musl-"),
        "coldstart-bin-linux-x64": "#!/bin/sh\necho glibc\n",
        "coldstart-bin-linux-x64-musl": "#!/bin/sh\necho musl\n",
    }
    for package, text in programs.items():
        program = tmp_path / package / "bin/coldstart"
        program.parent.mkdir(parents=True)
        program.write_text(text)
        program.chmod(0o755)
    assert run(tmp_path / "coldstart-bin/bin/coldstart") == "glibc\n"
    (tmp_path / "ld-musl-x86_64.so.1").touch()
    assert run(tmp_path / "coldstart-bin/bin/coldstart") == "musl\n"


def test_the_launcher_says_when_its_binary_is_missing(
    npm_packages: list[Package], tmp_path: Path
) -> None:
    with registry(npm_packages[:1]) as url:
        folder = npm_install(tmp_path, "--registry", url, "coldstart-bin")
    done = subprocess.run([folder / "coldstart", "--version"], capture_output=True, text=True)
    assert (done.returncode, "optional dependencies" in done.stderr) == (1, True)
