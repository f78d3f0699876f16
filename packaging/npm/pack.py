#!/usr/bin/env python3
"""Makes the npm packages: one that holds a platform's binary, and one that depends on them all."""

import argparse
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NAME = "coldstart-bin"
# As Node names them. Linux means glibc, unless musl is named.
PLATFORMS = [
    "linux-x64",
    "linux-x64-musl",
    "linux-arm64",
    "linux-arm64-musl",
    "darwin-x64",
    "darwin-arm64",
    "win32-x64",
]
CPUS = {"x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
CRATE = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["package"]


def pack(manifest: dict[str, object], program: Path, file_name: str, out: Path) -> None:
    shared = {key: CRATE[key] for key in ["version", "description", "license"]}
    command = {"bin": {"coldstart": f"bin/{file_name}"}}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "package.json").write_text(json.dumps(manifest | shared | command, indent=2))
        (folder / "bin").mkdir()
        shutil.copyfile(program, folder / "bin" / file_name).chmod(0o755)
        for document in [ROOT / "README.md", *ROOT.glob("LICENSE*")]:
            shutil.copyfile(document, folder / document.name)
        npm = shutil.which("npm") or sys.exit("pack: npm is not on PATH; install Node.js")
        arguments = ["pack", "--loglevel=error", "--pack-destination", str(out.resolve())]
        subprocess.run([npm, *arguments], cwd=folder, check=True)


def this_platform() -> str:
    cpu = platform.machine().lower()
    name = f"{sys.platform}-{CPUS.get(cpu, cpu)}"
    if sys.platform == "linux" and platform.libc_ver()[0] != "glibc":
        return f"{name}-musl"
    return name


def main() -> None:
    here = this_platform()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the built program")
    parser.add_argument("--platform", choices=PLATFORMS, default=here, help=f"default: {here}")
    parser.add_argument("--out", type=Path, default=Path("dist"), help="default: dist")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; run `cargo build --release` first")
    arguments.out.mkdir(parents=True, exist_ok=True)

    system, cpu, *libc = arguments.platform.split("-")
    own: dict[str, object] = {"name": f"{NAME}-{arguments.platform}", "os": [system], "cpu": [cpu]}
    if system == "linux":
        own["libc"] = libc or ["glibc"]
    pack(
        own, arguments.binary, "coldstart.exe" if system == "win32" else "coldstart", arguments.out
    )
    # The launcher needs `sh`, so on Windows the platform's package is installed by its own name.
    if system != "win32":
        others = {f"{NAME}-{it}": CRATE["version"] for it in PLATFORMS if "win32" not in it}
        general = {"name": NAME, "os": ["linux", "darwin"], "optionalDependencies": others}
        pack(dict(general), Path(__file__).with_name("launcher"), "coldstart", arguments.out)


if __name__ == "__main__":
    main()
