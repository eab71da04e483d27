"""The package as users get it: in an environment of its own, away from the checkout."""

import json
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a program of a new environment."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)

    def run(program, *arguments):
        done = subprocess.run(
            [folder / "bin" / program, *arguments], cwd=folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def assert_demo_runs(run, source, store):
    run("pip", "uninstall", "--yes", "kbquality")
    run("pip", "install", "--no-compile", "--constraint", CHECKOUT / "constraints.txt", source)
    findings = json.loads(run("kbq", "demo", "--store", store.folder, "--format", "json"))["findings"]
    assert findings[0]["found"] == findings[0]["truth"] > 0


def test_the_wheel(run, store, tmp_path):
    run("pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT)
    store.server.stop()  # so that the installed package has to start it
    assert_demo_runs(run, next(tmp_path.glob("*.whl")), store)


@pytest.mark.thorough
def test_a_git_url(run, store):
    if not (CHECKOUT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs git and a clone")
    assert_demo_runs(run, f"git+{CHECKOUT.as_uri()}", store)
