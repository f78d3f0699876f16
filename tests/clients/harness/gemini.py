"""Gemini CLI, driven through its headless mode, and the API that it calls."""

import json
from collections.abc import Iterator

from harness import installed
from harness.model import Model
from harness.sandbox import CLIENTS, HOME, Sandbox
from harness.session import ResumingSession, Session
from harness.turn import Call, Json, Lane, Reply, Request, reported_tokens
from harness.wiring import Scope, init_command

SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def bash(command: str) -> Call:
    return Call("run_shell_command", {"command": command})


def read(path: str) -> Call:
    return Call("read_file", {"file_path": path})


def edit(path: str, old: str, new: str) -> Call:
    change = {"instruction": "Change it.", "old_string": old, "new_string": new}
    return Call("replace", {"file_path": path, **change})


def mcp(tool: str, **arguments: object) -> Call:
    return Call(f"mcp_coldstart_{tool}", arguments)


def delegate(task: str) -> list[Call]:
    return [Call("invoke_agent", {"agent_name": "generalist", "prompt": task})]


class Gemini:
    """Gemini CLI as installed for a user who trusts the home folder and allows every tool."""

    name = "gemini"
    bash = staticmethod(bash)
    read = staticmethod(read)
    edit = staticmethod(edit)
    mcp = staticmethod(mcp)
    delegate = staticmethod(delegate)

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._model = Model(GeminiApi(), sandbox.listen(), sandbox.directory)
        sandbox.write_home(".gemini/settings.json", json.dumps(SETTINGS))
        sandbox.write_home(".gemini/trustedFolders.json", json.dumps({str(HOME): "TRUST_FOLDER"}))

    def init(self, experience: str = "cli", scope: Scope = "project") -> None:
        self._sandbox.sh(init_command(self.name, experience, scope))

    def session(self, *, cwd: str = ".", resume: Session | None = None) -> Session:
        return _GeminiSession(self._sandbox, self._model, cwd, resume)

    def close(self) -> None:
        self._model.close()


class _GeminiSession(ResumingSession):
    def _run_prompt(self, text: str) -> None:
        script = installed.client("@google/gemini-cli", "@google/gemini-cli/bundle/gemini.js")
        argv = [str(self._sandbox.node), str(CLIENTS / script)]
        argv += ["--yolo", "--output-format=stream-json", f"--prompt={text}"]
        if self.id:
            argv += ["--resume", self.id]
        env = {
            "GOOGLE_GEMINI_BASE_URL": self._model.url,
            "GEMINI_API_KEY": "unused",
            "GEMINI_MODEL": "gemini-2.5-pro",  # Otherwise it first asks which model to use.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        messages = self._run(argv, env)
        self.id = messages[0]["session_id"]

    def _run_compaction(self) -> None:
        # Headless, `/compress` is also sent as a prompt, and the process does not wait for it.
        self._overflow(bash("true"))


class GeminiApi:
    paths: tuple[str, ...] = (":streamGenerateContent", ":generateContent")

    def parse(self, headers: dict[str, str], body: Json) -> Request:
        context = [_text(part) for part in body.get("systemInstruction", {}).get("parts", [])]
        new, outputs = list(context), list[str]()
        for message in body["contents"]:
            if message["role"] == "model":
                new, outputs = [], []
                continue
            for part in message["parts"]:
                context.append(_text(part))
                new.append(_text(part))
                if "functionResponse" in part:
                    outputs.append(_text(part))
        return Request(_lane(body, new), context, new, outputs, body)

    def stream(self, reply: Reply, serial: int, request: Request) -> Iterator[Json]:
        if isinstance(reply, str) and request.lane == "subagent":
            # A subagent can end only through this tool.
            reply = Call("complete_task", {"result": {"response": reply}})
        part: Json = {"text": reply}
        if isinstance(reply, Call):
            part = {"functionCall": {"name": reply.tool, "args": reply.input}}
        content = {"role": "model", "parts": [part]}
        yield {
            "candidates": [{"index": 0, "finishReason": "STOP", "content": content}],
            "usageMetadata": {
                "promptTokenCount": reported_tokens(reply),
                "candidatesTokenCount": 10,
            },
        }


def _text(part: Json) -> str:
    if "functionResponse" in part:
        return "\n".join(map(str, part["functionResponse"]["response"].values()))
    return str(part.get("text", ""))


def _lane(body: Json, new: list[str]) -> Lane:
    tools = [
        function["name"]
        for tool in body.get("tools", [])
        for function in tool.get("functionDeclarations", [])
    ]
    if not tools:
        return "compaction" if any("<state_snapshot>" in text for text in new) else "housekeeping"
    return "subagent" if "complete_task" in tools else "main"
