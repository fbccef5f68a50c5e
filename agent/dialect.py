"""How one OpenAI-compatible server differs from the next: guessed by name, then learnt from its 400s."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

_REASONING_MODEL = re.compile(r"(^|/)(gpt-([5-9]|\d\d)|o\d)")


@dataclass(frozen=True)
class Dialect:
    json_schema: bool = True
    cap: str = "max_tokens"
    extras: tuple[tuple[str, Any], ...] = (("temperature", 0),)
    """Parameters that help where they are known, and are dropped where they are refused."""

    @classmethod
    def guess(cls, base_url: str, model: str) -> Self:
        if "deepseek.com" in base_url or re.match(r"deepseek-(flash|v\d-|chat|reasoner)", model):
            return cls(json_schema=False, extras=(("temperature", 0), ("thinking", {"type": "disabled"})))
        if _REASONING_MODEL.search(model):
            return cls(cap="max_completion_tokens", extras=(("reasoning_effort", "none"), ("store", False)))
        if "openai.com" in base_url or model.startswith("gpt-4"):
            return cls(cap="max_completion_tokens", extras=(("temperature", 0), ("store", False)))
        return cls()

    def parameters(self, cap: int) -> dict[str, Any]:
        return {self.cap: cap, **dict(self.extras)}

    def after(self, complaint: str) -> Self:
        """The dialect that avoids what the server just refused; the same one if nothing would."""
        complaint = complaint.lower()
        if self.json_schema and re.search(r"response_format|json_schema|structured output", complaint):
            return replace(self, json_schema=False)
        if self.cap in complaint and re.search(r"support|unknown|unrecogni|permitted|instead", complaint):
            return replace(self, cap="max_tokens" if self.cap != "max_tokens" else "max_completion_tokens")
        if refused := [extra for extra in self.extras if re.search(rf"\b{extra[0]}\b", complaint)]:
            return replace(self, extras=tuple(extra for extra in self.extras if extra not in refused))
        if "reasoning_effort" in complaint and "tools" in complaint:
            return replace(self, extras=(*self.extras, ("reasoning_effort", "none")))
        return self


def strict(schema: Any) -> Any:
    """A JSON schema in the form that strict mode takes: closed objects, every field required, no frills."""
    if isinstance(schema, list):
        return [strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    lean = {
        key: strict(value) for key, value in schema.items() if key not in ("title", "default", "description")
    }
    if "properties" in schema:
        fields = {name: strict(field) for name, field in schema["properties"].items()}
        lean |= {"properties": fields, "required": list(fields), "additionalProperties": False}
    return lean
