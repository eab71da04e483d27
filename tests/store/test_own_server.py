"""The store's Neo4j comes right by itself."""

import hashlib
import json
import socket
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import kbquality
from kbquality import KbqError
from kbquality.graph import jars
from kbquality.progress import SILENT


@pytest.mark.thorough
def test_two_commands_share_one_start_on_other_ports_and_survive_a_crash(new_store, kbq):
    store = new_store()
    with socket.socket() as squatter:
        with suppress(OSError):  # taken already is as good
            squatter.bind(("127.0.0.1", 7687))
            squatter.listen()
        with ThreadPoolExecutor() as pool:
            both = list(pool.map(lambda _: kbq(store, "server", "start", "--format", "json"), range(2)))
    first, second = (json.loads(done.stdout) for done in both)
    assert first == second and not first["uri"].endswith(":7687")

    server = psutil.Process(first["pid"])
    listening = [each.laddr.ip for each in server.net_connections() if each.status == psutil.CONN_LISTEN]
    assert len(listening) == 2 and all(address.endswith("127.0.0.1") for address in listening)
    assert stat.S_IMODE((store.server.home / "password").stat().st_mode) == 0o600

    kbquality.query("CREATE (:Note {text: 'kept'})", store=store, write=True)
    server.kill()
    while store.server.status():
        time.sleep(0.05)
    assert kbq(store, "query", "MATCH (n:Note) RETURN n.text", "--format", "csv").stdout.split()[1] == "kept"
    assert kbq(store, "server", "stop").stdout == "Neo4j has stopped.\n"
    assert "not running" in kbq(store, "server", "status").stdout


def test_a_server_that_cannot_start_says_why(new_store):
    store = new_store()
    (store.folder / "neo4j.conf").write_text("server.memory.pagecache.size=plenty\n")
    with pytest.raises(KbqError, match=r"Neo4j did not start: .*plenty"):
        store.start_server()


def test_looking_at_an_empty_store_creates_nothing(kbq, tmp_path):
    store = kbquality.Store(tmp_path / "absent")
    assert "Nothing is loaded" in kbq(store, "status").stdout
    assert "not running" in kbq(store, "server", "stop").stdout
    assert not store.folder.exists()


JAR = jars.Jar("org.example:part:1", hashlib.sha256(b"whole jar").hexdigest())


@pytest.fixture
def network(monkeypatch):
    """The replies that downloads will get, in order. Like jgo, it trusts a file that is there."""
    from jgo.maven import Artifact

    replies = []

    def resolve(artifact):
        path = artifact.context.repo_cache / artifact.component.path_prefix / artifact.filename
        if not path.exists():
            if isinstance(reply := replies.pop(0), Exception):
                raise reply
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(reply)
        return path

    monkeypatch.setattr(Artifact, "resolve", resolve)
    return replies


def test_a_damaged_jar_is_fetched_again_until_it_is_whole(network, tmp_path):
    (tmp_path / JAR.filename).write_bytes(b"whole jaw")
    network += [b"whole", ConnectionResetError(), b"whole jar"]
    for _ in range(2):
        assert [path.read_bytes() for path in jars.install([JAR], tmp_path, SILENT)] == [b"whole jar"]


def test_a_failed_download_says_what_to_do_and_can_be_repeated(network, tmp_path):
    network += [b"whole"] * 3 + [b"whole jar"]
    with pytest.raises(KbqError, match=r"checksum is wrong.*run the command again"):
        jars.install([JAR], tmp_path, SILENT)
    assert jars.install([JAR], tmp_path, SILENT)[0].read_bytes() == b"whole jar"


def test_the_stores_own_settings_reach_java(store):
    assert {"-Xmx2g", "-Xmn400m"} < set(psutil.Process(store.server.status().pid).cmdline())
