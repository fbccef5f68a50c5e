"""Keeps a conversation within a fixed size, and in a shape that every provider accepts."""

import json

from agent.llm import Message
from agent.text import clip, width

BUDGET = 20_000
"""In characters, wide ones counted twice: with the prompt, about 8,000 tokens."""
_MOST_TURNS = 20
_STUB = 300
_CUT = " [cut: call the tool again for the rest]"


def without_unanswered_calls(messages: list[Message]) -> list[Message]:
    """A turn that was abandoned between the model and its tools leaves one such message, the last."""
    return messages[:-1] if messages and messages[-1].get("tool_calls") else messages


def fit(messages: list[Message]) -> list[Message]:
    """Gives up the least useful first: old tool results, old turns, and only then the present turn's."""
    turns: list[list[Message]] = []
    for message in messages:
        if message["role"] == "user":
            turns.append([])
        turns[-1].append(dict(message))
    turns = turns[-_MOST_TURNS:]
    excess = sum(_size(message) for turn in turns for message in turn) - BUDGET
    for keep in (2, 1):
        for turn in turns[:-keep]:
            excess = _shorten(turn, excess)
        while excess > 0 and len(turns) > keep:
            excess -= sum(map(_size, turns.pop(0)))
    _shorten(turns[-1], excess)
    return [message for turn in turns for message in turn]


def _size(message: Message) -> int:
    return width(json.dumps(message, ensure_ascii=False))


def _shorten(turn: list[Message], excess: int) -> int:
    for message in turn:
        if excess > 0 and message["role"] == "tool" and len(message["content"]) > _STUB + len(_CUT):
            before = _size(message)
            kept = max(_STUB, len(message["content"]) - excess - len(_CUT))
            message["content"] = clip(message["content"], kept) + _CUT
            excess -= before - _size(message)
    return excess
