"""The way into Neo4j Browser."""

import os
import sys
import webbrowser

from kbquality.graph.queries import FOLDER
from kbquality.graph.server import RunningServer
from kbquality.views.output import facts


def login_text(running: RunningServer) -> str:
    return facts(
        {
            "Neo4j Browser": running.browser_url,
            "Connect URL": running.uri,
            "Username": running.user,
            "Password": running.password,
            "Questions": FOLDER / "questions",
            "Style sheet": FOLDER / "style.grass",
        }
    )


def open_in_desktop(url: str) -> None:
    # Without a desktop, Python would start a text browser in this terminal.
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        webbrowser.open(url)
