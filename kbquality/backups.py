"""`backup` and `restore`: a store's graph, verdicts, history and models in one file."""

import json
import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from kbquality.errors import KbqError
from kbquality.graph import kept_tables
from kbquality.graph.state import check_format, read_state
from kbquality.loader import open_loader
from kbquality.outputs import Destination, Exported, binary_output, check_destination
from kbquality.overview import Status, status
from kbquality.sources.records import Wiki
from kbquality.store import Store, StoreLike, as_store

# Neither the password, nor settings or addresses that would act on the machine that restores it.
_KEPT = ("history/archive.sqlite", "models", "neo4j/data/databases/neo4j", "neo4j/data/transactions/neo4j")


def backup(path: Destination, *, store: StoreLike = None) -> Exported:
    """Neo4j stops while its files are copied. Loads and `follow` wait."""
    store = _with_own_server(store)
    target = check_destination(path)
    if target.is_file() and not (zipfile.is_zipfile(target) and zipfile.Path(target, "store.json").exists()):
        raise KbqError(f"{path} exists and is no backup. Name a new file.")
    if store.folder in target.resolve().parents:
        raise KbqError("Write the backup outside the store's folder.")
    if not store.has_graph:
        raise KbqError(f"There is no graph in {store.folder} to back up.")
    with open_loader(store, Wiki()), store.server.turn():
        revisions = status(store=store).revisions
        store.server.stop()
        found = (
            each
            for name in _KEPT
            for each in (store.folder / name, *sorted((store.folder / name).rglob("*")))
        )
        files = [
            store.folder / "store.json",
            *(each for each in found if each.is_file() and each.name[0] != "."),
        ]
        store.progress.stage("Copying", sum(each.stat().st_size for each in files), "bytes")
        with (
            binary_output(path) as output,
            zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        ):
            for file in files:
                archive.write(file, file.relative_to(store.folder))
                store.progress.advance(file.stat().st_size)
    return Exported([str(path)], revisions, "revisions")


def restore(path: Destination, *, store: StoreLike = None) -> Status:
    """Only into a store that holds nothing. One that is interrupted can be run again."""
    store = _with_own_server(store)
    if not Path(path).expanduser().is_file():
        raise KbqError(f"There is no file {path}.")
    try:
        with zipfile.ZipFile(Path(path).expanduser()) as archive:
            check_format(int(json.loads(archive.read("store.json"))["format"]), f"The backup {path}")
            _unpack(archive, store)
    except zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError:
        raise KbqError(f'{path} is not a file that "kbq backup" wrote, or it is damaged.') from None
    return status(store=store)


def _unpack(archive: zipfile.ZipFile, store: Store) -> None:
    members = [each for each in archive.infolist() if _is_kept(PurePosixPath(each.filename))]
    size, draft = sum(each.file_size for each in members), store.folder / ".restoring"
    with store.writing(), store.server.turn():
        _refuse_used(store, draft)
        shutil.rmtree(draft, ignore_errors=True)
        if size > shutil.disk_usage(store.folder).free:
            raise KbqError(
                f"The store needs {size / 1e6:,.0f} MB, and {store.folder} has less. Free some space."
            )
        store.progress.stage("Unpacking", size, "bytes")
        try:
            for member in members:
                archive.extract(member, draft)
                store.progress.advance(member.file_size)
        except BaseException:
            shutil.rmtree(draft, ignore_errors=True)
            raise
        if not (draft / "neo4j/data").is_dir():
            raise KeyError("neo4j")
        for name in ("history", "models"):
            shutil.rmtree(store.folder / name, ignore_errors=True)
            if (draft / name).exists():
                (draft / name).rename(store.folder / name)
        kept_tables.forget(store.folder)
        store.server.replace_data(draft / "neo4j/data")
        shutil.rmtree(draft)


def _refuse_used(store: Store, draft: Path) -> None:
    is_used = any((store.folder / "models").glob("*.zip")) and not draft.exists()
    if store.has_graph and not is_used:
        with store.connect() as graph:
            is_used = read_state(graph).nodes > 0
    if is_used:
        raise KbqError(
            f"{store.folder} holds data, which a restore would replace. Give --store a new folder."
        )


def _is_kept(path: PurePosixPath) -> bool:
    return ".." not in path.parts and any(map(path.is_relative_to, _KEPT))


def _with_own_server(store: StoreLike) -> Store:
    store = as_store(store)
    if store.uri:
        raise KbqError(
            f'The graph is in your own server at {store.uri}. Use "neo4j-admin database dump" or "load" '
            "there, and copy the store's folder with it."
        )
    return store
