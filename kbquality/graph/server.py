"""The store's own Neo4j: loopback only, started on demand and left running."""

import hashlib
import os
import re
import secrets
import shutil
import socket
import time
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import psutil

from kbquality.errors import KbqError
from kbquality.graph import java
from kbquality.locks import exclusive
from kbquality.progress import SILENT, Progress

HOST = "127.0.0.1"
USER = "neo4j"
_USUAL_PORTS = (7687, 7474)
_START_SECONDS = 900  # recovery after a crash in a large write can be slow
_STOP_SECONDS = 120
_MIB = 2**20


@dataclass(frozen=True)
class RunningServer:
    pid: int
    uri: str
    browser_url: str
    user: str
    password: str = field(repr=False)


class _Run(msgspec.Struct):
    token: str
    bolt_port: int
    http_port: int


class Server:
    """The server is found by its command line. There is no pid file to go stale."""

    def __init__(self, home: Path, progress: Progress = SILENT) -> None:
        self.home = home
        self.data = home / "data"
        self._progress = progress
        self._console = home / "logs" / "console.log"
        self._run_file = home / "run.json"
        self._home_argument = f"--home-dir={home}"

    def status(self) -> RunningServer | None:
        run = self._last_run()
        process = self._process_of(run) if run else None
        if run is None or process is None or not self._is_ready():
            return None
        uri = f"bolt://{HOST}:{run.bolt_port}"
        return RunningServer(
            process.pid, uri, f"http://{HOST}:{run.http_port}/browser/", USER, self._password()
        )

    def start(self) -> RunningServer:
        with self.turn():
            if running := self.status():
                return running
            self.stop()
            for wanted_ports in (_USUAL_PORTS, (0, 0), (0, 0)):
                self._launch(*_free_ports(wanted_ports))
                if running := self.status():
                    return running
                # Another program can take a port between our look and Neo4j's use of it.
                if "already in use" not in self._output():
                    break
            own = f" Check {self.home.parent / 'neo4j.conf'}." * bool(self._overrides())
            raise KbqError(f"Neo4j did not start: {last_complaint(self._output())}{own} See {self._console}.")

    def stop(self) -> bool:
        """Stop the server, and say whether one ran."""
        if not self.home.exists():
            return False
        with self.turn():
            processes = self._processes()
            for process in processes:
                _end(process)
            self._run_file.unlink(missing_ok=True)
            return bool(processes)

    def turn(self) -> AbstractContextManager[None]:
        """While this is held, no other command starts or stops the server."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return exclusive(self.home / "server.lock", self._progress, "starting or stopping Neo4j")

    def replace_data(self, imported: Path) -> None:
        with self.turn():
            self.stop()
            discarded = self.home / "discarded"
            shutil.rmtree(discarded, ignore_errors=True)
            if self.data.exists():
                self.data.rename(discarded)
            imported.rename(self.data)
            shutil.rmtree(discarded, ignore_errors=True)

    def java_options(self) -> list[str]:
        """Neo4j leaves these two settings to whatever starts it."""
        given = [[part.strip() for part in line.partition("=")] for line in self._overrides()]
        heaps = [value for name, _, value in given if name == "server.memory.heap.max_size"]
        heap = heaps[-1].rstrip("iBb") if heaps else f"{memory_share_mib()}m"
        return [f"-Xmx{heap}", *(value for name, _, value in given if name == "server.jvm.additional")]

    def _overrides(self) -> list[str]:
        own = self.home.parent / "neo4j.conf"
        return own.read_text(encoding="utf-8").splitlines() if own.exists() else []

    def _launch(self, bolt_port: int, http_port: int) -> None:
        run = _Run(secrets.token_hex(8), bolt_port, http_port)
        for name in ("conf", "logs", "web", "data/dbms"):
            (self.home / name).mkdir(parents=True, exist_ok=True)
        (self.home / "conf" / "neo4j.conf").write_text(self._settings(run), encoding="utf-8")
        (self.data / "dbms" / "auth.ini").write_text(_initial_login(self._password()), encoding="utf-8")
        options = [*self.java_options(), f"-Dkbq.run={run.token}"]
        command = java.command(java.SERVER, self.home, options, self._progress)
        self._progress.stage("Starting Neo4j")
        self._run_file.write_bytes(msgspec.json.encode(run))
        with self._console.open("wb") as console:
            arguments = [self._home_argument, f"--config-dir={self.home / 'conf'}", "--console-mode"]
            process = java.detached([*command, *arguments], self.home, console)
        deadline = time.monotonic() + _START_SECONDS
        while process.poll() is None and not self._is_ready() and time.monotonic() < deadline:
            time.sleep(0.03)
        process.returncode = process.returncode or 0  # it outlives us on purpose, so Python need not warn

    def _settings(self, run: _Run) -> str:
        settings = {
            "server.bolt.enabled": "true",
            "server.http.enabled": "true",
            "server.bolt.listen_address": f"{HOST}:{run.bolt_port}",
            "server.bolt.advertised_address": f"{HOST}:{run.bolt_port}",
            "server.http.listen_address": f"{HOST}:{run.http_port}",
            "server.http.advertised_address": f"{HOST}:{run.http_port}",
            "server.directories.import": "import",
            "server.memory.pagecache.size": f"{memory_share_mib()}m",
            "dbms.security.auth_enabled": "true",
            "dbms.usage_report.enabled": "false",
            "client.allow_telemetry": "false",
            "db.tx_log.preallocate": "false",
            "db.tx_log.rotation.retention_policy": "keep_none",
            "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",  # or a stop idles for ten seconds
        }
        overrides = self._overrides()
        for name in (line.partition("=")[0].strip() for line in overrides):
            settings.pop(name, None)
        return "\n".join([*(f"{name}={value}" for name, value in settings.items()), *overrides, ""])

    def _password(self) -> str:
        path = self.home / "password"
        if not path.exists() or not path.stat().st_size:
            with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secrets.token_hex(16))
        return path.read_text(encoding="utf-8").strip()

    def _last_run(self) -> _Run | None:
        try:
            return msgspec.json.decode(self._run_file.read_bytes(), type=_Run)
        except FileNotFoundError, msgspec.DecodeError:
            return None

    def _processes(self) -> list[psutil.Process]:
        found = psutil.process_iter(["cmdline"])
        return [
            each for each in found if {java.SERVER, self._home_argument} <= set(each.info["cmdline"] or ())
        ]

    def _process_of(self, run: _Run) -> psutil.Process | None:
        # A server without the token served an earlier store at this path, since deleted.
        return next(
            (each for each in self._processes() if f"-Dkbq.run={run.token}" in each.info["cmdline"]), None
        )

    def _output(self) -> str:
        return self._console.read_text(encoding="utf-8", errors="replace") if self._console.exists() else ""

    def _is_ready(self) -> bool:
        output = self._output()
        return " Started." in output and " Stopping..." not in output


def memory_share_mib() -> int:
    """A quarter of the memory that we may use: one for the heap, one for the page cache."""
    memory = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # a container's limit, where there is one
        memory = min(memory, int(Path("/sys/fs/cgroup/memory.max").read_text(encoding="utf-8")))
    return max(512, min(memory // 4 // _MIB, 30_000))


def last_complaint(output: str) -> str:
    """The root cause in a Java program's output, as a sentence."""
    lines = [line.strip() for line in output.splitlines() if line.strip() and not line.startswith("\t")]
    causes = [line for line in lines if re.search("Exception|ERROR|^Invalid|^Unrecognized", line)] or lines
    return (causes[-1].removeprefix("Caused by: ")[:400].rstrip(".") if causes else "it gave no reason") + "."


def _end(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        deadline = time.monotonic() + _STOP_SECONDS
        while process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
            if time.monotonic() > deadline:
                process.kill()
            time.sleep(0.03)


def _free_ports(wanted: tuple[int, int]) -> list[int]:
    with socket.socket() as bolt, socket.socket() as http:
        for probe, port in zip((bolt, http), wanted, strict=True):
            if os.name == "posix":  # or a port that we just left looks taken for a minute
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST, port))
            except OSError:
                probe.bind((HOST, 0))
        return [bolt.getsockname()[1], http.getsockname()[1]]


def _initial_login(password: str) -> str:
    """What `neo4j-admin dbms set-initial-password` writes, without the password on a command line."""
    salt, rounds = secrets.token_bytes(32), 1024
    digest = salt + password.encode()
    for _ in range(rounds):
        digest = hashlib.sha256(digest).digest()
    return f"{USER}:SHA-256,{digest.hex()},{salt.hex()},{rounds}:\n"
