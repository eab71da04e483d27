"""A real Dask scheduler, worker processes and S3 server, all on loopback."""

import json
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
from busy_wiki import busy_wiki
from moto.server import ThreadedMotoServer
from patrolling import eventually
from snapshots import assert_same_graph, snapshot

import kbquality
from kbquality import KbqError
from kbquality.staging import stage


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import Client

    file = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    with ExitStack() as cleanup:
        settings = cleanup.enter_context(pytest.MonkeyPatch.context())
        for name in ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY"):
            settings.setenv(f"AWS_{name}", "test")
        settings.setenv("AWS_EC2_METADATA_DISABLED", "true")  # or the S3 client asks a cloud's own address
        settings.setenv("no_proxy", "127.0.0.1")

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
            process = cleanup.enter_context(
                subprocess.Popen(command, cwd=file.parent, stderr=subprocess.DEVNULL)
            )
            cleanup.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "2") for _ in range(2)]
        address = json.loads(eventually(lambda: file.exists() and file.read_text()))["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield SimpleNamespace(address=address, workers=workers)


@pytest.fixture(scope="module")
def history(empty, tmp_path_factory):
    wiki = busy_wiki(seed=5)
    for number in range(60):
        wiki.page(f"Long {number % 20}").save("Ada", "filler " * 150_000 + str(number))
    path, store = wiki.write(tmp_path_factory.mktemp("history") / "wiki.xml"), empty()
    kbquality.load(path, store=store, workers=1)
    return SimpleNamespace(path=path, graph=snapshot(store))


def test_staging_on_s3(cluster, history, store):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        host = "{}:{}".format(*server.get_host_and_port())
        httpx.put(f"http://{host}/bucket", trust_env=False).raise_for_status()
        staging = f"s3://bucket/work?endpoint_override={host}&scheme=http&region=us-east-1"
        kbquality.load(history.path, store=store, cluster=cluster.address, staging=staging, items="Q1")
        assert kbquality.load(history.path, store=store, cluster=cluster.address, staging=staging).revisions
        assert "kbq-" not in httpx.get(f"http://{host}/bucket", trust_env=False).text
    finally:
        server.stop()
    assert_same_graph(snapshot(store), history.graph)


def test_a_worker_that_dies_mid_load_changes_nothing(cluster, history, store, tmp_path, monkeypatch):
    class Killer(kbquality.Progress):
        def advance(self, amount, revisions=0):
            cluster.workers[0].kill()

    monkeypatch.setattr(stage, "BATCH_REVISIONS", 20)
    (tmp_path / "mine.txt").touch()
    watched = kbquality.Store(store.folder, progress=Killer())
    kbquality.load(history.path, store=watched, cluster=cluster.address, staging=tmp_path)
    assert cluster.workers[0].wait() < 0
    assert [each.name for each in tmp_path.iterdir()] == ["mine.txt"]
    assert_same_graph(snapshot(store), history.graph)


def test_a_wrong_address_gets_a_sentence(history, store):
    with pytest.raises(KbqError, match="tcp://HOST"):
        kbquality.load(history.path, store=store, cluster="http://127.0.0.1")
    with pytest.raises(KbqError, match="--staging takes"):
        kbquality.load(history.path, store=store, staging="s3://key:secret@bucket")
