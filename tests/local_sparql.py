"""Oxigraph's own SPARQL server on loopback, in memory."""

import json
import socket
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path

import httpx

from kbquality.remote.sparql import WIKIDATA_BASE


class LocalSparql:
    def __init__(self, client):
        self._client = client
        self.url = str(client.base_url.join("/query"))

    def serve(self, turtle, base=WIKIDATA_BASE):
        """Replaces all triples. wd:, wdt: and rdfs: are declared. `base` ends before `entity/`."""
        start = (
            f"@prefix wd: <{base}entity/> . @prefix wdt: <{base}prop/direct/> .\n"
            "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
            "wd:P31 <http://wikiba.se/ontology#directClaim> wdt:P31 .\n"
        )
        headers = {"Content-Type": "text/turtle"}
        self._client.put("/store?default", content=start + turtle, headers=headers).raise_for_status()

    def mirror(self, wiki):
        """Serves what a `SimulatedWiki`'s items say now."""
        entities = [page.edits[-1].content for page in wiki.pages.values() if page.is_item and page.edits]
        lines = [line for entity in entities for line in _triples(entity)]
        self.serve("\n".join(lines), f"https://{wiki.database}.invalid/")


@contextmanager
def local_sparql():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [Path(sysconfig.get_path("scripts")) / "oxigraph", "serve", "--bind", address]
    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
        httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=120) as client,
    ):
        try:
            while not _answers(client):
                assert server.poll() is None, "Oxigraph did not start"
                time.sleep(0.05)
            yield LocalSparql(client)
        finally:
            server.terminate()


def _answers(client):
    try:
        return client.get("/").is_success
    except httpx.ConnectError:
        return False


def _triples(entity):
    for language, label in entity.get("labels", {}).items():
        yield f"wd:{entity['id']} rdfs:label {json.dumps(label['value'], ensure_ascii=False)}@{language} ."
    for name, statements in entity.get("claims", {}).items():
        for value in (each["mainsnak"]["datavalue"]["value"] for each in statements):
            term = f"wd:{value['id']}" if isinstance(value, dict) else json.dumps(value, ensure_ascii=False)
            yield f"wd:{entity['id']} wdt:{name} {term} ."
