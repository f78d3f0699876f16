"""Fixtures: each test gets a new sandbox, and a failed test says where its logs are."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import pytest

from harness import installed
from harness.claude import Claude
from harness.codex import Codex
from harness.sandbox import Sandbox

pytest.register_assert_rewrite("scenario")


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


@pytest.fixture(params=["claude", "codex"])
def client(request: pytest.FixtureRequest, flask: Sandbox) -> Claude | Codex:
    """Each client in turn, on Flask."""
    return request.getfixturevalue(request.param)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Function,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (sandbox := item.funcargs.get("sandbox")):
        report.sections.append(("Logs and files", str(sandbox.directory)))
    return report
