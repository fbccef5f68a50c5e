import json

from hypothesis import given
from hypothesis import strategies as st

from agent.mail.window import BUDGET, fit


def turn(number, results):
    messages = [{"role": "user", "content": f"request {number}"}]
    for step, length in enumerate(results):
        name = f"{number}.{step}"
        messages.append({"role": "assistant", "content": "", "tool_calls": [{"id": name}]})
        messages.append({"role": "tool", "tool_call_id": name, "content": "x" * length})
    return messages


@given(st.lists(st.lists(st.integers(0, 9000), max_size=8), min_size=1, max_size=40))
def test_a_conversation_fits_keeps_its_request_and_answers_every_call(turns):
    messages = [message for number, results in enumerate(turns) for message in turn(number, results)]
    kept = fit(messages)
    assert sum(len(json.dumps(message, ensure_ascii=False)) for message in kept) <= BUDGET
    assert kept[0]["role"] == "user"
    assert {"role": "user", "content": f"request {len(turns) - 1}"} in kept
    assert kept[-1] == messages[-1]
    called = [call["id"] for message in kept for call in message.get("tool_calls", [])]
    assert called == [message["tool_call_id"] for message in kept if message["role"] == "tool"]
