"""Backing the store up, restoring it, and changing its key."""
