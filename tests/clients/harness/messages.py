"""Anthropic's Messages API, which Claude Code, Copilot and OpenCode call."""

import json
from collections.abc import Callable, Iterator

from harness.turn import Call, Json, Lane, Reply, Request, reported_tokens


class MessagesApi:
    """`lane` tells who is asking, from a request's headers, body and new texts."""

    paths: tuple[str, ...] = ("/v1/messages",)

    def __init__(self, lane: Callable[[dict[str, str], Json, list[str]], Lane]) -> None:
        self._lane = lane

    def parse(self, headers: dict[str, str], body: Json) -> Request:
        context = _texts(body.get("system", []))
        new, outputs = list(context), list[str]()
        for message in body["messages"]:
            if message["role"] == "assistant":
                new, outputs = [], []
                continue
            content = message["content"]
            context += _texts(content)
            new += _texts(content)
            if isinstance(content, list):
                results = [block for block in content if block["type"] == "tool_result"]
                outputs += ["\n".join(_texts([result])) for result in results]
        return Request(self._lane(headers, body, new), context, new, outputs, body)

    def stream(self, reply: Reply, serial: int, request: Request) -> Iterator[Json]:
        block: Json
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": reply.tool, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.input)}
            stop_reason = "tool_use"
        else:
            block = {"type": "text", "text": ""}
            delta = {"type": "text_delta", "text": reply}
            stop_reason = "end_turn"
        usage = {"input_tokens": reported_tokens(reply), "output_tokens": 10}
        message = {
            "id": f"msg_{serial}",
            "type": "message",
            "role": "assistant",
            "model": request.body["model"],
            "content": [],
            "stop_reason": None,
            "usage": usage,
        }
        yield {"type": "message_start", "message": message}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}
        yield {"type": "message_stop"}


def _texts(content: str | list[Json]) -> list[str]:
    if isinstance(content, str):
        return [content]
    return [
        text
        for block in content
        for text in _texts(block.get("text") or block.get("content") or [])
    ]
