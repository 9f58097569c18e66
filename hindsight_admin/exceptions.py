"""Exceptions of the command line and the runtime."""


class StartupError(Exception):
    """The program cannot start. The message states the cause and the remedy in one sentence."""
