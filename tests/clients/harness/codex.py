"""Codex, driven through its app server, and the Responses API that it calls."""

import json
import shlex
import uuid
from collections.abc import Iterator
from typing import Literal

from harness import installed
from harness.model import Model
from harness.process import JsonProcess, logged_messages
from harness.sandbox import CLIENTS, PROJECT, TIMEOUT_SECONDS, Sandbox
from harness.session import Session, StreamingSession
from harness.turn import Call, Json, Lane, Reply, Request
from harness.wiring import Scope, init_command

SandboxMode = Literal["read-only", "workspace-write", "danger-full-access"]

CONFIG = """\
model_provider = "mock"
approval_policy = "never"
check_for_update_on_startup = false

[model_providers.mock]
name = "mock"
base_url = "{url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_updates = false

[projects."{project}"]
trust_level = "trusted"
"""


def script(source: str) -> Call:
    """JavaScript for the `exec` tool, through which Codex's default model calls all the others."""
    return Call("exec", source)


def bash(command: str) -> Call:
    return script(f"text((await tools.exec_command({json.dumps({'cmd': command})})).output);")


def read(path: str) -> Call:
    return bash(f"cat {shlex.quote(str(PROJECT / path))}")


def edit(path: str, old: str, new: str) -> Call:
    """`old` is one whole line."""
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
    return script(f"text(await tools.apply_patch({json.dumps(patch)}));")


def mcp(tool: str, **arguments: object) -> Call:
    result = f"await tools.mcp__coldstart__{tool}({json.dumps(arguments)})"
    return script(f"for (const part of ({result}).content) text(part.text);")


def delegate(task: str) -> list[Call]:
    spawn = {"task_name": "helper", "message": task, "fork_turns": "none"}
    return [
        Call("spawn_agent", spawn, "collaboration"),
        Call("wait_agent", {"timeout_ms": TIMEOUT_SECONDS * 1000}, "collaboration"),
    ]


class Codex:
    """Codex as installed for a user who trusts the project, but none of its hooks yet."""

    name = "codex"
    bash = staticmethod(bash)
    read = staticmethod(read)
    edit = staticmethod(edit)
    mcp = staticmethod(mcp)
    delegate = staticmethod(delegate)

    def __init__(self, sandbox: Sandbox) -> None:
        self._binary = CLIENTS / installed.client(
            "@openai/codex", "@openai/codex-linux-*/vendor/*/bin/codex"
        )
        self._sandbox = sandbox
        self._model = Model(ResponsesApi(), sandbox.listen(), sandbox.directory)
        config = sandbox.home / ".codex/config.toml"
        config.parent.mkdir(exist_ok=True)
        config.write_text(CONFIG.format(url=self._model.url, project=PROJECT))

    def init(self, experience: str = "cli", scope: Scope = "project") -> None:
        self._sandbox.sh(init_command(self.name, experience, scope))
        self.trust_hooks()

    def listing(self, what: Literal["hooks", "skills"]) -> Json:
        """What Codex has loaded for the project, with its errors."""
        server = self._app_server(".", "workspace-write")
        listing: Json = _call(server, f"{what}/list", {"cwds": [str(PROJECT)]})["data"][0]
        server.close()
        return listing

    def complaints(self) -> list[Json]:
        """Every warning, error and unsuccessful hook run that Codex has shown its user so far."""
        return list(filter(_is_complaint, logged_messages(self._sandbox.directory)))

    def trust_hooks(self) -> None:
        """Approves the project's hooks as they are now, as a user does on the review screen."""
        server = self._app_server(".", "workspace-write")
        hooks = _call(server, "hooks/list", {"cwds": [str(PROJECT)]})["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        change = {"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}
        _call(server, "config/batchWrite", {"edits": [change]})
        server.close()

    def session(
        self,
        *,
        cwd: str = ".",
        resume: Session | None = None,
        fork: Session | None = None,
        mode: SandboxMode = "workspace-write",
    ) -> Session:
        """Starts the client, with `mode` as the sandbox of the agent's commands."""
        server = self._app_server(cwd, mode)
        if resume:
            started = _call(server, "thread/resume", {"threadId": resume.id})
        elif fork:
            started = _call(server, "thread/fork", {"threadId": fork.id})
        else:
            started = _call(server, "thread/start", {"cwd": str(PROJECT / cwd)})
        session = _CodexSession(server, self._model)
        session.id = started["thread"]["id"]
        return session

    def close(self) -> None:
        self._model.close()

    def _app_server(self, cwd: str, mode: SandboxMode) -> JsonProcess:
        argv = [str(self._binary), "-c", f'sandbox_mode="{mode}"', "app-server"]
        command = self._sandbox.command(argv, {"MOCK_API_KEY": "unused"}, PROJECT / cwd)
        server = JsonProcess(command, self._sandbox.directory)
        _call(server, "initialize", {"clientInfo": {"name": "coldstart-tests", "version": "1"}})
        server.send({"method": "initialized"})
        return server


class _CodexSession(StreamingSession):
    def _run_prompt(self, text: str) -> None:
        self._run_turn("turn/start", {"input": [{"type": "text", "text": text}]})

    def _run_compaction(self) -> None:
        self._run_turn("thread/compact/start", {})

    def _run_turn(self, method: str, params: Json) -> None:
        _call(self._process, method, {"threadId": self.id, **params})
        completed = self._process.wait_for(
            lambda m: m.get("method") == "turn/completed" and m["params"]["threadId"] == self.id
        )
        turn = completed["params"]["turn"]
        if turn["status"] != "completed":
            raise AssertionError(f"the turn failed: {turn}")


def _is_complaint(message: Json) -> bool:
    method = message.get("method")
    if method == "hook/completed":
        return bool(message["params"]["run"]["status"] != "completed")
    # This one is about the machine; Codex goes on with the copy that it ships.
    if method == "configWarning" and "bundled bubblewrap" in message["params"]["summary"]:
        return False
    return method in {"warning", "configWarning", "deprecationNotice", "error"}


def _call(server: JsonProcess, method: str, params: Json) -> Json:
    call_id = str(uuid.uuid4())
    server.send({"id": call_id, "method": method, "params": params})
    reply = server.wait_for(lambda message: message.get("id") == call_id)
    if "error" in reply:
        raise AssertionError(f"{method} failed: {reply['error']}")
    result: Json = reply["result"]
    return result


class ResponsesApi:
    paths: tuple[str, ...] = ("/v1/responses",)

    def parse(self, headers: dict[str, str], body: Json) -> Request:
        context = _texts(body.get("instructions", []))
        new, outputs = list(context), list[str]()
        for item in body["input"]:
            if item.get("role") == "assistant" or item.get("type", "").endswith("_call"):
                new, outputs = [], []
                continue
            texts = _texts(item.get("output") or item.get("content") or [])
            context += texts
            new += texts
            if "output" in item:
                outputs.append("\n".join(texts))
        return Request(_lane(headers, body), context, new, outputs, body)

    def stream(self, reply: Reply, serial: int, request: Request) -> Iterator[Json]:
        response = {"id": f"resp_{serial}"}
        usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
        yield {"type": "response.created", "response": response}
        yield {"type": "response.output_item.done", "output_index": 0, "item": _item(reply, serial)}
        yield {"type": "response.completed", "response": {**response, "usage": usage}}


def _item(reply: Reply, serial: int) -> Json:
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply}]
        return {"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content}
    call = {"call_id": f"call_{serial}", "name": reply.tool}
    if reply.namespace:
        call["namespace"] = reply.namespace
    if isinstance(reply.input, str):
        return {**call, "type": "custom_tool_call", "input": reply.input}
    return {**call, "type": "function_call", "arguments": json.dumps(reply.input)}


def _texts(content: str | list[Json]) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content if "text" in part]


def _lane(headers: dict[str, str], body: Json) -> Lane:
    if json.loads(headers.get("x-codex-turn-metadata", "{}")).get("request_kind") == "compaction":
        return "compaction"
    if (body.get("text") or {}).get("format"):
        return "housekeeping"
    return "subagent" if "x-openai-subagent" in headers else "main"
