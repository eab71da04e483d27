"""How long work tells its caller what it is doing."""


class Progress:
    """Stays silent. Subclass it to show progress; the command line does."""

    def stage(self, name: str, total: int | None = None, unit: str = "") -> None:
        """A new step begins. `total` counts `unit`, such as "bytes", and is None when unknown."""

    def advance(self, amount: int, revisions: int = 0) -> None:
        """The current step got further."""

    def note(self, text: str) -> None:
        """Something that the user should know."""

    def ask(self, question: str) -> str | None:
        """The user's answer, or None when nobody is there to give one."""
        return None


SILENT = Progress()
