"""Where tickets are filed."""

from pydantic import BaseModel


class TrackerPolicy(BaseModel):
    kind: str
