"""The team's own words, from `gatepost.toml`. Every part is optional."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from schemas.trackers import TrackerPolicy
from schemas.triage import Priority, Text

MEMBER_OR_GROUP_ID = r"^[UWS][A-Z0-9]+$"

Mentionable = Annotated[str, Field(pattern=MEMBER_OR_GROUP_ID)]
ChannelName = Annotated[Text, AfterValidator(lambda name: name.removeprefix("#"))]

REMIND_HOURS: dict[Priority, float] = {"P0": 1, "P1": 8, "P2": 72}


def is_member_id(who: str) -> bool:
    return bool(re.match(MEMBER_OR_GROUP_ID, who)) and not who.startswith("S")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ChannelPolicy(Section):
    mode: Literal["all", "mention", "trial"] = "all"
    trial_channel: ChannelName | None = None

    @model_validator(mode="after")
    def _trial_has_a_channel(self) -> Self:
        if self.mode == "trial" and not self.trial_channel:
            raise ValueError('mode = "trial" needs trial_channel, the private channel that gets the cards')
        return self

    @property
    def trial(self) -> str | None:
        return self.trial_channel if self.mode == "trial" else None


class SystemPolicy(Section):
    aliases: list[Text] = []
    owner: Text | None = None
    """A member or group id, which is mentioned, or any other name, which is only shown."""
    runbook: HttpUrl | None = None


class Escalation(Section):
    oncall: Mentionable | None = None
    incident_channel: ChannelName | None = None
    call_again_minutes: PositiveFloat = 10
    calls: PositiveInt = 3


class Timers(Section):
    remind_hours: Annotated[
        dict[Priority, PositiveFloat], AfterValidator(lambda given: REMIND_HOURS | given)
    ] = REMIND_HOURS
    nudge_hours: PositiveFloat = 4


class Policy(Section):
    channels: dict[ChannelName, ChannelPolicy] = {}
    systems: dict[Text, SystemPolicy] = {}
    priorities: dict[Priority, Text] = {}
    escalation: Escalation = Escalation()
    timers: Timers = Timers()
    tracker: TrackerPolicy | None = None

    def channel(self, channel_id: str, name: str) -> ChannelPolicy:
        """Once the team lists channels, the others are triaged only on request."""
        listed = (rules for key, rules in self.channels.items() if key == channel_id or key.lower() == name)
        return next(listed, ChannelPolicy(mode="mention" if self.channels else "all"))
