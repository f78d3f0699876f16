"""One conversation with a client, the same for every client."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from harness.model import Model
from harness.process import JsonProcess
from harness.turn import Reply, Turn


class Session(ABC):
    """A running client. As a context manager it ends the client on leaving."""

    id: str

    def __init__(self, process: JsonProcess, model: Model) -> None:
        self._process = process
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
            self._process.close()

    @abstractmethod
    def _run_prompt(self, text: str) -> None: ...

    @abstractmethod
    def _run_compaction(self) -> None: ...
