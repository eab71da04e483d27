"""Failures that a user can mend."""


class KbqError(Exception):
    """An expected failure. Its message says what happened and what to do next."""


class BadInputError(KbqError):
    """A source cannot be read. The loader adds the file's name and the remedy."""

    def __init__(self, cause: str, page: str | None = None, salvageable: bool = False) -> None:
        super().__init__(cause, page, salvageable)
        self.cause = cause
        self.page = page
        self.salvageable = salvageable

    def in_file(self, name: str) -> str:
        return f"{name}{f', at page {self.page}' if self.page else ''}: {self.cause}"
