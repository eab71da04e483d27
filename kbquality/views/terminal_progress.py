"""Progress on stderr: a bar in a terminal, a line a step elsewhere."""

import sys

import rich.progress
from rich.console import Console
from rich.filesize import decimal

from kbquality.progress import Progress
from kbquality.views.output import printable


class TerminalProgress(Progress):
    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._unit = ""
        self._revisions = 0

    def stage(self, name: str, total: int | None = None, unit: str = "") -> None:
        self.close()
        self._unit, self._revisions = unit, 0
        if not sys.stderr.isatty():
            print(f"{name}...", file=sys.stderr, flush=True)
            return
        self._bar = rich.progress.Progress(
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TextColumn("{task.fields[done]}"),
            rich.progress.TimeRemainingColumn() if total else rich.progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._bar.add_task(name, total=total, done="")
        self._bar.start()

    def advance(self, amount: int, revisions: int = 0) -> None:
        if self._bar is None:
            return
        task = self._bar.tasks[0]
        self._revisions += revisions
        spell = decimal if self._unit == "bytes" else "{:,}".format
        parts = [f"{spell(int(task.completed + amount))} of {spell(int(task.total))}"] if task.total else []
        if self._revisions:
            parts.append(f"{self._revisions:,} revisions")
        self._bar.update(task.id, advance=amount, done=", ".join(parts))

    def note(self, text: str) -> None:
        print(printable(text), file=sys.stderr, flush=True)

    def ask(self, question: str) -> str | None:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return None
        self.close()
        print(printable(question), end=" ", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        return line.strip() if line else None

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
