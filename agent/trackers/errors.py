from agent.errors import GatepostError


class TrackerRefusal(GatepostError):
    """Trying again will not help until a person changes something."""


class TrackerUnsure(GatepostError):
    """Try again later. The request may have taken effect."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NotTaken(TrackerUnsure):
    """Try again later. The request was throttled or never arrived, so it had no effect."""
