"""Everything that is learnt on this machine: the screen, the built-in engine and similar reports."""

from agent.triage.local.builtin import BuiltinEngine
from agent.triage.local.likeness import Match
from agent.triage.local.model import LocalModel
from agent.triage.local.reading import Reading
from agent.triage.local.similar import ReportIndex

__all__ = ["BuiltinEngine", "LocalModel", "Match", "Reading", "ReportIndex"]
