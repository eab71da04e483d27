"""Real data that lies beside the checkout, for the tests that need it."""

from pathlib import Path

import pytest

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def shared(name):
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs the real data file ../shared/data/{name}")
    return path
