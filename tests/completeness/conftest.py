import subprocess
import sys

import pytest

from kbquality.cli import main


@pytest.fixture
def completeness(monkeypatch, capsys):
    """Runs `kbq completeness` in this process, which spares a second of imports each time."""

    def run(store, *arguments):
        command = ["kbq", "completeness", *map(str, arguments), "--store", str(store.folder)]
        monkeypatch.setattr(sys, "argv", command)
        with pytest.raises(SystemExit) as ending:
            main()
        (out, err), code = capsys.readouterr(), ending.value.code
        if isinstance(code, str):
            code, err = 1, f"{err}{code}\n"
        return subprocess.CompletedProcess(command, code, out, err)

    return run
