"""A project to run the binary in, and a page that fails its test on any error or request."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("COLDSTART_BIN", ROOT / "target/debug/coldstart")).resolve()


class Project:
    def __init__(self, top):
        self.root = top / "shop"
        self.root.mkdir()
        self.env = {"HOME": str(top), "PATH": os.environ["PATH"], "COLDSTART_NO_KEEPER": "1"}
        self.run("git", "init", "-q")

    def run(self, *command, stdin=""):
        done = subprocess.run(
            command, cwd=self.root, env=self.env, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def git(self, *arguments):
        self.run("git", "-c", "user.name=Dev", "-c", "user.email=dev@example.invalid", *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def kb(self, *arguments):
        return self.run(BINARY, "kb", *arguments)

    def shell(self, line):
        """Runs a command as a person would who has copied it."""
        return self.run("sh", "-c", f'coldstart() {{ "$0" "$@"; }}\n{line}', BINARY)

    def put(self, *specs):
        self.run(BINARY, "kb", "write", "--force", "-", stdin=json.dumps(specs))

    def page(self, *command):
        """The address of the page that the command writes."""
        return Path(json.loads(self.run(BINARY, *command, "--json"))["path"]).as_uri()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def shop(project):
    """Three notes, of which the flow is stale in its second step."""
    billing = (
        "def charge(amount):\n    return amount * 100\n\ndef refund(amount):\n    return -amount\n"
    )
    orders = "from pay.billing import charge\n\ndef place(cart):\n    return charge(sum(cart))\n"
    project.write("tools/deploy.py", "def deploy():\n    pass\n")
    for version in range(2):
        project.write("pay/billing.py", f"{billing}# {version}\n")
        project.write("orders.py", f"{orders}# {version}\n")
        project.commit()
    steps = [
        {"path": "orders.py", "symbols": ["place"], "role": "sums the cart"},
        {"path": "pay/billing.py", "symbols": ["charge"], "role": "charges it"},
    ]
    project.put({"type": "file-single", "path": "orders.py", "summary": "A café's orders."})
    project.put(
        {
            "type": "flow",
            "title": "Paying",
            "summary": "The total is charged in cents.",
            "steps": steps,
            "verified": ["orders.py", "pay/billing.py"],
        }
    )
    project.put(
        {
            "type": "lesson",
            "kind": "trap",
            "title": "Refunds are negative",
            "body": "Do not negate again; see [[paying]].",
            "anchors": [{"path": "pay/billing.py", "symbols": ["refund"]}],
        }
    )
    project.write("pay/billing.py", billing.replace("100", "1000"))
    return project


@pytest.fixture
def hub(project):
    """`main.py` imports `util.py`, and so do 22 other files."""
    project.write("util.py", "def helper():\n    pass\n")
    for name in ["main", *(f"users/user{number:02}" for number in range(22))]:
        project.write(f"{name}.py", "import util\n")
    return project


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install Chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800}, offline=True)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda it: it.type == "error" and faults.append(it.text))
    page.on("request", lambda it: it.is_navigation_request() or faults.append(it.url))
    yield page
    context.close()
    assert faults == []
