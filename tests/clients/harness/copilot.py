"""GitHub Copilot CLI, driven through its prompt mode, with a model of the user's own."""

import json

from harness import installed
from harness.messages import MessagesApi
from harness.model import Model
from harness.sandbox import CLIENTS, PROJECT, Sandbox
from harness.session import ResumingSession, Session
from harness.turn import Call, Json, Lane
from harness.wiring import Scope, init_command


def bash(command: str) -> Call:
    return Call("bash", {"command": command, "description": "Run it"})


def read(path: str) -> Call:
    """Without a range, Copilot refuses a file of over 20 KB."""
    return Call("view", {"path": str(PROJECT / path), "view_range": [1, 100]})


def edit(path: str, old: str, new: str) -> Call:
    return Call("edit", {"path": str(PROJECT / path), "old_str": old, "new_str": new})


def mcp(tool: str, **arguments: object) -> Call:
    return Call(f"coldstart-{tool}", arguments)


def delegate(task: str) -> list[Call]:
    agent = {"agent_type": "general-purpose", "name": "helper", "mode": "sync"}
    return [Call("task", {**agent, "description": "Help", "prompt": task})]


class Copilot:
    """Copilot CLI as installed for a user who trusts the project and allows every tool."""

    name = "copilot"
    bash = staticmethod(bash)
    read = staticmethod(read)
    edit = staticmethod(edit)
    mcp = staticmethod(mcp)
    delegate = staticmethod(delegate)

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._model = Model(MessagesApi(_lane), sandbox.listen(), sandbox.directory)
        sandbox.write_home(".copilot/config.json", json.dumps({"trustedFolders": [str(PROJECT)]}))

    def init(self, experience: str = "cli", scope: Scope = "project") -> None:
        self._sandbox.sh(init_command(self.name, experience, scope))

    def session(self, *, cwd: str = ".", resume: Session | None = None) -> Session:
        return _CopilotSession(self._sandbox, self._model, cwd, resume)

    def close(self) -> None:
        self._model.close()


class _CopilotSession(ResumingSession):
    def _run_prompt(self, text: str) -> None:
        binary = installed.client("@github/copilot", "@github/copilot-linux-*/copilot")
        argv = [str(CLIENTS / binary), "--allow-all-tools", "--output-format=json", "-p", text]
        if self.id:
            argv.append(f"--resume={self.id}")
        env = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self._model.url,
            "COPILOT_PROVIDER_API_KEY": "unused",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            "COPILOT_AUTO_UPDATE": "false",
        }
        self.id = self._run(argv, env)[-1]["sessionId"]

    def _run_compaction(self) -> None:
        # In prompt mode `/compact` works, but the process then idles for a minute. Its own
        # compaction runs in the background, and is dropped if the turn ends first.
        self._overflow(bash("true"), bash("sleep 2"))


def _lane(headers: dict[str, str], body: Json, new: list[str]) -> Lane:
    kind = headers.get("x-interaction-type")
    if kind == "conversation-compaction":
        return "compaction"
    if not body.get("tools"):
        return "housekeeping"
    return "subagent" if kind == "conversation-subagent" else "main"
