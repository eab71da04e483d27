import os
import time
from contextlib import ExitStack

import pytest
from small_server import serving

from kbquality.remote import contact, manners


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    """The developer's own contact and token stay out of it."""
    for name in [name for name in os.environ if name.startswith("KBQ_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(contact, "contact_file", lambda: tmp_path / "config" / "contact")


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(serving(answer))


@pytest.fixture
def clock(monkeypatch):
    """Waiting takes no time, and adds to `now`."""

    class Clock:
        now = 0.0
        time = staticmethod(time.time)

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(manners, "time", Clock())
    return manners.time
