"""What the model is scripted to do in a turn, and what it received, in no client's format."""

import re
from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]

# Who is asking: the agent, a subagent, a compaction, or housekeeping such as naming the session.
Lane = Literal["main", "subagent", "compaction", "housekeeping"]


@dataclass(frozen=True)
class Call:
    """A tool call. Codex takes a string as the input of a free-form tool.

    With `fills_context` the model reports that the conversation has reached its limit.
    """

    tool: str
    input: Json | str
    namespace: str | None = None
    fills_context: bool = False


# One response of the model. Text ends the turn.
Reply = Call | str


def reported_tokens(reply: Reply) -> int:
    """The size of the conversation, as the model reports it with `reply`."""
    return 990_000 if isinstance(reply, Call) and reply.fills_context else 100


@dataclass(frozen=True)
class Request:
    """One request to the model.

    A request repeats the whole conversation, so `new` holds the texts that follow the model's last
    response. `outputs` holds those among them that are tool results.
    """

    lane: Lane
    context: list[str]
    new: list[str]
    outputs: list[str]
    body: Json


@dataclass(frozen=True, repr=False)
class Turn:
    """The requests that one prompt caused, seen from one lane."""

    all_requests: list[Request]
    lane: Lane = "main"

    @property
    def requests(self) -> list[Request]:
        requests = [request for request in self.all_requests if request.lane == self.lane]
        if not requests:
            # Otherwise every `not in` assertion would hold of a prompt that a hook discarded.
            raise AssertionError(f"the model received no {self.lane} request in this turn")
        return requests

    @property
    def subagent(self) -> "Turn":
        return Turn(self.all_requests, "subagent")

    def after(self, replies: int) -> "Turn":
        """Only the request that followed so many replies; 0 gives the one with the prompt."""
        return Turn([self.requests[replies]], self.lane)

    @property
    def new(self) -> str:
        """The text that arrived in this turn: the prompt, injected context and tool results."""
        return "\n".join(text for request in self.requests for text in request.new)

    @property
    def context(self) -> str:
        """All that the model had been told by the end of the turn, earlier turns included."""
        return "\n".join(self.requests[-1].context)

    @property
    def outputs(self) -> list[str]:
        """The result of each tool call, in order."""
        return [text for request in self.requests for text in request.outputs]

    def blocks(self, tag: str) -> list[str]:
        """The content of each `<tag>…</tag>` in `new`, except where prose quotes it as code.

        `[tag]…[/tag]` counts too, since Gemini CLI escapes angle brackets in what hooks say.
        """
        start, end = (rf"[<\[]{re.escape(name)}[>\]]" for name in [tag, f"/{tag}"])
        return re.findall(rf"(?<!`){start}((?:(?!{start}).)*?){end}", self.new, re.DOTALL)

    def __repr__(self) -> str:
        return f"<Turn of {len(self.all_requests)} requests>"
