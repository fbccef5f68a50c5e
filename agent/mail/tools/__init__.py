"""The tools that the model may call. Hiding one does not stop a model from calling it, so each is checked."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError

from agent.mail.credentials import without_secret
from agent.mail.drafting import explain
from agent.mail.tools import arguments, reading, writing
from agent.mail.tools.workbench import Context, Workbench
from agent.mail.transport.errors import MailError

__all__ = ["SIGNED_IN", "SIGNED_OUT", "Context", "Workbench", "run"]


async def _authenticate(bench: Workbench, _given: arguments.Arguments) -> str:
    if await bench.context.accounts.store.get(bench.user):
        return "They are signed in already."
    return "A Sign in button is shown under your answer. Tell them to click it."


_TOOLS: dict[str, tuple[type[arguments.Arguments], Callable[[Workbench, Any], Awaitable[str]]]] = {
    "authenticate": (arguments.Authenticate, _authenticate),
    "check_inbox": (arguments.CheckInbox, reading.check_inbox),
    "search_mail": (arguments.SearchMail, reading.search_mail),
    "read_mail": (arguments.ReadMail, reading.read_mail),
    "send_email": (arguments.SendEmail, writing.send_email),
}
SIGNED_OUT, *SIGNED_IN = (shape.definition(name) for name, (shape, _) in _TOOLS.items())


async def run(bench: Workbench, name: str, given: str) -> str:
    """The tool's result. What went wrong is a result too, for the model to mend or pass on."""
    if name not in _TOOLS:
        return "Error: there is no such tool."
    shape, tool = _TOOLS[name]
    try:
        if tool is _authenticate:
            return await tool(bench, shape())
        secret = (await bench.context.accounts.require(bench.user)).secret.get_secret_value()
        # People keep passwords in mails to themselves.
        return without_secret(await tool(bench, shape.model_validate(json.loads(given))), secret)
    except (json.JSONDecodeError, RecursionError):
        problem = "The arguments are not valid JSON."
    except ValidationError as error:
        problem = explain(error)
    except MailError as error:
        problem = str(error)
    return f"Error: {problem}" + (" No draft was made." if name == "send_email" else "")
