"""Claude Code, driven through its streaming print mode."""

import json
import uuid
from collections.abc import Sequence

from harness import installed
from harness.messages import MessagesApi
from harness.model import Model
from harness.process import JsonProcess, logged_messages
from harness.sandbox import CLIENTS, PROJECT, Sandbox
from harness.session import Session, StreamingSession
from harness.turn import Call, Json, Lane
from harness.wiring import Scope, init_command

TOOLS = ("Bash", "Read", "Edit", "Write", "Agent", "Skill")


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


def read(path: str) -> Call:
    return Call("Read", {"file_path": str(PROJECT / path)})


def edit(path: str, old: str, new: str) -> Call:
    """Claude Code refuses this unless the session has read the file."""
    return Call("Edit", {"file_path": str(PROJECT / path), "old_string": old, "new_string": new})


def mcp(tool: str, **arguments: object) -> Call:
    return Call(f"mcp__coldstart__{tool}", arguments)


def delegate(task: str) -> list[Call]:
    return [Call("Agent", {"description": "Help", "prompt": task, "run_in_background": False})]


class Claude:
    """Claude Code as installed for a user who trusts the project."""

    name = "claude"
    bash = staticmethod(bash)
    read = staticmethod(read)
    edit = staticmethod(edit)
    mcp = staticmethod(mcp)
    delegate = staticmethod(delegate)

    def __init__(self, sandbox: Sandbox) -> None:
        self._binary = CLIENTS / installed.client(
            "@anthropic-ai/claude-code", "@anthropic-ai/claude-code-linux-*/claude"
        )
        self._sandbox = sandbox
        self._model = Model(MessagesApi(_lane), sandbox.listen(), sandbox.directory)
        state = {
            "hasCompletedOnboarding": True,
            "projects": {str(PROJECT): {"hasTrustDialogAccepted": True}},
        }
        (sandbox.home / ".claude.json").write_text(json.dumps(state))

    def init(self, experience: str = "cli", scope: Scope = "project") -> None:
        self._sandbox.sh(init_command(self.name, experience, scope))

    def session(
        self,
        *,
        cwd: str = ".",
        resume: Session | None = None,
        fork: Session | None = None,
        allow: Sequence[str] = TOOLS,
        tool_search: bool = False,
    ) -> Session:
        """Starts the client. Tools outside `allow` need a permission rule in the settings.

        `tool_search` defers MCP tools, as the client does when it calls Anthropic's own servers.
        """
        argv = [str(self._binary), "--print", "--verbose", "--include-hook-events"]
        argv += ["--input-format=stream-json", "--output-format=stream-json"]
        argv += ["--permission-mode=manual", f"--allowedTools={','.join(allow)}"]
        session_id = resume.id if resume else str(uuid.uuid4())
        argv += ["--resume" if resume else "--session-id", session_id]
        if fork:
            argv += ["--resume", fork.id, "--fork-session"]
        env = {
            "ANTHROPIC_BASE_URL": self._model.url,
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
            "DISABLE_TELEMETRY": "1",
        }
        if tool_search:
            env["ENABLE_TOOL_SEARCH"] = "true"
        command = self._sandbox.command(argv, env, PROJECT / cwd)
        session = _ClaudeSession(JsonProcess(command, self._sandbox.directory), self._model)
        session.id = session_id
        return session

    def denials(self) -> list[Call]:
        """The calls so far that an interactive client would have asked its user about."""
        return [
            Call(denial["tool_name"], denial["tool_input"])
            for message in logged_messages(self._sandbox.directory)
            for denial in message.get("permission_denials", [])
        ]

    def close(self) -> None:
        self._model.close()


class _ClaudeSession(StreamingSession):
    def _run_prompt(self, text: str) -> None:
        self._process.send({"type": "user", "message": {"role": "user", "content": text}})
        result = self._process.wait_for(lambda message: message.get("type") == "result")
        if result["is_error"]:
            raise AssertionError(f"the turn failed: {result}")
        self.id = result["session_id"]  # `/clear` changes it.

    def _run_compaction(self) -> None:
        self._run_prompt("/compact")


def _lane(headers: dict[str, str], body: Json, new: list[str]) -> Lane:
    if any("Respond with TEXT ONLY" in text and "<summary>" in text for text in new):
        return "compaction"
    if not body.get("tools"):
        return "housekeeping"
    return "subagent" if "x-claude-code-agent-id" in headers else "main"
