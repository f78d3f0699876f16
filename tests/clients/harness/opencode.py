"""OpenCode, driven through `opencode run`."""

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
    return Call("read", {"filePath": str(PROJECT / path)})


def edit(path: str, old: str, new: str) -> Call:
    return Call("edit", {"filePath": str(PROJECT / path), "oldString": old, "newString": new})


def mcp(tool: str, **arguments: object) -> Call:
    return Call(f"coldstart_{tool}", arguments)


def delegate(task: str) -> list[Call]:
    return [Call("task", {"subagent_type": "general", "description": "Help", "prompt": task})]


class OpenCode:
    """OpenCode as installed. It asks about neither plugins nor tools."""

    name = "opencode"
    bash = staticmethod(bash)
    read = staticmethod(read)
    edit = staticmethod(edit)
    mcp = staticmethod(mcp)
    delegate = staticmethod(delegate)

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._model = Model(MessagesApi(_lane), sandbox.listen(), sandbox.directory)

    def init(self, experience: str = "cli", scope: Scope = "project") -> None:
        self._sandbox.sh(init_command(self.name, experience, scope))

    def session(self, *, cwd: str = ".", resume: Session | None = None) -> Session:
        return _OpenCodeSession(self._sandbox, self._model, cwd, resume)

    def close(self) -> None:
        self._model.close()


class _OpenCodeSession(ResumingSession):
    def _run_prompt(self, text: str) -> None:
        binary = installed.client("opencode-ai", "opencode-linux-*/bin/opencode")
        argv = [str(CLIENTS / binary), "run", "--format=json"]
        if self.id:
            argv += ["--session", self.id]
        if text.startswith("/"):
            command, _, text = text[1:].partition(" ")
            argv += ["--command", command]
        # It would put quotes around one argument with spaces in it.
        argv += text.split(" ") if text else []
        options = {"baseURL": f"{self._model.url}/v1", "apiKey": "unused"}
        config = {
            "model": "anthropic/claude-sonnet-4-5",
            "provider": {"anthropic": {"options": options}},
            "enabled_providers": ["anthropic"],
            "autoupdate": False,
            "share": "disabled",
        }
        env = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",  # Otherwise it waits a minute to install its plugin SDK.
        }
        self.id = self._run(argv, env)[0]["sessionID"]

    def _run_compaction(self) -> None:
        # `opencode run` has no `/compact`.
        self._overflow(bash("true"))


def _lane(headers: dict[str, str], body: Json, new: list[str]) -> Lane:
    if not body.get("tools"):
        return "housekeeping" if "title generator" in new[0] else "compaction"
    return "subagent" if "x-parent-session-id" in headers else "main"
