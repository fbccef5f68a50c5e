"""A chat completion, in one shape whichever server gave it."""

import json
import re
import uuid
from dataclasses import dataclass
from typing import Any

Message = dict[str, Any]

_THOUGHTS = re.compile(r"^\s*<think>.*?(</think>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    message: Message
    """The assistant's turn, to be sent back as it is in later requests."""
    tokens: int
    refused: bool = False
    cut_off: bool = False
    reasoned: bool = False

    @property
    def text(self) -> str:
        return str(self.message["content"] or "")

    @property
    def tool_calls(self) -> list[dict[str, Any]]:
        """Each has a unique `id`, and a `function` with `name` and `arguments` (text, meant to be JSON)."""
        return list(self.message.get("tool_calls", []))


def read_reply(completion: Any) -> Reply:
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    said, finish = choice["message"], choice.get("finish_reason")
    # A cut can fall inside an emoji, and half of one cannot be stored or sent on.
    content, thoughts = _THOUGHTS.subn("", (said.get("content") or "").encode(errors="replace").decode())
    message: Message = {"role": "assistant", "content": content.strip()}
    if finish == "insufficient_system_resource":
        message["content"] = ""
    elif said.get("tool_calls"):
        message["tool_calls"] = _tool_calls(said["tool_calls"])
    if said.get("reasoning_content") is not None:
        message["reasoning_content"] = said["reasoning_content"]  # DeepSeek demands it back.
    unseen_thoughts = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    return Reply(
        message,
        tokens=int(usage.get("total_tokens") or 0),
        refused=bool(said.get("refusal")) or finish == "content_filter",
        cut_off=finish == "length",
        reasoned=bool(thoughts or unseen_thoughts or said.get("reasoning_content") or said.get("reasoning")),
    )


def _tool_calls(given: list[Any]) -> list[dict[str, Any]]:
    """Local servers leave ids out or repeat them, and some give the arguments as an object."""
    calls: dict[str, dict[str, Any]] = {}
    for call in given:
        call_id = (
            call["id"] if call.get("id") and call["id"] not in calls else f"call_{uuid.uuid4().hex[:12]}"
        )
        arguments = call["function"].get("arguments") or "{}"
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        function = {"name": call["function"]["name"], "arguments": arguments}
        calls[call_id] = {"id": call_id, "type": "function", "function": function}
    return list(calls.values())
