"""The scan for stored memories about a bot's blocked topics."""
