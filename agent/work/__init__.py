"""What happens to a stored report. These are rules only: they change records in a ledger, and do no I/O."""
