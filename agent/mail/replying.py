"""A reply in one model call. The model writes the words; code chooses the recipients and the thread."""

import json
from contextlib import suppress

from agent.llm import ChatModel
from agent.mail.credentials import without_secret
from agent.mail.prompts import REPLY_BODY, Owner
from agent.mail.tools.reading import in_full
from agent.model_errors import ModelError
from schemas.account import Account
from schemas.mail import Mail


async def reply_body(
    model: ChatModel, user: str, owner: Owner, account: Account, mail: Mail, *, has_signature: bool
) -> str:
    shown = json.dumps(in_full(mail, owner.zone), ensure_ascii=False)
    signing = " Their signature is added for you: do not sign." if has_signature else ""
    messages = [
        {"role": "system", "content": f"{REPLY_BODY}\n\n{owner}{signing}"},
        {"role": "user", "content": without_secret(shown, account.secret.get_secret_value())},
    ]
    reply = await model.converse(messages, [], asker=user)
    for call in reply.tool_calls:  # A model that is used to its tools may call one unasked.
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(call["function"]["arguments"])["body"])
    if not reply.text or reply.refused:
        raise ModelError("The model wrote nothing.")
    return reply.text
