"""Fixtures: each test gets a new sandbox, and a failed test says where its logs are."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness import installed
from harness.claude import Claude
from harness.codex import Codex
from harness.copilot import Copilot
from harness.gemini import Gemini
from harness.opencode import OpenCode
from harness.sandbox import Sandbox

pytest.register_assert_rewrite("scenario")

from scenario import Client  # noqa: E402


@pytest.fixture
def sandbox(tmp_path: Path) -> Iterator[Sandbox]:
    """An empty project, with no `coldstart` on PATH."""
    (tmp_path / "tools").mkdir()
    with closing(Sandbox(tmp_path, tmp_path / "tools")) as sandbox:
        yield sandbox


@pytest.fixture
def flask(sandbox: Sandbox) -> Sandbox:
    """The sandbox with Flask's source committed in the project and `coldstart` on PATH."""
    # A copy cannot change under the test when cargo rebuilds.
    shutil.copy(installed.coldstart(), sandbox.directory / "tools/coldstart")
    shutil.copy(installed.flask_sdist(), sandbox.home / "flask.tar.gz")
    sandbox.sh("tar -xf ~/flask.tar.gz --strip-components=1 --no-same-owner")
    sandbox.sh("git init -q && git add -A && git commit -qm 'Import Flask'")
    return sandbox


@pytest.fixture
def claude(sandbox: Sandbox) -> Iterator[Claude]:
    with closing(Claude(sandbox)) as client:
        yield client


@pytest.fixture
def codex(sandbox: Sandbox) -> Iterator[Codex]:
    with closing(Codex(sandbox)) as client:
        yield client


@pytest.fixture
def gemini(sandbox: Sandbox) -> Iterator[Gemini]:
    with closing(Gemini(sandbox)) as client:
        yield client


@pytest.fixture
def copilot(sandbox: Sandbox) -> Iterator[Copilot]:
    with closing(Copilot(sandbox)) as client:
        yield client


@pytest.fixture
def opencode(sandbox: Sandbox) -> Iterator[OpenCode]:
    with closing(OpenCode(sandbox)) as client:
        yield client


@pytest.fixture(params=["claude", "codex"])
def client(request: pytest.FixtureRequest, flask: Sandbox) -> Client:
    """Claude Code and Codex in turn, or the clients that the test names, on Flask."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def clients(
    flask: Sandbox,
    claude: Claude,
    codex: Codex,
    gemini: Gemini,
    copilot: Copilot,
    opencode: OpenCode,
) -> list[Client]:
    """Every client that runs, in one sandbox with Flask."""
    return [claude, codex, gemini, copilot, opencode]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Function,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (sandbox := item.funcargs.get("sandbox")):
        report.sections.append(("Logs and files", str(sandbox.directory)))
    return report
