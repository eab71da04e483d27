import pytest
from local_wiki import running_wiki


@pytest.fixture
def live(tmp_path):
    """A real MediaWiki on the real clock."""
    (tmp_path / "wiki").mkdir()
    with running_wiki(tmp_path / "wiki") as wiki:
        wiki.now = None
        yield wiki


@pytest.fixture
def model(trained_store):
    return trained_store.folder / "models/risk.zip"
