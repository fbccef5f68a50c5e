class GatepostError(Exception):
    """A fault that a person can mend. Its message is one line with the remedy, and is safe to log."""
