"""What code can tell about a model's answer: a weak model says that it looked, or sent, when it did not."""

import re
from collections.abc import Sequence

from agent.llm import Message
from schemas.approval import Approval

_CLAIMS_SENDING = re.compile(
    r"\bI(?:'ve|’ve| have)?(?: just| now| already)? (?:sent|emailed|forwarded|replied)\b"
    r"|\b(?:e?mail|message|reply) (?:has been|is now) sent\b|\bsent successfully\b"
    r"|我?已经?(?:帮你|为你)?发送",
    re.IGNORECASE,
)


def caveat(answer: str, messages: Sequence[Message], drafts: Sequence[Approval]) -> str:
    if _CLAIMS_SENDING.search(answer) and not any(draft.status == "sent" for draft in drafts[:1]):
        return "No mail went out with this answer: one leaves only when you click Send on its card."
    if not drafts and not any(_used_the_mailbox(message) for message in messages):
        return "The model has not looked at your mailbox."
    return ""


def _used_the_mailbox(message: Message) -> bool:
    return any(call["function"]["name"] != "authenticate" for call in message.get("tool_calls", []))
