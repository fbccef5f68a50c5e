"""The figures, as `gatepost eval --json` prints them."""

from pydantic import BaseModel


class Estimate(BaseModel):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


class Share(Estimate):
    count: int
    of: int


class FieldScore(BaseModel):
    accuracy: Share
    macro_f1: Estimate
    confusion: dict[str, dict[str, int]]
    """Counts by label, then by answer."""


class Urgency(BaseModel):
    caught: Share | None
    false_alarms: Share | None
    missed: list[str]
    """Ids."""


class Duplicates(BaseModel):
    recall_at_1: Share | None
    recall_at_5: Share | None
    marked: Share | None
    """True duplicates whose original was marked as such."""
    false_alarms: Share | None


class Latency(BaseModel):
    median: float
    p95: float
    most: float


class Group(BaseModel):
    reports: int
    outcomes: dict[str, int]
    urgent: int
    macro_f1: dict[str, float]


class Breakdown(BaseModel):
    column: str
    groups: dict[str, Group]
    mean_macro_f1: dict[str, float]


class Scores(BaseModel):
    engine: str
    reports: int
    fields: dict[str, FieldScore]
    urgent: Urgency | None
    duplicates: Duplicates | None
    stops: dict[str, dict[str, int]]
    """Counts by stage, then by outcome."""
    latency_ms: dict[str, Latency]
    """For each stage, and for the whole `report`."""
    tokens: dict[str, int]
    by: Breakdown | None
    notes: list[str]
