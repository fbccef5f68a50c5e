"""How often triage is right, measured on labelled reports that it has not learnt from."""
