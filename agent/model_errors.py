"""Why a chat model gave no answer, in one line with the remedy."""

from agent.errors import GatepostError


class ModelError(GatepostError):
    """No answer came. Trying later may help."""


class ModelSetupError(ModelError):
    """No answer will come until an admin mends a setting or the account."""


class RequestRefused(ModelError):
    """The server will not take this one request, though it may take others."""


def is_content_filter(status: int, complaint: str) -> bool:
    """Some providers decline a prompt with an error, where others answer with a refusal."""
    signs = ("content_filter", "content exists risk", "invalid_prompt", "data_inspection_failed")
    return status == 400 and any(sign in complaint.lower() for sign in signs)


def explain_status(status: int, complaint: str, model: str, server: str) -> ModelError:
    """The server's own words are never repeated: they can quote the key or the prompt."""
    complaint = complaint.lower()
    no_such_model = "model" in complaint and any(
        words in complaint
        for words in ("not found", "not_found", "not exist", "invalid model", "model names")
    )
    if no_such_model and status < 500:
        return ModelSetupError(
            f"{server} has no model named {model!r}: set GATEPOST_MODEL to one that it serves."
        )
    if status in (401, 403) or (status == 400 and ("api key" in complaint or "api_key" in complaint)):
        return ModelSetupError(f"{server} refused the key: set OPENAI_API_KEY to a valid one.")
    if status == 402 or "insufficient_quota" in complaint:
        return ModelSetupError(f"The account at {server} has no balance left: top it up.")
    if status in (404, 405):
        return ModelSetupError(
            f"{server} has no chat API or no model {model!r} at that address: "
            "check OPENAI_BASE_URL (it usually ends in /v1) and GATEPOST_MODEL."
        )
    if "tool-call-parser" in complaint or "auto-tool-choice" in complaint:
        return ModelSetupError("Start vLLM with --enable-auto-tool-choice and --tool-call-parser.")
    if status in (408, 409, 429) or status >= 500:
        return ModelError(f"{server} is failing or busy (HTTP {status}).")
    if "context" in complaint:
        return RequestRefused(
            f"The prompt is too long for {model!r}: give it a context of 8,192 tokens or more."
        )
    if "tools" in complaint:
        return ModelSetupError(
            f"{model!r} cannot call tools through this API: set GATEPOST_MODEL to one that can."
        )
    return RequestRefused(f"{server} refused the request (HTTP {status}): run `gatepost doctor`.")
