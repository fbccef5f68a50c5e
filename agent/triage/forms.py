"""What a chat model fills in: the contracts, cut down to what is quick to write and cannot be invented."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar, get_args

from pydantic import AliasChoices, BaseModel, Field, StrictBool, TypeAdapter, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from agent.dialect import strict
from schemas.triage import SHORTEST_DESCRIPTION, ProblemType, Severity, Text, Topic

# The fields that are asked for, in the order in which they are written.
LABELS = ("problem_type", "severity", "affected_system")
POINTERS = ("summary", "steps", "context")
VERDICT = ("actionable", "missing_info", "reason")
# Asked for the category first, a small model calls nearly everything an incident, and pages for it.
DECISION = ("should_escalate", "priority", "category", "suggested_action", "estimated_effort")

# Servers that take a schema are held to the tight form of each. Others may write a quote out, or name
# what is missing in their own words.
_Quote = Annotated[
    list[int] | str | None, WithJsonSchema({"type": "array", "items": {"type": "integer"}, "maxItems": 2})
]
_Missing = Annotated[Text, WithJsonSchema({"type": "string", "enum": list(get_args(Topic))})]


class Extraction(BaseModel):
    problem_type: ProblemType
    severity: Severity
    affected_system: Annotated[Text, Field(max_length=80)]
    summary: int = 1
    steps: _Quote = Field(None, validation_alias=AliasChoices("steps", "reproduction_steps"))
    context: _Quote = None
    description: SkipJsonSchema[Annotated[Text, Field(min_length=SHORTEST_DESCRIPTION)] | None] = None
    """Never asked for and never shown, but an answer that breaks the contract is not a valid one."""


class Judgement(BaseModel):
    actionable: StrictBool
    missing_info: Annotated[list[_Missing], Field(json_schema_extra={"maxItems": 3})] = []
    reason: Annotated[str, Field(json_schema_extra={"maxLength": 200})] = ""


Form = TypeVar("Form", bound=BaseModel)
_OBJECT = TypeAdapter(dict[str, Any])
_schema_of = functools.cache(lambda form: strict(form.model_json_schema()))


def schema(form: type[BaseModel], names: Mapping[str, str], optional: tuple[str, ...]) -> dict[str, Any]:
    """`names` maps the fields that are asked for to what the model calls them."""
    whole = _schema_of(form)
    fields = {name: whole["properties"][field] for field, name in names.items()}
    return dict(whole, properties=fields, required=[names[field] for field in names if field not in optional])


def read(form: type[Form], names: Mapping[str, str], answer: str) -> Form:
    given = _OBJECT.validate_json(answer)
    return form.model_validate(given | {field: given[name] for field, name in names.items() if name in given})
