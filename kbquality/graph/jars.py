"""Neo4j's jars: fetched once per user and checked against jars.lock."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from kbquality.errors import KbqError
from kbquality.locks import exclusive
from kbquality.progress import Progress

LOCK_FILE = Path(__file__).with_name("jars.lock")
_ATTEMPTS = 3


@dataclass(frozen=True)
class Jar:
    coordinates: str
    sha256: str

    @property
    def filename(self) -> str:
        return self.coordinates.replace(":", "-") + ".jar"


def cache_folder() -> Path:
    root = Path(os.environ.get("KBQ_CACHE") or platformdirs.user_cache_dir("kbquality"))
    return root.resolve() / f"neo4j-{hashlib.sha256(LOCK_FILE.read_bytes()).hexdigest()[:12]}"


def locked_jars() -> list[Jar]:
    lines = LOCK_FILE.read_text(encoding="utf-8").splitlines()
    return [Jar(*line.split()) for line in lines if not line.startswith("#")]


def install(jars: list[Jar], folder: Path, progress: Progress) -> list[Path]:
    """Return the jars' paths, after fetching any that is absent or damaged."""
    folder.mkdir(parents=True, exist_ok=True)
    with exclusive(folder / "download.lock", progress, "downloading Neo4j"):
        missing = [jar for jar in jars if not _is_intact(folder / jar.filename, jar)]
        if missing:
            progress.stage("Downloading Neo4j (once)", len(missing), "files")
            downloads = folder / "downloads"
            with ThreadPoolExecutor(8) as pool:
                for _ in pool.map(lambda jar: _fetch(jar, downloads, folder), missing):
                    progress.advance(1)
            shutil.rmtree(downloads)
    return [folder / jar.filename for jar in jars]


def _is_intact(path: Path, jar: Jar) -> bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest() == jar.sha256


def _fetch(jar: Jar, downloads: Path, folder: Path) -> None:
    from jgo.maven import MavenContext

    group, name, version, *classifier = jar.coordinates.split(":")
    context = MavenContext(repo_cache=downloads, timeout=60)
    artifact = context.project(group, name).at_version(version).artifact(classifier="".join(classifier))
    for _ in range(_ATTEMPTS):
        # jgo takes any file that it finds for whole, also one that an interrupted download left.
        (downloads / artifact.component.path_prefix / artifact.filename).unlink(missing_ok=True)
        try:
            path = artifact.resolve()
        except (OSError, RuntimeError, ValueError) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            continue
        if _is_intact(path, jar):
            path.replace(folder / jar.filename)
            return
        cause = "its checksum is wrong"
    raise KbqError(
        f"Could not download {jar.coordinates}, a part of Neo4j ({cause}). Check the network and run the "
        "command again, which keeps what has arrived, or pass --uri to use a Neo4j server of your own."
    )
