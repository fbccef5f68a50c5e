"""Pure functions to Block Kit. Text from a mail or a model is always plain, or escaped."""
