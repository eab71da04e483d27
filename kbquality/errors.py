"""Failures that a user can mend."""


class KbqError(Exception):
    """An expected failure. Its message says what happened and what to do next."""
