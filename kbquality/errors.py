"""Failures that a user can mend."""


class KbqError(Exception):
    """An expected failure. Its message says what happened and what to do next."""


class NoAnswerError(KbqError):
    """A server is down for now. A command that tries again by itself shows the cause alone."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


def cause_of(error: Exception) -> str:
    return error.cause if isinstance(error, NoAnswerError) else str(error)


class BadInputError(KbqError):
    """A source cannot be read. The loader adds the file's name and the remedy."""

    def __init__(self, cause: str, page: str | None = None, salvageable: bool = False) -> None:
        super().__init__(cause, page, salvageable)
        self.cause = cause
        self.page = page
        self.salvageable = salvageable

    def in_file(self, name: str) -> str:
        return f"{name}{f', at page {self.page}' if self.page else ''}: {self.cause}"
