"""One conversation with a client, the same for every client."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from harness.model import Model
from harness.process import JsonProcess
from harness.sandbox import PROJECT, Sandbox
from harness.turn import Call, Json, Reply, Turn


class Session(ABC):
    """A conversation. As a context manager it ends the client on leaving."""

    id: str

    def __init__(self, model: Model) -> None:
        self._model = model

    def prompt(self, text: str, *replies: Reply, subagent: Sequence[Reply] = ()) -> Turn:
        """Sends a prompt, has the model give `replies` in order, and waits for the turn to end."""
        self._model.begin_turn(replies, subagent)
        self._run_prompt(text)
        return self._model.end_turn()

    def compact(self) -> None:
        self._model.begin_turn((), ())
        self._run_compaction()
        if not any(request.lane == "compaction" for request in self._model.end_turn().all_requests):
            raise AssertionError("the client did not compact the conversation")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        # After a failure the client may be stuck; it ends with the sandbox.
        if error is None:
            self._close()

    @abstractmethod
    def _run_prompt(self, text: str) -> None: ...

    @abstractmethod
    def _run_compaction(self) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...


class StreamingSession(Session):
    """A conversation that one process holds from start to end."""

    def __init__(self, process: JsonProcess, model: Model) -> None:
        super().__init__(model)
        self._process = process

    def _close(self) -> None:
        self._process.close()


class ResumingSession(Session):
    """A conversation in which each prompt is a process that resumes it. `id` starts empty."""

    def __init__(self, sandbox: Sandbox, model: Model, cwd: str, resume: Session | None) -> None:
        super().__init__(model)
        self.id = resume.id if resume else ""
        self._sandbox = sandbox
        self._cwd = PROJECT / cwd

    def _run(self, argv: list[str], env: dict[str, str]) -> list[Json]:
        """Runs the client to its end, and returns the JSON lines that it printed."""
        command = self._sandbox.command(argv, env, self._cwd)
        return JsonProcess(command, self._sandbox.directory).finish()

    def _overflow(self, call: Call, *then: Call) -> None:
        """Has the client compact by itself, in a turn where the context is full after `call`."""
        self._model.begin_turn([replace(call, fills_context=True), *then], ())
        self._run_prompt("Carry on.")

    def _close(self) -> None:
        """Nothing runs between prompts."""
